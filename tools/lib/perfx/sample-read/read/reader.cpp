// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/read/reader.hpp"

#include <fmt/format.h>

#include <utility>

namespace perfx::sample_read {

void Reader::add_event(const Event& event, std::span<const u64> ids) {
    const bool reads = event.sample_type & PERF_SAMPLE_READ;
    if (reads || event.inherit_stat)
        check_format(event);
    const Counter counter{.inherited = reads && (event.inherit || event.portable),
                          .raw = reads && event.inherit,
                          .samples = reads && event.samples,
                          .event = events_.size()};
    events_.emplace_back();
    for (const u64 id : ids) {
        if (counters_.try_emplace(id, counter).second) {
            raw_ids_ += counter.raw;
            inherited_ids_ += counter.inherited;
        }
    }
    if (counter.inherited && counter.samples) {
        sampling_events_++;
        lacks_stream_ids_ |= !(event.sample_type & PERF_SAMPLE_STREAM_ID);
    }
}

// With --switch-output, other versions of perf let the values continue from file to file, and only
// their command line shows it. This version, which marks its raw files, restarts the values.
void Reader::note_cmdline(std::span<const char* const> argv, bool marked) {
    split_output_ = !marked && std::ranges::any_of(argv, [](std::string_view argument) {
        return argument.starts_with("--switch-output");
    });
}

void Reader::set_cpu_wide(u64 id) {
    if (const auto found = counters_.find(id); found != counters_.end()) {
        raw_ids_ -= std::exchange(found->second.raw, false);
        inherited_ids_ -= std::exchange(found->second.inherited, false);
    }
}

void Reader::set_all_cpu_wide() {
    for (const auto& [id, counter] : counters_)
        set_cpu_wide(id);
}

Block Reader::decode(const Event& event, const void* record) {
    check_format(event);
    const Layout layout(event);
    const BlockLayout& format = layout.block;
    const auto block = find_block(layout, record);
    const auto field = [&](size_t from, size_t position) {
        return position == kAbsent ? 0 : block[from + position];
    };

    blocks_++;
    counts_.clear();
    members_.clear();
    samplers_ = 0;
    for (size_t i = 0, entries = format.entries(block.data()); i < entries; i++) {
        const size_t at = format.value(i);
        const u64 id = field(at, format.id);
        counts_.push_back({id, block[at], field(at, format.lost), 0});
        if (format.id == kAbsent)
            continue;
        const auto found = counters_.find(id);
        if (found == counters_.end())
            throw Error(fmt::format("the read block names the unknown event id {}", id));
        Counter& counter = found->second;
        if (std::exchange(counter.last_block, blocks_) == blocks_)
            throw Error(fmt::format("the read block is too long: it has event id {} twice", id));
        samplers_ += counter.samples;
        members_.push_back(&counter);
        if (i == 0)
            leader_ = &counter;
        else
            counter.group = counts_.front().id;
    }
    return {counts_.data(), counts_.size(), field(0, format.enabled), field(0, format.running)};
}

Block Reader::sample(const Event& event, const void* record, const Origin& origin) {
    const Block block = decode(event, record);
    GroupValues& previous = previous_values(event, origin);
    bool decreased = false;
    for (size_t i = 0; i < counts_.size(); i++) {
        Count& count = counts_[i];
        u64& highest = &previous == &leader_->previous ? members_[i]->highest
                                                       : previous.of(count.id, i, counts_.size());
        count.period = advance(highest, count.value);
        events_[members_[i]->event].periods += count.period;
        decreased |= highest != count.value;
    }
    decreases_ += decreased;
    enabled_since_ = advance(previous.enabled, block.time_enabled);
    running_since_ = advance(previous.running, block.time_running);
    return block;
}

GroupValues& Reader::previous_values(const Event& event, const Origin& origin) {
    // The event that took the sample may be the only one of its group that has values in samples.
    const auto sampler = counters_.find(origin.id);
    if (!(sampler != counters_.end() ? sampler->second.raw : leader_->raw))
        return leader_->previous;
    const bool has_stream_id = event.sample_type & PERF_SAMPLE_STREAM_ID;
    // Members that all take samples show the same counters under different stream ids.
    if (!has_stream_id || samplers_ > 1) {
        GroupValues& previous =
            threads_.previous(origin, leader_->group != 0 ? leader_->group : counts_.front().id,
                              counts_, has_stream_id);
        if (split_output_ && previous.empty() && threads_.predates_file(origin.tid))
            skip_earlier_files(previous, origin);
        return previous;
    }
    auto& stream = streams_[origin.stream_id];
    stream.owner = {origin.pid, origin.tid, origin.time != 0 ? origin.time : Owner::kNever};
    return stream.state;
}

// Only for the event that took the sample is it known how much of its value belongs to this file.
void Reader::skip_earlier_files(GroupValues& previous, const Origin& origin) {
    for (size_t i = 0; i < counts_.size(); i++) {
        const Count& count = counts_[i];
        const u64 recent = count.id == origin.id ? std::min(count.value, origin.period) : 0;
        advance(previous.of(count.id, i, counts_.size()), count.value - recent);
    }
    skips_++;
}

void Reader::make_portable(const Event& event, void* copy) {
    const Layout layout(event);
    const BlockLayout& format = layout.block;
    u64* block = static_cast<u64*>(copy) + layout.read;
    GroupValues& sums = leader_->sums;
    for (size_t i = 0; i < counts_.size(); i++)
        block[format.value(i)] = members_[i]->sum += counts_[i].period;
    if (format.enabled != kAbsent)
        block[format.enabled] = sums.enabled += enabled_since_;
    if (format.running != kAbsent)
        block[format.running] = sums.running += running_since_;
}

void Reader::task(perfx_sample_read_task what, u32 pid, u32 tid, u64 time) {
    if (!is_raw())
        return;
    if (what != PERFX_SAMPLE_READ_FORK && time != 0)
        release_tid({pid, what == PERFX_SAMPLE_READ_EXEC ? TidRelease::kExec : tid, time});
    if (!lacks_stream_ids_ && sampling_events_ <= 1)
        return;
    switch (what) {
        case PERFX_SAMPLE_READ_FORK:
            return threads_.fork(pid, tid, time);
        case PERFX_SAMPLE_READ_EXIT:
            return threads_.exit(pid, tid, time);
        case PERFX_SAMPLE_READ_EXEC:
            return threads_.exec(pid, time);
    }
}

void Reader::add_total(const Total& total) {
    const auto counter = counters_.find(total.id);
    if (counter == counters_.end())
        throw Error(fmt::format("a total names the unknown event id {}", total.id));
    events_[counter->second.event].total = total;
}

void Reader::release_tid(const TidRelease& release) {
    releases_.push_back(release);
    // The newest releases are held back, since those threads' last samples may not have arrived.
    const size_t batch = streams_.batch_size();
    if (releases_.size() < batch + kPruneBatch || releases_[batch - 1].time >= release.time)
        return;
    const auto batch_end = releases_.begin() + static_cast<ptrdiff_t>(batch);
    streams_.prune({releases_.begin(), batch_end});
    releases_.erase(releases_.begin(), batch_end);
}

std::string Reader::warning(u64 lost) const {
    std::string causes;
    if (lost != 0 && is_inherited()) {
        causes += fmt::format(
            "\n{} records were lost, and each thread's total ends at its last surviving sample.",
            lost);
        if (lacks_stream_ids_) {
            causes +=
                "\nThe samples have no stream ids, so threads that used the same id in turn may "
                "have been taken for one.";
        }
    }
    if (threads_.ambiguities() != 0) {
        causes += fmt::format(
            "\nIn {} place(s) the records do not show where a thread id passed to another thread.",
            threads_.ambiguities());
    }
    if (skips_ != 0) {
        causes +=
            "\nAnother perf wrote this file with --switch-output. Threads that are older than the "
            "file count from their first sample in it.";
    }
    if (decreases_ != 0) {
        causes += fmt::format(
            "\nIn {} sample(s) a counter ran backwards or out of range; it adds nothing there.",
            decreases_);
    }
    return causes.empty() ? causes : "The totals of sample reads (:S) may be inexact." + causes;
}

}  // namespace perfx::sample_read
