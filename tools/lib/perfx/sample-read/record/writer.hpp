// SPDX-License-Identifier: GPL-2.0
// Rewrites the values in samples on their way from the ring buffers to a file.
//
// All samples with one id pass through one buffer, in order, so each buffer is on its own but for
// the news of exits.
#pragma once

#include <functional>

#include "perfx/sample-read/format/tally.hpp"
#include "perfx/sample-read/record/departure_log.hpp"
#include "perfx/sample-read/record/ring.hpp"

namespace perfx::sample_read {

// sample-read.h states the contract of each function.
class Writer {
public:
    using Sink = std::function<void(std::span<u64>)>;

    Writer(size_t buffers, bool portable);

    void add_event(const Event& event, std::span<const u64> ids);
    void begin(size_t buffer) { buffers_[buffer].known_departures = departures_.end(); }
    // Returns the number of bytes that were no records.
    u64 drain(size_t buffer, const Ring& ring, const Sink& sink);
    void split();

    // The number of streams that state is kept for.
    size_t size() const;

private:
    struct Source {
        Layout layout;
        bool inherit;
    };

    struct Values {
        Tally previous;
        Tally own_sums;
        // What is written: the stream's own sums, or those of its id.
        Tally* sums = nullptr;
    };

    // Aligned so that the threads of 'perf record --threads' share no cache line.
    struct alignas(64) Buffer {
        Streams<Values> streams;
        std::unordered_map<u64, Tally> sums_by_id;
        // These threads were gone before the head was read, so the drain sees their last samples.
        u64 known_departures = 0;
        std::vector<Departure> departures;
    };

    // The lookups for the last sample, which nearly always serve the next.
    struct Recent {
        u64 id = 0;
        const Source* source = nullptr;
        u64 key = 0;
        Streams<Values>::Stream* stream = nullptr;
    };

    size_t rewrite(Buffer& buffer, std::span<u64> records);
    void rewrite_sample(Buffer& buffer, std::span<u64> record, Recent& recent);
    void note_departure(Buffer& buffer, std::span<const u64> record) const;
    const Source* source_of(u64 id) const;

    bool portable_;
    std::deque<Source> sources_;
    std::unordered_map<u64, const Source*> sources_by_id_;
    // All events have the id at the same place.
    size_t id_position_ = kAbsent;
    bool has_identifier_ = false;
    std::vector<Buffer> buffers_;
    DepartureLog departures_;
};

}  // namespace perfx::sample_read
