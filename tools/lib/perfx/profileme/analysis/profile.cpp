// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/profile.hpp"

#include <linux/perf_event.h>

#include <algorithm>

#include "perfx/profileme/analysis/runtime.hpp"
#include "perfx/profileme/decode/palcode.hpp"

namespace perfx::profileme {

bool wants_callers(const Function& function) {
    return is_shared_library(function) ||
           (function.mode == Mode::user && !software_division(function).empty());
}

std::size_t Profile::FileOffsetHash::operator()(const FileOffset& place) const noexcept {
    return reinterpret_cast<std::uintptr_t>(place.file) * 31 + place.offset / Instruction::kSize;
}

std::size_t Profile::add_event(SampledEvent event) {
    events_.push_back({std::move(event), {}});
    return events_.size() - 1;
}

// A recording does not hold PAL_BASE. A block that follows another with running PALcode is the same
// image going on, and its addresses only look like entry slots.
void Profile::name_palcode(Site& site) {
    const PalFlow flow =
        pal_flow_at(site.address, pal_blocks_.contains(site.address / kPalBlockSize - 1));
    site.function = &*functions_.insert({Mode::pal, "[PALcode]", flow.name, flow.entry}).first;
    site.symbol_offset = flow.offset;
}

void Profile::note_running_palcode(std::uint64_t address) {
    const std::uint64_t block = address / kPalBlockSize;
    if (pal_blocks_.insert(block).second && pal_blocks_.contains(block + 1)) {
        for (auto& [place, site] : sites_)
            if (site.function->mode == Mode::pal)
                name_palcode(site);
    }
}

const Site& Profile::site_at(std::uint64_t pc, Mode mode, Locator& locator) {
    const FileOffset place =
        mode == Mode::pal ? FileOffset{nullptr, pc | ALPHA_PMPC_PAL} : locator.locate(pc, mode);
    if (const auto known = sites_.find(place); known != sites_.end())
        return known->second;

    if (mode == Mode::pal) {
        Site& site = sites_[place] = {place, nullptr, pc, 0, {}};
        name_palcode(site);
        return site;
    }

    const Code code = place.file ? locator.describe() : Code{"", "", pc, 0, {}};
    const std::uint64_t start = code.symbol.empty() ? 0 : code.address - code.symbol_offset;
    const Function& function = *functions_.insert({mode, code.image, code.symbol, start}).first;
    return sites_[place] = {place, &function, code.address, code.symbol_offset, code.instruction};
}

// The innermost call from outside the sample's library, and outside those of C and C++.
const Site* Profile::caller_of(const Site& site, std::uint64_t pc,
                               std::span<const std::uint64_t> chain, Locator& locator) {
    auto frame = std::ranges::find(chain, static_cast<std::uint64_t>(PERF_CONTEXT_USER));
    if (frame == chain.end() || ++frame == chain.end() || *frame != pc)
        return nullptr;
    while (++frame != chain.end() && *frame < ALPHA_PMPC_KERNEL_START) {
        const Site* call = &site_at(*frame - Instruction::kSize, Mode::user, locator);
        const Function& caller = *call->function;
        if (!call->place.file)
            return nullptr;
        if (is_runtime_library(caller) ||
            (is_shared_library(caller) && caller.image == site.function->image)) {
            continue;
        }
        // A chain has the return address, or the call's own if that does not return.
        const auto& in = call->instruction;
        return !in || in->is_jump() || in->is_branch() ? call
                                                       : &site_at(*frame, Mode::user, locator);
    }
    return nullptr;
}

void Profile::add_access(Section& section, const Site& site, const Tally& one,
                         const SampleContext& context, Locator& locator) {
    const AccessTally access(one, context.data_address);
    const bool is_access = context.is_access || context.data_address ||
                           (site.instruction && site.instruction->accesses_memory());
    if (!is_access)
        return;
    const DataRegion* region = nullptr;
    if (context.data_address) {
        DataRegion found = locator.locate_data(context.data_address);
        if (found.kind != DataKind::symbol && found.kind != DataKind::kernel)
            found.pid = context.thread.pid;
        region = &*data_regions_.insert(std::move(found)).first;
    }
    section.accesses[&site][region] += access;
    if (region && region->kind != DataKind::symbol && details_.pages &&
        details_.pages(*site.function)) {
        section.pages[{region, context.data_address / kPageSize}] += access;
    }
}

void Profile::add_sample(std::size_t event, std::span<const std::byte> raw,
                         const SampleContext& context, Locator& locator) {
    const auto sample = parse_record(raw);
    if (!sample) {
        unusual_records_.unreadable++;
        return;
    }
    unusual_records_.newer += sample->version > ALPHA_PROFILEME_SAMPLE_VERSION;

    const auto input = static_cast<alpha_profileme_input>(ALPHA_PCTR_CTL_SL1(sample->pctr_ctl));
    EventSections& owner = events_.at(event);
    auto& section = owner.by_input.at(input);
    if (!section)
        section = std::make_unique<Section>(Section{owner.event, input});
    // By PMPC, not by the sample's IP, which in PALmode is that of some other instruction.
    const std::uint64_t pc = sample->pmpc & ALPHA_PMPC_PC;
    const Site& site = site_at(pc, mode_of(*sample), locator);
    if (site.function->mode == Mode::pal && alpha_profileme_retired(&*sample))
        note_running_palcode(site.address);
    const auto period = static_cast<double>(std::max<std::uint64_t>(context.period, 1));
    section->tallies[&site].add(*sample, period, site.instruction);
    if (details_.threads) {
        ThreadTallies& thread = section->threads[context.thread];
        thread.command = context.command;
        thread.tallies[&site].add(*sample, period, site.instruction);
    }

    const bool has_callers = owner.event.has_call_chains && wants_callers(*site.function);
    if ((!has_callers && !owner.event.has_data_addresses) || site.function->mode == Mode::pal ||
        alpha_profileme_killed_early(&*sample) || alpha_profileme_killed_late(&*sample)) {
        return;
    }
    Tally one;
    one.add(*sample, period, site.instruction);
    if (has_callers)
        section->callers[&site][caller_of(site, pc, context.call_chain, locator)] += one.caused;
    if (owner.event.has_data_addresses)
        add_access(*section, site, one, context, locator);
}

std::vector<const DataRegion*> Profile::data_regions() const {
    std::vector<const DataRegion*> all;
    all.reserve(data_regions_.size());
    for (const DataRegion& region : data_regions_)
        all.push_back(&region);
    return all;
}

std::vector<const Section*> Profile::sections() const {
    std::vector<const Section*> all;
    for (const EventSections& owner : events_) {
        for (const auto& section : owner.by_input)
            if (section)
                all.push_back(section.get());
    }
    return all;
}

const Site* Profile::near(const Site& site, std::uint64_t address) const {
    const auto found = sites_.find({site.place.file, site.place.offset + (address - site.address)});
    return found == sites_.end() ? nullptr : &found->second;
}

}  // namespace perfx::profileme
