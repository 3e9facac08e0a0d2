// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/merger.hpp"

#include <algorithm>
#include <utility>

namespace perfx::dtl {
namespace {

constexpr std::uint64_t kNever = UINT64_MAX;
constexpr std::size_t kMaxWaitingPolls = 1 << 17;

std::uint64_t first_entry_offset(const perfx_dtl_poll& poll) {
    return poll.offset != 0 ? poll.offset : kSlotSize;
}

std::uint64_t next_timebase(const Packet& packet) {
    return packet.kind == Packet::entries ? Entry(packet.bytes).timebase() : kNever;
}

}  // namespace

bool is_full(const perfx_dtl_poll& poll) {
    return poll.size >= (kMaxEntriesPerPoll + (poll.offset == 0 ? 1 : 0)) * kSlotSize;
}

Merger::Merger(const Recording& recording, const std::vector<const Stream*>& streams,
               perfx_dtl_tracking tracking, Sink& sink)
    : recording_(recording),
      streams_(streams),
      tracking_(recording.shares_clock() ? tracking : PERFX_DTL_TRACKING_NONE),
      sink_(sink),
      in_time_order_(sink.needs_time_order()),
      was_growing_(recording.is_growing()) {
    queues_.reserve(streams.size());
    refresh(0);
}

void Merger::refresh(std::uint64_t settled) {
    settled_ = recording_.is_growing() ? std::max(settled_, settled) : kNever - 1;
    while (queues_.size() < streams_.size()) {
        const Stream* stream = streams_[queues_.size()];
        queues_by_cpu_.resize(std::max<std::size_t>(queues_by_cpu_.size(), stream->cpu + 1));
        queues_by_cpu_[stream->cpu] = queues_.size();
        queues_.push_back({stream, Decoder(recording_, *stream, streams_.size())});
        cpus_without_task_ += tracking_ != PERFX_DTL_TRACKING_NONE ? 1 : 0;
    }
    heap_.clear();
    for (std::size_t index = 0; index < queues_.size(); index++) {
        for (const perfx_dtl_poll& poll : std::exchange(queues_[index].full_polls, {}))
            report_full_poll(index, poll);
        if (queues_[index].packet.kind == Packet::end)
            decode_more(index);
        heap_.push_back({next_timebase(queues_[index].packet), index});
    }
    std::sort(heap_.begin(), heap_.end());
}

bool Merger::follows_records() const {
    return recording_.shares_clock() && (in_time_order_ || tracking_ != PERFX_DTL_TRACKING_NONE);
}

bool Merger::lacks(std::uint64_t time) const {
    return follows_records() && recording_.clock().last_timebase_at(time) > settled_;
}

void Merger::catch_up(std::uint64_t first_queued) {
    const std::uint64_t limit =
        follows_records() && first_queued != 0
            ? std::min(settled_, recording_.clock().last_timebase_at(first_queued))
            : settled_;
    deliver_until(limit);
    if (sink_.step() != 0)
        report_progress(limit);
}

std::uint64_t Merger::oldest_needed() const {
    std::uint64_t oldest = UINT64_MAX;
    for (const Queue& queue : queues_)
        oldest = std::min(oldest, queue.stream->file_offset_from(queue.packet.offset));
    return oldest;
}

std::optional<std::size_t> Merger::queue_of(std::uint32_t cpu) const {
    return cpu < queues_by_cpu_.size() ? queues_by_cpu_[cpu] : std::nullopt;
}

void Merger::poll(const perfx_dtl_poll& poll) {
    const std::optional<std::size_t> index = queue_of(poll.cpu);
    if (!index)
        return;
    if (is_full(poll))
        report_full_poll(*index, poll);
    set_initial_task(poll.cpu, poll.task);
    latest_poll_ = std::max(latest_poll_, poll.time);
    Queue& queue = queues_[*index];
    if (tracking_ != PERFX_DTL_TRACKING_NONE &&
        (queue.packet.kind == Packet::entries || recording_.is_growing())) {
        polls_since_advance_++;
        queue.polls.push_back({recording_.clock().last_timebase_at(poll.time), poll.task});
    }
}

void Merger::report_full_poll(std::size_t index, const perfx_dtl_poll& poll) {
    std::uint8_t slots[2 * kSlotSize];
    const Stream& stream = *queues_[index].stream;
    if (recording_.is_growing() && stream.end() < poll.offset + poll.size) {
        queues_[index].full_polls.push_back(poll);
        return;
    }
    const std::uint64_t offset = first_entry_offset(poll);
    if (stream.read(offset, {slots + kSlotSize, kSlotSize}) != kSlotSize)
        return;
    const Clock& clock = recording_.clock();
    const Entry next(slots + kSlotSize);
    const Interval possible{clock.boot_tb, recording_.shares_clock()
                                               ? clock.last_timebase_at(poll.time)
                                               : clock.max_timebase()};
    diagnostics_.full_polls++;
    if (!possible.contains(next.timebase())) {
        sink_.take(Gap{index, Gap::full_poll, possible.last, possible.last, possible.last});
        return;
    }
    // At the start of a lap, the slot before is no entry; the wrap has its own gap.
    const std::uint64_t after = stream.read(offset - kSlotSize, {slots, kSlotSize}) == kSlotSize
                                    ? Entry(slots).timebase()
                                    : queues_[index].last_delivered;
    const bool usable = recording_.ring.lap_begin(offset) != offset && after > clock.boot_tb &&
                        after <= next.timebase();
    Gap gap = gap_before(index, Gap::full_poll, usable ? after : 0, next);

    // The log overflows in a burst of dispatches, so the entries that did fit give its rate.
    constexpr std::size_t kSteps = kMaxEntriesPerPoll - 1;
    if (stream.read(offset + kSteps * kSlotSize, slots) >= kSlotSize) {
        const std::uint64_t last = Entry(slots).timebase();
        if (last > gap.before && possible.contains(last))
            gap.rate = kSteps / static_cast<double>(last - gap.before);
    }
    sink_.take(gap);
}

Gap Merger::gap_before(std::size_t index, Gap::Cause cause, std::uint64_t after, Entry next) const {
    after = after != 0 ? after : next.timebase();
    return {index, cause, after, next.timebase(),
            std::max(after, recording_.clock().before(next.timebase(), next.waited()))};
}

void Merger::set_current_task(std::uint32_t cpu, std::uint64_t time, Task task) {
    if (const std::optional<std::size_t> index = queue_of(cpu))
        queues_[*index].latest = {recording_.clock().last_timebase_at(time), task};
}

// A record of the next round may be older than a poll of this round, but not older than a poll of
// the previous one. Long runs of entries are the fastest to deliver, so entries are delivered here
// only when too many polls are waiting.
void Merger::end_round(std::uint64_t first_queued) {
    const std::uint64_t settled = std::exchange(latest_poll_of_last_round_, latest_poll_);
    if (polls_since_advance_ >= kMaxWaitingPolls) {
        polls_since_advance_ = 0;
        advance(first_queued != 0 ? std::min(settled, first_queued) : settled);
    }
}

// A CPU's records are in order in the file, so the first names the task of the earlier entries.
void Merger::set_initial_task(std::uint32_t cpu, Task task) {
    const std::optional<std::size_t> index = queue_of(cpu);
    if (index && cpus_without_task_ != 0 &&
        !std::exchange(queues_[*index].has_initial_task, true)) {
        cpus_without_task_--;
        if (queues_[*index].latest.timebase == 0)
            queues_[*index].latest.task = task;
    }
}

void Merger::advance(std::uint64_t time) {
    if (follows_records())
        deliver_until(recording_.clock().last_timebase_at(time));
}

void Merger::finish(bool aborted) {
    if (aborted)
        tracking_ = PERFX_DTL_TRACKING_NONE;
    deliver_until(kNever - 1);
    sink_.finish(diagnostics_);
}

void Merger::deliver_until(std::uint64_t limit) {
    limit = std::min(limit, settled_);
    const std::uint64_t step = sink_.step();
    while (step != 0 && !heap_.empty() && heap_.front().timebase <= limit) {
        const std::uint64_t next = heap_.front().timebase;
        const std::uint64_t stop = next + std::min(step, limit - next);
        deliver_all_until(stop);
        if (stop >= next_step_) {
            next_step_ = stop + std::min(step, kNever - stop);
            report_progress(stop);
        }
    }
    deliver_all_until(limit);
}

void Merger::report_progress(std::uint64_t limit) {
    for (const Queue& queue : queues_) {
        if (queue.packet.kind == Packet::entries) {
            const Entry next(queue.packet.bytes);
            limit = std::min(limit, recording_.clock().before(next.timebase(), next.stolen()));
        }
    }
    sink_.reach(limit);
}

void Merger::deliver_all_until(std::uint64_t limit) {
    while (!heap_.empty() && heap_.front().timebase <= limit) {
        HeapItem& item = heap_.front();
        const std::uint64_t queue_limit = in_time_order_ ? item.timebase : limit;
        while (item.timebase <= queue_limit) {
            deliver_run(item.queue, queue_limit);
            item.timebase = next_timebase(queues_[item.queue].packet);
        }
        sift_down();
    }
}

// Moves the front of the heap down to its place, which is half the work of a pop and a push.
void Merger::sift_down() {
    const HeapItem item = heap_.front();
    std::size_t hole = 0;
    for (std::size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
        child += child + 1 < heap_.size() && heap_[child + 1] < heap_[child] ? 1 : 0;
        if (item < heap_[child])
            break;
        heap_[hole] = heap_[child];
        hole = child;
    }
    heap_[hole] = item;
}

// Delivers the queue's next entry, and those after it up to `limit` or a change of task.
void Merger::deliver_run(std::size_t index, std::uint64_t limit) {
    Queue& queue = queues_[index];
    Packet& packet = queue.packet;
    Run run{index, packet.bytes, 1, {}};
    const std::size_t decoded = packet.size / kSlotSize;
    const std::uint64_t last = run[decoded - 1].timebase();
    limit = catch_up_with_polls(queue, {run[0].timebase(), std::min(limit, last)});
    if (last <= limit)
        run.count = decoded;
    while (run.count < decoded && run[run.count].timebase() <= limit)
        run.count++;
    const std::size_t size = run.count * kSlotSize;
    // An entry that comes too late through a pipe says nothing of the task that is running now.
    const bool late = was_growing_ && run[0].timebase() < queue.latest.timebase;
    if (tracking_ != PERFX_DTL_TRACKING_NONE && !late &&
        packet.offset + size <= queue.stream->past_damage_from) {
        const Task task = queue.latest.task;
        run.running_task = {task, tracking_ == PERFX_DTL_TRACKING_SWITCHES && task.tid != -1};
    }
    queue.last_delivered = run[run.count - 1].timebase();
    sink_.take(run);

    packet = {packet.kind, packet.offset + size, packet.size - size, packet.bytes + size};
    if (packet.size == 0)
        decode_more(index);
}

// Takes the running task from the polls before `run`. Returns how far into it they show no other.
std::uint64_t Merger::catch_up_with_polls(Queue& queue, Interval run) {
    for (; queue.next_poll < queue.polls.size(); queue.next_poll++) {
        const TaskSample& poll = queue.polls[queue.next_poll];
        if (poll.timebase >= run.first)
            break;
        if (poll.timebase > queue.latest.timebase)
            queue.latest = poll;
    }
    if (2 * queue.next_poll > queue.polls.size()) {
        const auto passed = static_cast<std::ptrdiff_t>(std::exchange(queue.next_poll, 0));
        queue.polls.erase(queue.polls.begin(), queue.polls.begin() + passed);
    }
    for (const TaskSample& poll : std::span(queue.polls).subspan(queue.next_poll))
        if (poll.timebase >= run.last || poll.task.tid != queue.latest.task.tid)
            return std::min(poll.timebase, run.last);
    return run.last;
}

// Moves on to the queue's next entries or its end, and reports what lies in between.
void Merger::decode_more(std::size_t index) {
    Queue& queue = queues_[index];
    for (queue.packet = queue.decoder.next();
         queue.packet.kind != Packet::entries && queue.packet.kind != Packet::end;
         queue.packet = queue.decoder.next()) {
        diagnostics_.note(queue.stream->cpu, queue.packet);
        queue.wraps += queue.packet.kind == Packet::pad ? 1 : 0;
        queue.damage |= queue.packet.kind != Packet::pad && queue.packet.kind != Packet::header;
    }
    if (queue.packet.kind == Packet::end && recording_.is_growing())
        return;
    std::size_t wraps = std::exchange(queue.wraps, 0);
    if (!std::exchange(queue.damage, false) && wraps == 0)
        return;
    const Gap::Cause cause = wraps != 0 ? Gap::wrap : Gap::damage;
    const std::uint64_t last = std::max(queue.last_delivered, recording_.clock().boot_tb);
    Gap gap = queue.packet.kind == Packet::entries
                  ? gap_before(index, cause, queue.last_delivered, Entry(queue.packet.bytes))
                  : Gap{index, cause, last, last, last};
    sink_.take(gap);
    for (gap.after = gap.until = gap.before; wraps > 1; wraps--)
        sink_.take(gap);
}

}  // namespace perfx::dtl
