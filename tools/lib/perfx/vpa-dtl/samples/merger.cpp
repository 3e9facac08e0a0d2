// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/player.hpp"

#include <algorithm>
#include <utility>

namespace perfx::dtl {
namespace {

constexpr std::uint64_t never = UINT64_MAX;
constexpr std::size_t max_waiting_polls = 1 << 17;

std::uint64_t first_entry_offset(const vpa_dtl_poll& poll) {
    return poll.offset != 0 ? poll.offset : slot_size;
}

std::uint64_t next_timebase(const Piece& piece) {
    return piece.kind == Piece::entries ? Entry(piece.bytes).timebase() : never;
}

}  // namespace

bool is_full(const vpa_dtl_poll& poll) {
    return poll.size >= (max_entries_per_poll + (poll.offset == 0 ? 1 : 0)) * slot_size;
}

Player::Player(const Recording& recording, const std::vector<const Stream*>& streams,
               vpa_dtl_evidence evidence, Sink& sink)
    : recording_(recording),
      evidence_(recording.shares_clock() ? evidence : VPA_DTL_EVIDENCE_NONE),
      sink_(sink),
      in_time_order_(sink.needs_time_order()),
      lanes_by_cpu_(streams.empty() ? 0 : streams.back()->cpu + 1),
      unseen_cpus_(evidence_ != VPA_DTL_EVIDENCE_NONE ? streams.size() : 0) {
    lanes_.reserve(streams.size());
    for (const Stream* stream : streams) {
        const std::size_t index = lanes_.size();
        lanes_by_cpu_[stream->cpu] = index;
        lanes_.push_back({stream, Cursor(recording, *stream, streams.size())});
        decode_more(index);
        turns_.push_back({next_timebase(lanes_[index].piece), index});
    }
    std::sort(turns_.begin(), turns_.end());
}

std::optional<std::size_t> Player::lane_of(std::uint32_t cpu) const {
    return cpu < lanes_by_cpu_.size() ? lanes_by_cpu_[cpu] : std::nullopt;
}

void Player::poll(const vpa_dtl_poll& poll) {
    const std::optional<std::size_t> index = lane_of(poll.cpu);
    if (!index) {
        return;
    }
    if (is_full(poll)) {
        report_full_poll(*index, poll);
    }
    foresee_task(poll.cpu, poll.task);
    latest_poll_ = std::max(latest_poll_, poll.time);
    Lane& lane = lanes_[*index];
    if (evidence_ != VPA_DTL_EVIDENCE_NONE && lane.piece.kind == Piece::entries) {
        polls_since_advance_++;
        lane.polls.push_back({recording_.clock().last_timebase_at(poll.time), poll.task});
    }
}

void Player::report_full_poll(std::size_t index, const vpa_dtl_poll& poll) {
    std::uint8_t slots[2 * slot_size];
    const Stream& stream = *lanes_[index].stream;
    const std::uint64_t offset = first_entry_offset(poll);
    if (stream.read(offset - slot_size, slots) != sizeof(slots)) {
        return;
    }
    const Clock& clock = recording_.clock();
    const Entry next(slots + slot_size);
    const Interval possible{clock.boot_tb, recording_.shares_clock()
                                               ? clock.last_timebase_at(poll.time)
                                               : clock.horizon()};
    findings_.full_polls++;
    if (!possible.contains(next.timebase())) {
        sink_.take(Gap{index, Gap::full_poll, possible.last, possible.last, possible.last});
        return;
    }
    // At the start of a lap, the slot before is no entry; the wrap has its own gap.
    const std::uint64_t after = Entry(slots).timebase();
    const bool usable = recording_.ring.lap_begin(offset) != offset && after > clock.boot_tb &&
                        after <= next.timebase();
    Gap gap = gap_before(index, Gap::full_poll, usable ? after : 0, next);

    // The log overflows in a burst, which the entries that did fit are a part of.
    constexpr std::size_t steps = max_entries_per_poll - 1;
    if (stream.read(offset + steps * slot_size, slots) >= slot_size) {
        const std::uint64_t last = Entry(slots).timebase();
        if (last > gap.before && possible.contains(last)) {
            gap.rate = steps / static_cast<double>(last - gap.before);
        }
    }
    sink_.take(gap);
}

Gap Player::gap_before(std::size_t index, Gap::Cause cause, std::uint64_t after, Entry next) const {
    after = after != 0 ? after : next.timebase();
    return {index, cause, after, next.timebase(),
            std::max(after, recording_.clock().before(next.timebase(), next.waited()))};
}

void Player::saw_task(std::uint32_t cpu, std::uint64_t time, Task task) {
    if (const std::optional<std::size_t> index = lane_of(cpu)) {
        lanes_[*index].latest = {recording_.clock().last_timebase_at(time), task};
    }
}

// A record of the next round may be older than a poll of this one, but not than one of the last.
// Long runs of entries are the fastest, so this plays only to keep the waiting polls few.
void Player::end_round(std::uint64_t first_queued) {
    const std::uint64_t settled = std::exchange(latest_poll_of_last_round_, latest_poll_);
    if (polls_since_advance_ >= max_waiting_polls) {
        polls_since_advance_ = 0;
        advance(first_queued != 0 ? std::min(settled, first_queued) : settled);
    }
}

// A CPU's records are in order in the file, so its first one tells of the entries before it.
void Player::foresee_task(std::uint32_t cpu, Task task) {
    const std::optional<std::size_t> index = lane_of(cpu);
    if (index && unseen_cpus_ != 0 && !std::exchange(lanes_[*index].seen, true)) {
        unseen_cpus_--;
        if (lanes_[*index].latest.timebase == 0) {
            lanes_[*index].latest.task = task;
        }
    }
}

void Player::advance(std::uint64_t time) {
    if (recording_.shares_clock()) {
        play_until(recording_.clock().last_timebase_at(time));
    }
}

void Player::finish(bool gave_up) {
    if (gave_up) {
        evidence_ = VPA_DTL_EVIDENCE_NONE;
    }
    play_until(never - 1);
    sink_.finish(findings_);
}

void Player::play_until(std::uint64_t limit) {
    while (!turns_.empty() && turns_.front().timebase <= limit) {
        Turn& turn = turns_.front();
        const std::uint64_t lane_limit = in_time_order_ ? turn.timebase : limit;
        while (turn.timebase <= lane_limit) {
            play_run(turn.lane, lane_limit);
            turn.timebase = next_timebase(lanes_[turn.lane].piece);
        }
        settle_first_turn();
    }
}

// Moves the first turn down the heap to its place: half the work of a pop and a push.
void Player::settle_first_turn() {
    const Turn turn = turns_.front();
    std::size_t hole = 0;
    for (std::size_t child = 1; child < turns_.size(); child = 2 * hole + 1) {
        child += child + 1 < turns_.size() && turns_[child + 1] < turns_[child] ? 1 : 0;
        if (turn < turns_[child]) {
            break;
        }
        turns_[hole] = turns_[child];
        hole = child;
    }
    turns_[hole] = turn;
}

// Plays at least one entry.
void Player::play_run(std::size_t index, std::uint64_t limit) {
    Lane& lane = lanes_[index];
    Piece& piece = lane.piece;
    limit = std::min(limit, catch_up_with_polls(lane, next_timebase(piece)));

    Run run{index, piece.bytes, 1, {}};
    while (run.count * slot_size < piece.size && run[run.count].timebase() <= limit) {
        run.count++;
    }
    const std::size_t size = run.count * slot_size;
    if (evidence_ != VPA_DTL_EVIDENCE_NONE &&
        piece.offset + size <= lane.stream->unaccompanied_from) {
        const Task task = lane.latest.task;
        run.witness = {task, evidence_ == VPA_DTL_EVIDENCE_SWITCHES && task.tid != -1};
    }
    lane.last_played = run[run.count - 1].timebase();
    sink_.take(run);

    piece = {piece.kind, piece.offset + size, piece.size - size, piece.bytes + size};
    if (piece.size == 0) {
        decode_more(index);
    }
}

// Each poll saw who was running. Returns the timebase of the first poll that is still to come.
std::uint64_t Player::catch_up_with_polls(Lane& lane, std::uint64_t timebase) {
    for (; lane.next_poll < lane.polls.size(); lane.next_poll++) {
        const Sighting& poll = lane.polls[lane.next_poll];
        if (poll.timebase >= timebase) {
            break;
        }
        if (poll.timebase > lane.latest.timebase) {
            lane.latest = poll;
        }
    }
    if (2 * lane.next_poll > lane.polls.size()) {
        const auto passed = static_cast<std::ptrdiff_t>(std::exchange(lane.next_poll, 0));
        lane.polls.erase(lane.polls.begin(), lane.polls.begin() + passed);
    }
    return lane.next_poll < lane.polls.size() ? lane.polls[lane.next_poll].timebase : never;
}

// Moves on to the lane's next entries or its end, and reports what lies in between.
void Player::decode_more(std::size_t index) {
    Lane& lane = lanes_[index];
    std::size_t wraps = 0;
    bool damage = false;
    for (lane.piece = lane.cursor.next();
         lane.piece.kind != Piece::entries && lane.piece.kind != Piece::end;
         lane.piece = lane.cursor.next()) {
        findings_.note(lane.stream->cpu, lane.piece);
        wraps += lane.piece.kind == Piece::pad ? 1 : 0;
        damage |= lane.piece.kind != Piece::pad && lane.piece.kind != Piece::header;
    }
    if (wraps == 0 && !damage) {
        return;
    }
    const Gap::Cause cause = wraps != 0 ? Gap::wrap : Gap::damage;
    const std::uint64_t last = std::max(lane.last_played, recording_.clock().boot_tb);
    Gap gap = lane.piece.kind == Piece::entries
                  ? gap_before(index, cause, lane.last_played, Entry(lane.piece.bytes))
                  : Gap{index, cause, last, last, last};
    sink_.take(gap);
    for (gap.after = gap.until = gap.before; wraps > 1; wraps--) {
        sink_.take(gap);
    }
}

}  // namespace perfx::dtl
