// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/scan.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <map>
#include <utility>

#include "perfx/vpa-dtl/decode/entry.hpp"

namespace perfx::dtl {
namespace {

// These are PERF_AUXTRACE_VPA_DTL, and the size of a PERF_RECORD_AUX without its sample id.
constexpr std::uint32_t kAuxtraceTypeVpaDtl = 7;
constexpr std::size_t kAuxRecordSize = 32;
constexpr std::uint32_t kFinishedRound = 68;
// The private words of PERF_RECORD_AUXTRACE_INFO follow its header, its type and a reserved field.
constexpr std::size_t kInfoWordsOffset = 16;

constexpr std::uint64_t kStreamOffsetLimit = 1ULL << 56;

class Scanner {
public:
    Scanner(const Source& source, const perfx_dtl_file& file, std::uint64_t end, Scan& scan)
        : source_(source),
          file_(file),
          reader_(source, end, file.swapped),
          status_(scan.file_status),
          cpus_(scan.cpus) {}

    // Returns where the walk has ended.
    std::uint64_t run(std::uint64_t offset) {
        while (offset < reader_.end())
            offset = step(offset);
        return offset;
    }

private:
    enum class Size { valid, guessed };

    // Handles the record at `offset` and returns where the next one is.
    std::uint64_t step(std::uint64_t offset) {
        if (!reader_.holds(offset, kRecordHeaderSize))
            return overrun(offset, reader_.end());
        const std::optional<Record> record = reader_.header(offset);
        if (!record)
            return damaged(offset, find_chunk(offset + 1));
        const std::uint64_t payload = record->payload();
        if (!reader_.holds(payload, record->payload_size)) {
            const std::uint64_t next = find_chunk(offset + 1);
            if (record->type == kRecordAuxtrace && payload < next)
                add_chunk(offset, payload, next - payload, Size::guessed);
            return overrun(offset, next);
        }
        const std::uint64_t next = record->next();
        if (record->type == kRecordAuxtrace) {
            // A damaged size that is too large would give other CPUs' entries to this one.
            const bool followed = !reader_.holds(next, kRecordHeaderSize) || reader_.header(next);
            const std::uint64_t other = followed ? next : find_chunk(payload);
            add_chunk(offset, payload, std::min(other, next) - payload,
                      followed ? Size::valid : Size::guessed);
            if (other < next)
                return damaged(offset, other);
        } else if (const auto covered = chunk_within(*record); covered < next) {
            return damaged(offset, covered);
        } else if (record->type == PERF_RECORD_AUX) {
            add_poll(offset, record->size);
        }
        if (!status_.damaged_at)
            status_.valid_end = next;
        return next;
    }

    // A damaged size that is too large would hide the chunks that it covers. Samples are not
    // searched, since a dump of perf's own stack may hold a chunk's header.
    std::uint64_t chunk_within(const Record& record) {
        constexpr std::size_t kUsualSize = 96;
        return record.size > kUsualSize && record.type != PERF_RECORD_SAMPLE
                   ? find_chunk(record.offset + kRecordHeaderSize, record.payload())
                   : reader_.end();
    }

    // Returns the next offset below `limit` that looks like a PERF_RECORD_AUXTRACE, or the end.
    std::uint64_t find_chunk(std::uint64_t offset, std::uint64_t limit = UINT64_MAX) {
        for (; offset < limit && reader_.holds(offset, kAuxtraceRecordSize); offset++) {
            if (reader_.number<std::uint32_t>(offset) == kRecordAuxtrace &&
                reader_.number<std::uint16_t>(offset + 4) == 0 &&
                reader_.number<std::uint16_t>(offset + 6) == kAuxtraceRecordSize &&
                reader_.number<std::uint32_t>(offset + 40) < PERFX_MAX_CPUS &&
                reader_.number<std::uint32_t>(offset + 44) == 0) {
                return offset;
            }
        }
        return reader_.end();
    }

    std::uint64_t damaged(std::uint64_t offset, std::uint64_t resume) {
        status_.damaged_at = status_.damaged_at.value_or(offset);
        return resume;
    }

    // A record that runs past the end is the last of a short file, or else has a wrong size.
    std::uint64_t overrun(std::uint64_t offset, std::uint64_t resume) {
        if (resume < reader_.end() || reader_.end() < source_.size())
            return damaged(offset, resume);
        status_.is_cut = true;
        return resume;
    }

