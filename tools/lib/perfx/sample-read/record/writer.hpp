// SPDX-License-Identifier: GPL-2.0
// Rewrites the values in samples on their way from the ring buffers to a file.
//
// All samples with one id pass through one buffer, in order, so the buffers share nothing but
// the log of exits.
#pragma once

#include <functional>

#include "perfx/sample-read/format/group_values.hpp"
#include "perfx/sample-read/record/ring.hpp"
#include "perfx/sample-read/record/tid_release_log.hpp"

namespace perfx::sample_read {

// sample-read.h states the contract of each function.
class Writer {
public:
    using Sink = std::function<void(std::span<u64>)>;

    Writer(size_t buffers, bool portable);

    void add_event(const Event& event, std::span<const u64> ids);
    void begin(size_t buffer) { buffers_[buffer].known_releases = releases_.end(); }
    // Returns the number of bytes that were not valid records.
    u64 drain(size_t buffer, const Ring& ring, const Sink& sink);
    void split();
    // The sum of the periods so far, in all files, for each id that has any.
    std::unordered_map<u64, u64> periods() const;

    // The number of streams that state is kept for.
    size_t size() const;

private:
    struct EventFormat {
        Layout layout;
        bool inherit;
    };

    struct Values {
        GroupValues previous;
        GroupValues own_sums;
        // The sums that are written, which are either the stream's own or those of its id.
        GroupValues* sums = nullptr;
        GroupValues* id_sums = nullptr;
    };

    // Aligned so that the threads of 'perf record --threads' share no cache line.
    struct alignas(64) Buffer {
        Streams<Values> streams;
        std::unordered_map<u64, GroupValues> sums_by_id;
        // The log's length before the head was read. The drain sees those threads' last samples.
        u64 known_releases = 0;
        std::vector<TidRelease> releases;
    };

    // The results of the last sample's lookups, which nearly always hold for the next sample.
    struct LookupCache {
        u64 id = 0;
        const EventFormat* event = nullptr;
        u64 key = 0;
        Streams<Values>::Stream* stream = nullptr;
    };

    size_t rewrite(Buffer& buffer, std::span<u64> records);
    void rewrite_sample(Buffer& buffer, std::span<u64> record, LookupCache& cache);
    void note_tid_release(Buffer& buffer, std::span<const u64> record) const;
    const EventFormat* event_of(u64 id) const;

    bool portable_;
    std::deque<EventFormat> events_;
    std::unordered_map<u64, const EventFormat*> events_by_id_;
    // All events have the id at the same place.
    size_t id_position_ = kAbsent;
    bool has_identifier_ = false;
    std::vector<Buffer> buffers_;
    TidReleaseLog releases_;
    std::unordered_map<u64, u64> periods_in_earlier_files_;
};

}  // namespace perfx::sample_read
