// SPDX-License-Identifier: GPL-2.0
#include <cmath>

#include "perfx/base/text/table.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/vpa-dtl/summary/summary.hpp"

namespace perfx::dtl {
namespace {

using std::to_string;
using text::Align;
using text::counted;
using text::Table;

std::string share(std::uint64_t part, double whole) {
    return text::percent(static_cast<double>(part), whole);
}

std::string share(std::uint64_t part, std::uint64_t whole) {
    return share(part, static_cast<double>(whole));
}

std::string thread_id(const TaskName& task) { return task.known() ? to_string(task.tid) : "-"; }

// Marks a name as user or kernel code, as perf report does.
std::string with_mode(const Symbol& symbol, const std::string& name) {
    return (symbol.user_mode ? "[.] " : "[k] ") + name;
}

std::string or_unknown(const std::string& name) { return name.empty() ? "[unknown]" : name; }

class Report {
public:
    explicit Report(const Summary& summary) : summary_(summary), total_(summary.total) {}

    std::string write() {
        if (total_.waits.dispatches == 0) {
            out_ = "No dispatches.\n";
        } else {
            write_headline();
            write_cpus();
            write_reasons("Why the CPUs stopped", total_.by_preempt_reason, preempt_reason_name);
            write_reasons("Why they ran again", total_.by_dispatch_reason, dispatch_reason_name);
            write_worst();
            write_tasks();
            write_symbols();
        }
        write_loss();
        return std::move(out_);
    }

private:
    std::string duration(std::uint64_t ticks) const {
        return text::duration(summary_.clock.to_ns(ticks));
    }

    // Formats a time as perf script prints it and as --time takes it.
    std::string moment(std::uint64_t timebase) const {
        return text::decimal(summary_.clock.time_of(timebase) / 1000, 6);
    }

    void section(const std::string& title, const Table& table) {
        if (!table.empty())
            out_ += "\n" + title + "\n" + table.render(2);
    }

    void write_headline() {
        const Waits& waits = total_.waits;
        out_ += counted(waits.dispatches, "dispatch", "dispatches") + " on " +
                counted(summary_.cpus.size(), "CPU", "CPUs") + " in " +
                duration(summary_.span_ticks()) + ", from " + moment(summary_.span.first) + " to " +
                moment(summary_.span.last) + "\n";
        out_ += duration(waits.stolen()) + " stolen, " +
                share(waits.stolen(), summary_.cpu_time(total_)) + " of the CPUs' time";
        if (waits.stolen() != 0) {
            out_ += ": " + share(waits.entitlement, waits.stolen()) + " waiting for entitlement, " +
                    share(waits.processor, waits.stolen()) + " for a physical processor";
        }
        out_ += "\n";
        if (const std::string note = describe_partial_log(summary_.event_config); !note.empty())
            out_ += note + "\n";
    }

    void write_cpus() {
        std::vector<text::Column> columns = {{"CPU"},   {"Dispatches"},  {"Stolen"},
                                             {"Share"}, {"Entitlement"}, {"Processor"}};
        for (const Percentile& percentile : kPercentiles)
            columns.push_back({percentile.heading});
        columns.insert(columns.end(), {{"Max"}, {"Moves"}, {"Ran on"}});
        Table table(columns);
        for (const Summary::Figures& figures : summary_.cpus)
            table.add_row(cpu_row(figures));
        table.add_row(cpu_row(total_));
        section("Stolen time by CPU", table);
    }

    std::vector<std::string> cpu_row(const Summary::Figures& figures) const {
        const Waits& waits = figures.waits;
        std::vector<std::string> row = {figures.cpu ? to_string(*figures.cpu) : "all",
                                        to_string(waits.dispatches)};
        if (waits.dispatches == 0)
            return row;
        row.insert(row.end(),
                   {duration(waits.stolen()), share(waits.stolen(), summary_.cpu_time(figures)),
                    duration(waits.entitlement), duration(waits.processor)});
        for (const std::uint64_t ticks : figures.stolen_percentiles)
            row.push_back(duration(ticks));
        row.insert(row.end(), {duration(waits.max_stolen), to_string(figures.moves),
                               to_string(figures.processors)});
        return row;
    }

