// SPDX-License-Identifier: GPL-2.0
// A value for each event of a group, and the group's times enabled and running.
#pragma once

#include <algorithm>
#include <vector>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

// No counter reaches this value, so one that does is a negative number or garbage.
inline constexpr u64 kImplausible = u64{1} << 63;

// Raises `previous` to `value`, and returns by how much. It never goes down, so nothing is counted
// twice and no difference wraps.
inline u64 advance(u64& previous, u64 value) {
    if (value <= previous || value >= kImplausible)
        return 0;
    const u64 period = value - previous;
    previous = value;
    return period;
}

class GroupValues {
public:
    struct Member {
        u64 id;
        u64 value;
    };

    // The value for `id`, which is entry `position` of a block of `entries`. It starts at 0.
    u64& of(u64 id, size_t position, size_t entries) {
        if (position < members_.size() && members_[position].id == id) [[likely]]
            return members_[position].value;
        // Positions change only while a group is being put together or taken apart.
        const auto found = std::ranges::find(members_, id, &Member::id);
        if (found != members_.end())
            return found->value;
        members_.reserve(entries);
        members_.push_back({id, 0});
        return members_.back().value;
    }

    std::span<const Member> members() const { return members_; }
    bool empty() const { return members_.empty(); }
    void clear() { *this = {}; }

    u64 enabled = 0;
    u64 running = 0;

private:
    std::vector<Member> members_;
};

}  // namespace perfx::sample_read
