// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/format/streams.hpp"

namespace perfx::sample_read {
namespace {

// The time of the first release with the pid and tid of `from`, at its time or later.
u64 next_time(std::span<const TidRelease> sorted, const TidRelease& from) {
    const auto found = std::ranges::lower_bound(sorted, from);
    const bool same = found != sorted.end() && found->pid == from.pid && found->tid == from.tid;
    return same ? found->time : Owner::kNever;
}

}  // namespace

bool has_exited(Owner& owner, std::span<const TidRelease> sorted) {
    if (owner.time == Owner::kNever)
        return false;
    // Only a later EXIT counts: one in the same clock tick may be that of the id's previous thread.
    const auto next_exit = [&] {
        return next_time(sorted, {owner.pid, owner.tid, owner.time + 1});
    };
    if (owner.tid != owner.pid) {
        const u64 exec = next_time(sorted, {owner.pid, TidRelease::kExec, owner.time});
        if (exec != Owner::kNever && exec <= next_exit())
            owner = {owner.pid, owner.pid, exec};
    }
    return next_exit() != Owner::kNever;
}

}  // namespace perfx::sample_read
