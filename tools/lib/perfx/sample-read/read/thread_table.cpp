// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/read/lives.hpp"

namespace perfx::sample_read {
namespace {

// Exited threads stay this long, for samples that a live reader takes late from another CPU.
constexpr size_t kRecentExits = 256;

bool any_fell(Tally& previous, std::span<const Count> counts) {
    // Looking a number up adds it, and callers tell a new life by its empty tally.
    if (previous.empty()) {
        return false;
    }
    for (size_t i = 0; i < counts.size(); i++) {
        if (counts[i].value < previous.of(counts[i].id, i, counts.size())) {
            return true;
        }
    }
    return false;
}

}  // namespace

// A member that showed its value alone, before its group was known, has been filed by itself.
Lives::Group& Lives::group_of(Life& life, u64 leader, std::span<const Count> counts) {
    Group& group = life.groups[leader];
    for (size_t i = 0; i < counts.size() && life.groups.size() > 1; i++) {
        const u64 id = counts[i].id;
        if (const auto alone = life.groups.find(id); id != leader && alone != life.groups.end()) {
            advance(group.values.of(id, i, counts.size()), alone->second.values.of(id, 0, 1));
            life.groups.erase(alone);
        }
    }
    return group;
}

Tally& Lives::previous(const Origin& origin, u64 leader, std::span<const Count> counts,
                       bool has_stream_id) {
    Life* life = &life_of(origin);
    Group* group = &group_of(*life, leader, counts);
    const u64 stream_id = has_stream_id ? group->stream_ids.of(origin.id, 0, 1) : 0;
    const bool restarted =
        stream_id != 0 ? stream_id != origin.stream_id : any_fell(group->values, counts);

    if (restarted && life->exited) {
        life = &succeed(origin.pid, origin.tid, origin.time);
        group = &group_of(*life, leader, counts);
    } else if (restarted) {
        // No record says when the new life began, but it was after this group's last sample.
        guesses_++;
        life->began_earlier = false;
        std::erase_if(life->groups,
                      [before = group->time](const auto& g) { return g.second.time < before; });
        *group = {};
    }
    if (has_stream_id) {
        group->stream_ids.of(origin.id, 0, 1) = origin.stream_id;
    }
    group->time = life->last_time = origin.time;
    return group->values;
}

void Lives::fork(u32 pid, u32 tid, u64 time) {
    const auto found = lives_.find(tid);
    if (found == lives_.end()) {
        begin(pid, tid, time).announced = true;
        return;
    }
    Life& life = found->second;
    if (!life.announced && life.first_time >= time) {
        // Its first samples overtook the FORK.
        life.announced = true;
        life.began_earlier = false;
        return;
    }
    guesses_ += life.last_time >= time && !life.groups.empty();
    begin(pid, tid, time).announced = true;
}

void Lives::exit(u32 pid, u32 tid, u64 time) {
    // Even a leader that we never saw passes its id on, if another thread calls exec.
    if (tid == pid && !lives_.contains(tid)) {
        begin(pid, tid, time);
    }
    const auto found = lives_.find(tid);
    if (found == lives_.end() || found->second.exited) {
        return;
    }
    Life& life = found->second;
    life.exited = true;
    life.last_time = time;
    followers_.erase({life.pid, tid});
    exits_.push_back({life.pid, tid, time});

    while (exits_.size() > kRecentExits && exits_.front().time < time) {
        const Departure old = exits_.front();
        exits_.pop_front();
        forget_if_exited(old.tid, time);
        forget_if_exited(old.pid, time);
    }
}

void Lives::exec(u32 pid, u64 time) {
    const auto leader = lives_.find(pid);
    if (leader == lives_.end() || leader->second.exited) {
        succeed(pid, pid, time).announced = true;
    } else if (any_follower(pid)) {
        // Only one thread survives an exec, so the EXIT of one of these two is missing.
        guesses_++;
    }
    while (const auto tid = any_follower(pid)) {
        forget(*tid);
    }
}

Lives::Life& Lives::life_of(const Origin& origin) {
    const auto found = lives_.find(origin.tid);
    if (found == lives_.end()) {
        Life& life = begin(origin.pid, origin.tid, origin.time);
        life.began_earlier = true;
        return life;
    }
    Life& life = found->second;
    if (life.exited && origin.time > life.last_time) {
        return succeed(origin.pid, origin.tid, origin.time);
    }
    return life;
}

// Passes the id of an exited thread on, with no FORK. The caller of exec takes its leader's id, and
// is sampled under it, before the kernel reports the exec.
Lives::Life& Lives::succeed(u32 pid, u32 tid, u64 time) {
    const auto old = lives_.find(tid);
    guesses_ += old != lives_.end() && old->second.last_time >= time;

    const auto heir = tid == pid ? heir_of(pid) : std::nullopt;
    if (!heir) {
        return begin(pid, tid, time);
    }
    Life caller = std::move(lives_.at(*heir));
    forget(*heir);
    guesses_ += any_follower(pid).has_value();
    Life& life = begin(pid, tid, time);
    life.groups = std::move(caller.groups);
    life.began_earlier = caller.began_earlier;
    life.announced = true;
    return life;
}

Lives::Life& Lives::begin(u32 pid, u32 tid, u64 time) {
    forget(tid);
    if (tid != pid) {
        followers_.emplace(pid, tid);
    }
    Life& life = lives_[tid];
    life.pid = pid;
    life.first_time = life.last_time = time;
    return life;
}

// The live thread of this process, other than its leader, that ran last.
std::optional<u32> Lives::heir_of(u32 pid) {
    std::optional<u32> heir;
    for (auto it = followers_.lower_bound({pid, 0}); it != followers_.end() && it->first == pid;
         ++it) {
        if (!heir || lives_.at(it->second).last_time > lives_.at(*heir).last_time) {
            heir = it->second;
        }
    }
    return heir;
}

std::optional<u32> Lives::any_follower(u32 pid) const {
    const auto found = followers_.lower_bound({pid, 0});
    if (found == followers_.end() || found->first != pid) {
        return std::nullopt;
    }
    return found->second;
}

// A leader stays for as long as its process has threads, since one of them may yet call exec.
void Lives::forget_if_exited(u32 tid, u64 now) {
    const auto found = lives_.find(tid);
    if (found != lives_.end() && found->second.exited && found->second.last_time < now &&
        !any_follower(tid)) {
        lives_.erase(found);
    }
}

void Lives::forget(u32 tid) {
    if (const auto found = lives_.find(tid); found != lives_.end()) {
        followers_.erase({found->second.pid, tid});
        lives_.erase(found);
    }
}

}  // namespace perfx::sample_read
