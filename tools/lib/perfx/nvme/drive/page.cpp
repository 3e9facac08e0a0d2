// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/page.hpp"

#include <algorithm>

namespace perfx::nvme {
namespace {

constexpr size_t kOcpVersion = 494;
constexpr size_t kOcpGuid = 496;

bool filled_with(Bytes bytes, uint8_t value) {
    return std::ranges::all_of(bytes, [value](uint8_t byte) { return byte == value; });
}

bool is_absent(const Event& event, Bytes page) {
    const Bytes field = page.subspan(event.offset, event.width);
    const size_t read_commands = event.log == Log::smart ? 64 : 96;
    const size_t write_commands = read_commands + 16;
    switch (event.absent) {
        case Absent::if_zero:
            return filled_with(field, 0);
        case Absent::if_all_ones:
            return filled_with(field, 0xff);
        case Absent::if_zero_despite_reads:
            return filled_with(field, 0) && load(page, read_commands, 8) != 0;
        case Absent::if_zero_despite_writes:
            return filled_with(field, 0) && load(page, write_commands, 8) != 0;
        case Absent::never:
            break;
    }
    return false;
}

// A counter that has stopped at its maximum no longer shows change. No drive can really reach the
// maximum of 64 bits, so that is not a value either.
bool is_saturated(const Spec& spec, Bytes page) {
    const Event& event = spec.event;
    return (event.width >= 8 || (event.name && !spec.is_gauge())) &&
           filled_with(page.subspan(event.offset, event.width), 0xff);
}

// A count that passes 64 bits sets bits 64 to 79 first. Higher bits alone are a firmware fault,
// as on the SK hynix PC401, whose 12 media errors read as 2^96 + 12.
bool has_passed_64_bits(const Event& event, Bytes page) {
    return event.width == 16 && load(page, event.offset + 8, 2) != 0;
}

}  // namespace

uint64_t load(Bytes bytes, size_t offset, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= uint64_t{bytes[offset + i]} << (8 * i);
    return value;
}

bool has_ocp_guid(Bytes page) {
    return load(page, kOcpGuid + 8, 8) == 0xafd514c97c6f4f9c &&
           load(page, kOcpGuid, 8) == 0xa4f2bfea2810afc5;
}

bool is_blank(Log log, Bytes page) {
    switch (log) {
        case Log::smart:
        case Log::endurance:
            return filled_with(page.first(info(log).size), 0);
        case Log::error:  // An entry whose serial number is 0 is empty.
            return load(page, 0, 8) == 0;
        case Log::ocp:
            return !has_ocp_guid(page);
        case Log::fdp:
        case Log::zns:
            break;
    }
    return false;
}

bool has_field(const Event& event, Bytes page) {
    if (is_blank(event.log, page))
        return true;
    if (event.log == Log::ocp)
        return load(page, kOcpVersion, 2) >= event.since_version;
    return event.sensor().value_or(0) == 0 || !is_absent(event, page);
}

std::optional<uint64_t> field_value(const Spec& spec, Bytes page) {
    const Event& event = spec.event;
    if (is_blank(event.log, page) || !has_field(event, page) || is_absent(event, page) ||
        is_saturated(spec, page) || (spec.is_gauge() && has_passed_64_bits(event, page)))
        return std::nullopt;
    return load(page, event.offset, std::min<size_t>(event.width, 8));
}

}  // namespace perfx::nvme
