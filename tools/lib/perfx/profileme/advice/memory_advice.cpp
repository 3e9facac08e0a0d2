// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/advice/memory_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "perfx/base/text/units.hpp"
#include "perfx/profileme/advice/event.hpp"

namespace perfx::profileme {
namespace {

constexpr std::string_view kSeparators = "{}, +";

// Where `name` ends in `keys`, or npos. perf ignores the case of keys.
std::size_t end_of_key(std::string_view keys, std::string_view name) {
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    for (std::size_t start = 0; start < keys.size();) {
        const std::size_t end = std::min(keys.find_first_of(kSeparators, start), keys.size());
        if (std::ranges::equal(keys.substr(start, end - start), name, {}, lower))
            return end;
        start = end + 1;
    }
    return std::string_view::npos;
}

bool has_key(std::string_view keys, std::string_view name) {
    return end_of_key(keys, name) != std::string_view::npos;
}

struct Weight {
    std::string_view name;
    std::string_view meaning;
};

std::string split_note(std::string_view name, const perfx_profileme_memory_costs& costs) {
    if (costs.loads + costs.stores > costs.total)
        return fmt::format("{}: its split is unknown, as rows mix shown and hidden samples.", name);
    if (costs.total == 0)
        return fmt::format("{}: none in any sample, so every share is 0.", name);
    const auto share = [&](std::uint64_t part) {
        return text::percent(static_cast<double>(part), static_cast<double>(costs.total));
    };
    return fmt::format("{}: loads {}, stores {}, other instructions {} (Operation N/A or PFETCH).",
                       name, share(costs.loads), share(costs.stores),
                       share(costs.total - costs.loads - costs.stores));
}

std::vector<std::string> weight_notes(const perf_event_attr& attr, const Event& event,
                                      const perfx_profileme_memory_costs& costs) {
    // Indexed by alpha_profileme_input.
    constexpr std::array<Weight, 4> kWeights{{
        {"Cycles in flight", "the cycles that each instruction was in flight"},
        {"Retire delay", "retire delay, the cycles for which each instruction held up the rest"},
        {"Bcache misses", "the Bcache misses while each instruction was in flight"},
        {"Replay traps", "the replay traps while each instruction was in flight"},
    }};
    if (!is_weighted(attr)) {
        return {split_note("Samples", costs),
                event.filters & kTrapped
                    ? "Overhead is the share of samples: an aborted instruction has no delay."
                    : "Overhead is the share of samples: no weights were recorded."};
    }
    const Weight& weight = kWeights.at(event.input());
    std::vector<std::string> notes{split_note(weight.name, costs),
                                   fmt::format("Overhead is weighted by {}.", weight.meaning)};
    if (attr.freq) {
        notes.emplace_back(
            "The period varied, which favours a program's slow phases: record with -c to avoid "
            "it.");
    }
    return notes;
}

}  // namespace

bool is_weighted(const perf_event_attr& attr) {
    const auto event = event_of(attr);
    return event && !(event->filters & kTrapped) &&
           attr.sample_type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT);
}

bool names_memory_key(std::string_view keys) {
    constexpr std::array kKeys{"mem",          "op",           "tlb",        "snoop",
                               "locked",       "blocked",      "dso_daddr",  "phys_daddr",
                               "symbol_daddr", "symbol_iaddr", "dcacheline", "data_page_size"};
    return std::ranges::any_of(kKeys, [&](std::string_view name) { return has_key(keys, name); });
}

std::string with_operation_and_tlb(std::string_view keys) {
    std::string result(keys);
    const std::size_t end = end_of_key(keys, "mem");
    if (end != std::string_view::npos) {
        result.insert(end, has_key(keys, "tlb") ? "" : ",tlb");
        result.insert(end, has_key(keys, "op") ? "" : ",op");
    }
    return result;
}

std::vector<std::string> memory_notes(const perf_event_attr& attr,
                                      const perfx_profileme_memory_costs& costs) {
    const auto event = event_of(attr);
    if (!event || !event->profileme || !(attr.sample_type & PERF_SAMPLE_DATA_SRC))
        return {std::string(how_to_record_data_sources(true))};
    std::vector<std::string> notes = weight_notes(attr, *event, costs);
    notes.emplace_back("ProfileMe knows no cache level.");
    // An access that misses the DTB neither retires nor mispredicts, so these filters drop it.
    if (event->filters & (kRetired | kMispredict)) {
        notes.emplace_back(
            "This event's samples cannot hold DTB misses: record 'cpu/cycles,trapped/p' for them.");
    } else if (event->filters & kTrapped) {
        notes.emplace_back(
            "This event keeps only traps, so no hits: 'perf mem record' gives hits and misses.");
    } else if (event->input() == ALPHA_PROFILEME_RETIRE_DELAY) {
        notes.emplace_back(
            "A DTB miss aborts the access, so its row has no delay: add -n to count the misses.");
    }
    return notes;
}

std::vector<std::string> address_notes(const perf_event_attr& attr,
                                       const perfx_profileme_address_counts& counts) {
    if (!is_profileme(attr) || counts.accesses == 0)
        return {};
    if (!(attr.sample_type & PERF_SAMPLE_ADDR))
        return {"Data addresses: none were recorded. Record with -d."};
    const auto share = [](std::uint64_t part, std::uint64_t whole, std::string_view what) {
        return fmt::format("{} of {} sampled {} ({})", part, whole, what,
                           text::percent(static_cast<double>(part), static_cast<double>(whole)));
    };
    std::string shares = share(counts.accesses_with_address, counts.accesses, "accesses");
    if (counts.dtb_misses)
        shares += ", " + share(counts.dtb_misses_with_address, counts.dtb_misses, "DTB misses");
    // Nearly every DTB miss has an address, if the driver gives any.
    const bool driver_gives_none = counts.dtb_misses && counts.accesses_with_address == 0;
    return {fmt::format("Data addresses: {}.", shares),
            driver_gives_none
                ? "Upstream's kernel gives none. That of perf-extras does, with "
                  "CONFIG_ALPHA_PERF_UNWIND."
                : "The rest show as 0. Few hits have one, so rank data by its misses: "
                  "'perf profileme report --data'."};
}

std::string_view how_to_record_data_sources(bool alpha) {
    return alpha ? "No data sources were recorded. Use 'perf record -e cycles:p' or 'perf mem "
                   "record',\non an EV67 or later."
                 : "No data sources were recorded. Use 'perf mem record', or 'perf record -d' "
                   "with a precise event.";
}

}  // namespace perfx::profileme
