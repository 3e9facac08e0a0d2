// SPDX-License-Identifier: GPL-2.0
// The C interface of timeline.h.
#include "perfx/base/error.hpp"
#include "perfx/timeline/model/timeline.hpp"

using namespace perfx::timeline;
using perfx::guarded;

namespace {

Task task_of(const perfx_timeline_task& task) {
    return {task.pid, task.tid, task.comm != nullptr && task.tid != -1 ? task.comm : "[unknown]"};
}

Record record_of(const perfx_timeline_record* record) {
    return {record->time, record->cpu, task_of(record->task)};
}

}  // namespace

perfx_timeline* perfx_timeline__new(const perfx_timeline_request* request) {
    return guarded([&] { return new perfx_timeline(*request); });
}

void perfx_timeline__delete(perfx_timeline* timeline) { delete timeline; }

void perfx_timeline__extend_span(perfx_timeline* timeline, perfx_timeline_interval times) {
    timeline->extend_span({times.start, times.end});
}

perfx_timeline_interval perfx_timeline__span(const perfx_timeline* timeline) {
    const Range span = timeline->span();
    return {std::min(span.begin, span.end), span.end};
}

bool perfx_timeline__selects_cpu(const perfx_timeline* timeline, int32_t cpu) {
    return timeline->selection().has_cpu(cpu);
}

int perfx_timeline__start(perfx_timeline* timeline, perfx_timeline_interval times,
                          perfx_timeline_switches switches) {
    return guarded(
        [&] { timeline->start({times.start, times.end != 0 ? times.end : UINT64_MAX}, switches); });
}

int perfx_timeline__add_event(perfx_timeline* timeline, const perfx_timeline_event* event) {
    return guarded([&] { return timeline->add_event(*event); });
}

bool perfx_timeline__shows_details(const perfx_timeline* timeline,
                                   const perfx_timeline_record* record) {
    return timeline->shows_details(record_of(record));
}

int perfx_timeline__add_sample(perfx_timeline* timeline, int event,
                               const perfx_timeline_record* record,
                               const perfx_timeline_sample* sample) {
    return guarded([&] { timeline->add_sample(event, record_of(record), *sample); });
}

int perfx_timeline__add_count(perfx_timeline* timeline, const perfx_timeline_record* record,
                              const perfx_timeline_count* count) {
    return guarded([&] { timeline->add_count(record_of(record), *count); });
}

int perfx_timeline__add_reading(perfx_timeline* timeline, int event, uint64_t time,
                                uint64_t period) {
    return guarded([&] { timeline->add_reading(event, time, period); });
}

int perfx_timeline__add_change(perfx_timeline* timeline, const perfx_timeline_record* record,
                               perfx_timeline_change change) {
    return guarded([&] { timeline->add_change(record_of(record), change); });
}

int perfx_timeline__add_switch(perfx_timeline* timeline, const perfx_timeline_record* record,
                               const perfx_timeline_task* next) {
    return guarded([&] { timeline->add_switch(record_of(record), task_of(*next)); });
}

int perfx_timeline__finish(perfx_timeline* timeline) {
    return guarded([&] { timeline->finish(); });
}

const char* perfx_timeline__note(const perfx_timeline* timeline) {
    return timeline->note().empty() ? nullptr : timeline->note().c_str();
}
