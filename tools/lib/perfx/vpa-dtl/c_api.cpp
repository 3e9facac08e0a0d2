// SPDX-License-Identifier: GPL-2.0
// The C interface of vpa-dtl.h.
#include <poll.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "perfx/base/error.hpp"
#include "perfx/base/output_file.hpp"
#include "perfx/vpa-dtl/decode/dump.hpp"
#include "perfx/vpa-dtl/decode/progress.hpp"
#include "perfx/vpa-dtl/intervals/views.hpp"
#include "perfx/vpa-dtl/samples/merger.hpp"
#include "perfx/vpa-dtl/samples/samples.hpp"
#include "perfx/vpa-dtl/summary/diff.hpp"
#include "perfx/vpa-dtl/timeline/timeline.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {
namespace {

using namespace std::chrono_literals;

// A pipe's wait is cut into pieces of this length, after each of which the output may move on.
constexpr std::chrono::milliseconds kWaitStep = 20ms;
// This much is kept before the oldest entry that is needed, for the checks that look back.
constexpr std::uint64_t kKeptBehind = 1 << 20;

std::unique_ptr<Sink> make_sink(const SinkSetup& setup, const perfx_dtl_callbacks& callbacks,
                                Remarks& remarks) {
    const auto summarize = [&](std::string (*render)(const Summary&)) {
        return make_summarizer(setup, remarks,
                               [render, out = setup.request.out](const Summary& summary) {
                                   write_text(out, render(summary));
                               });
    };
    switch (setup.request.output) {
        case PERFX_DTL_OUTPUT_SUMMARY:
            return summarize(summary_as_text);
        case PERFX_DTL_OUTPUT_SUMMARY_JSON:
            return summarize(summary_as_json);
        case PERFX_DTL_OUTPUT_DIFF:
            return make_summarizer(setup, remarks,
                                   [diff = setup.request.view.diff](const Summary& summary) {
                                       diff->summaries.push_back(summary);
                                   });
        case PERFX_DTL_OUTPUT_INTERVALS:
            return make_interval_sink(setup, remarks, make_text_lines(setup));
        case PERFX_DTL_OUTPUT_INTERVALS_JSON:
            return make_interval_sink(setup, remarks, make_json_lines(setup));
        case PERFX_DTL_OUTPUT_TOP:
            return make_interval_sink(setup, remarks, make_top(setup));
        case PERFX_DTL_OUTPUT_EXPORT:
            return make_interval_sink(setup, remarks, make_export(setup));
        case PERFX_DTL_OUTPUT_TIMELINE_SVG:
            return make_svg_timeline(setup);
        case PERFX_DTL_OUTPUT_TIMELINE_JSON:
            return make_json_timeline(setup);
        case PERFX_DTL_OUTPUT_TIMELINE:
            return join_timeline(setup);
        default:
            return make_sample_sink(setup, callbacks);
    }
}

// How long to wait for a silent CPU of a growing file: an interval, but no more than a second.
std::uint64_t grace_for(const Clock& clock, const perfx_dtl_view& view) {
    const std::uint64_t ms = view.interval_ms != 0 ? std::min(view.interval_ms, 1000U) : 1000;
    return clock.frequency * ms / 1000;
}

// One pass over the entries, for any output but a dump.
struct Pass {
    Pass(const Recording& recording, const perfx_dtl_callbacks& callbacks,
         const perfx_dtl_request& request)
        : streams(recording.select(request.cpus)),
          resolver(callbacks),
          sink(make_sink({recording, streams, resolver, request}, callbacks, remarks)),
          merger(recording, streams, request.tracking, *sink),
          shows_loss(request.output == PERFX_DTL_OUTPUT_SUMMARY ||
                     request.output == PERFX_DTL_OUTPUT_SUMMARY_JSON),
          own_recorder(request.view.own_recorder),
          streams_seen(recording.streams.size()),
          grace(grace_for(recording.clock(), request.view)) {
        if (request.cpus != nullptr)
            cpus.assign(request.cpus, request.cpus + PERFX_MAX_CPUS);
    }

