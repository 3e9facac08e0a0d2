// SPDX-License-Identifier: GPL-2.0
#include <fmt/format.h>

#include <cmath>

#include "perfx/base/text/json.hpp"
#include "perfx/vpa-dtl/summary/histogram.hpp"
#include "perfx/vpa-dtl/summary/summary.hpp"

namespace perfx::dtl {
namespace {

std::optional<std::string> unless_empty(const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

class Document {
public:
    explicit Document(const Summary& summary) : summary_(summary), clock_(summary.clock) {}

    std::string write() {
        json_.begin_object()
            .member("tb_freq", clock_.frequency)
            .member("event_config", summary_.event_config)
            .member("start_ns", clock_.time_of(summary_.span.first))
            .member("end_ns", clock_.time_of(summary_.span.last))
            .member("span_ns", clock_.to_ns(summary_.span_ticks))
            .member("span_ticks", summary_.span_ticks)
            .member("host", unless_empty(summary_.host))
            .member("start_unix_ns", wall_time(summary_.span.first))
            .member("threads_per_core", if_cores_are_known(summary_.threads_per_core))
            .member("unknown_task_steal_ticks", summary_.stolen_from_unknown)
            .member("percentile_error", Histogram<int>::kMaxRelativeError)
            .key("total");
        write_figures(summary_.total, "");
        json_.key("cpus").begin_array();
        for (const Summary::Figures& figures : summary_.cpus)
            write_figures(figures, "cpu");
        json_.end();
        if (!summary_.cores.empty()) {
            json_.key("cores").begin_array();
            for (const Summary::Figures& figures : summary_.cores)
                write_figures(figures, "core");
            json_.end();
        }
        write_worst();
        write_preempted();
        write_damage();
        json_.end();
        return std::move(out_);
    }

private:
    std::optional<std::int64_t> wall_time(std::uint64_t timebase) const {
        const auto& wall = summary_.wall_clock;
        return wall ? std::optional(wall->wall_time_of(clock_.time_of(timebase))) : std::nullopt;
    }

    std::optional<std::uint64_t> if_cores_are_known(std::uint64_t value) const {
        return summary_.threads_per_core != 0 ? std::optional(value) : std::nullopt;
    }

    void write_ids(const char* key, const std::vector<std::uint32_t>& ids) {
        json_.key(key).begin_array();
        for (const std::uint32_t id : ids)
            json_.value(id);
        json_.end();
    }

    // Ticks are exact; ns are rounded down.
    void write_duration(const std::string& name, std::uint64_t ticks) {
        json_.member(name + "_ns", clock_.to_ns(ticks)).member(name + "_ticks", ticks);
    }

    void write_split(const Waits& waits) {
        write_duration("steal", waits.stolen());
        write_duration("entitlement", waits.entitlement);
        write_duration("processor", waits.processor);
        write_duration("not_ready", waits.not_ready);
    }

    void write_waits(const Waits& waits) {
        json_.member("dispatches", waits.dispatches);
        write_split(waits);
        write_duration("max_steal", waits.max_stolen);
    }

    void write_figures(const Summary::Figures& figures, const char* kind) {
        json_.begin_object();
        if (figures.number)
            json_.member(kind, *figures.number);
        write_waits(figures.waits);
        const double cpu_time = summary_.cpu_time(figures);
        json_.member("steal_share",
                     cpu_time > 0 ? static_cast<double>(figures.waits.stolen()) / cpu_time : 0);
        json_.key("steal_percentiles_ns").begin_object();
        for (std::size_t i = 0; i < std::size(kPercentiles); i++)
            json_.member(kPercentiles[i].key, clock_.to_ns(figures.stolen_percentiles[i]));
        json_.end().member("moves", figures.moves).member("processors", figures.processors.size());
        write_ids("processor_ids", figures.processors);
        json_.member("core_moves", if_cores_are_known(figures.core_moves));
        if (summary_.threads_per_core != 0)
            write_ids("physical_cores", figures.physical_cores);
        write_reasons("preempt_reasons", figures.by_preempt_reason, preempt_reason_name);
        write_reasons("dispatch_reasons", figures.by_dispatch_reason, dispatch_reason_name);
        write_loss("lost_at_wraps", figures.wraps);
        write_loss("maybe_lost_at_full_polls", figures.full_polls);
        json_.end();
    }

    void write_reasons(const char* key, const std::map<std::uint8_t, Waits>& reasons,
                       std::string_view (*name_of)(std::uint8_t)) {
        json_.key(key).begin_array();
        for (const auto& [code, waits] : reasons) {
            json_.begin_object().member("code", code).member("name", name_of(code));
            write_waits(waits);
            json_.end();
        }
        json_.end();
    }

    void write_loss(const char* key, const Loss& loss) {
        json_.key(key)
            .begin_object()
            .member("times", loss.times)
            .member("unseen_ns", clock_.to_ns(loss.duration))
            .member("estimated_entries", std::llround(loss.estimated_entries))
            .end();
    }

    void write_name(const TaskName& task) {
        const auto id = [](std::int32_t value) {
            return value != -1 ? std::optional(value) : std::nullopt;
        };
        json_.member("comm", task.known() ? std::optional(task.comm) : std::nullopt)
            .member("pid", id(task.pid))
            .member("tid", id(task.tid));
    }

    void write_name(const Summary::Process& process) {
        if (process.pid == -1)
            json_.key("comm").null().key("pid").null().key("threads").null();
        else
            json_.member("comm", process.comm)
                .member("pid", process.pid)
                .member("threads", process.threads);
    }

    void write_name(const Symbol& symbol) {
        json_.member("symbol", unless_empty(symbol.name))
            .member("object", unless_empty(symbol.object))
            .member("user_mode", symbol.user_mode);
    }

    void write_worst() {
        json_.key("worst").begin_array();
        for (const Summary::Dispatch& dispatch : summary_.worst) {
            const Entry entry = dispatch.entry();
            json_.begin_object()
                .member("time_ns", clock_.time_of(entry.timebase()))
                .member("unix_ns", wall_time(entry.timebase()))
                .member("cpu", dispatch.cpu);
            write_split(waits_of(entry));
            json_.member("preempt_reason", preempt_reason_name(entry.preempt_reason()))
                .member("dispatch_reason", dispatch_reason_name(entry.dispatch_reason()))
                .member("processor_id", entry.processor_id())
                .member("ip", fmt::format("{:#x}", entry.srr0()));
            write_name(dispatch.task);
            write_name(dispatch.symbol);
            json_.end();
        }
        json_.end();
    }

    template <typename Rows>
    void write_rows(const char* key, const Rows& rows) {
        json_.key(key).begin_array();
        for (const auto& [name, tally] : rows) {
            json_.begin_object();
            write_name(name);
            json_.member("preemptions", tally.count).member("confers", tally.confers);
            write_duration("steal", tally.stolen);
            json_.end();
        }
        json_.end();
    }

    void write_preempted() {
        json_.member("preemptions", summary_.preemptions)
            .member("preemptions_of_unknown_tasks", summary_.preemptions_of_unknown_tasks);
        write_rows("tasks", summary_.tasks);
        write_rows("processes", summary_.processes);
        write_rows("symbols", summary_.symbols);
    }

    void write_damage() {
        json_.key("skipped")
            .begin_object()
            .member("damaged_entries", summary_.diagnostics.damaged)
            .member("partial_entries", summary_.diagnostics.partial)
            .member("missing_entries", summary_.diagnostics.missing)
            .member("file_is_incomplete", summary_.incomplete)
            .end()
            .member("warning", unless_empty(summary_.damage + summary_.stops));
    }

    const Summary& summary_;
    const Clock& clock_;
    std::string out_;
    text::JsonWriter json_{out_};
};

}  // namespace

std::string summary_as_json(const Summary& summary) { return Document(summary).write(); }

}  // namespace perfx::dtl
