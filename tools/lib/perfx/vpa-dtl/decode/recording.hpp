// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "perfx/vpa-dtl/decode/header.hpp"
#include "perfx/vpa-dtl/decode/ring.hpp"
#include "perfx/vpa-dtl/decode/scan.hpp"
#include "perfx/vpa-dtl/decode/wall_clock.hpp"

namespace perfx::dtl {

// A range of timebases that includes both of its ends.
struct Interval {
    std::uint64_t first, last;

    bool contains(std::uint64_t timebase) const { return timebase >= first && timebase <= last; }
};

// The streams of a file, and what is needed to decode any of them.
class Recording {
public:
    // `source` must outlive the recording.
    Recording(const Source& source, const perfx_dtl_file& file);

    const Clock& clock() const { return clock_choice.clock; }
    // Whether an entry's time may be compared with another record's.
    bool shares_clock() const {
        return !other_clock && clock_choice.basis != ClockChoice::Basis::nothing;
    }
    // Returns the streams of `cpus`, which is as in perfx_dtl_request, in the order of the CPUs.
    std::vector<const Stream*> select(const bool* cpus) const;
    // Returns the CPU's stream. It is added if there is none, which moves the others unless the
    // file is a growing one.
    Stream& stream_of(std::uint32_t cpu);

    // Takes in some of what the source has gained, or all if it has ended. False if there was none.
    bool grow(bool ended);
    bool is_growing() const { return file_.is_growing; }
    // The clock of a growing file is not known before its first entries.
    bool has_clock() const { return has_clock_; }

    // A poll that perf has read. The walk does not see those that perf record -z has compressed.
    void note_poll(std::uint32_t cpu, std::uint64_t time);
    void note_record(std::uint64_t time, bool after_start);
    std::uint64_t poll_ticks() const { return clock().to_ticks(file_.poll_period); }
    // The time for which the polls show that the trace was on. When only some kinds of dispatch
    // are logged, many polls leave no record, so the other records count too.
    std::optional<Interval> polled_span() const;
    // The timebase of the latest of those other records, or 0.
    std::uint64_t last_record() const;
    // The stream holds every entry, and so every stolen tick, up to this timebase. It may be 0.
    std::uint64_t complete_until(const Stream& stream) const;
    // Whether the stream ends with a full AUX ring, at which the kernel turns the event off.
    bool has_stopped(const Stream& stream) const;
    std::optional<WallClock> wall_clock() const;

    // The streams are in the order in which they were found.
    std::vector<Stream> streams;
    FileStatus file_status;
    perfx_dtl_recovery recovery;
    ClockChoice clock_choice;
    Ring ring;
    bool swapped;
    bool other_clock;

private:
    void find_ends(Stream& stream) const;
    std::uint64_t poll_after(std::uint64_t time, std::uint64_t entry) const;

    const Source& source_;
    perfx_dtl_file file_;
    Info info_{};
    Scan scan_;
    // For each CPU, one more than its index in `streams`, or 0.
    std::vector<std::uint32_t> places_;
    bool has_clock_ = false;
    std::uint64_t first_record_time_ = UINT64_MAX;
    std::uint64_t last_record_time_ = 0;
};

struct Span {
    Interval dispatches;
    // When the earliest stolen time began.
    std::uint64_t first_steal;
};

// Reads these streams to their ends. Returns nothing if they have no entry.
std::optional<Span> measure_span(const Recording& recording,
                                 std::span<const Stream* const> streams);

}  // namespace perfx::dtl
