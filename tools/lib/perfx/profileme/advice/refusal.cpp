// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/advice/refusal.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include "perfx/profileme/advice/event.hpp"

namespace perfx::profileme {
namespace {

struct Rule {
    bool broken;
    int error;
    std::string_view explanation;
};

constexpr std::string_view kNoSuchEvent =
    "An Alpha counts only cycles, instructions, bcache-misses (cache-misses) and mbox-replay.\n"
    "The rest can be sampled: 'perf record -e cpu/cycles,mispredict/p' for mispredicted branches,\n"
    "'perf record -e cpu/cycles,trapped/p' for TLB misses and other traps.";

// HRM table 5-16.
bool can_count_together(std::vector<unsigned> codes) {
    using Codes = std::vector<unsigned>;
    std::ranges::sort(codes);
    return codes.size() < 2 ||
           codes == Codes{ALPHA_PMU_EVENT_CYCLES, ALPHA_PMU_EVENT_INSTRUCTIONS} ||
           codes == Codes{ALPHA_PMU_EVENT_INSTRUCTIONS, ALPHA_PMU_EVENT_BCACHE_MISSES} ||
           codes == Codes{ALPHA_PMU_EVENT_CYCLES, ALPHA_PMU_EVENT_MBOX_REPLAY};
}

std::vector<unsigned> codes_in(std::span<const perf_event_attr> group) {
    std::vector<unsigned> codes;
    for (const auto& member : group)
        if (const auto event = event_of(member))
            codes.push_back(event->code);
    return codes;
}

int error_for_unknown(const perf_event_attr& attr) {
    if (attr.type == PERF_TYPE_HW_CACHE)
        return EOPNOTSUPP;
    const bool references =
        attr.type == PERF_TYPE_HARDWARE && attr.config == PERF_COUNT_HW_CACHE_REFERENCES;
    return references ? EPERM : EINVAL;
}

}  // namespace

std::string_view explain_refusal(std::span<const perf_event_attr> group, int error) {
    const perf_event_attr& attr = group.back();
    if (attr.type != PERF_TYPE_HARDWARE && attr.type != PERF_TYPE_HW_CACHE &&
        attr.type != PERF_TYPE_RAW) {
        return {};
    }
    const Event event = event_of(attr).value_or(Event{});
    const auto codes = codes_in(group);

    // The driver checks the rules in this order, and fails at the first that is broken.
    const auto rules = std::to_array<Rule>({
        {error == ENOENT, ENOENT,
         "Linux can use the counters of an EV67 or later only. Use cpu-clock."},
        {(attr.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0, EOPNOTSUPP,
         "An Alpha keeps no history of branches. Use -g for callers, or\n"
         "'-e cpu/cycles,mispredict/p' for the branches that are mispredicted."},
        {event.code == 0, error_for_unknown(attr), kNoSuchEvent},
        {attr.precise_ip > 2, EOPNOTSUPP,
         "ProfileMe cannot promise no skid: a sample in PALmode has some. Use :p, :pp or :P."},
        {attr.exclude_idle || attr.exclude_host, EINVAL,
         "An Alpha can exclude neither the idle task nor the host. Drop the I or G modifier."},
        {event.profileme && !attr.sample_period, EINVAL,
         "ProfileMe only samples. To count, drop the p modifier and the profileme term;\n"
         "to sample, use 'perf record'."},
        {event.profileme && (attr.config1 & ~(kRetired | kMispredict | kTrapped)), EINVAL,
         "The only filters in config1 are retired, mispredict and trapped (bits 0 to 2)."},
        {!event.profileme && (attr.config1 || event.randomize), EINVAL,
         "retired, mispredict, trapped and randomize are for ProfileMe events. Add the p\n"
         "modifier, as in 'cpu/cycles,trapped/p', or the profileme term."},
        {!event.profileme && (attr.exclude_user || attr.exclude_kernel || attr.exclude_hv), EINVAL,
         "An Alpha's counters cannot tell user code from the kernel, so an event cannot have :u\n"
         "or :k, and needs root or kernel.perf_event_paranoid <= 1. ProfileMe's samples and the\n"
         "timer's can be told apart: use 'perf record -e cycles:up' or '-e cpu-clock:u'."},
        {codes.size() > 1 && std::ranges::any_of(group, is_profileme), EINVAL,
         "A ProfileMe event takes both counters, so its group can hold no other hardware event.\n"
         "Name them without braces, and they take turns."},
        {!can_count_together(codes), EINVAL,
         "The two counters take only these groups: {cycles,instructions},\n"
         "{instructions,bcache-misses} and {cycles,mbox-replay}. Name other events without\n"
         "braces, and they take turns."},
    });
    const auto* rule = std::ranges::find(rules, true, &Rule::broken);
    return rule != rules.end() && rule->error == error ? rule->explanation : "";
}

}  // namespace perfx::profileme
