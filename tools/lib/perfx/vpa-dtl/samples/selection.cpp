// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/selection.hpp"

#include <fmt/format.h>

#include "perfx/base/error.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::dtl {
namespace {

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

std::optional<Interval> Windows::part_of(Interval span) const {
    std::optional<Interval> part;
    for (const Interval& range : ranges_) {
        if (range.first <= span.last && range.last >= span.first) {
            part = {part ? part->first : std::max(range.first, span.first),
                    std::min(range.last, span.last)};
        }
    }
    return part;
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

// sched:sched_switch names only the thread, whose process is not known if it has no other record.
bool TaskFilter::takes(Resolver& resolver, Entry entry, const RunningTask& running_task,
                       std::uint64_t stolen) {
    if (takes_all())
        return true;
    const Task task = resolver.task_of(entry, running_task);
    unknown_ += task.tid == -1 ? 1 : 0;
    stolen_from_unknown_ += task.tid == -1 ? stolen : 0;
    return task.tid != -1 && tasks_.takes(task.pid != -1 ? task.pid : task.tid,
                                          resolver.tasks()[resolver.task_index(task)].comm);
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
    : recording_(setup.recording),
      remarks_(remarks),
      percent_(setup.request.view.threshold),
      exceeded_(setup.request.view.exceeded) {}

void Threshold::compare(std::uint64_t stolen, double cpu_time, Interval span) {
    if (exceeded_ == nullptr || cpu_time <= 0)
        return;
    const double headroom = percent_ / 100 * cpu_time - static_cast<double>(stolen);
    headroom_ = std::min(headroom_.value_or(headroom), headroom);
    const double percent = 100 * static_cast<double>(stolen) / cpu_time;
    if (percent > percent_ && percent > worst_) {
        *exceeded_ = true;
        worst_ = percent;
        worst_span_ = span;
    }
}

void Threshold::finish(const TaskFilter& filter) {
    if (exceeded_ == nullptr)
        return;
    if (!headroom_)
        throw Error("--threshold has nothing to judge: no time was traced on these CPUs then");
    const Clock& clock = recording_.clock();
    if (worst_ != 0) {
        remarks_.text += fmt::format(
            "From {} to {}, {:.3g}% of the CPUs' time was stolen: above the threshold of {}%.\n",
            moment(clock, worst_span_.first), moment(clock, worst_span_.last), worst_, percent_);
    } else if (recording_.file_status.is_incomplete()) {
        throw Error(
            "cannot tell whether --threshold was exceeded: part of the recording could not be "
            "read");
    } else if (static_cast<double>(filter.stolen_from_unknown()) > std::max(*headroom_, 0.0)) {
        throw Error(fmt::format(
            "cannot tell whether --threshold was exceeded: {} was stolen from tasks that are not "
            "known. To know every task: perf record --switch-events",
            text::duration(clock.to_ns(filter.stolen_from_unknown()))));
    }
}

std::string moment(const Clock& clock, std::uint64_t timebase) {
    return text::decimal(clock.time_of(timebase) / 1000, 6);
}

}  // namespace perfx::dtl
