// SPDX-License-Identifier: GPL-2.0
// A ring buffer, with the kernel's side of it.
#pragma once

#include "perfx/sample-read/record/ring.hpp"
#include "perfx/sample-read/tests/records.hpp"

namespace perfx::sample_read::testing {

class FakeRing {
public:
    // `words` is a power of two.
    FakeRing(size_t words, bool backward) : data_(words), backward_(backward) {}

    bool has_room(const Words& record) const { return unread_ + record.size() <= data_.size(); }

    void write(const Words& record) {
        u64 position = backward_ ? head_ - record.size() : head_;
        head_ = backward_ ? position : position + record.size();
        unread_ += record.size();
        for (const u64 word : record)
            data_[position++ % data_.size()] = word;
    }

    // What has been written since the last call.
    Ring take() {
        const u64 start = backward_ ? head_ : head_ - unread_;
        const Ring ring{data_.data(), data_.size() * sizeof(u64), start * sizeof(u64),
                        (start + unread_) * sizeof(u64), backward_};
        unread_ = 0;
        return ring;
    }

private:
    Words data_;
    bool backward_;
    u64 head_ = 0;
    u64 unread_ = 0;
};

}  // namespace perfx::sample_read::testing