    void refresh(const Recording& recording, const Progress& progress) {
        for (; streams_seen < recording.streams.size(); streams_seen++) {
            const Stream& stream = recording.streams[streams_seen];
            if (cpus.empty() || cpus[stream.cpu])
                streams.push_back(&stream);
        }
        merger.refresh(progress.settled(recording, grace));
    }

    std::vector<const Stream*> streams;
    Resolver resolver;
    Remarks remarks;
    std::unique_ptr<Sink> sink;
    Merger merger;
    bool shows_loss;
    bool own_recorder;

    // The rest is for a growing file.
    std::vector<bool> cpus;
    std::size_t streams_seen;
    std::uint64_t grace;
};

// A FileSource keeps the size that its file had.
class GrowingSource final : public Source {
public:
    explicit GrowingSource(int fd) : fd_(fd) { refresh(); }

    void refresh() { file_ = std::make_unique<FileSource>(fd_); }
    std::uint64_t size() const override { return file_->size(); }
    std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) const override {
        return file_->read(offset, into);
    }

private:
    int fd_;
    std::unique_ptr<FileSource> file_;
};

bool wait_for_input(int fd, std::chrono::milliseconds limit) {
    pollfd input{fd, POLLIN, 0};
    return poll(&input, 1, static_cast<int>(limit.count())) != 0;
}

}  // namespace
}  // namespace perfx::dtl

using namespace perfx::dtl;
using perfx::FileSource;
using perfx::guarded;

struct perfx_dtl_trace {
    explicit perfx_dtl_trace(const perfx_dtl_file& file)
        : source(file.fd), recording(source, file) {}

    GrowingSource source;
    Recording recording;
    Progress progress;
    // At most one of these two is set.
    std::unique_ptr<Pass> pass;
    std::unique_ptr<Dump> dump;
    std::string warning;
    std::string times;
    std::uint64_t released = 0;
};

bool perfx_dtl_file__has_trace(const perfx_dtl_file* file) {
    return guarded([&] { return find_announcement(FileSource(file->fd), *file).has_value(); }) == 1;
}

perfx_dtl_trace* perfx_dtl_trace__new(const perfx_dtl_file* file) {
    return guarded([&] { return new perfx_dtl_trace(*file); });
}

void perfx_dtl_trace__delete(perfx_dtl_trace* trace) { delete trace; }

const perfx_dtl_recovery* perfx_dtl_trace__recovery(const perfx_dtl_trace* trace) {
    return &trace->recording.recovery;
}

int perfx_dtl_trace__add_cpu(perfx_dtl_trace* trace, uint32_t cpu) {
    // In a damaged file, a CPU without entries may have lost them.
    return guarded([&] {
        if (cpu < PERFX_MAX_CPUS && !trace->recording.recovery.is_needed && !trace->pass)
            trace->recording.stream_of(cpu);
    });
}

bool perfx_dtl_trace__wall_clock(const perfx_dtl_trace* trace, uint64_t* time,
                                 uint64_t* wall_time) {
    const std::optional<WallClock> wall = trace->recording.wall_clock();
    if (wall) {
        *time = wall->time;
        *wall_time = wall->wall_time;
    }
    return wall.has_value();
}

const char* perfx_dtl_trace__convert_times(perfx_dtl_trace* trace, const char* times) {
    return guarded([&] {
        const Recording& recording = trace->recording;
        const std::optional<WallClock> wall = recording.wall_clock();
        if (!wall) {
            throw perfx::Error(
                "this recording has no reference to the wall clock, which other versions of perf "
                "do not record: give --time in seconds");
        }
        const std::optional<Interval> span = recording.polled_span();
        trace->times =
            wall->convert(times, span && !recording.is_growing()
                                     ? std::optional(recording.clock().time_of(span->last))
                                     : std::nullopt);
        return trace->times.c_str();
    });
}

int perfx_dtl_trace__extend_time_range(perfx_dtl_trace* trace, perfx_dtl_interval* range) {
    return guarded([&] {
        const Recording& recording = trace->recording;
        const std::optional<Span> span = measure_span(recording, recording.select(nullptr));
        if (!span)
            return;
        const Interval polled = recording.polled_span().value_or(span->dispatches);
        const perfx_dtl_interval entries{
            recording.clock().time_of(std::min(span->first_steal, polled.first)),
            recording.clock().time_of(std::max(span->dispatches.last, polled.last))};
        *range = range->end == 0 ? entries
                                 : perfx_dtl_interval{std::min(range->start, entries.start),
                                                      std::max(range->end, entries.end)};
    });
}

