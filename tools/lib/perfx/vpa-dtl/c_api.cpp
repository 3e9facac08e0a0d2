// SPDX-License-Identifier: GPL-2.0
// The C interface of vpa-dtl.h.
#include <algorithm>
#include <memory>

#include "perfx/base/error.hpp"
#include "perfx/vpa-dtl/decode/dump.hpp"
#include "perfx/vpa-dtl/samples/merger.hpp"
#include "perfx/vpa-dtl/samples/samples.hpp"
#include "perfx/vpa-dtl/summary/summary.hpp"
#include "perfx/vpa-dtl/timeline/timeline.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {
namespace {

std::unique_ptr<Sink> make_sink(const SinkSetup& setup, const perfx_dtl_callbacks& callbacks) {
    const auto summarize = [&](std::string (*render)(const Summary&)) {
        return make_summarizer(setup, [render, out = setup.request.out](const Summary& summary) {
            write_all(out, render(summary));
        });
    };
    switch (setup.request.output) {
        case PERFX_DTL_OUTPUT_SUMMARY:
            return summarize(summary_as_text);
        case PERFX_DTL_OUTPUT_SUMMARY_JSON:
            return summarize(summary_as_json);
        case PERFX_DTL_OUTPUT_TIMELINE_SVG:
            return make_svg_timeline(setup);
        case PERFX_DTL_OUTPUT_TIMELINE_JSON:
            return make_json_timeline(setup);
        default:
            return make_sample_sink(setup, callbacks);
    }
}

// One pass over the entries, for any output but a dump.
struct Pass {
    Pass(const Recording& recording, const perfx_dtl_callbacks& callbacks,
         const perfx_dtl_request& request)
        : streams(recording.select(request.cpus)),
          resolver(callbacks),
          sink(make_sink({recording, streams, resolver, request}, callbacks)),
          merger(recording, streams, request.tracking, *sink),
          shows_loss(request.output == PERFX_DTL_OUTPUT_SUMMARY ||
                     request.output == PERFX_DTL_OUTPUT_SUMMARY_JSON) {}

    std::vector<const Stream*> streams;
    Resolver resolver;
    std::unique_ptr<Sink> sink;
    Merger merger;
    bool shows_loss;
};

}  // namespace
}  // namespace perfx::dtl

using perfx::FileSource;
using namespace perfx::dtl;
using perfx::FileSource;
using perfx::guarded;

struct perfx_dtl_trace {
    explicit perfx_dtl_trace(const perfx_dtl_file& file)
        : source(file.fd), recording(source, file) {}

    FileSource source;
    Recording recording;
    // At most one of these two is set.
    std::unique_ptr<Pass> pass;
    std::unique_ptr<Dump> dump;
    std::string warning;
};

bool perfx_dtl_file__has_trace(const perfx_dtl_file* file) {
    return guarded([&] { return announces_trace(FileSource(file->fd), *file); }) == 1;
}

perfx_dtl_trace* perfx_dtl_trace__new(const perfx_dtl_file* file) {
    return guarded([&] { return new perfx_dtl_trace(*file); });
}

void perfx_dtl_trace__delete(perfx_dtl_trace* trace) { delete trace; }

const perfx_dtl_recovery* perfx_dtl_trace__recovery(const perfx_dtl_trace* trace) {
    return &trace->recording.recovery;
}

int perfx_dtl_trace__extend_time_range(perfx_dtl_trace* trace, perfx_dtl_interval* range) {
    return guarded([&] {
        const Recording& recording = trace->recording;
        const std::optional<Span> span = measure_span(recording, recording.select(nullptr));
        if (!span)
            return;
        const perfx_dtl_interval entries{recording.clock().time_of(span->dispatches.first),
                                         recording.clock().time_of(span->dispatches.last)};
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
        if (request->output == PERFX_DTL_OUTPUT_DUMP)
            trace->dump = std::make_unique<Dump>(trace->recording, request->out);
        else
            trace->pass = std::make_unique<Pass>(trace->recording, *callbacks, *request);
    });
}

int perfx_dtl_trace__poll(perfx_dtl_trace* trace, const perfx_dtl_poll* poll) {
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

const char* perfx_dtl_trace__warning(perfx_dtl_trace* trace) {
    guarded([&] {
        const Diagnostics diagnostics = trace->pass   ? trace->pass->merger.diagnostics()
                                        : trace->dump ? trace->dump->diagnostics()
                                                      : Diagnostics{};
        trace->warning = describe_damage(trace->recording, diagnostics);
        if (!trace->pass || !trace->pass->shows_loss)
            trace->warning += describe_loss(diagnostics);
    });
    return trace->warning.empty() ? nullptr : trace->warning.c_str();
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
