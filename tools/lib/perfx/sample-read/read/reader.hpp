// SPDX-License-Identifier: GPL-2.0
// Turns the values in a recording's samples into periods, whichever form they are in.
#pragma once

#include <string>

#include "perfx/sample-read/format/total.hpp"
#include "perfx/sample-read/read/thread_table.hpp"

namespace perfx::sample_read {

using Block = perfx_sample_read_block;

// sample-read.h states the contract of each function. Bad input throws Error.
class Reader {
public:
    void add_event(const Event& event, std::span<const u64> ids);
    // Says that an id counts a CPU and no task, whatever its inherit flag says.
    void set_cpu_wide(u64 id);
    void set_all_cpu_wide();
    void note_cmdline(std::span<const char* const> argv, bool marked);
    bool is_raw() const { return raw_ids_ != 0; }
    bool is_inherited() const { return inherited_ids_ != 0; }

    Block decode(const Event& event, const void* record);
    Block sample(const Event& event, const void* record, const Origin& origin);
    void make_portable(const Event& event, void* copy);
    void task(perfx_sample_read_task what, u32 pid, u32 tid, u64 time);

    // Adds to the periods of the event at that position, whose samples have no values.
    void add_period(size_t event, u64 period) { events_.at(event).periods += period; }
    void add_total(const Total& total);

    // What is known of the event at that position.
    struct EventSums {
        u64 periods = 0;
        std::optional<Total> total;
    };
    const EventSums& sums(size_t event) const { return events_.at(event); }
    // The position of the event that entry `entry` of the last block belongs to.
    size_t event_of(size_t entry) const { return members_.at(entry)->event; }

    // Empty if the totals are exact.
    std::string warning(u64 lost) const;

    // The number of threads and streams that state is kept for.
    size_t size() const { return threads_.size() + streams_.size(); }

private:
    // An event as opened on one CPU.
    struct Counter {
        bool inherited;
        bool raw;
        bool samples;
        size_t event;
        u64 last_block = 0;
        // The id of its group's leader, or 0 until a block has shown it as a member.
        u64 group = 0;
        // These are kept for each counter, since a member that samples may show its value alone.
        u64 highest = 0;
        u64 sum = 0;
        // These hold only the times enabled and running, of the blocks that this counter leads.
        GroupValues previous = {};
        GroupValues sums = {};
    };

    GroupValues& previous_values(const Event& event, const Origin& origin);
    void skip_earlier_files(GroupValues& previous, const Origin& origin);
    void release_tid(const TidRelease& release);

    std::unordered_map<u64, Counter> counters_;
    std::vector<EventSums> events_;
    size_t raw_ids_ = 0;
    size_t inherited_ids_ = 0;
    // Whether some inherited event's samples need FORK and EXIT records to be told apart.
    bool lacks_stream_ids_ = false;
    size_t sampling_events_ = 0;

    Streams<GroupValues> streams_;
    std::vector<TidRelease> releases_;
    ThreadTable threads_;
    size_t decreases_ = 0;
    // Whether the values continue from an earlier file of perf record --switch-output.
    bool split_output_ = false;
    size_t skips_ = 0;

    // The last block that was decoded, and the times that it added.
    u64 blocks_ = 0;
    std::vector<Count> counts_;
    std::vector<Counter*> members_;
    Counter* leader_ = nullptr;
    size_t samplers_ = 0;
    u64 enabled_since_ = 0;
    u64 running_since_ = 0;
};

}  // namespace perfx::sample_read
