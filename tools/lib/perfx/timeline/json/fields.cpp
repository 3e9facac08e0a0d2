// SPDX-License-Identifier: GPL-2.0
#include "perfx/timeline/json/fields.hpp"

#include <bit>

namespace perfx::timeline {
namespace {

using Bytes = std::span<const std::uint8_t>;

std::uint64_t load_unsigned(Bytes bytes, bool swapped) {
    const bool big_endian = (std::endian::native == std::endian::big) != swapped;
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); i++)
        value = value << 8 | bytes[big_endian ? i : bytes.size() - 1 - i];
    return value;
}

std::optional<Bytes> part_of(Bytes raw, std::uint64_t offset, std::uint64_t size) {
    return offset + size <= raw.size() ? std::optional(raw.subspan(offset, size)) : std::nullopt;
}

std::optional<Bytes> value_of(const perfx_timeline_field& field, Bytes raw, bool swapped) {
    // An array without a size is the last field, and takes the rest.
    if (field.size == 0 && field.offset <= raw.size())
        return raw.subspan(field.offset);
    const std::optional<Bytes> bytes = part_of(raw, field.offset, field.size);
    if (!bytes || field.place == PERFX_TIMELINE_FIELD_INLINE)
        return bytes;
    // The upper half is the value's size, and the lower half its offset.
    const std::uint64_t place = load_unsigned(*bytes, swapped);
    const std::uint64_t base =
        field.place == PERFX_TIMELINE_FIELD_REL_LOC ? field.offset + field.size : 0;
    return part_of(raw, base + (place & 0xffff), place >> 16);
}

bool is_number_size(std::size_t size) { return size <= 8 && std::has_single_bit(size); }

// A reader that keeps numbers as doubles would round a large one, so that becomes text.
void write_number(JsonStream& json, Bytes bytes, perfx_timeline_field_type type, bool swapped) {
    constexpr std::int64_t kMaxExact = 1LL << 53;
    const std::uint64_t value = load_unsigned(bytes, swapped);
    const std::size_t unused_bits = 64 - 8 * bytes.size();
    const std::int64_t extended = static_cast<std::int64_t>(value << unused_bits) >> unused_bits;
    if (type == PERFX_TIMELINE_FIELD_SIGNED && extended < 0 && extended >= -kMaxExact)
        json.number(extended);
    else if (type == PERFX_TIMELINE_FIELD_POINTER || value > kMaxExact)
        json.hexadecimal(value);
    else
        json.number(value);
}

void write_value(JsonStream& json, const perfx_timeline_field& field, Bytes bytes, bool swapped) {
    if (field.type == PERFX_TIMELINE_FIELD_TEXT) {
        const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        json.string(text.substr(0, text.find('\0')));
    } else if (field.element_size == 0 && is_number_size(bytes.size())) {
        write_number(json, bytes, field.type, swapped);
    } else {
        const std::size_t step = is_number_size(field.element_size) ? field.element_size : 1;
        json.raw("[");
        for (std::size_t at = 0; at + step <= bytes.size(); at += step)
            write_number(json.raw(at != 0 ? ", " : ""), bytes.subspan(at, step), field.type,
                         swapped);
        json.raw("]");
    }
}

}  // namespace

void write_fields(JsonStream& json, const Event& event, Bytes raw) {
    for (const Field& field : event.fields) {
        if (const std::optional<Bytes> bytes = value_of(field.layout, raw, event.swapped)) {
            // These two members name the task that hit the tracepoint.
            const bool is_taken = field.name == "task" || field.name == "task_tid";
            json.raw(", ");
            (is_taken ? json.string("field_" + field.name) : json.string(field.name)).raw(": ");
            write_value(json, field.layout, *bytes, event.swapped);
        }
    }
}

}  // namespace perfx::timeline
