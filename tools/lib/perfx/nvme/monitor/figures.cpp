// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/monitor/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "perfx/base/text/units.hpp"

namespace perfx::nvme {
namespace {

// No healthy drive takes this long to complete one of the requests that it holds.
constexpr double kStallSeconds = 1;

void add_state(const DriveReport& report, Figures& figures) {
    if (report.state == DriveReport::State::removed)
        figures.warnings.push_back({"removed", report.problem});
    if (report.state == DriveReport::State::not_answering)
        figures.warnings.push_back({"no-answer", report.problem});
}

void add_health(const DriveReport& report, Figures& figures) {
    // The bits of Critical Warning, from bit 0.
    static const Warning kCritical[] = {
        {"spare", "critical warning: spare capacity is below its threshold"},
        {"temp", "critical warning: a temperature is past a threshold"},
        {"degraded", "critical warning: reliability is degraded"},
        {"read-only", "critical warning: the media is read-only"},
        {"backup", "critical warning: the backup of volatile memory has failed"},
        {"pmr", "critical warning: the persistent memory region is unreliable"},
        {"critical-6", "critical warning: bit 6 is set"},
        {"critical-7", "critical warning: bit 7 is set"},
    };
    figures.celsius = report.value("smart_temperature");
    figures.warning_celsius = report.value("identify_warning_temperature");
    figures.wear_percent = report.value("smart_percent_used");

    const auto bits = report.value("smart_critical_warning");
    figures.health_known = bits.has_value();
    for (unsigned bit = 0; bit < std::size(kCritical); bit++)
        if (static_cast<unsigned>(bits.value_or(0)) >> bit & 1)
            figures.warnings.push_back(kCritical[bit]);
    if (figures.warning_celsius && figures.celsius >= figures.warning_celsius) {
        figures.warnings.push_back(
            {"hot", fmt::format("at or above the warning temperature, {:.0f} C",
                                *figures.warning_celsius)});
    }
    if (const double errors = report.value("smart_media_errors").value_or(0); errors > 0) {
        figures.warnings.push_back(
            {"media", fmt::format("unrecovered media errors in the drive's life: {:.0f}", errors)});
    }
    if (figures.wear_percent >= 100)
        figures.warnings.push_back({"worn", "the rated endurance is used up"});
}

}  // namespace

Figures Tracker::update(const DriveReport& report) {
    Figures figures;
    add_state(report, figures);
    if (!add_block_rates(report, figures))
        add_smart_rates(report, figures);
    add_health(report, figures);
    add_throttling(report, figures);
    add_errors(report, figures);
    return figures;
}

// After missed readings, a change covers several intervals. A page that may not be read again so
// soon, as that of EBS, keeps its last change.
std::optional<Tracker::Change> Tracker::change(const DriveReport& report, std::string_view name) {
    const Event& event = named_event(name);
    const auto sample = report.sample(event);
    if (!sample)
        return std::nullopt;
    History& history =
        histories_.try_emplace(&event, History{CounterDelta(*sample, event.scale), sample->time})
            .first->second;
    if (std::exchange(history.time, sample->time) != sample->time) {
        history.change.reset();
        if (const auto count = history.delta.advance(*sample)) {
            history.change = {in_base_units(event, count->value),
                              static_cast<double>(count->nanoseconds) / 1e9};
        }
    }
    return history.change;
}

// The formulas are iostat's. Returns whether the block layer counts for this drive.
bool Tracker::add_block_rates(const DriveReport& report, Figures& figures) {
    figures.in_flight = report.value("block_in_flight");
    bool complete = true;
    double seconds = 0;
    const auto amount = [&](std::string_view name) {
        const auto found = change(report, name);
        complete = complete && found;
        seconds = found ? found->seconds : seconds;
        return found ? found->amount : 0;
    };
    // Old kernels count neither discards nor flushes, and several disks have no joint busy time.
    const auto busy = change(report, "block_busy_time");
    double completed = 0;
    for (const char* name : {"block_discard_ios", "block_flush_ios"})
        completed += change(report, name).value_or(Change()).amount;
    const auto direction = [&](const std::string& prefix) {
        const double ios = amount(prefix + "ios");
        const double bytes = amount(prefix + "bytes");
        const double time = amount(prefix + "time");
        completed += ios;
        return Figures::Direction{ios / seconds, bytes / seconds,
                                  ios > 0 ? Figures::Figure(time / ios) : std::nullopt};
    };
    const Figures::Direction read = direction("block_read_");
    const Figures::Direction write = direction("block_write_");
    const double queued = amount("block_queue_time");

    // Counting starts at the first report that finds a request, which may only just have been sent.
    const bool waiting = figures.in_flight > 0;
    seconds_stalled_ =
        complete && completed == 0 && waiting && was_waiting_ ? seconds_stalled_ + seconds : 0;
    was_waiting_ = waiting;
    if (!complete)
        return figures.in_flight.has_value();

    figures.seconds = seconds;
    figures.read = read;
    figures.write = write;
    figures.queue_depth = queued / seconds;
    if (busy)
        figures.busy_ratio = std::min(busy->amount / seconds, 1.0);
    figures.stalled = seconds_stalled_ >= kStallSeconds;
    if (figures.stalled) {
        figures.warnings.push_back(
            {"stalled", fmt::format("requests are in flight, and none has completed for {:.0f} s",
                                    seconds_stalled_)});
    }
    return true;
}

void Tracker::add_smart_rates(const DriveReport& report, Figures& figures) {
    const auto rate = [&](std::string_view name) -> Figures::Figure {
        const auto found = change(report, name);
        if (!found)
            return std::nullopt;
        figures.seconds = found->seconds;
        figures.rates_from_smart = true;
        return found->amount / found->seconds;
    };
    figures.read = {rate("smart_host_read_commands"), rate("smart_data_units_read"), {}};
    figures.write = {rate("smart_host_write_commands"), rate("smart_data_units_written"), {}};
}

// SMART's counters can only say yes: a drive may slow down by itself without moving them.
void Tracker::add_throttling(const DriveReport& report, Figures& figures) {
    bool thermal = false;
    for (const char* name :
         {"smart_thm_temp1_total_time", "smart_thm_temp2_total_time", "smart_thm_temp1_trans_count",
          "smart_thm_temp2_trans_count", "ocp_thermal_throttling_events", "intel_throttle_count"}) {
        const auto found = change(report, name);
        thermal = thermal || (found && found->amount > 0);
    }
    for (const char* name : {"ocp_thermal_throttling_status", "intel_throttle_percent"}) {
        const auto level = report.value(name);
        thermal = thermal || level > 0;
        // A level may be ten minutes old, so the temperature, which is fresh, must agree.
        if (level && figures.celsius && figures.celsius < figures.warning_celsius)
            figures.throttled = false;
    }
    if (thermal)
        figures.warnings.push_back({"throttled", "the drive slows down to cool"});

    constexpr struct {
        const char* event;
        const char* word;
        const char* limit;
    } kLimits[] = {
        {"ebs_volume_iops_exceeded_time", "volume-iops", "the volume's IOPS"},
        {"ebs_volume_throughput_exceeded_time", "volume-MB/s", "the volume's throughput"},
        {"ebs_instance_iops_exceeded_time", "instance-iops", "the instance's IOPS"},
        {"ebs_instance_throughput_exceeded_time", "instance-MB/s", "the instance's throughput"},
    };
    for (const auto& [event, word, limit] : kLimits) {
        const auto found = change(report, event);
        if (!found)
            continue;
        const double share = std::min(found->amount / found->seconds, 1.0);
        figures.over_limit_ratio = std::max(figures.over_limit_ratio.value_or(0), share);
        if (share > 0) {
            figures.warnings.push_back({word, fmt::format("over {} limit for {} of the time", limit,
                                                          text::percent(share, 1))});
        }
    }
    if (thermal || figures.over_limit_ratio)
        figures.throttled = thermal || figures.over_limit_ratio > 0;
}

// These warnings stay, because nobody watches every table.
void Tracker::add_errors(const DriveReport& report, Figures& figures) {
    constexpr struct {
        const char* event;
        const char* word;
        const char* what;
    } kErrors[] = {
        {"host_reset_count", "resets", "controller resets"},
        {"host_reconnect_count", "reconnects", "attempts to reconnect"},
        {"host_command_errors", "errors", "failed commands"},
    };
    for (const auto& [event, word, what] : kErrors) {
        double& total = errors_[event];
        if (const auto found = change(report, event))
            total += found->amount;
        if (total > 0)
            figures.warnings.push_back({word, fmt::format("{} since the start: {}", what, total)});
    }
}

}  // namespace perfx::nvme
