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

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

struct Waits {
    std::uint64_t dispatches = 0;
    // These two are stolen: the partition's capacity was used up, or no physical processor was
    // free.
    std::uint64_t entitlement = 0;
    std::uint64_t processor = 0;
    // This is not stolen: the CPU had nothing to do, or was waiting for a page or a lock.
    std::uint64_t not_ready = 0;
    std::uint64_t max_stolen = 0;

    std::uint64_t stolen() const { return entitlement + processor; }
    void add(const Waits& other) {
        dispatches += other.dispatches;
        entitlement += other.entitlement;
        processor += other.processor;
        not_ready += other.not_ready;
        max_stolen = std::max(max_stolen, other.max_stolen);
    }
};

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
    // The figures of one CPU, or of all CPUs if `cpu` is not set.
    struct Figures {
        std::optional<std::uint32_t> cpu;
        Waits waits;
        std::array<std::uint64_t, std::size(kPercentiles)> stolen_percentiles{};
        std::map<std::uint8_t, Waits> by_preempt_reason, by_dispatch_reason;
        // Dispatches on another physical processor than the one before, and processors in all.
        std::uint64_t moves = 0;
        std::uint64_t processors = 0;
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
    };

    std::uint64_t span_ticks() const { return span.last - span.first - unselected; }
    // The ticks of which the stolen time of `figures` is a share.
    double cpu_time(const Figures& figures) const {
        return static_cast<double>(span_ticks()) *
               static_cast<double>(figures.cpu ? 1 : cpus.size());
    }

    Clock clock;
    // The span runs from the start of the first stolen time to the last dispatch.
    Interval span{0, 0};
    // The ticks of the span that lie between the ranges of --time.
    std::uint64_t unselected = 0;
    std::uint64_t event_config = kLogAll;
    std::vector<Figures> cpus;
    Figures total;
    std::vector<Dispatch> worst;
    std::uint64_t preemptions = 0;
    std::uint64_t preemptions_of_unknown_tasks = 0;
    bool has_switches = false;
    std::vector<std::pair<TaskName, Preemptions>> tasks;
    std::vector<std::pair<Symbol, Preemptions>> symbols;
    // These cover the selected CPUs at all times, whatever --time selects.
    Diagnostics diagnostics;
    // The file is cut short or has damaged records, so more may be missing than is known.
    bool incomplete = false;
    // The text of describe_damage().
    std::string damage;
};

// The sink calls `done` when it finishes.
std::unique_ptr<Sink> make_summarizer(const SinkSetup& setup,
                                      std::function<void(const Summary&)> done);

std::string summary_as_text(const Summary& summary);
std::string summary_as_json(const Summary& summary);

}  // namespace perfx::dtl
