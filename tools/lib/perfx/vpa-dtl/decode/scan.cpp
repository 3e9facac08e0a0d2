// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/scan.hpp"

#include <algorithm>
#include <map>

#include "perfx/vpa-dtl/decode/entry.hpp"

namespace perfx::dtl {
namespace {

// From perf's file format.
constexpr std::uint32_t record_sample = 9;
constexpr std::uint32_t record_aux = 11;
constexpr std::uint32_t record_first_of_tool = 64;
constexpr std::uint32_t record_tracing_data = 66;
constexpr std::uint32_t record_auxtrace_info = 70;
constexpr std::uint32_t record_auxtrace = 71;
// The kernel and the tool each have fewer types than this.
constexpr std::uint32_t record_types = 32;
constexpr std::uint32_t auxtrace_type_vpa_dtl = 7;
constexpr std::size_t header_size = 8;
constexpr std::size_t aux_size = 32;
constexpr std::size_t auxtrace_size = 48;

constexpr std::uint64_t stream_offset_limit = 1ULL << 56;

bool is_record_type(std::uint32_t type) {
    return type != 0 &&
           (type < record_first_of_tool ? type : type - record_first_of_tool) < record_types;
}

struct Record {
    std::uint32_t type;
    std::uint16_t size;
    // The bytes that follow some records and that `size` does not count.
    std::uint64_t payload;
};

class RecordReader {
public:
    RecordReader(const Source& source, const vpa_dtl_file& file)
        : source_(source),
          swapped_(file.swapped),
          end_(file.end != 0 ? std::min(file.end, source.size()) : source.size()) {}

    std::uint64_t end() const { return end_; }
    bool holds(std::uint64_t offset, std::uint64_t size) const {
        return offset <= end_ && size <= end_ - offset;
    }

    // Zero beyond the end.
    template <typename Integer>
    Integer number(std::uint64_t offset) {
        if (offset < window_offset_ || offset + sizeof(Integer) > window_offset_ + window_size_) {
            window_offset_ = offset;
            window_size_ = source_.read(offset, window_);
            if (window_size_ < sizeof(Integer)) {
                return 0;
            }
        }
        return load<Integer>(window_ + (offset - window_offset_), swapped_);
    }

    // Nothing if no record can begin like this.
    std::optional<Record> record(std::uint64_t offset) {
        Record found{number<std::uint32_t>(offset), number<std::uint16_t>(offset + 6), 0};
        if (!is_record_type(found.type) || found.size < header_size ||
            (found.type == record_auxtrace && found.size != auxtrace_size)) {
            return std::nullopt;
        }
        if (found.type == record_auxtrace) {
            found.payload = number<std::uint64_t>(offset + header_size);
        } else if (found.type == record_tracing_data) {
            found.payload = number<std::uint32_t>(offset + header_size);
        }
        return found;
    }

    // The next offset below `limit` that looks like a PERF_RECORD_AUXTRACE, or the end.
    std::uint64_t find_chunk(std::uint64_t offset, std::uint64_t limit = UINT64_MAX) {
        for (; offset < limit && holds(offset, auxtrace_size); offset++) {
            if (number<std::uint32_t>(offset) == record_auxtrace &&
                number<std::uint16_t>(offset + 4) == 0 &&
                number<std::uint16_t>(offset + 6) == auxtrace_size &&
                number<std::uint32_t>(offset + 40) < VPA_DTL_MAX_CPUS &&
                number<std::uint32_t>(offset + 44) == 0) {
                return offset;
            }
        }
        return end_;
    }

private:
    const Source& source_;
    bool swapped_;
    std::uint64_t end_;
    // Small, because most of a file is payload that the walk jumps over.
    std::uint8_t window_[4096];
    std::uint64_t window_offset_ = 0;
    std::size_t window_size_ = 0;
};

class Scanner {
public:
    Scanner(const Source& source, const vpa_dtl_file& file)
        : source_(source), file_(file), reader_(source, file) {}

    Scan run() {
        framing_.sound_end = file_.begin;
        framing_.formats_cut = file_.formats_cut;
        framing_.spooled = file_.begin == 0;
        if (file_.end > source_.size() || file_.features_cut) {
            framing_.cut_at = source_.size();
        }
        for (std::uint64_t offset = file_.begin; offset < reader_.end();) {
            offset = step(offset);
        }
        Scan scan{{}, framing_};
        scan.streams.reserve(cpus_.size());
        for (auto& [cpu, found] : cpus_) {
            found.facts.cpu = cpu;
            scan.streams.emplace_back(source_, found.facts, std::move(found.chunks));
        }
        return scan;
    }

private:
    enum class Size { sound, guessed };

    struct Found {
        StreamFacts facts;
        std::vector<Chunk> chunks;
    };