    void add_chunk(std::uint64_t record, std::uint64_t payload, std::uint64_t size, Size kind) {
        const auto offset = reader_.number<std::uint64_t>(record + 16);
        const auto cpu = reader_.number<std::uint32_t>(record + 40);
        if (cpu >= PERFX_MAX_CPUS || offset >= kStreamOffsetLimit) {
            status_.invalid_chunks++;
            return;
        }
        CpuChunks& found = cpus_[cpu];
        // What lies beyond the size that the kernel reported is other records, not entries.
        if (kind == Size::guessed && found.info.polled_size > offset)
            size = std::min(size, found.info.polled_size - offset);
        found.chunks.push_back({offset, size, payload});
        if (status_.damaged_at)
            found.info.past_damage_from = std::min(found.info.past_damage_from, offset);
    }

    void add_poll(std::uint64_t record, std::size_t size) {
        if (file_.cpu_from_end == 0 || size < kAuxRecordSize + file_.time_from_end ||
            file_.time_from_end == 0) {
            return;
        }
        const auto end =
            reader_.number<std::uint64_t>(record + 8) + reader_.number<std::uint64_t>(record + 16);
        const auto time = reader_.number<std::uint64_t>(record + size - file_.time_from_end);
        const auto cpu = reader_.number<std::uint32_t>(record + size - file_.cpu_from_end);
        if (cpu < PERFX_MAX_CPUS && end < kStreamOffsetLimit) {
            StreamInfo& info = cpus_[cpu].info;
            info.polled_size = end;
            info.note_poll(time);
        }
    }

    const Source& source_;
    const perfx_dtl_file& file_;
    RecordReader reader_;
    FileStatus& status_;
    std::map<std::uint32_t, CpuChunks>& cpus_;
};

void find_last_round(const Source& source, const perfx_dtl_file& file, Scan& scan) {
    RecordReader reader(source, 0, file.swapped);
    for (std::uint64_t& at = scan.whole_until;
         reader.holds(at, kRecordHeaderSize) &&
         reader.holds(at, reader.number<std::uint16_t>(at + 6));) {
        const std::optional<Record> record = reader.header(at);
        scan.needs_end = !record;
        if (!record || !reader.holds(record->payload(), record->payload_size))
            break;
        at = record->next();
        if (record->type == kFinishedRound)
            scan.round_begin = std::exchange(scan.round_end, at);
    }
}

}  // namespace

std::optional<Info> find_announcement(const Source& source, const perfx_dtl_file& file) {
    RecordReader reader(source, file.end, file.swapped);
    // perf record writes the announcement before any record from the kernel.
    auto record = reader.record(file.begin);
    while (record && record->type >= kRecordUserTypeStart && record->type != kRecordAuxtraceInfo)
        record = reader.record(record->next());
    if (!record || record->type != kRecordAuxtraceInfo ||
        reader.number<std::uint32_t>(record->offset + kRecordHeaderSize) != kAuxtraceTypeVpaDtl) {
        return std::nullopt;
    }
    Info info{};
    for (std::size_t i = 0; i < info.size() && kInfoWordsOffset + 8 * (i + 1) <= record->size; i++)
        info[i] = reader.number<std::uint64_t>(record->offset + kInfoWordsOffset + 8 * i);
    return info;
}

void scan_records(const Source& source, const perfx_dtl_file& file, Scan& scan) {
    FileStatus& status = scan.file_status;
    if (scan.offset == 0) {
        scan.offset = status.valid_end = file.begin;
        scan.whole_until = std::max(scan.whole_until, file.begin);
        status.spooled = file.begin == 0;
    }
    if (!file.is_growing) {
        if (file.end > source.size())
            status.is_cut = true;
        scan.offset = Scanner(source, file, file.end, scan).run(scan.offset);
    } else if (!scan.needs_end) {
        find_last_round(source, file, scan);
        const std::uint64_t end =
            scan.round_begin > scan.offset ? scan.round_begin : scan.round_end;
        if (end > scan.offset)
            scan.offset = Scanner(source, file, end, scan).run(scan.offset);
        scan.needs_end |= status.damaged_at.has_value();
    }
}

}  // namespace perfx::dtl
