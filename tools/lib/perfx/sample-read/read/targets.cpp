// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/read/targets.hpp"

#include <algorithm>
#include <cstring>

namespace perfx::sample_read {
namespace {

// Types and layouts are those of perf.data-file-format.txt. Each of the three has a count or a size
// after its header.
constexpr u32 kIdIndex = 69;
constexpr u32 kAuxtrace = 71;
constexpr u32 kThreadMap = 73;
constexpr size_t kCount = 8;
constexpr size_t kEntries = 16;
constexpr size_t kIndexEntry = 32;
constexpr size_t kIndexEntryTid = 24;
constexpr size_t kThreadEntry = 24;

template <typename Number>
Number number_at(std::span<const char> bytes, size_t at, bool swapped) {
    char copy[sizeof(Number)];
    std::memcpy(copy, bytes.data() + at, sizeof(copy));
    if (swapped) {
        std::ranges::reverse(copy);
    }
    Number number = 0;
    std::memcpy(&number, copy, sizeof(copy));
    return number;
}

bool is_any_task(u64 tid) { return static_cast<u32>(tid) == ~u32{0}; }

// A part of a file, read in pieces that are larger than any record.
class Window {
public:
    explicit Window(const ReadAt& read_at) : read_at_(read_at) {}

    // Empty if the file ends first.
    std::span<const char> at(u64 offset, size_t size) {
        if (offset - start_ > filled_ || size > filled_ - (offset - start_)) {
            start_ = offset;
            filled_ = read_at_(offset, buffer_);
            if (size > filled_) {
                return {};
            }
        }
        return {buffer_.data() + (offset - start_), size};
    }

private:
    const ReadAt& read_at_;
    std::vector<char> buffer_ = std::vector<char>(size_t{128} << 10);
    u64 start_ = 0;
    size_t filled_ = 0;
};

}  // namespace

void Targets::note(const void* record) {
    const perf_event_header& header = header_of(record);
    note(header.type, {static_cast<const char*>(record), header.size}, false);
}

void Targets::note(u32 type, std::span<const char> record, bool swapped) {
    const auto word = [&](size_t at) { return number_at<u64>(record, at, swapped); };
    if (type == kIdIndex && record.size() >= kEntries) {
        has_id_index_ = true;
        const u64 entries = std::min<u64>(word(kCount), (record.size() - kEntries) / kIndexEntry);
        for (size_t at = kEntries; at < kEntries + entries * kIndexEntry; at += kIndexEntry) {
            if (is_any_task(word(at + kIndexEntryTid))) {
                reader_.set_cpu_wide(word(at));
            }
        }
    } else if (type == kThreadMap && !has_id_index_ && record.size() >= kEntries + kThreadEntry &&
               is_any_task(word(kEntries))) {
        reader_.set_all_cpu_wide();
    }
}

void Targets::look_ahead(const ReadAt& read_at, u64 offset, u64 end, bool swapped) {
    Window file(read_at);
    while (offset < end) {
        const auto header = file.at(offset, sizeof(perf_event_header));
        if (header.empty()) {
            return;
        }
        const auto type = number_at<u32>(header, offsetof(perf_event_header, type), swapped);
        const auto size = number_at<__u16>(header, offsetof(perf_event_header, size), swapped);
        const auto record = file.at(offset, size);
        if (record.size() < sizeof(perf_event_header) || size > end - offset) {
            return;
        }
        note(type, record, swapped);
        if (type == kThreadMap) {
            return;
        }
        offset += size;
        if (type == kAuxtrace && size >= kEntries) {
            offset += std::min(number_at<u64>(record, kCount, swapped), end - offset);
        }
    }
}

}  // namespace perfx::sample_read
