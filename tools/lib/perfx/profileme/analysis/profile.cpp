// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/profile.hpp"

#include <algorithm>

#include "perfx/profileme/decode/palcode.hpp"

namespace perfx::profileme {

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

// By PMPC, not by the sample's IP, which in PALmode is that of some other instruction.
const Site& Profile::site_of(const alpha_profileme_sample& sample, Locator& locator) {
    const std::uint64_t pc = sample.pmpc & ALPHA_PMPC_PC;
    const Mode mode = mode_of(sample);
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

void Profile::add_sample(std::size_t event, std::span<const std::byte> raw, std::uint64_t period,
                         Locator& locator) {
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
        section = std::make_unique<Section>(Section{owner.event, input, {}});
    const Site& site = site_of(*sample, locator);
    if (site.function->mode == Mode::pal && alpha_profileme_retired(&*sample))
        note_running_palcode(site.address);
    section->tallies[&site].add(*sample, static_cast<double>(std::max<std::uint64_t>(period, 1)),
                                site.instruction);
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
