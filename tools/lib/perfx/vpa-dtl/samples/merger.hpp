// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

// Whether the hypervisor's log may have overflowed before this poll.
bool is_full(const vpa_dtl_poll& poll);

// Feeds the entries of several streams to a sink as time advances, each with what is then known
// about its CPU. The methods are those of vpa-dtl.h.
class Player {
public:
    Player(const Recording& recording, const std::vector<const Stream*>& streams,
           vpa_dtl_evidence evidence, Sink& sink);

    void poll(const vpa_dtl_poll& poll);
    void end_round(std::uint64_t first_queued);
    bool has_unseen_cpus() const { return unseen_cpus_ != 0; }
    void foresee_task(std::uint32_t cpu, Task task);
    void advance(std::uint64_t time);
    void saw_task(std::uint32_t cpu, std::uint64_t time, Task task);
    void finish(bool gave_up);
    const Findings& findings() const { return findings_; }

private:
    struct Sighting {
        std::uint64_t timebase;
        Task task;
    };

    struct Lane {
        const Stream* stream;
        Cursor cursor;
        // The entries that have been decoded and not yet played.
        Piece piece{};
        std::uint64_t last_played = 0;
        Sighting latest{0, unknown_task};
        bool seen = false;
        // Polls that the entries have not reached yet, from `next_poll` on.
        std::vector<Sighting> polls{};
        std::size_t next_poll = 0;
    };

    struct Turn {
        std::uint64_t timebase;
        std::size_t lane;

        auto operator<=>(const Turn&) const = default;
    };

    std::optional<std::size_t> lane_of(std::uint32_t cpu) const;
    void play_until(std::uint64_t limit);
    void play_run(std::size_t index, std::uint64_t limit);
    std::uint64_t catch_up_with_polls(Lane& lane, std::uint64_t timebase);
    void decode_more(std::size_t index);
    void report_full_poll(std::size_t index, const vpa_dtl_poll& poll);
    Gap gap_before(std::size_t index, Gap::Cause cause, std::uint64_t after, Entry next) const;
    void settle_first_turn();

    const Recording& recording_;
    vpa_dtl_evidence evidence_;
    Sink& sink_;
    bool in_time_order_;
    std::vector<Lane> lanes_;
    std::vector<std::optional<std::size_t>> lanes_by_cpu_;
    // A binary heap with the lane whose next entry is the earliest in front.
    std::vector<Turn> turns_;
    Findings findings_;
    std::size_t unseen_cpus_;
    std::size_t polls_since_advance_ = 0;
    // The time of the latest poll: so far, and at the end of the round before this one.
    std::uint64_t latest_poll_ = 0;
    std::uint64_t latest_poll_of_last_round_ = 0;
};

}  // namespace perfx::dtl
