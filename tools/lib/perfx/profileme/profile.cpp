// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/profile.hpp"

#include <algorithm>

#include "perfx/profileme/palcode.hpp"

namespace perfx::profileme {

std::size_t Profile::PlaceHash::operator()(const Place& place) const noexcept {
    return reinterpret_cast<std::uintptr_t>(place.file) * 31 + place.offset / Instruction::size;
}

std::size_t Profile::add_event(SampledEvent event) {
    events_.push_back({std::move(event), {}});
    return events_.size() - 1;
}

// By PMPC, not by the sample's IP, which in PALmode is that of some other instruction.
const Site& Profile::site_of(const alpha_profileme_sample& sample, Locator& locator) {
    const std::uint64_t pc = sample.pmpc & ALPHA_PMPC_PC;
    const Mode mode = mode_of(sample);
    const Place place =
        mode == Mode::Pal ? Place{nullptr, pc | ALPHA_PMPC_PAL} : locator.locate(pc, mode);
    if (const auto known = sites_.find(place); known != sites_.end()) {
        return known->second;
    }

    Code code{.image = "", .symbol = "", .address = pc, .instruction = {}};
    std::uint64_t start = 0;
    if (mode == Mode::Pal) {
        PalFlow flow = pal_flow_at(pc);
        code = {"[PALcode]", std::move(flow.name), pc, flow.offset, {}};
        start = flow.entry;
    } else if (place.file) {
        code = locator.describe();
        start = code.symbol.empty() ? 0 : code.address - code.symbol_offset;
    }
    const Function& function =
        *functions_.insert({mode, std::move(code.image), std::move(code.symbol), start}).first;
    return sites_[place] = {place, &function, code.address, code.symbol_offset, code.instruction};
}

void Profile::add_sample(std::size_t event, std::span<const std::byte> raw, std::uint64_t period,
                         Locator& locator) {
    const auto sample = parse_record(raw);
    if (!sample) {
        oddities_.unreadable++;
        return;
    }
    oddities_.newer += sample->version > ALPHA_PROFILEME_SAMPLE_VERSION;

    const auto input = static_cast<alpha_profileme_input>(ALPHA_PCTR_CTL_SL1(sample->pctr_ctl));
    EventSections& owner = events_.at(event);
    auto& section = owner.by_input.at(input);
    if (!section) {
        section = std::make_unique<Section>(Section{owner.event, input, {}});
    }
    const Site& site = site_of(*sample, locator);
    section->tallies[&site].add(*sample, static_cast<double>(std::max<std::uint64_t>(period, 1)),
                                site.instruction);
}

std::vector<const Section*> Profile::sections() const {
    std::vector<const Section*> all;
    for (const EventSections& owner : events_) {
        for (const auto& section : owner.by_input) {
            if (section) {
                all.push_back(section.get());
            }
        }
    }
    return all;
}

const Site* Profile::near(const Site& site, std::uint64_t address) const {
    const auto found = sites_.find({site.place.file, site.place.offset + (address - site.address)});
    return found == sites_.end() ? nullptr : &found->second;
}

}  // namespace perfx::profileme
