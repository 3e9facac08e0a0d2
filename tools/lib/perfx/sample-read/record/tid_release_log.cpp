// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/tid_release_log.hpp"

namespace perfx::sample_read {

void TidReleaseLog::append(std::span<const TidRelease> releases) {
    const std::scoped_lock lock(mutex_);
    log_.insert(log_.end(), releases.begin(), releases.end());
    end_ += releases.size();
    if (log_.size() > kCapacity)
        drop_before(end_ - kCapacity);
}

std::vector<TidRelease> TidReleaseLog::take(size_t reader, u64 end) {
    const std::scoped_lock lock(mutex_);
    const auto at = [&](u64 position) {
        return log_.begin() + static_cast<ptrdiff_t>(std::max(position, begin_) - begin_);
    };
    std::vector<TidRelease> releases(at(positions_[reader]), at(end));
    positions_[reader] = end;
    drop_before(std::ranges::min(positions_));
    return releases;
}

void TidReleaseLog::drop_before(u64 position) {
    if (position > begin_) {
        log_.erase(log_.begin(), log_.begin() + static_cast<ptrdiff_t>(position - begin_));
        begin_ = position;
    }
}

}  // namespace perfx::sample_read
