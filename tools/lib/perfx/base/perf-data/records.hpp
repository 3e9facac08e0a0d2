// SPDX-License-Identifier: GPL-2.0
// Walks the records of a perf.data file without perf's session, for a library that has to look
// ahead. The format is that of tools/perf/Documentation/perf.data-file-format.txt.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "perfx/base/perf-data/source.hpp"

namespace perfx {

// The types of the records that perf itself writes. The kernel's are in <linux/perf_event.h>.
inline constexpr std::uint32_t kRecordUserTypeStart = 64;
inline constexpr std::uint32_t kRecordHeaderTracingData = 66;
inline constexpr std::uint32_t kRecordIdIndex = 69;
inline constexpr std::uint32_t kRecordAuxtraceInfo = 70;
inline constexpr std::uint32_t kRecordAuxtrace = 71;
inline constexpr std::uint32_t kRecordThreadMap = 73;

inline constexpr std::size_t kRecordHeaderSize = 8;
inline constexpr std::size_t kAuxtraceRecordSize = 48;

// An integer at any alignment, which is in the other byte order if `swapped`.
template <typename Integer>
Integer load(const std::uint8_t* bytes, bool swapped) {
    Integer value;
    std::memcpy(&value, bytes, sizeof(value));
    if constexpr (sizeof(value) == 2)
        return swapped ? __builtin_bswap16(value) : value;
    else if constexpr (sizeof(value) == 4)
        return swapped ? __builtin_bswap32(value) : value;
    else
        return swapped ? __builtin_bswap64(value) : value;
}

struct Record {
    std::uint64_t offset;
    std::uint32_t type;
    std::uint16_t size;
    // The bytes that follow an AUXTRACE or TRACING_DATA record, and that `size` does not count.
    std::uint64_t payload_size;

    std::uint64_t payload() const { return offset + size; }
    std::uint64_t next() const { return payload() + payload_size; }
};

class RecordReader {
public:
    // The records end at `end`, or with the source if that is 0. The source is read `window` bytes
    // at a time: a small window suits a file that is mostly payload, which a walk jumps over.
    RecordReader(const Source& source, std::uint64_t end, bool swapped, std::size_t window = 4096)
        : source_(source),
          swapped_(swapped),
          end_(end != 0 ? std::min(end, source.size()) : source.size()),
          window_(window) {}

    std::uint64_t end() const { return end_; }
    bool holds(std::uint64_t offset, std::uint64_t size) const {
        return offset <= end_ && size <= end_ - offset;
    }

    // The integer at this offset, or 0 beyond the end of the source.
    template <typename Integer>
    Integer number(std::uint64_t offset) {
        if (offset < window_offset_ || offset + sizeof(Integer) > window_offset_ + window_filled_) {
            window_offset_ = offset;
            window_filled_ = source_.read(offset, window_);
            if (window_filled_ < sizeof(Integer))
                return 0;
        }
        return load<Integer>(window_.data() + (offset - window_offset_), swapped_);
    }

    // The record that the header at this offset describes, which may run past the end. Nothing if
    // no record can have that header.
    std::optional<Record> header(std::uint64_t offset);

    // The record at this offset, if it and its payload are whole.
    std::optional<Record> record(std::uint64_t offset);

private:
    const Source& source_;
    bool swapped_;
    std::uint64_t end_;
    std::vector<std::uint8_t> window_;
    std::uint64_t window_offset_ = 0;
    std::size_t window_filled_ = 0;
};

}  // namespace perfx
