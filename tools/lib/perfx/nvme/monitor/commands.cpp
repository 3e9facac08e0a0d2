// SPDX-License-Identifier: GPL-2.0
// The C interface, which monitor.h documents.
#include <fmt/format.h>

#include <set>
#include <thread>

#include "perfx/base/live/output.hpp"
#include "perfx/base/live/terminal.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/nvme/events/names.hpp"
#include "perfx/nvme/events/terms.hpp"
#include "perfx/nvme/monitor.h"
#include "perfx/nvme/monitor/export.hpp"
#include "perfx/nvme/monitor/monitor.hpp"
#include "perfx/nvme/monitor/top.hpp"

namespace perfx::nvme {
namespace {

using namespace std::chrono_literals;
using Options = perfx_nvme_monitor_options;
using std::chrono::system_clock;

constexpr unsigned kMinIntervalMs = 10;
constexpr Clock::duration kTopInterval = 2s;
// How long a drive has to answer. No more than half an interval is spent waiting for it.
constexpr Clock::duration kTopTimeout = 250ms;
constexpr Clock::duration kExportTimeout = 2s;
constexpr size_t kPlainWidth = 100;

std::optional<Clock::duration> interval_of(const Options& options) {
    if (options.interval_ms == PERFX_NVME_NO_INTERVAL)
        return std::nullopt;
    if (options.interval_ms < kMinIntervalMs) {
        throw Error(fmt::format("-I takes milliseconds, {} or more; for one second, give 1000",
                                kMinIntervalMs));
    }
    return std::chrono::milliseconds(options.interval_ms);
}

Monitor make_monitor(const Options& options, Clock::duration timeout) {
    const auto host = linux_host(options.sysfs);
    std::vector<Controller> chosen;
    try {
        for (const char* name : std::span(options.drives, options.nr_drives))
            for (Controller& drive : select_drives(host->controllers(), name, *host))
                chosen.push_back(std::move(drive));
    } catch (const ParseError& error) {
        throw Error(text::printable(error.what()) + (error.help.empty() ? "" : "\n" + error.help));
    }
    return {host, {chosen, options.ocp, timeout}};
}

// The kernel lets no process end while one of its threads waits for a command.
void explain_delay(const Monitor& monitor, const Options& options) {
    for (const std::string& name : monitor.hung_drives())
        options.warn((name + ": perf may not end until the drive answers or times out").c_str());
}

// Returns false if the user at the terminal, if there is one, ends the command.
bool pause_until(Clock::time_point deadline, Monitor& monitor, live::Terminal* terminal = nullptr) {
    while (true) {
        const Clock::time_point next = std::min(deadline, Clock::now() + kRefreshPeriod);
        if (!terminal)
            std::this_thread::sleep_until(next);
        else if (!terminal->wait_until(next))
            return false;
        if (next == deadline)
            return true;
        monitor.refresh();
    }
}

void show_tables(Monitor& monitor, live::Table& table, Clock::duration interval,
                 const Options& options) {
    std::unique_ptr<live::Terminal> terminal;
    if (!options.json && !options.stdio && !options.wide && live::Terminal::available())
        terminal = std::make_unique<live::Terminal>(table);

    // The drives are asked ahead of each table, so it is on time whether they answer or not.
    const Clock::duration lead = std::min(interval / 2, kTopTimeout);
    Clock::time_point tick = Clock::now();
    Top top;
    for (uint64_t round = 0; options.count == 0 || round <= options.count; round++) {
        if (!pause_until(tick, monitor, terminal.get()))
            return;
        tick = live::next_tick(tick, interval);
        const Clock::time_point asked = monitor.ask();
        monitor.wait_until(asked + lead);
        if (!pause_until(asked + lead, monitor, terminal.get()))
            return;
        top.update(monitor.collect(), system_clock::now());
        // The first round gives no rates, but a person should not face an empty screen.
        if (terminal)
            terminal->show(top.frame());
        else if (round > 0 && options.json)
            live::print(top.json(table.order(top.frame())));
        else if (round > 0)
            live::print(table.lines(top.frame(), options.wide ? SIZE_MAX : kPlainWidth) + "\n");
    }
}

void run_top(const Options& options) {
    const Clock::duration interval = interval_of(options).value_or(kTopInterval);
    live::Table table = Top::table();
    if (options.sort)
        table.sort_by(options.sort);
    if (options.reverse)
        table.press(live::Key::reverse);
    Monitor monitor = make_monitor(options, kTopTimeout);
    if (monitor.empty())
        throw Error("no NVMe drive found: /sys/class/nvme lists no controller", ENODEV);
    show_tables(monitor, table, interval, options);
    explain_delay(monitor, options);
}

// A message is given when it becomes true, and not again while it stays so.
void warn_of_changes(const std::vector<DriveReport>& reports, std::set<std::string>& current,
                     const Options& options) {
    const std::set<std::string> previous = std::exchange(current, {});
    const auto warn = [&](const std::string& message) {
        if (current.insert(message).second && !previous.contains(message))
            options.warn(message.c_str());
    };
    if (reports.empty())
        warn("no NVMe drive found");
    for (const DriveReport& report : reports) {
        if (!report.problem.empty())
            warn(report.controller.name() + ": " + report.problem);
        if (!report.denial.empty())
            warn("the export lacks health and wear: " + report.denial);
        for (const std::string& failure : report.failures)
            warn(report.controller.name() + ": " + failure);
    }
}

void run_export(const Options& options) {
    const Clock::duration interval = interval_of(options).value_or(0s);
    const bool repeats = interval != 0s;
    if (options.count > 1 && !repeats)
        throw Error("more than one export needs an interval: add -I");
    const std::string path = options.output ? options.output : "-";
    if (path.empty())
        throw Error("-o needs the name of a file");
    const unsigned count = repeats ? options.count : 1;
    Monitor monitor = make_monitor(options, kExportTimeout);
    std::set<std::string> warned;
    std::string out;
    Clock::time_point tick = Clock::now();
    for (uint64_t round = 0; count == 0 || round < count; round++) {
        pause_until(tick, monitor);
        tick = live::next_tick(tick, interval);
        monitor.wait_until(monitor.ask() +
                           (round == 0 ? kExportTimeout : std::min(interval / 2, kExportTimeout)));
        const std::vector<DriveReport> reports = monitor.collect();
        out.clear();
        write_prometheus(out, reports, system_clock::now());
        if (path == "-" || path == "/dev/stdout")
            live::print(out);
        else
            live::replace_file(path, out);
        warn_of_changes(reports, warned, options);
    }
    explain_delay(monitor, options);
}

}  // namespace
}  // namespace perfx::nvme

int perfx_nvme_top(const perfx_nvme_monitor_options* options) {
    return perfx::guarded([&] { perfx::nvme::run_top(*options); });
}

int perfx_nvme_export(const perfx_nvme_monitor_options* options) {
    return perfx::guarded([&] { perfx::nvme::run_export(*options); });
}
