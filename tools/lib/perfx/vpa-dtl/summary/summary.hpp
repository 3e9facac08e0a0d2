// SPDX-License-Identifier: GPL-2.0
// The summary of stolen time by CPU, reason, task and symbol. Durations are in ticks, and points in
// time are timebases.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfx/vpa-dtl/samples/selection.hpp"

namespace perfx::dtl {

struct Loss {
    std::uint64_t times = 0;
    // The total length of the gaps.
    std::uint64_t duration = 0;
    // How many dispatches would fit in the gaps at the CPU's average rate, or a full poll's own.
    double estimated_entries = 0;
};

struct Percentile {
    const char* key;
    const char* heading;
    std::uint64_t per_mille;
};
constexpr Percentile kPercentiles[] = {
    {"p50", "Median", 500}, {"p90", "90%", 900}, {"p99", "99%", 990}, {"p99.9", "99.9%", 999}};

struct Summary {
    // The figures of one CPU or core, or of all CPUs if `number` is not set.
    struct Figures {
        std::optional<std::uint32_t> number;
        std::size_t cpu_count = 0;
        Waits waits;
        std::array<std::uint64_t, std::size(kPercentiles)> stolen_percentiles{};
        std::map<std::uint8_t, Waits> by_preempt_reason, by_dispatch_reason;
        // Dispatches on another physical processor than the one before, and on another core.
        std::uint64_t moves = 0;
        std::uint64_t core_moves = 0;
        std::vector<std::uint32_t> processors, physical_cores;
        Loss wraps, full_polls;
    };

    struct Dispatch {
        std::array<std::uint8_t, kSlotSize> bytes;
        std::uint32_t cpu;
        TaskName task;
        Symbol symbol;
        std::string location;

        Entry entry() const { return Entry(bytes.data()); }
    };

    // Totals of the dispatches that did not end an idle period.
    struct Preemptions {
        std::uint64_t count = 0;
        std::uint64_t stolen = 0;
        std::uint64_t confers = 0;

        void add(const Preemptions& other) {
            count += other.count;
            stolen += other.stolen;
            confers += other.confers;
        }
    };

    struct Process {
        std::int32_t pid;
        std::string comm;
        std::size_t threads;
    };

    // The ticks of which the stolen time of `figures` is a share.
    double cpu_time(const Figures& figures) const {
        return static_cast<double>(span_ticks) * static_cast<double>(figures.cpu_count);
    }

    Clock clock;
    std::optional<WallClock> wall_clock;
    // This is empty, and the next is 0, if the recording does not tell.
    std::string host;
    unsigned threads_per_core = 0;
    // The time for which the trace was on; and from the first to the last tick that --time selects
    // of that, with the number of those ticks.
    std::optional<Interval> traced;
    Interval span{0, 0};
    std::uint64_t span_ticks = 0;
    std::uint64_t event_config = kLogAll;
    bool selects_tasks = false;
    bool lists_by_stolen = false;
    // There are cores only with --per-core.
    std::vector<Figures> cpus, cores;
    Figures total;
    std::vector<Dispatch> worst;
    std::uint64_t preemptions = 0;
    std::uint64_t preemptions_of_unknown_tasks = 0;
    // If tasks are selected, this is no part of any other figure.
    std::uint64_t stolen_from_unknown = 0;
    bool has_switches = false;
    std::vector<std::pair<TaskName, Preemptions>> tasks;
    std::vector<std::pair<Process, Preemptions>> processes;
    std::vector<std::pair<Symbol, Preemptions>> symbols;
    // These cover the selected CPUs at all times, whatever --time selects.
    Diagnostics diagnostics;
    // The file is cut short or has damaged records, so more may be missing than is known.
    bool incomplete = false;
    bool has_lost_records = false;
    // The texts of describe_damage() and describe_stops().
    std::string damage;
    std::string stops;
};

// Whether --sort asks for lists by stolen time. Throws Error for an unknown key.
bool sorts_by_stolen(const perfx_dtl_view& view);

// The sink calls `done` when it finishes.
std::unique_ptr<Sink> make_summarizer(const SinkSetup& setup, Remarks& remarks,
                                      std::function<void(const Summary&)> done);

std::string summary_as_text(const Summary& summary);
std::string summary_as_json(const Summary& summary);

}  // namespace perfx::dtl
