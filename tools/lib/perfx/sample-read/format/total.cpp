// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/format/total.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <string_view>

namespace perfx::sample_read {
namespace {

constexpr u32 kEventUpdate = 78;
// "TOTALCNT".
constexpr u64 kTotalType = 0x544e434c41544f54;
constexpr __u16 kMiscSharedRings = 1;

// The header, the type and the id come first. perf swaps the bytes of only those, so the count is
// in decimal digits. It is empty if it is unknown.
constexpr size_t kType = 1;
constexpr size_t kId = 2;
constexpr size_t kDigits = 3;

}  // namespace

void encode_total(const Total& total, std::span<u64, PERFX_SAMPLE_READ_TOTAL_WORDS> record) {
    std::ranges::fill(record, 0);
    record[0] = std::bit_cast<u64>(
        perf_event_header{kEventUpdate, total.shared_rings ? kMiscSharedRings : __u16{0},
                          static_cast<__u16>(record.size_bytes())});
    record[kType] = kTotalType;
    record[kId] = total.id;
    char* digits = reinterpret_cast<char*>(&record[kDigits]);
    if (total.known)
        std::to_chars(digits, digits + record.subspan(kDigits).size_bytes(), total.count);
}

std::optional<Total> decode_total(const void* record) {
    const auto& header = header_of(record);
    const auto* words = static_cast<const u64*>(record);
    constexpr size_t kHead = kDigits * sizeof(u64);
    if (header.type != kEventUpdate || header.size < kHead || words[kType] != kTotalType)
        return std::nullopt;

    const std::string_view field(reinterpret_cast<const char*>(words + kDigits),
                                 header.size - kHead);
    const size_t length = field.find('\0');
    if (length == std::string_view::npos)
        throw Error("an event's total is cut short");
    Total total{.id = words[kId],
                .count = 0,
                .known = length != 0,
                .shared_rings = (header.misc & kMiscSharedRings) != 0};
    const auto [end, error] = std::from_chars(field.data(), field.data() + length, total.count);
    if (total.known && (error != std::errc() || end != field.data() + length))
        throw Error("an event's total is not a number");
    return total;
}

}  // namespace perfx::sample_read
