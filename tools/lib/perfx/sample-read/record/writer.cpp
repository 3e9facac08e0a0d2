// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/writer.hpp"

#include <array>
#include <bit>

namespace perfx::sample_read {
namespace {

// A chunk is larger than any record, and small enough to stay in the cache until it is written.
constexpr size_t kChunkWords = size_t{256} * 1024 / sizeof(u64);

// An EXIT record: header, pid and ppid, tid and ptid, time.
constexpr size_t kExitPid = 1;
constexpr size_t kExitTid = 2;
constexpr size_t kExitTime = 3;
// A COMM record: header, pid and tid, name.
constexpr size_t kCommPid = 1;

std::array<u32, 2> halves(u64 word) { return std::bit_cast<std::array<u32, 2>>(word); }

}  // namespace

Writer::Writer(size_t buffers, bool portable)
    : portable_(portable), buffers_(buffers), releases_(buffers) {}

void Writer::add_event(const Event& event, std::span<const u64> ids) {
    const Layout layout(event);
    if (layout.read != kAbsent) {
        check_format(event);
        if (event.inherit && layout.stream_id == kAbsent)
            throw Error("samples have inherited values but no PERF_SAMPLE_STREAM_ID");
    }
    if (events_.empty()) {
        id_position_ = layout.id;
        has_identifier_ = event.sample_type & PERF_SAMPLE_IDENTIFIER;
    }
    if (layout.id == kAbsent || layout.id != id_position_)
        throw Error("samples do not all have their event's id at the same place");
    events_.push_back({layout, event.inherit});
    for (const u64 id : ids)
        events_by_id_[id] = &events_.back();
}

u64 Writer::drain(size_t index, const Ring& ring, const Sink& sink) {
    static thread_local std::vector<u64> chunk(kChunkWords);
    Buffer& buffer = buffers_.at(index);
    RingCursor cursor(ring);
    while (!cursor.done()) {
        const std::span records(chunk.data(), cursor.peek(chunk));
        const size_t words = rewrite(buffer, records);
        if (words == 0) {
            // The next drain starts at a record again, and its values make up for the gap.
            cursor.abandon();
            break;
        }
        cursor.consume(words);
        sink(records.first(words));
    }

    if (!buffer.releases.empty()) {
        releases_.append(buffer.releases);
        buffer.releases.clear();
    }
    if (releases_.unread(index, buffer.known_releases) >=
        std::min(buffer.streams.batch_size(), TidReleaseLog::kCapacity / 2)) {
        buffer.streams.prune(releases_.take(index, buffer.known_releases));
    }
    return cursor.garbled();
}

// Returns how many words were whole records.
size_t Writer::rewrite(Buffer& buffer, std::span<u64> records) {
    LookupCache cache;
    size_t done = 0;
    while (done < records.size()) {
        const auto header = std::bit_cast<perf_event_header>(records[done]);
        const size_t words = words_of(header);
        if (words == 0 || words > records.size() - done)
            break;
        if (header.type == PERF_RECORD_SAMPLE) [[likely]]
            rewrite_sample(buffer, records.subspan(done, words), cache);
        else
            note_tid_release(buffer, records.subspan(done, words));
        done += words;
    }
    return done;
}

// A malformed sample is left unchanged, so that the reader reports it.
inline void Writer::rewrite_sample(Buffer& buffer, std::span<u64> record, LookupCache& cache) {
    if (record.size() <= id_position_)
        return;
    if (cache.event == nullptr || cache.id != record[id_position_]) {
        cache.id = record[id_position_];
        cache.event = event_of(cache.id);
    }
    if (cache.event == nullptr)
        return;
    const Layout& layout = cache.event->layout;
    if (layout.read == kAbsent || record.size() <= layout.read)
        return;
    // With a local copy, the compiler need not reload the layout after each store to the record.
    const BlockLayout format = layout.block;
    u64* block = &record[layout.read];
    const size_t entries = format.entries(block);
    if (entries == 0 || entries > record.size() ||
        format.words(entries) > record.size() - layout.read) {
        return;
    }

    // Ids and stream ids come from one sequence, so they can share a table.
    const bool inherit = cache.event->inherit;
    const u64 leader = block[format.value(0) + format.id];
    const u64 key = inherit ? record[layout.stream_id] : leader;
    if (cache.stream == nullptr || cache.key != key) {
        cache.key = key;
        cache.stream = &buffer.streams[key];
    }
    auto& [owner, values] = *cache.stream;
    if (values.sums == nullptr) {
        values.id_sums = &buffer.sums_by_id[leader];
        values.sums = portable_ ? values.id_sums : &values.own_sums;
    }
    if (inherit && layout.time != kAbsent) {
        const auto [pid, tid] = halves(record[layout.tid]);
        owner = {pid, tid, record[layout.time]};
    }

    GroupValues& previous = values.previous;
    GroupValues& sums = *values.sums;
    for (size_t i = 0; i < entries; i++) {
        u64* value = block + format.value(i);
        const u64 id = value[format.id];
        const u64 period = advance(previous.of(id, i, entries), *value);
        *value = sums.of(id, i, entries) += period;
        if (!portable_)
            values.id_sums->of(id, i, entries) += period;
    }
    if (format.enabled != kAbsent)
        block[format.enabled] = sums.enabled += advance(previous.enabled, block[format.enabled]);
    if (format.running != kAbsent)
        block[format.running] = sums.running += advance(previous.running, block[format.running]);
}

void Writer::note_tid_release(Buffer& buffer, std::span<const u64> record) const {
    const auto header = std::bit_cast<perf_event_header>(record.front());
    if (header.type == PERF_RECORD_EXIT && record.size() > kExitTime) {
        buffer.releases.push_back(
            {halves(record[kExitPid])[0], halves(record[kExitTid])[0], record[kExitTime]});
    } else if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC)) {
        const EventFormat* event = has_identifier_ ? event_of(record.back()) : &events_.front();
        if (event == nullptr || record.size() <= kCommPid + event->layout.trailer)
            return;
        if (const size_t from_end = event->layout.trailer_time; from_end != kAbsent) {
            buffer.releases.push_back(
                {halves(record[kCommPid])[0], TidRelease::kExec, record[record.size() - from_end]});
        }
    }
}

const Writer::EventFormat* Writer::event_of(u64 id) const {
    const auto found = events_by_id_.find(id);
    return found == events_by_id_.end() ? nullptr : found->second;
}

std::unordered_map<u64, u64> Writer::periods() const {
    std::unordered_map<u64, u64> periods;
    for (const Buffer& buffer : buffers_) {
        // A member that samples may show its counter alone, as well as with its group.
        for (const auto& [leader, sums] : buffer.sums_by_id)
            for (const auto& [id, sum] : sums.members())
                periods[id] = std::max(periods[id], sum);
    }
    for (const auto& [id, sum] : periods_in_earlier_files_)
        periods[id] += sum;
    return periods;
}

void Writer::split() {
    periods_in_earlier_files_ = periods();
    for (Buffer& buffer : buffers_) {
        for (auto& [id, sums] : buffer.sums_by_id)
            sums.clear();
        for (auto& [key, stream] : buffer.streams)
            stream.state.own_sums.clear();
    }
}

size_t Writer::size() const {
    size_t streams = 0;
    for (const Buffer& buffer : buffers_)
        streams += buffer.streams.size();
    return streams;
}

}  // namespace perfx::sample_read
