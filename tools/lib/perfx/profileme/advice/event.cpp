// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/advice/event.hpp"

#include <algorithm>
#include <array>

namespace perfx::profileme {
namespace {

constexpr uint64_t kCode = (2 << ALPHA_PMU_EVENT_LAST_BIT) - 1;

struct Kind {
    std::string_view name;
    alpha_profileme_input input;
};

// Indexed by the event code, from ALPHA_PMU_EVENT_CYCLES on.
constexpr std::array<Kind, 4> kKinds{{
    {"cycles", ALPHA_PROFILEME_RETIRE_DELAY},
    {"instructions", ALPHA_PROFILEME_CYCLES},
    {"bcache-misses", ALPHA_PROFILEME_BCACHE_MISSES},
    {"mbox-replay", ALPHA_PROFILEME_MBOX_REPLAYS},
}};

// The config of the equivalent raw event, or 0 if there is none.
uint64_t raw_config(const perf_event_attr& attr) {
    if (attr.type != PERF_TYPE_HARDWARE)
        return attr.type == PERF_TYPE_RAW ? attr.config : 0;
    switch (attr.config & PERF_HW_EVENT_MASK) {
        case PERF_COUNT_HW_CPU_CYCLES:
            return ALPHA_PMU_EVENT_CYCLES;
        case PERF_COUNT_HW_INSTRUCTIONS:
            return ALPHA_PMU_EVENT_INSTRUCTIONS;
        case PERF_COUNT_HW_CACHE_MISSES:
            return ALPHA_PMU_EVENT_BCACHE_MISSES;
        default:
            return 0;
    }
}

}  // namespace

std::string_view Event::name() const { return kKinds.at(code - ALPHA_PMU_EVENT_CYCLES).name; }

alpha_profileme_input Event::input() const {
    return kKinds.at(code - ALPHA_PMU_EVENT_CYCLES).input;
}

std::optional<Event> event_of(const perf_event_attr& attr) {
    const uint64_t config = raw_config(attr);
    const unsigned code = config & kCode;
    if (code < ALPHA_PMU_EVENT_CYCLES || code > ALPHA_PMU_EVENT_MBOX_REPLAY ||
        config & ~(kCode | kProfileMe | kRandomize)) {
        return std::nullopt;
    }
    const bool only_precise = attr.precise_ip && !(config & kProfileMe) && !attr.config1;
    return Event{.code = code,
                 .profileme = attr.precise_ip || config & kProfileMe,
                 .randomize = (config & kRandomize) != 0,
                 .filters = only_precise ? kRetired : attr.config1};
}

bool is_profileme(const perf_event_attr& attr) {
    const auto event = event_of(attr);
    return event && event->profileme;
}

void randomize(perf_event_attr& attr) {
    attr.config = raw_config(attr) | kRandomize;
    attr.type = PERF_TYPE_RAW;
}

// A finding takes some 30 samples of one instruction, and few samples fall on a slow one, so this
// is half as fast as the kernel allows. The kernel lowers its limit if interrupts take too long.
int default_frequency(int max_sample_rate) { return std::min(max_sample_rate / 2, 50'000); }

}  // namespace perfx::profileme
