// SPDX-License-Identifier: GPL-2.0
#include <cmath>

#include "perfx/base/text/escape.hpp"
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

std::string label(const Summary::Figures& figures) {
    return figures.number ? to_string(*figures.number) : "all";
}

std::string thread_id(const TaskName& task) { return task.known() ? to_string(task.tid) : "-"; }

class Report {
public:
    explicit Report(const Summary& summary) : summary_(summary), total_(summary.total) {}

    std::string write() {
        if (total_.waits.dispatches == 0 && summary_.cpu_time(total_) == 0) {
            write_nothing_selected();
        } else {
            write_headline();
            write_cpus();
            write_processors();
            write_reasons("Why the CPUs stopped", total_.by_preempt_reason, preempt_reason_name);
            write_reasons("Why they ran again", total_.by_dispatch_reason, dispatch_reason_name);
            write_worst();
            write_processes();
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

    std::string moment(std::uint64_t timebase) const {
        return dtl::moment(summary_.clock, timebase);
    }

    std::string times_of_day(Interval span) const {
        const auto text = [&](std::uint64_t timebase) {
            return summary_.wall_clock->date_and_time(summary_.clock.time_of(timebase));
        };
        return summary_.wall_clock ? " from " + text(span.first) + " to " + text(span.last) : "";
    }

    bool per_core() const { return !summary_.cores.empty(); }
    const std::vector<Summary::Figures>& rows() const {
        return per_core() ? summary_.cores : summary_.cpus;
    }
    const std::vector<std::uint32_t>& ran_on(const Summary::Figures& figures) const {
        return per_core() ? figures.physical_cores : figures.processors;
    }

    void write_nothing_selected() {
        out_ = "No dispatches.\n";
        if (summary_.cpus.empty()) {
            out_ += "The recording has no trace of these CPUs.\n";
        } else if (const auto& traced = summary_.traced) {
            out_ += "The trace was on from " + moment(traced->first) + " to " +
                    moment(traced->last) + (summary_.wall_clock ? ", that is" : "") +
                    times_of_day(*traced) + ".\n";
        }
    }

    void section(const std::string& title, const Table& table) {
        if (!table.empty())
            out_ += "\n" + title + "\n" + table.render(2);
    }

    void write_headline() {
        const Waits& waits = total_.waits;
        out_ += counted(waits.dispatches, "dispatch", "dispatches") + " on " +
                counted(summary_.cpus.size(), "CPU", "CPUs") + " in " +
                duration(summary_.span_ticks) + ", from " + moment(summary_.span.first) + " to " +
                moment(summary_.span.last) + "\n";
        const bool leaves_out = summary_.selects_tasks && summary_.stolen_from_unknown != 0;
        out_ += (leaves_out ? "At least " : "") + duration(waits.stolen()) +
                (summary_.selects_tasks ? " stolen from the chosen tasks, " : " stolen, ") +
                share(waits.stolen(), summary_.cpu_time(total_)) + " of the CPUs' time";
        if (waits.stolen() != 0) {
            out_ += ": " + share(waits.entitlement, waits.stolen()) + " waiting for entitlement, " +
                    share(waits.processor, waits.stolen()) + " for a physical processor";
        }
        out_ += "\n";
        if (leaves_out) {
            out_ += "Another " + duration(summary_.stolen_from_unknown) +
                    " was stolen from tasks that are not known, and may be theirs too.\n";
        }
        if (summary_.incomplete)
            out_ += "The recording is not whole, so CPUs and times may be missing.\n";
        if (!summary_.host.empty() || summary_.wall_clock) {
            out_ += "Recorded" +
                    (summary_.host.empty() ? "" : " on " + text::printable(summary_.host)) +
                    times_of_day(summary_.span) + "\n";
        }
        if (const std::string note = describe_partial_log(summary_.event_config); !note.empty())
            out_ += note + "\n";
    }

    void write_cpus() {
        std::vector<text::Column> columns = {{per_core() ? "Core" : "CPU"},
                                             {"Dispatches"},
                                             {"Stolen"},
                                             {"Share"},
                                             {"Entitlement"},
                                             {"Processor"}};
        for (const Percentile& percentile : kPercentiles)
            columns.push_back({percentile.heading});
        columns.insert(columns.end(), {{"Max"}, {"Moves"}, {"Ran on"}});
        Table table(columns);
        for (const Summary::Figures& figures : rows())
            table.add_row(cpu_row(figures));
        table.add_row(cpu_row(total_));
        section(per_core() ? "Stolen time by core, of " +
                                 counted(summary_.threads_per_core, "thread", "threads")
                           : "Stolen time by CPU",
                table);
    }

    void write_processors() {
        Table table({{per_core() ? "Core" : "CPU"},
                     {per_core() ? "Physical cores" : "Physical processors", Align::left}});
        for (const Summary::Figures& figures : rows())
            if (!ran_on(figures).empty())
                table.add_row({label(figures), as_ranges(ran_on(figures))});
        section("Where they ran", table);
    }

    std::vector<std::string> cpu_row(const Summary::Figures& figures) const {
        const Waits& waits = figures.waits;
        std::vector<std::string> row = {label(figures), to_string(waits.dispatches)};
        row.insert(row.end(),
                   {duration(waits.stolen()), share(waits.stolen(), summary_.cpu_time(figures)),
                    duration(waits.entitlement), duration(waits.processor)});
        if (waits.dispatches + waits.stolen() == 0)
            return row;
        for (const std::uint64_t ticks : figures.stolen_percentiles)
            row.push_back(duration(ticks));
        row.insert(row.end(), {duration(waits.max_stolen),
                               to_string(per_core() ? figures.core_moves : figures.moves),
                               to_string(ran_on(figures).size())});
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
        std::vector<text::Column> columns({{"Time"},
                                           {"CPU"},
                                           {"Stolen"},
                                           {"Entitlement"},
                                           {"Stopped by", Align::left},
                                           {"Task", Align::left},
                                           {"TID"},
                                           {"Symbol", Align::left}});
        if (summary_.wall_clock)
            columns.insert(columns.begin() + 1, {"Time of day"});
        Table table(columns);
        for (const Summary::Dispatch& dispatch : summary_.worst) {
            const Entry entry = dispatch.entry();
            std::vector<std::string> row(
                {moment(entry.timebase()), to_string(dispatch.cpu), duration(entry.stolen()),
                 duration(entry.ready_to_enqueue()),
                 std::string(preempt_reason_name(entry.preempt_reason())), dispatch.task.label(),
                 thread_id(dispatch.task), dispatch.symbol.with_mode(dispatch.location)});
            if (const auto& wall = summary_.wall_clock) {
                row.insert(row.begin() + 1,
                           wall->time_of_day(summary_.clock.time_of(entry.timebase()), 3));
            }
            table.add_row(std::move(row));
        }
        section("Worst dispatches", table);
    }

    void write_processes() {
        Table table(
            {{"Stolen"}, {"Share"}, {"Preempted"}, {"Process", Align::left}, {"PID"}, {"Threads"}});
        for (const auto& [process, tally] : summary_.processes) {
            const bool known = process.pid != -1;
            table.add_row({duration(tally.stolen), share(tally.stolen, total_.waits.stolen()),
                           to_string(tally.count), process.comm,
                           known ? to_string(process.pid) : "-",
                           known ? to_string(process.threads) : "-"});
        }
        section("Processes that lost the most time", table);
        if (!table.empty() && summary_.stolen_from_unknown != 0) {
            out_ += "  Any of these may have lost more: " + duration(summary_.stolen_from_unknown) +
                    " has no known task.\n";
        }
    }

    // A list's share is of what it is sorted by.
    std::string list_share(const Summary::Preemptions& tally) const {
        return summary_.lists_by_stolen ? share(tally.stolen, total_.waits.stolen())
                                        : share(tally.count, summary_.preemptions);
    }

    std::vector<std::string> list_row(const Summary::Preemptions& tally,
                                      std::initializer_list<std::string> rest) const {
        std::vector<std::string> row = {to_string(tally.count), list_share(tally),
                                        duration(tally.stolen)};
        if (summary_.lists_by_stolen)
            std::swap(row[0], row[2]);
        row.insert(row.end(), rest);
        return row;
    }

    Table list_table(std::initializer_list<text::Column> rest) const {
        std::vector<text::Column> columns = {{"Preempted"}, {"Share"}, {"Stolen"}};
        if (summary_.lists_by_stolen)
            std::swap(columns[0], columns[2]);
        columns.insert(columns.end(), rest);
        return Table(columns);
    }

    void write_tasks() {
        Table table = list_table({{"Task", Align::left}, {"TID"}});
        for (const auto& [task, tally] : summary_.tasks)
            table.add_row(list_row(tally, {task.label(), thread_id(task)}));
        section(summary_.lists_by_stolen ? "Tasks that lost the most time"
                                         : "Tasks most often preempted",
                table);
        if (!table.empty() && summary_.preemptions_of_unknown_tasks != 0 &&
            !summary_.has_switches) {
            out_ +=
                "  To know every task, record context switches too: perf record --switch-events\n";
        }
    }

    void write_symbols() {
        Table table = list_table({{"H_CONFER"}, {"Symbol", Align::left}, {"Object", Align::left}});
        for (const auto& [symbol, tally] : summary_.symbols) {
            table.add_row(list_row(tally, {to_string(tally.confers), symbol.label(),
                                           symbol.object.empty() ? "[unknown]" : symbol.object}));
        }
        section(summary_.lists_by_stolen ? "Symbols that lost the most time"
                                         : "Symbols most often preempted",
                table);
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
                    table.add_row({label(figures), verdict, cause, to_string(loss.times),
                                   duration(loss.duration),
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
        else if (table.empty() && summary_.stops.empty() && !summary_.has_lost_records)
            out_ += "  No sign of any.\n";
        if (!summary_.stops.empty())
            out_ += "  A full AUX ring has stopped the trace on some CPUs.\n";
        if (summary_.has_lost_records)
            out_ += "  Other records were lost, so some tasks may be wrong.\n";
    }

    const Summary& summary_;
    const Summary::Figures& total_;
    std::string out_;
};

}  // namespace

std::string summary_as_text(const Summary& summary) { return Report(summary).write(); }

}  // namespace perfx::dtl
