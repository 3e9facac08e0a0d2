// SPDX-License-Identifier: GPL-2.0
// The C interface of --by-time, which weighs samples for perf's own commands.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/profileme/advice/event.hpp"
#include "perfx/profileme/decode/palcode.hpp"
#include "perfx/profileme/decode/record.hpp"
#include "perfx/profileme/profileme.h"

using namespace perfx::profileme;

namespace {

// Its version is 0, so a reader that does not know the mark refuses the record.
constexpr char kMark[] = "\0\0\0\0period is time";

// At a sampling frequency, a copy stands for this fraction of the cycles between two samples. The
// recording need not name the clock rate, which is near 1 GHz on every Alpha with ProfileMe.
constexpr double kCopiesPerSample = 4, kCyclesPerSecond = 1e9;
constexpr double kMostCopies = 4096;

}  // namespace

bool perfx_profileme_time_applies(const perf_event_attr* attr) {
    const auto event = event_of(*attr);
    return event && event->profileme && event->input() == ALPHA_PROFILEME_RETIRE_DELAY &&
           !(event->filters & (kMispredict | kTrapped));
}

const char* perfx_profileme_time_hint() {
    return "ProfileMe samples count fetched instructions, not time: add --by-time for time.";
}

const char* perfx_profileme_time_explain_no_event() {
    return "--by-time needs the retire delays of an Alpha's ProfileMe, and this recording has "
           "none.\n"
           "'perf profileme record' and 'perf record -e cycles:p' give them. Samples of plain "
           "cycles\nor of cpu-clock show time without the option.";
}

int perfx_profileme_time_check(const char* name, const perf_event_attr* attr, bool to_file) {
    return perfx::guarded([&] {
        const auto refuse = [name](std::string_view why) {
            throw perfx::Error(
                fmt::format("--by-time cannot weigh {}: {}", perfx::text::printable(name), why));
        };
        if (!(attr->sample_type & PERF_SAMPLE_RAW))
            refuse("it has no raw records, which hold the retire delay. Add -R to 'perf record'.");
        if (attr->freq && !(attr->sample_type & PERF_SAMPLE_PERIOD))
            refuse("its samples have no periods. Record without --no-period, or with -c.");
        if (to_file && attr->sample_type & PERF_SAMPLE_READ) {
            refuse(
                "readers would take its periods from the counter values in its samples. Record "
                "without ':S'.");
        }
    });
}

uint64_t perfx_profileme_time__of(perfx_profileme_time* time, const perf_event_attr* attr,
                                  const void* raw, size_t size, uint64_t period,
                                  uint64_t data_src) {
    const auto sample = parse_record({static_cast<const std::byte*>(raw), size});
    // After an early kill the counter is stale.
    if (!sample || alpha_profileme_killed_early(&*sample) ||
        ALPHA_PCTR_CTL_SL1(sample->pctr_ctl) != ALPHA_PROFILEME_RETIRE_DELAY) {
        return 0;
    }
    const uint64_t cycles = period * ALPHA_PCTR_CTL_PCTR1(sample->pctr_ctl);
    const auto event = event_of(*attr);
    // With a filter, no miss is sampled.
    if (!event || event->filters)
        return cycles;
    if (mode_of(*sample) == Mode::pal) {
        // One pass cannot tell a later block of PALcode from the first, as the report does.
        if (!pal_entry::is_for_dtb_miss(pal_flow_at(sample->pmpc & ALPHA_PMPC_PC).entry))
            return cycles;
        time->handler_cycles += cycles;
        return 0;
    }
    // A mispredicted jump may have the trap type of a miss. The driver tells them apart.
    const bool missed =
        alpha_profileme_dtb_miss(&*sample) && (!(attr->sample_type & PERF_SAMPLE_DATA_SRC) ||
                                               data_src >> PERF_MEM_TLB_SHIFT & PERF_MEM_TLB_MISS);
    return cycles + (missed ? std::exchange(time->handler_cycles, 0) : 0);
}

uint64_t perfx_profileme_time__copies(perfx_profileme_time* time, const perf_event_attr* attr,
                                      uint64_t cycles) {
    const uint64_t period = std::max<uint64_t>(attr->sample_period, 1);
    // Without a period of its own, each copy has the event's.
    if (!(attr->sample_type & PERF_SAMPLE_PERIOD))
        return cycles / period;
    const double each = attr->freq
                            ? kCyclesPerSecond / kCopiesPerSample / static_cast<double>(period)
                            : static_cast<double>(period);
    // Every sample is kept, so that the periods add up exactly.
    const double wanted =
        std::clamp(static_cast<double>(cycles) / each, 1.0, kMostCopies) + time->copies;
    time->copies = wanted - std::floor(wanted);
    return std::min(static_cast<uint64_t>(wanted), cycles);
}

void perfx_profileme_time_mark(void* raw, size_t size) {
    memset(raw, 0, size);
    memcpy(raw, kMark, std::min(size, sizeof(kMark)));
}

bool perfx_profileme_time_is_marked(const void* raw, size_t size) {
    return size >= sizeof(kMark) && memcmp(raw, kMark, sizeof(kMark)) == 0;
}
