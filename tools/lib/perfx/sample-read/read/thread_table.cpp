// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/read/thread_table.hpp"

namespace perfx::sample_read {
namespace {

// This many exited threads are kept, since perf top may get their samples late from another CPU.
constexpr size_t kRecentExits = 256;

bool any_decreased(GroupValues& previous, std::span<const Count> counts) {
    // A lookup would add an entry, and callers recognize a new thread by its having none.
    if (previous.empty())
        return false;
    for (size_t i = 0; i < counts.size(); i++)
        if (counts[i].value < previous.of(counts[i].id, i, counts.size()))
            return true;
    return false;
}

}  // namespace

// A member's own samples may come before any that shows its group. Its value is then stored as a
// group of one, which this merges into the real group.
ThreadTable::Group& ThreadTable::group_of(Thread& thread, u64 leader,
                                          std::span<const Count> counts) {
    Group& group = thread.groups[leader];
    for (size_t i = 0; i < counts.size() && thread.groups.size() > 1; i++) {
        const u64 id = counts[i].id;
        if (const auto alone = thread.groups.find(id);
            id != leader && alone != thread.groups.end()) {
            advance(group.values.of(id, i, counts.size()), alone->second.values.of(id, 0, 1));
            thread.groups.erase(alone);
        }
    }
    return group;
}

GroupValues& ThreadTable::previous(const Origin& origin, u64 leader, std::span<const Count> counts,
                                   bool has_stream_id) {
    Thread* thread = &thread_of(origin);
    Group* group = &group_of(*thread, leader, counts);
    const u64 stream_id = has_stream_id ? group->stream_ids.of(origin.id, 0, 1) : 0;
    const bool restarted =
        stream_id != 0 ? stream_id != origin.stream_id : any_decreased(group->values, counts);

    if (restarted && thread->exited) {
        thread = &reuse_tid(origin.pid, origin.tid, origin.time);
        group = &group_of(*thread, leader, counts);
    } else if (restarted) {
        // No record says when the new thread began, but it was after this group's last sample.
        ambiguities_++;
        thread->predates_file = false;
        std::erase_if(thread->groups,
                      [before = group->time](const auto& g) { return g.second.time < before; });
        *group = {};
    }
    if (has_stream_id)
        group->stream_ids.of(origin.id, 0, 1) = origin.stream_id;
    group->time = thread->last_time = origin.time;
    return group->values;
}

void ThreadTable::fork(u32 pid, u32 tid, u64 time) {
    const auto found = threads_.find(tid);
    if (found == threads_.end()) {
        add(pid, tid, time).start_seen = true;
        return;
    }
    Thread& thread = found->second;
    if (!thread.start_seen && thread.first_time >= time) {
        // The thread's first samples arrived before its FORK.
        thread.start_seen = true;
        thread.predates_file = false;
        return;
    }
    ambiguities_ += thread.last_time >= time && !thread.groups.empty();
    add(pid, tid, time).start_seen = true;
}

void ThreadTable::exit(u32 pid, u32 tid, u64 time) {
    // Even a leader with no sample needs an entry, since a thread that calls exec takes its id.
    if (tid == pid && !threads_.contains(tid))
        add(pid, tid, time);
    const auto found = threads_.find(tid);
    if (found == threads_.end() || found->second.exited)
        return;
    Thread& thread = found->second;
    thread.exited = true;
    thread.last_time = time;
    non_leaders_.erase({thread.pid, tid});
    exits_.push_back({thread.pid, tid, time});

    while (exits_.size() > kRecentExits && exits_.front().time < time) {
        const TidRelease old = exits_.front();
        exits_.pop_front();
        forget_if_exited(old.tid, time);
        forget_if_exited(old.pid, time);
    }
}

void ThreadTable::exec(u32 pid, u64 time) {
    const auto leader = threads_.find(pid);
    if (leader == threads_.end() || leader->second.exited) {
        reuse_tid(pid, pid, time).start_seen = true;
    } else if (any_non_leader(pid)) {
        // Only one thread survives an exec, so the EXIT of one of these two is missing.
        ambiguities_++;
    }
    while (const auto tid = any_non_leader(pid))
        forget(*tid);
}

ThreadTable::Thread& ThreadTable::thread_of(const Origin& origin) {
    const auto found = threads_.find(origin.tid);
    if (found == threads_.end()) {
        Thread& thread = add(origin.pid, origin.tid, origin.time);
        thread.predates_file = true;
        return thread;
    }
    Thread& thread = found->second;
    if (thread.exited && origin.time > thread.last_time)
        return reuse_tid(origin.pid, origin.tid, origin.time);
    return thread;
}

// Gives the id of an exited thread to another, without a FORK. A thread that calls exec takes its
// leader's id, and may be sampled under that id before the kernel reports the exec.
ThreadTable::Thread& ThreadTable::reuse_tid(u32 pid, u32 tid, u64 time) {
    const auto old = threads_.find(tid);
    ambiguities_ += old != threads_.end() && old->second.last_time >= time;

    const auto caller_tid = tid == pid ? find_exec_caller(pid) : std::nullopt;
    if (!caller_tid)
        return add(pid, tid, time);
    Thread caller = std::move(threads_.at(*caller_tid));
    forget(*caller_tid);
    ambiguities_ += any_non_leader(pid).has_value();
    Thread& thread = add(pid, tid, time);
    thread.groups = std::move(caller.groups);
    thread.predates_file = caller.predates_file;
    thread.start_seen = true;
    return thread;
}

ThreadTable::Thread& ThreadTable::add(u32 pid, u32 tid, u64 time) {
    forget(tid);
    if (tid != pid)
        non_leaders_.emplace(pid, tid);
    Thread& thread = threads_[tid];
    thread.pid = pid;
    thread.first_time = thread.last_time = time;
    return thread;
}

// No record names the caller of exec, so this picks the live non-leader thread that ran last.
std::optional<u32> ThreadTable::find_exec_caller(u32 pid) {
    std::optional<u32> caller_tid;
    for (auto it = non_leaders_.lower_bound({pid, 0}); it != non_leaders_.end() && it->first == pid;
         ++it) {
        if (!caller_tid || threads_.at(it->second).last_time > threads_.at(*caller_tid).last_time)
            caller_tid = it->second;
    }
    return caller_tid;
}

std::optional<u32> ThreadTable::any_non_leader(u32 pid) const {
    const auto found = non_leaders_.lower_bound({pid, 0});
    if (found == non_leaders_.end() || found->first != pid)
        return std::nullopt;
    return found->second;
}

// A leader stays for as long as its process has threads, since one of them may yet call exec.
void ThreadTable::forget_if_exited(u32 tid, u64 now) {
    const auto found = threads_.find(tid);
    if (found != threads_.end() && found->second.exited && found->second.last_time < now &&
        !any_non_leader(tid)) {
        threads_.erase(found);
    }
}

void ThreadTable::forget(u32 tid) {
    if (const auto found = threads_.find(tid); found != threads_.end()) {
        non_leaders_.erase({found->second.pid, tid});
        threads_.erase(found);
    }
}

}  // namespace perfx::sample_read
