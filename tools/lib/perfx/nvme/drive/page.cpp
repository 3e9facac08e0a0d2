// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/page.hpp"

#include <algorithm>

namespace perfx::nvme {
namespace {

constexpr size_t kOcpVersion = 494;
constexpr size_t kOcpGuid = 496;
constexpr uint32_t kEbsMagic = 0x3c23b510;
constexpr uint32_t kInstanceStoreMagic = 0xec2c0d7e;
constexpr size_t kIntelEntrySize = 12;

// The field's bytes. They are empty if Intel's log has no entry with the key.
Bytes field_of(const Event& event, Bytes page) {
    if (event.log != Log::intel)
        return page.subspan(event.offset, event.width);
    for (size_t at = 0; at + kIntelEntrySize <= info(event.log).size; at += kIntelEntrySize)
        if (page[at] == event.key)
            return page.subspan(at + event.offset % kIntelEntrySize, event.width);
    return {};
}

// The commands that go with a count of data units, or 0 for any other field.
uint64_t commands_behind(const Event& event, Bytes page) {
    const size_t reads = event.log == Log::smart ? 64 : 96;
    if (event.absent == Absent::if_zero_despite_reads)
        return load(page, reads, 8);
    return event.absent == Absent::if_zero_despite_writes ? load(page, reads + 16, 8) : 0;
}

bool is_absent(const Event& event, Bytes page) {
    const Bytes field = field_of(event, page);
    if (event.absent == Absent::if_all_ones)
        return filled_with(field, 0xff);
    return filled_with(field, 0) &&
           (event.absent == Absent::if_zero || commands_behind(event, page) != 0);
}

// Nothing if the event is no thermal counter.
std::optional<bool> threshold_for(const Event& event, const Thresholds& thresholds) {
    switch (event.absent) {
        case Absent::without_warning_temperature:
            return thresholds.warning;
        case Absent::without_critical_temperature:
            return thresholds.critical;
        case Absent::without_light_throttling:
            return thresholds.light;
        case Absent::without_heavy_throttling:
            return thresholds.heavy;
        default:
            return std::nullopt;
    }
}

// A counter that has stopped at its maximum no longer shows change. No drive can really reach the
// maximum of 64 bits, so that is not a value either.
bool is_saturated(const Spec& spec, Bytes field) {
    return (field.size() >= 8 || (spec.event.name && !spec.is_gauge())) && filled_with(field, 0xff);
}

// A count that passes 64 bits sets bits 64 to 79 first. Higher bits alone are a firmware fault,
// as on the SK hynix PC401, whose 12 media errors read as 2^96 + 12.
bool has_passed_64_bits(Bytes field) { return field.size() == 16 && load(field, 8, 2) != 0; }

// Scale 1 is 0.1 mW and scale 2 is 10 mW. Scale 0 means "not reported", and 3 is reserved.
std::optional<uint64_t> milliwatts(uint64_t field) {
    const uint64_t value = field & 0xffff;
    const uint64_t scale = field >> 16 & 3;
    if (scale == 1)
        return (value + 5) / 10;
    return scale == 2 ? std::optional(value * 10) : std::nullopt;
}

// OCP says bytes, but drives with the same version of the log give bytes or gigabytes. No drive
// wears out within a terabyte, so a smaller number is not bytes. It is taken for gigabytes if that
// makes 100 TB to 10 EB, and otherwise its unit is unknown.
std::optional<uint64_t> endurance_bytes(uint64_t field) {
    constexpr uint64_t kGigabyte = 1'000'000'000;
    if (field >= 1000 * kGigabyte)
        return field;
    return field >= 100'000 && field <= 10 * kGigabyte ? std::optional(field * kGigabyte)
                                                       : std::nullopt;
}

}  // namespace

uint64_t load(Bytes bytes, size_t offset, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= uint64_t{bytes[offset + i]} << (8 * i);
    return value;
}

void store(std::span<uint8_t> bytes, size_t offset, size_t width, uint64_t value) {
    for (size_t i = 0; i < width; i++)
        bytes[offset + i] = static_cast<uint8_t>(value >> (8 * i));
}

bool filled_with(Bytes bytes, uint8_t value) {
    return std::ranges::all_of(bytes, [value](uint8_t byte) { return byte == value; });
}

bool needs_threshold(const Event& event) { return threshold_for(event, {}).has_value(); }

bool is_blank(Log log, Bytes page) {
    switch (log) {
        case Log::smart:
        case Log::endurance:
            return filled_with(page.first(info(log).size), 0);
        case Log::error:  // An entry whose serial number is 0 is empty.
            return load(page, 0, 8) == 0;
        case Log::ocp:
            return load(page, kOcpGuid + 8, 8) != 0xafd514c97c6f4f9c ||
                   load(page, kOcpGuid, 8) != 0xa4f2bfea2810afc5;
        case Log::ebs:
            return load(page, 0, 4) != kEbsMagic && load(page, 0, 4) != kInstanceStoreMagic;
        default:
            return false;
    }
}

bool has_field(const Event& event, const Page& page) {
    if (is_blank(event.log, page))
        return true;
    const Bytes field = field_of(event, page);
    if (field.empty())
        return false;
    // A counter that has moved is implemented, whatever the drive says of its thresholds.
    if (const auto threshold = threshold_for(event, page.thresholds))
        return *threshold || !filled_with(field, 0);
    if (event.log == Log::ocp)
        return load(page, kOcpVersion, 2) >= event.since_version;
    if (event.absent == Absent::on_instance_store)
        return load(page, 0, 4) == kEbsMagic;
    if (event.absent == Absent::unimplemented_if_all_ones)
        return !filled_with(field, 0xff);
    if (event.absent == Absent::unimplemented_if_zero || event.sensor().value_or(0) != 0)
        return !filled_with(field, 0);
    return true;
}

std::string why_missing(const Event& event) {
    if (event.absent == Absent::without_light_throttling ||
        event.absent == Absent::without_heavy_throttling) {
        return event.term() + " needs host-controlled thermal management, which is missing or " +
               "off; the drive may still throttle by itself";
    }
    if (needs_threshold(event))
        return event.term() + " needs a temperature limit that the drive does not set";
    if (event.term() == "block_busy_time")
        return "the busy times of several namespaces do not add up; choose one with nsid=";
    return (info(event.log).from_kernel ? "the kernel has no " : "the drive has no ") +
           event.term();
}

std::optional<uint64_t> field_value(const Spec& spec, const Page& page) {
    const Event& event = spec.event;
    const Bytes field = field_of(event, page);
    if (is_blank(event.log, page) || !has_field(event, page) || is_absent(event, page) ||
        is_saturated(spec, field) || (spec.is_gauge() && has_passed_64_bits(field)))
        return std::nullopt;
    const uint64_t value = load(field, 0, std::min<size_t>(field.size(), 8));
    if (event.encoding == Encoding::power)
        return milliwatts(value);
    return event.encoding == Encoding::bytes_or_gigabytes ? endurance_bytes(value) : value;
}

bool may_be_a_true_zero(const Event& event, Bytes page) {
    // This many commands of 512 bytes fill a gigabyte, the largest unit.
    constexpr uint64_t kFewCommands = 2'000'000;
    const uint64_t commands = commands_behind(event, page);
    return commands != 0 && commands < kFewCommands && filled_with(field_of(event, page), 0);
}

std::vector<Bin> ebs_histogram(Bytes page, bool writes) {
    constexpr size_t kMaxBins = 64;
    constexpr size_t kBinSize = 24;
    const size_t start = writes ? 2056 : 512;
    const size_t used =
        is_blank(Log::ebs, page) ? 0 : std::min<uint64_t>(load(page, start, 8), kMaxBins);
    std::vector<Bin> bins;
    for (size_t at = start + 8; bins.size() < used; at += kBinSize)
        bins.push_back({load(page, at, 8), load(page, at + 8, 8), load(page, at + 16, 4)});
    return bins;
}

}  // namespace perfx::nvme
