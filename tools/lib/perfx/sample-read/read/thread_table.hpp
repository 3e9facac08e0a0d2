// SPDX-License-Identifier: GPL-2.0
// The previous counter values of each thread, for samples that a stream id cannot attribute. It
// follows FORK, EXIT and exec records, since thread ids are reused and exec changes them.
//
// Records come in time order, but those with equal times may come in any order between CPUs. In a
// recording without times, all are 0.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "perfx/sample-read/format/group_values.hpp"
#include "perfx/sample-read/format/streams.hpp"

namespace perfx::sample_read {

class ThreadTable {
public:
    // What the sample's thread had counted, on this CPU, at its last sample of this group.
    GroupValues& previous(const Origin& origin, u64 leader, std::span<const Count> counts,
                          bool has_stream_id);

    void fork(u32 pid, u32 tid, u64 time);
    void exit(u32 pid, u32 tid, u64 time);
    void exec(u32 pid, u64 time);

    // Whether the thread of the last sample may have existed before the file's first record.
    bool predates_file(u32 tid) const { return threads_.at(tid).predates_file; }

    // How often the records did not show when a thread id passed to another thread.
    size_t ambiguities() const { return ambiguities_; }
    size_t size() const { return threads_.size(); }

private:
    struct Group {
        GroupValues values;
        // The stream id of each member, or 0 until that member has taken a sample.
        GroupValues stream_ids;
        u64 time = 0;
    };

    struct Thread {
        u32 pid = 0;
        u64 first_time = 0;
        u64 last_time = 0;
        // Whether the FORK or exec that gave it this thread id has been seen.
        bool start_seen = false;
        bool predates_file = false;
        bool exited = false;
        // The key is the id of the group's leader, which is different on each CPU.
        std::map<u64, Group> groups;
    };

    static Group& group_of(Thread& thread, u64 leader, std::span<const Count> counts);
    Thread& add(u32 pid, u32 tid, u64 time);
    Thread& reuse_tid(u32 pid, u32 tid, u64 time);
    Thread& thread_of(const Origin& origin);
    std::optional<u32> find_exec_caller(u32 pid);
    std::optional<u32> any_non_leader(u32 pid) const;
    void forget_if_exited(u32 tid, u64 now);
    void forget(u32 tid);

    std::unordered_map<u32, Thread> threads_;
    // The (pid, tid) of each live thread other than a leader. An exec changes such a thread's id.
    std::set<std::pair<u32, u32>> non_leaders_;
    std::deque<TidRelease> exits_;
    size_t ambiguities_ = 0;
};

}  // namespace perfx::sample_read
