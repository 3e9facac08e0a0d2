// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/departure_log.hpp"

namespace perfx::sample_read {

void DepartureLog::append(std::span<const Departure> departures) {
    const std::scoped_lock lock(mutex_);
    log_.insert(log_.end(), departures.begin(), departures.end());
    end_ += departures.size();
    if (log_.size() > kCapacity) {
        drop_before(end_ - kCapacity);
    }
}

std::vector<Departure> DepartureLog::take(size_t reader, u64 end) {
    const std::scoped_lock lock(mutex_);
    const auto at = [&](u64 position) {
        return log_.begin() + static_cast<ptrdiff_t>(std::max(position, begin_) - begin_);
    };
    std::vector<Departure> departures(at(positions_[reader]), at(end));
    positions_[reader] = end;
    drop_before(std::ranges::min(positions_));
    return departures;
}

void DepartureLog::drop_before(u64 position) {
    if (position > begin_) {
        log_.erase(log_.begin(), log_.begin() + static_cast<ptrdiff_t>(position - begin_));
        begin_ = position;
    }
}

}  // namespace perfx::sample_read
