// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/advice/throttling.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <cmath>

#include "perfx/base/text/units.hpp"

namespace perfx::profileme {
namespace {

// The rate before a pause is measured over at most this long, which is an Alpha's usual tick.
constexpr std::uint64_t kLeadTime = 1'000'000'000 / 1024;
// A running task is resumed by the next tick. After a longer pause than this, it was not running.
// The factor allows for a kernel with 256 ticks a second.
constexpr std::uint64_t kLongestPause = 4 * kLeadTime;

// Rounds to two significant digits, since the count is only an estimate.
double rounded(double count) {
    const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(count)) - 1));
    return std::round(count / unit) * unit;
}

}  // namespace

void Throttling::add(const perfx_profileme_throttling_record& record) {
    Stream& stream = streams_[{record.event, record.source}];
    if (record.type == PERF_RECORD_SAMPLE)
        add_sample(stream, record.time);
    else if (record.type == PERF_RECORD_THROTTLE)
        pause(stream, record.time);
    else
        resume(stream, record.time);
}

void Throttling::add_sample(Stream& stream, std::uint64_t time) {
    samples_++;
    if (time == UINT64_MAX) {
        untimed_ = true;
        return;
    }
    if (stream.open_pause) {
        // The sample that brought the throttle about is written after the throttle's record.
        Pause& open = pauses_[*stream.open_pause];
        if (!std::exchange(open.has_own_sample, true)) {
            open.lead_samples++;
            return;
        }
        // The thread has moved to another CPU, whose event is not throttled.
        resume(stream, time);
    }
    stream.recent_samples.push_back(time);
    while (time - stream.recent_samples.front() > kLeadTime)
        stream.recent_samples.pop_front();
}

void Throttling::pause(Stream& stream, std::uint64_t time) {
    const std::uint64_t lead_time =
        stream.resumed ? std::min(time - *stream.resumed, kLeadTime) : kLeadTime;
    const std::uint64_t lead_samples = std::ranges::count_if(
        stream.recent_samples, [&](std::uint64_t sample) { return time - sample <= lead_time; });
    stream.recent_samples.clear();
    stream.open_pause = pauses_.size();
    pauses_.push_back({time, lead_time, lead_samples});
}

void Throttling::resume(Stream& stream, std::uint64_t time) {
    stream.resumed = time;
    if (!stream.open_pause)
        return;
    Pause& open = pauses_[*stream.open_pause];
    if (time - open.start <= kLongestPause)
        open.length = time - open.start;
    stream.open_pause.reset();
}

ThrottlingCost Throttling::cost() const {
    double missing = 0;
    std::size_t measured = 0, instant = 0;
    for (const Pause& each : pauses_) {
        if (each.lead_time == 0) {
            instant++;
        } else if (each.length) {
            measured++;
            missing += static_cast<double>(each.lead_samples) * static_cast<double>(*each.length) /
                       static_cast<double>(each.lead_time);
        }
    }
    ThrottlingCost cost{.throttles = pauses_.size(), .samples = samples_, .missing = {}};
    // A clock that moves once a tick shows a throttle at the very time of the resumption before it.
    if (measured && !instant && !untimed_)
        cost.missing = missing;
    return cost;
}

std::vector<std::string> describe(const ThrottlingCost& cost) {
    if (cost.throttles == 0)
        return {};
    const std::string opening = fmt::format("The kernel throttled sampling {}",
                                            text::counted(cost.throttles, "time", "times"));
    if (cost.missing && *cost.missing < 1)
        return {opening + ", too briefly to cost a sample, by an estimate from the rate before."};
    std::vector<std::string> sentences;
    if (cost.missing) {
        const double all = *cost.missing + static_cast<double>(cost.samples);
        const int decimals = *cost.missing < all / 100 ? 2 : 0;
        sentences = {
            fmt::format("{}, which cost an estimated {:.0f} or more samples (at least {} of all).",
                        opening, rounded(*cost.missing),
                        text::percent(*cost.missing, all, decimals)),
            "That is the length of each pause times the rate just before it."};
    } else {
        sentences = {
            opening + ", each for up to a tick.",
            "How many samples that cost is unknown: the timestamps cannot time the pauses."};
    }
    sentences.emplace_back("Record with a longer period (-c) or a lower rate (-F).");
    sentences.emplace_back(
        "The limits are the sysctls kernel.perf_event_max_sample_rate and "
        "perf_cpu_time_max_percent.");
    return sentences;
}

}  // namespace perfx::profileme
