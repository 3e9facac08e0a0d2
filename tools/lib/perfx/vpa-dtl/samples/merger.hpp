// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

// Whether the hypervisor's log may have overflowed before this poll.
bool is_full(const perfx_dtl_poll& poll);

// Merges the streams of the CPUs with perf's other records by time, and passes each entry to a sink
// with the task that was then running. vpa-dtl.h describes the methods.
class Merger {
public:
    Merger(const Recording& recording, const std::vector<const Stream*>& streams,
           perfx_dtl_tracking tracking, Sink& sink);

    void poll(const perfx_dtl_poll& poll);
    void end_round(std::uint64_t first_queued);
    bool needs_initial_tasks() const { return cpus_without_task_ != 0; }
    void set_initial_task(std::uint32_t cpu, Task task);
    void advance(std::uint64_t time);
    void set_current_task(std::uint32_t cpu, std::uint64_t time, Task task);
    void finish(bool aborted);
    const Diagnostics& diagnostics() const { return diagnostics_; }

    // The streams have grown, or there are more of them. All entries up to `settled` are in them.
    void refresh(std::uint64_t settled);
    bool lacks(std::uint64_t time) const;
    void catch_up(std::uint64_t first_queued);
    // The least offset in the file of what has not been delivered.
    std::uint64_t oldest_needed() const;

private:
    struct TaskSample {
        std::uint64_t timebase;
        Task task;
    };

    struct Queue {
        const Stream* stream;
        Decoder decoder;
        // The entries that have been decoded and not yet delivered.
        Packet packet{};
        std::uint64_t last_delivered = 0;
        TaskSample latest{0, kUnknownTask};
        bool has_initial_task = false;
        // Polls that the entries have not reached yet, from `next_poll` on.
        std::vector<TaskSample> polls{};
        std::size_t next_poll = 0;
        // In a growing file, these wait for the entries that follow them.
        std::vector<perfx_dtl_poll> full_polls{};
        std::size_t wraps = 0;
        bool damage = false;
    };

    struct HeapItem {
        std::uint64_t timebase;
        std::size_t queue;

        auto operator<=>(const HeapItem&) const = default;
    };

    std::optional<std::size_t> queue_of(std::uint32_t cpu) const;
    bool follows_records() const;
    void deliver_until(std::uint64_t limit);
    void deliver_all_until(std::uint64_t limit);
    void report_progress(std::uint64_t limit);
    void deliver_run(std::size_t index, std::uint64_t limit);
    std::uint64_t catch_up_with_polls(Queue& queue, Interval run);
    void decode_more(std::size_t index);
    void report_full_poll(std::size_t index, const perfx_dtl_poll& poll);
    Gap gap_before(std::size_t index, Gap::Cause cause, std::uint64_t after, Entry next) const;
    void sift_down();

    const Recording& recording_;
    const std::vector<const Stream*>& streams_;
    perfx_dtl_tracking tracking_;
    Sink& sink_;
    bool in_time_order_;
    bool was_growing_;
    std::uint64_t settled_ = 0;
    // The sink is next told of progress at this timebase.
    std::uint64_t next_step_ = 0;
    std::vector<Queue> queues_;
    std::vector<std::optional<std::size_t>> queues_by_cpu_;
    // A binary heap whose front is the queue with the earliest next entry.
    std::vector<HeapItem> heap_;
    Diagnostics diagnostics_;
    std::size_t cpus_without_task_ = 0;
    std::size_t polls_since_advance_ = 0;
    // The time of the latest poll so far, and of the latest when the previous round ended.
    std::uint64_t latest_poll_ = 0;
    std::uint64_t latest_poll_of_last_round_ = 0;
};

}  // namespace perfx::dtl
