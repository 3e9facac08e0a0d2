// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/byte_access.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "perfx/profileme/analysis/runtime.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

// The sequences are worth a suggestion if the lower limit of their share of the time is this.
constexpr double kLeastShare = 0.01;
// How many instructions a compiler may put between two of one sequence.
constexpr std::uint64_t kReach = 16;

// Alpha Architecture Handbook, appendix C.
constexpr unsigned kLdbu = 0x0a, kLdqU = 0x0b, kLdwu = 0x0c, kStw = 0x0d, kStb = 0x0e, kLdl = 0x28;
constexpr unsigned kLogical = 0x11, kAnd = 0x00, kBic = 0x08;
constexpr unsigned kShift = 0x12, kMskbl = 0x02, kExtbl = 0x06, kMskwl = 0x12, kExtwl = 0x16;
constexpr unsigned kExtql = 0x36, kMskwh = 0x52, kExtwh = 0x5a, kExtqh = 0x7a;

bool is_shift(Instruction in, std::initializer_list<unsigned> functions) {
    return in.opcode() == kShift && std::ranges::count(functions, in.integer_function());
}

bool needs_byte_extension(Instruction in) {
    return std::ranges::count(std::array{kLdbu, kLdwu, kStw, kStb}, in.opcode());
}

// The sampled instruction that last wrote Ra of the one at `index`, or null.
const SampledInstruction* source_of(Instructions function, std::size_t index) {
    const Site& site = *function[index].site;
    while (index-- && site.address - function[index].site->address <= kReach * Instruction::kSize) {
        const auto& in = function[index].site->instruction;
        if (in && in->result() == site.instruction->ra())
            return &function[index];
    }
    return nullptr;
}

struct ImageTally {
    const Function* function = nullptr;
    bool has_byte_extension = false;
    // The executions of sequences, and of those that no compiler makes where it has the extension.
    Sum accesses;
    Sum certain;
    Sum cycles;
};

// A sequence loads the aligned word around the byte, and then extracts or masks that byte.
void add_function(ImageTally& image, Instructions function) {
    // Where a function has the other half of an unaligned access, words prove nothing.
    const bool has_unaligned = std::ranges::any_of(function, [](const SampledInstruction& one) {
        return one.site->instruction && is_shift(*one.site->instruction, {kExtql, kMskwh, kExtwh});
    });
    std::set<const SampledInstruction*> members;
    for (std::size_t i = 0; i < function.size(); i++) {
        if (!function[i].site->instruction)
            continue;
        const Instruction in = *function[i].site->instruction;
        const bool extracts = is_shift(in, {kMskbl, kExtbl}) ||
                              (!has_unaligned && is_shift(in, {kMskwl, kExtwl, kExtqh}));
        const bool masks = in.opcode() == kLogical && in.literal() == 0xff &&
                           (in.integer_function() == kAnd || in.integer_function() == kBic);
        const SampledInstruction* load = extracts || masks ? source_of(function, i) : nullptr;
        if (!load || load->site->instruction->opcode() != (extracts ? kLdqU : kLdl))
            continue;
        image.accesses += function[i].tally->executed;
        if (extracts)
            image.certain += function[i].tally->executed;
        members.insert({load, &function[i]});
    }
    for (const SampledInstruction* member : members)
        image.cycles += member->tally->caused;
}

}  // namespace

std::vector<Suggestion> byte_access_suggestions(const Costs& costs, const SymbolFilter& filter) {
    std::map<std::string, ImageTally> images;
    for (const Instructions instructions : costs.functions()) {
        const Function& function = function_of(instructions);
        if (function.mode != Mode::user || is_runtime_library(function))
            continue;
        ImageTally& image = images[function.image];
        image.function = &function;
        image.has_byte_extension |= std::ranges::any_of(instructions, [](const auto& one) {
            return one.site->instruction && needs_byte_extension(*one.site->instruction);
        });
        if (filter.matches(function))
            add_function(image, instructions);
    }
    std::vector<Suggestion> suggestions;
    for (const auto& [path, image] : images) {
        const Interval share = share_interval(image.cycles, costs.whole() - image.cycles);
        if (image.has_byte_extension || image.certain.samples < kLeastSamples ||
            share.low < kLeastShare) {
            continue;
        }
        suggestions.push_back(
            {"byte-access", path,
             fmt::format("{} was built for Alphas that cannot load or store a byte. It takes "
                         "several instructions for each of about {} such accesses, which hold {} "
                         "of the time ({} to {}). Build it with -mcpu=ev67 to save part of that.",
                         image_name(*image.function), short_count(image.accesses.total),
                         short_percent(share.value), short_percent(share.low),
                         short_percent(share.high))});
    }
    return suggestions;
}

}  // namespace perfx::profileme
