// SPDX-License-Identifier: GPL-2.0
// The C interface.
#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "perfx/vpa-dtl/decode/dump.hpp"
#include "perfx/vpa-dtl/samples/player.hpp"
#include "perfx/vpa-dtl/samples/samples.hpp"
#include "perfx/vpa-dtl/summary/summary.hpp"
#include "perfx/vpa-dtl/timeline/timeline.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {
namespace {

std::unique_ptr<Sink> make_sink(const SinkSetup& setup, const vpa_dtl_host& host) {
    const auto summarize = [&](std::string (*render)(const Summary&)) {
        return make_summarizer(setup, [render, out = setup.request.out](const Summary& summary) {
            write_all(out, render(summary));
        });
    };
    switch (setup.request.output) {
        case VPA_DTL_OUTPUT_SUMMARY:
            return summarize(summary_as_text);
        case VPA_DTL_OUTPUT_SUMMARY_JSON:
            return summarize(summary_as_json);
        case VPA_DTL_OUTPUT_TIMELINE_SVG:
            return make_svg_timeline(setup);
        case VPA_DTL_OUTPUT_TIMELINE_JSON:
            return make_json_timeline(setup);
        default:
            return make_sample_sink(setup, host);
    }
}

// One pass over the entries, for any output but a dump.
struct Pass {
    Pass(const Recording& recording, const vpa_dtl_host& host, const vpa_dtl_request& request)
        : streams(recording.select(request.cpus)),
          names(host),
          sink(make_sink({recording, streams, names, request}, host)),
          player(recording, streams, request.evidence, *sink),
          shows_loss(request.output == VPA_DTL_OUTPUT_SUMMARY ||
                     request.output == VPA_DTL_OUTPUT_SUMMARY_JSON) {}

    std::vector<const Stream*> streams;
    Names names;
    std::unique_ptr<Sink> sink;
    Player player;
    bool shows_loss;
};

// Runs `action`, and turns whatever it throws into a result and a message.
template <typename Action>
int guarded(char (&message)[256], Action action) noexcept {
    const auto fail = [&](const std::exception& error, int code) {
        std::snprintf(message, sizeof(message), "%s", error.what());
        return -code;
    };
    try {
        action();
        return 0;
    } catch (const Stopped& stopped) {
        message[0] = '\0';
        return stopped.result;
    } catch (const std::system_error& error) {
        return fail(error, error.code().value() != 0 ? error.code().value() : EIO);
    } catch (const std::bad_alloc& error) {
        return fail(error, ENOMEM);
    } catch (const std::exception& error) {
        return fail(error, EINVAL);
    }
}

}  // namespace
}  // namespace perfx::dtl

using perfx::FileSource;
using namespace perfx::dtl;

struct vpa_dtl_trace {
    explicit vpa_dtl_trace(const vpa_dtl_file& file) : source(file.fd), recording(source, file) {}

    FileSource source;
    Recording recording;
    // At most one of these.
    std::unique_ptr<Pass> pass;
    std::unique_ptr<Dump> dump;
    std::string warning;
    char error[256] = "";
};

bool vpa_dtl_file__has_trace(const vpa_dtl_file* file) {
    char error[256];
    bool found = false;
    guarded(error, [&] { found = announces_trace(FileSource(file->fd), *file); });
    return found;
}

vpa_dtl_trace* vpa_dtl_trace__open(const vpa_dtl_file* file) {
    char error[256];
    vpa_dtl_trace* trace = nullptr;
    errno = -guarded(error, [&] { trace = new vpa_dtl_trace(*file); });
    return trace;
}

void vpa_dtl_trace__close(vpa_dtl_trace* trace) { delete trace; }

bool vpa_dtl_trace__is_broken(const vpa_dtl_trace* trace, uint64_t* sound_end) {
    const Framing& framing = trace->recording.framing;
    *sound_end = framing.sound_end;
    return framing.cut_at || framing.damaged_at;
}

