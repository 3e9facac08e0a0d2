// SPDX-License-Identifier: GPL-2.0
// The timeline in the Trace Event Format, which Perfetto and chrome://tracing open.
#include "perfx/base/text/json.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/vpa-dtl/timeline/timeline.hpp"

namespace perfx::dtl {
namespace {

class JsonTimeline final : public Timeline {
public:
    explicit JsonTimeline(const SinkSetup& setup) : Timeline(setup), out_(setup.request.out) {
        json_.begin_object().member("displayTimeUnit", "ns").key("traceEvents").begin_array();
        write_metadata("process_name", kProcessId, "name", std::string("Virtual CPUs"));
        for (const Stream* stream : streams_) {
            write_metadata("thread_name", thread_id(stream->cpu), "name",
                           "CPU " + std::to_string(stream->cpu));
            write_metadata("thread_sort_index", thread_id(stream->cpu), "sort_index", stream->cpu);
        }
    }

    void finish(const Diagnostics& /*diagnostics*/) override {
        json_.end().end();
        write_all(out_, text_);
    }

private:
    static constexpr std::size_t kFlushSize = 64 << 10;
    // A lane is a thread of one process. Viewers give thread 0 a meaning of its own.
    static constexpr std::uint32_t kProcessId = 1;
    static std::uint32_t thread_id(std::uint32_t cpu) { return cpu + 1; }

    void begin_event(const char* phase, std::string_view name, std::uint32_t thread) {
        json_.begin_object()
            .member("ph", phase)
            .member("name", name)
            .member("pid", kProcessId)
            .member("tid", thread);
    }

    template <typename Value>
    void write_metadata(const char* name, std::uint32_t thread, const char* key,
                        const Value& value) {
        begin_event("M", name, thread);
        json_.key("args").begin_object().member(key, value).end().end();
    }

    void draw(const Slice& slice, const Entry* cause, const RunningTask& running_task) override {
        const StateStyle& style = style_of(slice.state);
        const std::uint64_t begin = clock_.time_of(slice.begin);
        begin_event("X", style.name, thread_id(streams_[slice.lane]->cpu));
        json_.member("cat", style.category).member("cname", style.trace_colour);
        // The unit is the microsecond.
        json_.key("ts").literal(text::decimal(begin, 3));
        json_.key("dur").literal(text::decimal(clock_.time_of(slice.end) - begin, 3));
        if (cause != nullptr)
            write_arguments(*cause, running_task);
        json_.end();
        if (text_.size() >= kFlushSize) {
            write_all(out_, text_);
            text_.clear();
        }
    }

    void write_arguments(Entry entry, const RunningTask& running_task) {
        const Task task = resolver_.task_of(entry, running_task);
        json_.key("args")
            .begin_object()
            .member("task", resolver_.tasks()[resolver_.task_index(task)].label())
            .member("task_tid", task.tid)
            .member("symbol", resolver_.describe(resolver_.locate(task, entry), entry.srr0()))
            .member("preempt_reason", preempt_reason_name(entry.preempt_reason()))
            .member("dispatch_reason", dispatch_reason_name(entry.dispatch_reason()))
            .member("processor_id", entry.processor_id())
            .end();
    }

    std::FILE* out_;
    std::string text_;
    text::JsonWriter json_{text_};
};

}  // namespace

std::unique_ptr<Sink> make_json_timeline(const SinkSetup& setup) {
    return std::make_unique<JsonTimeline>(setup);
}

}  // namespace perfx::dtl
