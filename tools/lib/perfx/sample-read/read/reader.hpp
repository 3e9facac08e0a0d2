// SPDX-License-Identifier: GPL-2.0
// Turns the values in a recording's samples into periods, whichever form they are in.
#pragma once

#include <string>

#include "perfx/sample-read/read/lives.hpp"

namespace perfx::sample_read {

using Block = perfx_read_block;

// sample-read.h states the contract of each function. Bad input throws BadInput.
class Reader {
public:
    void add_event(const Event& event, std::span<const u64> ids);
    // Says that an id counts a CPU and no task, whatever its inherit flag says.
    void set_cpu_wide(u64 id);
    void set_all_cpu_wide();
    void set_piece() { piece_ = true; }
    bool is_raw() const { return raw_ids_ != 0; }
    bool is_inherited() const { return inherited_ids_ != 0; }

    Block decode(const Event& event, const void* record);
    Block sample(const Event& event, const void* record, const Origin& origin);
    void make_portable(const Event& event, void* copy);
    void task(perfx_read_task what, u32 pid, u32 tid, u64 time);

    // Empty if the totals are exact.
    std::string caveat(u64 lost) const;

    // The number of threads and streams that state is kept for.
    size_t size() const { return lives_.size() + streams_.size(); }

private:
    // An event as opened on one CPU.
    struct Counter {
        bool inherited;
        bool raw;
        bool samples;
        u64 last_block = 0;
        // The first id of the blocks that show it with others, once one has.
        u64 group = 0;
        // Its own numbers: a member that samples may show its value alone, as well as in the group.
        u64 highest = 0;
        u64 sum = 0;
        // Only the times, of the blocks that it comes first in.
        Tally previous = {};
        Tally sums = {};
    };

    Tally& previous_values(const Event& event, const Origin& origin);
    void skip_earlier_pieces(Tally& previous, const Origin& origin);
    void depart(const Departure& departure);

    std::unordered_map<u64, Counter> counters_;
    size_t raw_ids_ = 0;
    size_t inherited_ids_ = 0;
    // Whether some inherited event's samples need FORK and EXIT records to be told apart.
    bool lacks_stream_ids_ = false;
    size_t sampling_events_ = 0;

    Streams<Tally> streams_;
    std::vector<Departure> departures_;
    Lives lives_;
    size_t falls_ = 0;
    bool piece_ = false;
    size_t skips_ = 0;

    // The last block, and what became of it.
    u64 blocks_ = 0;
    std::vector<Count> counts_;
    std::vector<Counter*> members_;
    Counter* leader_ = nullptr;
    size_t samplers_ = 0;
    u64 enabled_since_ = 0;
    u64 running_since_ = 0;
};

}  // namespace perfx::sample_read
