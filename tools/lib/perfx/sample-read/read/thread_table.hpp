// SPDX-License-Identifier: GPL-2.0
// Previous values by thread life, for samples whose stream id is missing or cannot decide.
//
// Records come in time order, but those with equal times may come in any order between CPUs. In a
// recording without times, all are 0.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "perfx/sample-read/format/streams.hpp"
#include "perfx/sample-read/format/tally.hpp"

namespace perfx::sample_read {

class Lives {
public:
    // What the sample's thread had counted, on this CPU, at its last sample of this group.
    Tally& previous(const Origin& origin, u64 leader, std::span<const Count> counts,
                    bool has_stream_id);

    void fork(u32 pid, u32 tid, u64 time);
    void exit(u32 pid, u32 tid, u64 time);
    void exec(u32 pid, u64 time);

    // Whether the thread of the last sample was there before the first record, for all we know.
    bool began_earlier(u32 tid) const { return lives_.at(tid).began_earlier; }

    // How often the records left it open where one life ended and the next began.
    size_t guesses() const { return guesses_; }
    size_t size() const { return lives_.size(); }

private:
    struct Group {
        Tally values;
        // By the id of the member that took the sample; 0 until it has.
        Tally stream_ids;
        u64 time = 0;
    };

    struct Life {
        u32 pid = 0;
        u64 first_time = 0;
        u64 last_time = 0;
        // Whether the FORK or exec that gave it this thread id has been seen.
        bool announced = false;
        bool began_earlier = false;
        bool exited = false;
        // By the id of the group's leader, which is different on each CPU.
        std::map<u64, Group> groups;
    };

    static Group& group_of(Life& life, u64 leader, std::span<const Count> counts);
    Life& begin(u32 pid, u32 tid, u64 time);
    Life& succeed(u32 pid, u32 tid, u64 time);
    Life& life_of(const Origin& origin);
    std::optional<u32> heir_of(u32 pid);
    std::optional<u32> any_follower(u32 pid) const;
    void forget_if_exited(u32 tid, u64 now);
    void forget(u32 tid);

    std::unordered_map<u32, Life> lives_;
    // (pid, tid) of the live threads that lead no process: those that an exec can rename.
    std::set<std::pair<u32, u32>> followers_;
    std::deque<Departure> exits_;
    size_t guesses_ = 0;
};

}  // namespace perfx::sample_read
