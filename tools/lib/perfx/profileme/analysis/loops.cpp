// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/loops.hpp"

#include <algorithm>
#include <bitset>
#include <string_view>

namespace perfx::profileme {
namespace {

// A branch back over more instructions than this is usually an interpreter's jump to its dispatch.
constexpr std::uint64_t kLongestLoop = 128;

using Registers = std::bitset<64>;

bool is_call(Instruction in) { return in.result() && (in.is_branch() || in.is_jump()); }

bool mostly_taken(const SampledInstruction& branch) {
    const Tally& tally = *branch.tally;
    return branch.site->instruction->is_conditional_branch()
               ? share_interval(tally.taken, tally.predicted - tally.taken).low > 0.5
               : tally.executed.samples > 0;
}

// A backward branch may also lead to a tail that several paths share, and never come round again.
bool first_reaches_last(Instructions body) {
    const std::uint64_t start = body.front().site->address;
    std::bitset<kLongestLoop + 1> reached = 1;
    for (const SampledInstruction& one : body) {
        const Site& site = *one.site;
        const std::uint64_t index = (site.address - start) / Instruction::kSize;
        if (!reached[index] || !site.instruction)
            continue;
        const Instruction in = *site.instruction;
        if (in.is_conditional_branch() || is_call(in) || !(in.is_branch() || in.is_jump()))
            reached[index + 1] = true;
        const std::uint64_t target = (in.branch_target(site.address) - start) / Instruction::kSize;
        if (in.is_branch() && target < kLongestLoop)
            reached[target] = true;
    }
    return reached[(body.back().site->address - start) / Instruction::kSize];
}

bool reads_any(Instruction in, const Registers& registers) {
    for (unsigned reg = 0; reg < registers.size(); reg++)
        if (registers[reg] && in.reads(reg))
            return true;
    return false;
}

}  // namespace

std::vector<Instructions> loops_in(Instructions function) {
    std::vector<Instructions> loops;
    for (auto branch = function.begin(); branch != function.end(); ++branch) {
        const Site& site = *branch->site;
        if (!site.instruction || !site.instruction->is_branch() || is_call(*site.instruction))
            continue;
        const std::uint64_t target = site.instruction->branch_target(site.address);
        if (site.address - target >= kLongestLoop * Instruction::kSize || !mostly_taken(*branch))
            continue;
        const auto first = std::partition_point(
            function.begin(), branch, [=](const auto& one) { return one.site->address < target; });
        if (first->site->address == target && first_reaches_last({first, branch + 1}))
            loops.emplace_back(first, branch + 1);
    }
    return loops;
}

// A spin loop stores nothing, and carries no value between iterations but a count of them.
bool is_spin_loop(Instructions loop) {
    const std::uint64_t span = loop.back().site->address - loop.front().site->address;
    if (span / Instruction::kSize + 1 != loop.size())
        return false;
    Registers loop_carried;
    for (const SampledInstruction& one : loop) {
        const auto& in = one.site->instruction;
        const bool calls_palcode = in && in->opcode() == 0;
        if (!in || calls_palcode || is_call(*in) || in->is_jump() ||
            (in->accesses_memory() && !in->is_load())) {
            return false;
        }
        if (const auto result = in->result())
            loop_carried[*result] = true;
    }
    unsigned counts = 0;
    for (const SampledInstruction& one : loop) {
        const Instruction in = *one.site->instruction;
        const bool is_carried = reads_any(in, loop_carried);
        if (is_carried && (in.is_branch() || in.is_load() || ++counts > 1))
            return false;
        if (const auto result = in.result())
            loop_carried[*result] = is_carried;
    }
    return true;
}

bool is_idle(const Function& function) {
    constexpr std::string_view kPrefixes[] = {
        "do_idle",       "cpu_idle_poll",     "cpu_startup_entry",
        "arch_cpu_idle", "default_idle_call", "__cpuidle_text_start",
        "ct_idle_",      "tick_nohz_idle_",   "PAL wtint"};
    return function.mode != Mode::user &&
           std::any_of(std::begin(kPrefixes), std::end(kPrefixes),
                       [&](std::string_view prefix) { return function.name.starts_with(prefix); });
}

}  // namespace perfx::profileme