int perfx_dtl_trace__start(perfx_dtl_trace* trace, const perfx_dtl_callbacks* callbacks,
                           const perfx_dtl_request* request) {
    trace->pass.reset();
    trace->dump.reset();
    return guarded([&] {
        if (request->view.per_core && request->view.threads_per_core == 0) {
            throw perfx::Error(
                "the recording does not tell how many threads a core has: give --smt");
        }
        if (request->output == PERFX_DTL_OUTPUT_DUMP) {
            trace->dump = std::make_unique<Dump>(trace->recording, request->out);
            return;
        }
        trace->pass = std::make_unique<Pass>(trace->recording, *callbacks, *request);
        if (trace->recording.is_growing())
            trace->pass->refresh(trace->recording, trace->progress);
    });
}

int perfx_dtl_trace__poll(perfx_dtl_trace* trace, const perfx_dtl_poll* poll) {
    trace->recording.note_poll(poll->cpu, poll->time);
    if (trace->dump && is_full(*poll))
        trace->dump->diagnostics().full_polls++;
    return trace->pass ? guarded([&] { trace->pass->merger.poll(*poll); }) : 0;
}

int perfx_dtl_trace__end_round(perfx_dtl_trace* trace, uint64_t first_queued) {
    return trace->pass ? guarded([&] { trace->pass->merger.end_round(first_queued); }) : 0;
}

bool perfx_dtl_trace__needs_initial_tasks(const perfx_dtl_trace* trace) {
    return trace->pass && trace->pass->merger.needs_initial_tasks();
}

void perfx_dtl_trace__set_initial_task(perfx_dtl_trace* trace, uint32_t cpu, perfx_dtl_task task) {
    if (trace->pass)
        trace->pass->merger.set_initial_task(cpu, task);
}

int perfx_dtl_trace__advance(perfx_dtl_trace* trace, uint64_t time) {
    return trace->pass ? guarded([&] { trace->pass->merger.advance(time); }) : 0;
}

void perfx_dtl_trace__set_current_task(perfx_dtl_trace* trace, uint32_t cpu, uint64_t time,
                                       perfx_dtl_task task) {
    if (trace->pass)
        trace->pass->merger.set_current_task(cpu, time, task);
}

void perfx_dtl_trace__note_record(perfx_dtl_trace* trace, uint64_t time, bool after_start) {
    trace->recording.note_record(time, after_start);
}

void perfx_dtl_trace__note_loss(perfx_dtl_trace* trace) {
    trace->recording.file_status.has_lost_records = true;
}

void perfx_dtl_trace__invalidate_names(perfx_dtl_trace* trace, bool kernel) {
    if (trace->pass)
        trace->pass->resolver.invalidate(kernel);
}

int perfx_dtl_trace__dump(perfx_dtl_trace* trace, uint32_t cpu, uint64_t offset, uint64_t size) {
    return trace->dump ? guarded([&] { trace->dump->print_chunk(cpu, offset, size); }) : 0;
}

int perfx_dtl_trace__finish(perfx_dtl_trace* trace, bool aborted) {
    trace->recording.file_status.aborted = aborted;
    return guarded([&] {
        if (trace->pass)
            trace->pass->merger.finish(aborted);
        else if (trace->dump)
            trace->dump->finish();
    });
}

bool perfx_dtl_trace__lacks(const perfx_dtl_trace* trace, uint64_t time) {
    const Recording& recording = trace->recording;
    return recording.is_growing() &&
           (time == UINT64_MAX || !recording.has_clock() ||
            (time != 0 && trace->pass && trace->pass->merger.lacks(time)));
}

int perfx_dtl_trace__grow(perfx_dtl_trace* trace, bool ended) {
    return guarded([&] {
        trace->source.refresh();
        bool has_grown = ended;
        while (trace->recording.grow(ended) && !ended) {
            has_grown = true;
            if (trace->recording.has_clock())
                trace->progress.update(trace->recording);
        }
        if (trace->pass && has_grown)
            trace->pass->refresh(trace->recording, trace->progress);
    });
}