int vpa_dtl_trace__widen(vpa_dtl_trace* trace, vpa_dtl_interval* range) {
    return guarded(trace->error, [&] {
        const Recording& recording = trace->recording;
        const std::optional<Span> span = measure_span(recording, recording.select(nullptr));
        if (!span) {
            return;
        }
        const vpa_dtl_interval entries{recording.clock().time_of(span->dispatches.first),
                                       recording.clock().time_of(span->dispatches.last)};
        *range = range->end == 0 ? entries
                                 : vpa_dtl_interval{std::min(range->start, entries.start),
                                                    std::max(range->end, entries.end)};
    });
}

int vpa_dtl_trace__start(vpa_dtl_trace* trace, const vpa_dtl_host* host,
                         const vpa_dtl_request* request) {
    trace->pass.reset();
    trace->dump.reset();
    return guarded(trace->error, [&] {
        if (request->output == VPA_DTL_OUTPUT_DUMP) {
            trace->dump = std::make_unique<Dump>(trace->recording, request->out);
        } else {
            trace->pass = std::make_unique<Pass>(trace->recording, *host, *request);
        }
    });
}

int vpa_dtl_trace__poll(vpa_dtl_trace* trace, const vpa_dtl_poll* poll) {
    if (trace->dump && is_full(*poll)) {
        trace->dump->findings().full_polls++;
    }
    return trace->pass ? guarded(trace->error, [&] { trace->pass->player.poll(*poll); }) : 0;
}

int vpa_dtl_trace__end_round(vpa_dtl_trace* trace, uint64_t first_queued) {
    return trace->pass ? guarded(trace->error, [&] { trace->pass->player.end_round(first_queued); })
                       : 0;
}

bool vpa_dtl_trace__has_unseen_cpus(const vpa_dtl_trace* trace) {
    return trace->pass && trace->pass->player.has_unseen_cpus();
}

void vpa_dtl_trace__foresee_task(vpa_dtl_trace* trace, uint32_t cpu, vpa_dtl_task task) {
    if (trace->pass) {
        trace->pass->player.foresee_task(cpu, task);
    }
}

int vpa_dtl_trace__advance(vpa_dtl_trace* trace, uint64_t time) {
    return trace->pass ? guarded(trace->error, [&] { trace->pass->player.advance(time); }) : 0;
}

void vpa_dtl_trace__saw_task(vpa_dtl_trace* trace, uint32_t cpu, uint64_t time, vpa_dtl_task task) {
    if (trace->pass) {
        trace->pass->player.saw_task(cpu, time, task);
    }
}

void vpa_dtl_trace__forget_names(vpa_dtl_trace* trace, bool kernel) {
    if (trace->pass) {
        trace->pass->names.forget(kernel);
    }
}

int vpa_dtl_trace__dump(vpa_dtl_trace* trace, uint32_t cpu, uint64_t offset, uint64_t size) {
    return trace->dump ? guarded(trace->error, [&] { trace->dump->print_chunk(cpu, offset, size); })
                       : 0;
}

int vpa_dtl_trace__finish(vpa_dtl_trace* trace, bool gave_up) {
    trace->recording.framing.abandoned = gave_up;
    return guarded(trace->error, [&] {
        if (trace->pass) {
            trace->pass->player.finish(gave_up);
        } else if (trace->dump) {
            trace->dump->finish();
        }
    });
}

const char* vpa_dtl_trace__warning(vpa_dtl_trace* trace) {
    guarded(trace->error, [&] {
        const Findings findings = trace->pass   ? trace->pass->player.findings()
                                  : trace->dump ? trace->dump->findings()
                                                : Findings{};
        trace->warning = describe_damage(trace->recording, findings);
        if (!trace->pass || !trace->pass->shows_loss) {
            trace->warning += describe_loss(findings);
        }
    });
    return trace->warning.empty() ? nullptr : trace->warning.c_str();
}

const char* vpa_dtl_trace__error(const vpa_dtl_trace* trace) {
    return trace->error[0] != '\0' ? trace->error : nullptr;
}

int vpa_dtl_entry__fprintf(const void* entry, size_t size, FILE* out) {
    if (entry == nullptr || size < slot_size) {
        return 0;
    }
    char error[256];
    std::size_t length = 0;
    guarded(error, [&] {
        const EntryLine line(Entry(static_cast<const std::uint8_t*>(entry)),
                             EntryLine::Style::script);
        length = std::fwrite(line.text().data(), 1, line.text().size(), out);
    });
    return static_cast<int>(length);
}
