// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/model/timeline.hpp"

#include <fmt/format.h>

#include <span>

#include "perfx/base/error.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::timeline {

Timeline::Timeline(const perfx_timeline_request& request, Content content)
    : selection_(request),
      format_(request.format),
      setup_{request.out,
             static_cast<int>(request.width),
             kNoTime,
             PERFX_TIMELINE_SWITCHES_NONE,
             content == Content::dispatches_only,
             {}},
      counters_([this](const Step& step) { draw(step); }) {
    if (request.width < PERFX_TIMELINE_MIN_WIDTH || request.width > PERFX_TIMELINE_MAX_WIDTH) {
        throw Error(fmt::format("--width takes a number from {} to {}", PERFX_TIMELINE_MIN_WIDTH,
                                PERFX_TIMELINE_MAX_WIDTH));
    }
}

void Timeline::add_dispatch_trace(DispatchTrace trace) {
    has_cpus_ = true;
    extend_span(trace.span);
    setup_.dispatch_trace = std::move(trace);
}

void Timeline::start(Range times, perfx_timeline_switches switches) {
    setup_.window = format_ == PERFX_TIMELINE_SVG ? times.within(span_) : times;
    setup_.switches = switches;
    canvas_ = format_ == PERFX_TIMELINE_SVG ? make_svg_canvas(setup_) : make_json_canvas(setup_);
    tasks_.emplace(switches, [this](const TaskSlice& slice) { draw(slice); });
}

int Timeline::add_event(const perfx_timeline_event& event) {
    // Tracks are known by their names, so an event that was recorded twice needs a second one.
    std::string name = event.name;
    const auto has_name = [&](const Event& other) { return other.name == name; };
    for (int copy = 2; std::any_of(events_.begin(), events_.end(), has_name); copy++)
        name = fmt::format("{} ({})", event.name, copy);

    std::vector<Field> fields;
    for (const perfx_timeline_field& field : std::span(event.fields, event.nr_fields))
        fields.push_back({field.name, field});
    events_.push_back({events_.size(), name, event.unit != nullptr ? event.unit : "", event.scale,
                       event.is_gauge, event.is_tracepoint, event.swapped, std::move(fields)});
    return static_cast<int>(events_.back().index);
}

bool Timeline::shows_details(const Record& record) const {
    return format_ == PERFX_TIMELINE_JSON && setup_.window.contains(record.time) &&
           selection_.has(record);
}

void Timeline::add_sample(int event, const Record& record, const perfx_timeline_sample& details) {
    extend_span({record.time, record.time});
    has_cpus_ |= record.cpu >= 0;
    tasks_->see(record);
    if (setup_.window.contains(record.time) && selection_.has(record)) {
        drew_selected_ = true;
        canvas_->draw(Instant{events_.at(event), record, details});
    }
}

void Timeline::add_count(const Record& record, const perfx_timeline_count& count) {
    counters_.add_count(events_.at(count.event), record, count, selection_.has(record));
}

void Timeline::add_reading(int event, std::uint64_t time, std::uint64_t period) {
    extend_span({time, time});
    counters_.add_reading(events_.at(event), time, period);
}

void Timeline::add_change(const Record& record, perfx_timeline_change change) {
    has_cpus_ |= record.cpu >= 0;
    losses_ += change == PERFX_TIMELINE_LOST ? 1 : 0;
    if (change == PERFX_TIMELINE_SWITCH_IN || change == PERFX_TIMELINE_SWITCH_OUT)
        extend_span({record.time, record.time});
    tasks_->change(record, change);
    counters_.change(record, change);
}

void Timeline::add_switch(const Record& record, const Task& next) {
    extend_span({record.time, record.time});
    has_cpus_ |= record.cpu >= 0;
    tasks_->switch_to(record, next);
}

void Timeline::add_state(StateSlice slice) {
    slice.time = slice.time.within(setup_.window);
    if (slice.time.length() == 0)
        return;
    // Only a wait has a task, but any task's waits may be among the lost entries.
    if (selection_.limits_tasks() && slice.state != State::lost &&
        (slice.cause == nullptr || !selection_.has_task(slice.cause->task())))
        return;
    drew_selected_ |= slice.state != State::lost || !selection_.limits_tasks();
    canvas_->draw(slice);
}

void Timeline::draw(TaskSlice slice) {
    slice.time = slice.time.within(setup_.window);
    if (slice.time.length() == 0 ||
        !selection_.has_cpu(slice.lane.is_thread ? -1 : slice.lane.id) ||
        (slice.task && !selection_.has_task(*slice.task)))
        return;
    drew_selected_ |= slice.task.has_value();
    canvas_->draw(slice);
}

void Timeline::draw(Step step) {
    const Range whole = step.time;
    step.time = whole.within(setup_.window);
    if (whole.length() != 0 ? step.time.length() == 0 : !setup_.window.contains(whole.begin))
        return;
    step.was_cut = step.time.length() != whole.length() && step.change != 0;
    if (step.was_cut)
        step.change *=
            static_cast<double>(step.time.length()) / static_cast<double>(whole.length());
    drew_step_ = true;
    canvas_->draw(step);
}

std::string Timeline::why_nothing() const {
    if (selection_.limits_cpus() && !has_cpus_)
        return "the recording does not name CPUs; perf record --sample-cpu does";
    if (span_.end == 0)
        return "the recording has no samples or context switches with a time";
    if (const Range common = setup_.window.within(span_); common.begin > common.end) {
        return fmt::format("the recording runs from {} to {}", text::decimal(span_.begin, 9),
                           text::decimal(span_.end, 9));
    }
    return selection_.options().empty() ? "no record falls in this time"
                                        : "nothing matches " + selection_.options();
}

void Timeline::finish() {
    tasks_->finish();
    // Readings belong to no CPU or task, so they do not show that a selection was meant.
    if (!drew_selected_ && !setup_.dispatches_only && !(drew_step_ && selection_.options().empty()))
        throw Error("there is nothing to draw: " + why_nothing());
    note_ += canvas_->finish();
    if (losses_ != 0) {
        add_note(
            fmt::format("Records were lost {}, so the timeline has gaps. perf record -m makes "
                        "the buffers larger.",
                        text::counted(losses_, "time", "times")));
    }
}

}  // namespace perfx::timeline