int perfx_dtl_trace__catch_up(perfx_dtl_trace* trace, uint64_t first_queued) {
    return trace->pass ? guarded([&] { trace->pass->merger.catch_up(first_queued); }) : 0;
}

uint64_t perfx_dtl_trace__release(perfx_dtl_trace* trace, uint64_t offset) {
    if (trace->pass && offset >= trace->released + 2 * kKeptBehind) {
        offset = std::min(offset, trace->pass->merger.oldest_needed());
        trace->released = std::max(trace->released, offset - std::min(offset, kKeptBehind));
        for (Stream& stream : trace->recording.streams)
            stream.release(trace->released);
    }
    return trace->released;
}

int perfx_dtl_trace__wait(perfx_dtl_trace* trace, int fd) {
    return guarded([&] {
        while (Pass* pass = trace->pass.get()) {
            const bool has_waited = pass->sink->wait(fd, kWaitStep);
            if ((!has_waited && !pass->own_recorder) ||
                wait_for_input(fd, has_waited ? 0ms : kWaitStep)) {
                return;
            }
            if (pass->own_recorder) {
                const Recording& recording = trace->recording;
                trace->progress.note_silence(recording.clock().frequency * kWaitStep.count() /
                                             1000);
                pass->refresh(recording, trace->progress);
                pass->merger.catch_up(0);
            }
        }
    });
}

const char* perfx_dtl_trace__warning(perfx_dtl_trace* trace) {
    guarded([&] {
        const Diagnostics diagnostics = trace->pass   ? trace->pass->merger.diagnostics()
                                        : trace->dump ? trace->dump->diagnostics()
                                                      : Diagnostics{};
        trace->warning = describe_damage(trace->recording, diagnostics);
        if (!trace->pass || !trace->pass->shows_loss)
            trace->warning += describe_loss(diagnostics);
        if (trace->pass) {
            trace->warning += describe_stops(trace->recording, trace->pass->streams);
            trace->warning += trace->pass->remarks.text;
        }
    });
    return trace->warning.empty() ? nullptr : trace->warning.c_str();
}

int perfx_dtl_request__check(const perfx_dtl_request* request) {
    return guarded([&] {
        const TaskFilter filter(request->view);
        if (request->output == PERFX_DTL_OUTPUT_TOP)
            check_top(request->view);
        else
            sorts_by_stolen(request->view);
    });
}

// A thread keeps its number when SMT is turned down, so cores begin at multiples of their size.
unsigned int perfx_dtl_threads_per_core(const char* siblings, int nr_cores, int nr_cpus) {
    constexpr unsigned kMostThreads = 8;
    if (siblings == nullptr || nr_cores == 0)
        return 0;
    unsigned long starts = static_cast<unsigned>(nr_cpus) | kMostThreads;
    for (int core = 0; core < nr_cores; core++, siblings += std::strlen(siblings) + 1)
        starts |= std::strtoul(siblings, nullptr, 10);
    return 1U << std::countr_zero(starts);
}

perfx_dtl_diff* perfx_dtl_diff__new(const char* old_name, const char* new_name) {
    return guarded([&] { return new perfx_dtl_diff{{old_name, new_name}, {}}; });
}

void perfx_dtl_diff__delete(perfx_dtl_diff* diff) { delete diff; }

int perfx_dtl_diff__fprintf(const perfx_dtl_diff* diff, unsigned int top, bool json, FILE* out) {
    return guarded(
        [&] { perfx::write_text(out, (json ? diff_as_json : diff_as_text)(*diff, top)); });
}

int perfx_dtl_entry__fprintf(const void* entry, size_t size, FILE* out) {
    if (entry == nullptr || size < kSlotSize)
        return 0;
    std::size_t length = 0;
    guarded([&] {
        const EntryLine line(Entry(static_cast<const std::uint8_t*>(entry)),
                             EntryLine::Style::script);
        length = std::fwrite(line.text().data(), 1, line.text().size(), out);
    });
    return static_cast<int>(length);
}
