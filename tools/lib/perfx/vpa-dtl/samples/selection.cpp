// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/selection.hpp"

#include <fmt/format.h>

#include <charconv>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::dtl {
namespace {

// The kernel keeps this much of a task's name.
constexpr std::size_t kCommLength = 15;

// Returns the items between commas, without the blanks around them.
std::vector<std::string> split_list(const char* option, const char* list) {
    std::vector<std::string> items;
    const std::string text = list != nullptr ? std::string(list) + "," : "";
    for (std::size_t begin = 0; begin < text.size(); begin = text.find(',', begin) + 1) {
        std::string item = text.substr(begin, text.find(',', begin) - begin);
        item.erase(item.find_last_not_of(' ') + 1);
        item.erase(0, item.find_first_not_of(' '));
        if (item.empty())
            throw Error(fmt::format("{} has an empty item: '{}'", option, text::printable(list)));
        items.push_back(item);
    }
    return items;
}

std::uint64_t earlier(std::uint64_t timebase, std::uint64_t ticks) {
    return timebase - std::min(timebase, ticks);
}

}  // namespace

// Percentages in --time may overlap, and a range may be too short to hold a tick.
Windows::Windows(const SinkSetup& setup) : cover_all_(setup.request.nr_intervals == 0) {
    for (const Interval& range : setup.intervals())
        if (!ranges_.empty() && range.first <= ranges_.back().last)
            ranges_.back().last = std::max(ranges_.back().last, range.last);
        else if (range.first <= range.last)
            ranges_.push_back(range);
}

bool Windows::contain(std::uint64_t timebase) const {
    return std::ranges::any_of(ranges_,
                               [&](const Interval& range) { return range.contains(timebase); });
}

std::uint64_t Windows::ticks_in(std::uint64_t begin, std::uint64_t end) const {
    std::uint64_t ticks = 0;
    for (const Interval& range : ranges_)
        ticks += earlier(std::min(end, range.last), std::max(begin, range.first));
    return ticks;
}

Waits Windows::clip(Entry entry, std::uint64_t begin, std::uint64_t end) const {
    const std::uint64_t now = entry.timebase();
    const auto part = [&](std::uint64_t from_ago, std::uint64_t to_ago) {
        return ticks_in(std::max(begin, earlier(now, from_ago)),
                        std::min(end, earlier(now, to_ago)));
    };
    Waits waits{now >= begin && now < end && contain(now) ? 1U : 0U,
                part(entry.stolen(), entry.enqueue_to_dispatch()),
                part(entry.enqueue_to_dispatch(), 0), part(entry.waited(), entry.stolen())};
    waits.max_stolen = waits.dispatches != 0 || waits.stolen() != 0 ? entry.stolen() : 0;
    return waits;
}

TaskFilter::TaskFilter(const perfx_dtl_view& view) {
    for (const std::string& comm : split_list("--comm", view.comms))
        comms_.insert({comm, comm.substr(0, kCommLength)});
    for (const std::string& item : split_list("--pid", view.pids)) {
        std::int32_t pid = -1;
        const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), pid);
        if (error != std::errc() || end != item.data() + item.size() || pid < 0) {
            throw Error(fmt::format("--pid takes process ids, as in 160,161; not '{}'",
                                    text::printable(item)));
        }
        pids_.insert(pid);
    }
}

// sched:sched_switch names only the thread, whose process is not known if it has no other record.
bool TaskFilter::takes(Resolver& resolver, Entry entry, const RunningTask& running_task) {
    if (takes_all())
        return true;
    const Task task = resolver.task_of(entry, running_task);
    unknown_ += task.tid == -1 ? 1 : 0;
    return task.tid != -1 &&
           (pids_.empty() || pids_.contains(task.pid != -1 ? task.pid : task.tid)) &&
           (comms_.empty() || comms_.contains(resolver.tasks()[resolver.task_index(task)].comm));
}

std::string TaskFilter::describe_unknown() const {
    if (unknown_ == 0)
        return "";
    return "Left out " + text::counted(unknown_, "dispatch", "dispatches") +
           " whose task is not known. To know every task: perf record --switch-events\n";
}

void TraceSpan::note_first(const Run& run) {
    seen_.resize(std::max(seen_.size(), run.cpu_index + 1));
    seen_[run.cpu_index] = true;
    const Clock& clock = recording_.clock();
    first_steal_ = std::min(first_steal_, clock.before(run[0].timebase(), run[0].stolen()));
    first_wait_ = std::min(first_wait_, clock.before(run[0].timebase(), run[0].waited()));
}

// A CPU must run to turn its log on, so without polls the first waits show when it was on.
std::optional<Interval> TraceSpan::get() const {
    if (const std::optional<Interval> polled = recording_.polled_span()) {
        return Interval{std::min(polled->first, first_steal_),
                        std::max(polled->last, last_dispatch_)};
    }
    return last_dispatch_ != 0 ? std::optional(Interval{first_wait_, last_dispatch_})
                               : std::nullopt;
}

Threshold::Threshold(const SinkSetup& setup, Remarks& remarks)
    : clock_(setup.recording.clock()),
      remarks_(remarks),
      percent_(setup.request.view.threshold),
      exceeded_(setup.request.view.exceeded) {}

void Threshold::judge(std::uint64_t stolen, double cpu_time, Interval span) {
    if (exceeded_ == nullptr || cpu_time <= 0)
        return;
    judged_ = true;
    const double percent = 100 * static_cast<double>(stolen) / cpu_time;
    if (percent > percent_ && percent > worst_) {
        *exceeded_ = true;
        worst_ = percent;
        worst_span_ = span;
    }
}

void Threshold::finish() {
    if (exceeded_ != nullptr && !judged_)
        throw Error("--threshold has nothing to judge: no time was traced on these CPUs then");
    if (worst_ != 0) {
        remarks_.text += fmt::format(
            "From {} to {}, {:.3g}% of the CPUs' time was stolen: above the threshold of {}%.\n",
            moment(clock_, worst_span_.first), moment(clock_, worst_span_.last), worst_, percent_);
    }
}

std::string moment(const Clock& clock, std::uint64_t timebase) {
    return text::decimal(clock.time_of(timebase) / 1000, 6);
}

}  // namespace perfx::dtl
