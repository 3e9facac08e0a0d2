// SPDX-License-Identifier: GPL-2.0
// The events: which field of which log each one is, and how an event is encoded.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace perfx::nvme {

// These values are part of an event's config, so they are fixed. They are not the logs'
// identifiers. Identify Controller and two sets of the kernel's counters are treated as logs too.
enum class Log : uint8_t {
    smart,
    endurance,
    fdp,
    error,
    zns,
    ocp,
    identify,
    ebs,
    intel,
    block,
    host,
};

struct LogInfo {
    const char* title;
    uint8_t lid;
    uint16_t size;
    bool takes_nsid;
    bool takes_endgid;
    bool from_kernel = false;  // Reading it needs no privilege, and sends the drive nothing.
};

const LogInfo& info(Log log);

enum class Kind : uint8_t { counter, gauge };

// How a drive says that it has no value for a field.
enum class Absent : uint8_t {
    never,
    if_zero,
    if_all_ones,
    // Zero means "not reported", but also "none yet": a count of commands tells which.
    if_zero_despite_reads,
    if_zero_despite_writes,
    // The drive or the kernel does not implement the field at all.
    unimplemented_if_zero,
    unimplemented_if_all_ones,
    on_instance_store,
    // A thermal counter stays at zero unless the drive has the threshold that it counts from.
    without_warning_temperature,
    without_critical_temperature,
    without_light_throttling,
    without_heavy_throttling,
};

enum class Encoding : uint8_t {
    integer,
    power,               // A 16-bit value and a 2-bit scale.
    bytes_or_gigabytes,  // Drives differ, and only the magnitude tells.
};

struct Event {
    const char* name;  // Null for a raw config.
    Log log;
    uint16_t offset;
    uint8_t width;
    Kind kind;
    const char* description;
    const char* unit = "";
    uint32_t scale = 1;
    Absent absent = Absent::never;
    uint16_t since_version = 0;  // The first version of the OCP log that has the field.
    Encoding encoding = Encoding::integer;
    // In Intel's log, the key of the entry. Its offset is only the usual one.
    uint8_t key = 0;

    constexpr uint64_t config() const {
        return uint64_t{static_cast<uint8_t>(log)} << 24 | uint64_t{width} << 16 | offset;
    }

    // The term that selects this event: its name, or config=N.
    std::string term() const;

    // 0 for the composite temperature, 1 to 8 for the sensors.
    std::optional<unsigned> sensor() const;
};

std::span<const Event> events();

// Finds an event by its name, in any case. Returns null if there is none.
const Event* find_event(std::string_view name);

// The named event with this config, or else a unitless counter. Throws std::invalid_argument.
Event event_from_config(uint64_t config);

// Identifies one log page of a drive. Zero selects the default namespace or endurance group.
struct PageId {
    Log log = Log::smart;
    uint32_t nsid = 0;
    uint16_t endgid = 0;

    bool operator==(const PageId&) const = default;
};

// An event with its terms: all that perf_event_attr's config and config1 hold.
struct Spec {
    Event event;
    uint32_t nsid = 0;
    uint16_t endgid = 0;
    bool lifetime = false;

    // Throws std::invalid_argument.
    static Spec decode(uint64_t config, uint64_t config1);
    uint64_t config1() const;

    PageId page_id() const { return {event.log, nsid, endgid}; }
    bool is_gauge() const { return lifetime || event.kind == Kind::gauge; }
};

}  // namespace perfx::nvme