    void write_reasons(const char* title, const std::map<std::uint8_t, Waits>& reasons,
                       std::string_view (*name_of)(std::uint8_t)) {
        std::vector<std::pair<std::uint8_t, Waits>> rows(reasons.begin(), reasons.end());
        std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
            return a.second.stolen() > b.second.stolen();
        });
        Table table({{"Reason", Align::left},
                     {"Code"},
                     {"Dispatches"},
                     {"Stolen"},
                     {"Entitlement"},
                     {"Processor"},
                     {"Max"},
                     {"Not ready"}});
        for (const auto& [code, waits] : rows) {
            table.add_row({std::string(name_of(code)), to_string(code), to_string(waits.dispatches),
                           duration(waits.stolen()), duration(waits.entitlement),
                           duration(waits.processor), duration(waits.max_stolen),
                           duration(waits.not_ready)});
        }
        section(title, table);
    }

    void write_worst() {
        Table table({{"Time"},
                     {"CPU"},
                     {"Stolen"},
                     {"Entitlement"},
                     {"Stopped by", Align::left},
                     {"Task", Align::left},
                     {"TID"},
                     {"Symbol", Align::left}});
        for (const Summary::Dispatch& dispatch : summary_.worst) {
            const Entry entry = dispatch.entry();
            table.add_row({moment(entry.timebase()), to_string(dispatch.cpu),
                           duration(entry.stolen()), duration(entry.ready_to_enqueue()),
                           std::string(preempt_reason_name(entry.preempt_reason())),
                           dispatch.task.label(), thread_id(dispatch.task),
                           with_mode(dispatch.symbol, dispatch.location)});
        }
        section("Worst dispatches", table);
    }

    void write_tasks() {
        Table table({{"Preempted"}, {"Share"}, {"Stolen"}, {"Task", Align::left}, {"TID"}});
        for (const auto& [task, tally] : summary_.tasks) {
            table.add_row({to_string(tally.count), share(tally.count, summary_.preemptions),
                           duration(tally.stolen), task.label(), thread_id(task)});
        }
        section("Tasks most often preempted", table);
        if (!table.empty() && summary_.preemptions_of_unknown_tasks != 0 &&
            !summary_.has_switches) {
            out_ +=
                "  To know every task, record context switches too: perf record --switch-events\n";
        }
    }

    void write_symbols() {
        Table table({{"Preempted"},
                     {"Share"},
                     {"Stolen"},
                     {"H_CONFER"},
                     {"Symbol", Align::left},
                     {"Object", Align::left}});
        for (const auto& [symbol, tally] : summary_.symbols) {
            table.add_row({to_string(tally.count), share(tally.count, summary_.preemptions),
                           duration(tally.stolen), to_string(tally.confers),
                           with_mode(symbol, or_unknown(symbol.name)), or_unknown(symbol.object)});
        }
        section("Symbols most often preempted", table);
    }

    void write_loss() {
        Table table({{"CPU"},
                     {"Entries", Align::left},
                     {"Cause", Align::left},
                     {"Times"},
                     {"Unseen time"},
                     {"Entries, roughly"}});
        const auto add_rows = [&](const Summary::Figures& figures) {
            for (const auto& [loss, verdict, cause] :
                 {std::tuple(figures.wraps, "were lost", "the AUX ring wrapped"),
                  std::tuple(figures.full_polls, "may be lost", "the hypervisor's log was full")}) {
                if (loss.times != 0) {
                    table.add_row({figures.cpu ? to_string(*figures.cpu) : "all", verdict, cause,
                                   to_string(loss.times), duration(loss.duration),
                                   to_string(std::llround(loss.estimated_entries))});
                }
            }
        };
        for (const Summary::Figures& figures : summary_.cpus)
            add_rows(figures);
        add_rows(total_);

        out_ += "\nLoss\n";
        if (!table.empty())
            out_ += table.render(2);
        if (total_.wraps.times != 0)
            out_ += "  A larger ring wraps less often: perf record -m,4M\n";
        if (total_.full_polls.times != 0) {
            out_ += "  The log holds " + to_string(kMaxEntriesPerPoll) +
                    " entries. Poll it more often: a smaller period=, in ns\n";
        }
        if (const std::uint64_t skipped = summary_.diagnostics.skipped(); skipped != 0)
            out_ += "  " + counted(skipped, "entry", "entries") + " could not be read.\n";
        else if (summary_.incomplete)
            out_ += "  Part of the recording could not be read.\n";
        else if (table.empty())
            out_ += "  No sign of any.\n";
    }

    const Summary& summary_;
    const Summary::Figures& total_;
    std::string out_;
};

}  // namespace

std::string summary_as_text(const Summary& summary) { return Report(summary).write(); }

}  // namespace perfx::dtl