    // Handles the record at `offset` and returns where the next one is.
    std::uint64_t step(std::uint64_t offset) {
        if (!reader_.holds(offset, header_size)) {
            return overrun(offset, reader_.end());
        }
        const std::optional<Record> record = reader_.record(offset);
        if (!record) {
            return damaged(offset, reader_.find_chunk(offset + 1));
        }
        const std::uint64_t payload = offset + record->size;
        if (!reader_.holds(payload, record->payload)) {
            const std::uint64_t next = reader_.find_chunk(offset + 1);
            if (record->type == record_auxtrace && payload < next) {
                add_chunk(offset, payload, next - payload, Size::guessed);
            }
            return overrun(offset, next);
        }
        const std::uint64_t next = payload + record->payload;
        if (record->type == record_auxtrace) {
            // A size that has grown would claim other CPUs' entries for this one.
            const bool followed = !reader_.holds(next, header_size) || reader_.record(next);
            const std::uint64_t other = followed ? next : reader_.find_chunk(payload);
            add_chunk(offset, payload, std::min(other, next) - payload,
                      followed ? Size::sound : Size::guessed);
            if (other < next) {
                return damaged(offset, other);
            }
        } else if (const auto hidden = chunk_within(*record, offset); hidden < next) {
            return damaged(offset, hidden);
        } else if (record->type == record_aux) {
            add_poll(offset, record->size);
        }
        if (!framing_.damaged_at) {
            framing_.sound_end = next;
        }
        return next;
    }

    // A size that has grown would skip chunks unnoticed. Samples are not searched, since a dump of
    // perf's own stack may hold a chunk's header.
    std::uint64_t chunk_within(const Record& record, std::uint64_t offset) {
        constexpr std::size_t usual_size = 96;
        return record.size > usual_size && record.type != record_sample
                   ? reader_.find_chunk(offset + header_size, offset + record.size)
                   : reader_.end();
    }

    std::uint64_t damaged(std::uint64_t offset, std::uint64_t resume) {
        framing_.damaged_at = framing_.damaged_at.value_or(offset);
        return resume;
    }

    // A record that runs past the end is the last of a short file, or else has a wrong size.
    std::uint64_t overrun(std::uint64_t offset, std::uint64_t resume) {
        if (resume < reader_.end() || reader_.end() < source_.size()) {
            return damaged(offset, resume);
        }
        framing_.cut_at = source_.size();
        return resume;
    }

    void add_chunk(std::uint64_t record, std::uint64_t payload, std::uint64_t size, Size trust) {
        const auto offset = reader_.number<std::uint64_t>(record + 16);
        const auto cpu = reader_.number<std::uint32_t>(record + 40);
        if (cpu >= VPA_DTL_MAX_CPUS || offset >= stream_offset_limit) {
            framing_.stray_chunks++;
            return;
        }
        Found& found = cpus_[cpu];
        // Beyond what the kernel says it wrote lie other records, which are no entries.
        if (trust == Size::guessed && found.facts.polled_size > offset) {
            size = std::min(size, found.facts.polled_size - offset);
        }
        found.chunks.push_back({offset, size, payload});
        if (framing_.damaged_at) {
            found.facts.unaccompanied_from = std::min(found.facts.unaccompanied_from, offset);
        }
    }

    void add_poll(std::uint64_t record, std::size_t size) {
        if (file_.cpu_from_end == 0 || size < aux_size + file_.time_from_end ||
            file_.time_from_end == 0) {
            return;
        }
        const auto end =
            reader_.number<std::uint64_t>(record + 8) + reader_.number<std::uint64_t>(record + 16);
        const auto time = reader_.number<std::uint64_t>(record + size - file_.time_from_end);
        const auto cpu = reader_.number<std::uint32_t>(record + size - file_.cpu_from_end);
        if (cpu < VPA_DTL_MAX_CPUS && end < stream_offset_limit) {
            StreamFacts& facts = cpus_[cpu].facts;
            facts.polled_size = end;
            facts.last_poll_time = std::max(facts.last_poll_time, time);
        }
    }

    const Source& source_;
    const vpa_dtl_file& file_;
    RecordReader reader_;
    Framing framing_;
    std::map<std::uint32_t, Found> cpus_;
};

}  // namespace

bool announces_trace(const Source& source, const vpa_dtl_file& file) {
    RecordReader reader(source, file);
    // perf record writes the announcement before any record from the kernel.
    for (std::uint64_t offset = file.begin; reader.holds(offset, header_size);) {
        const std::optional<Record> record = reader.record(offset);
        if (!record || record->type < record_first_of_tool ||
            !reader.holds(offset + record->size, record->payload)) {
            break;
        }
        if (record->type == record_auxtrace_info) {
            return reader.number<std::uint32_t>(offset + header_size) == auxtrace_type_vpa_dtl;
        }
        offset += record->size + record->payload;
    }
    return false;
}

Scan scan_records(const Source& source, const vpa_dtl_file& file) {
    return Scanner(source, file).run();
}

}  // namespace perfx::dtl
