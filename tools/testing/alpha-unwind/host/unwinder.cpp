// SPDX-License-Identifier: GPL-2.0
#include "testing/alpha-unwind/host/unwinder.hpp"

#include <cstdlib>

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../arch/alpha/perf/unwind/cold.c"
#include "../arch/alpha/perf/unwind/function.c"
#include "../arch/alpha/perf/unwind/prologue.c"
#include "../arch/alpha/perf/unwind/reach.c"
#include "../arch/alpha/perf/unwind/search.c"
#include "../arch/alpha/perf/unwind/skid.c"
#include "../arch/alpha/perf/unwind/step.c"
#include "../arch/alpha/perf/unwind/throw.c"
// NOLINTEND(bugprone-suspicious-include)

namespace perfx::alpha_unwind {
namespace {

template <typename Reader, typename Word>
bool read_aligned(const Reader& reader, uint64_t address, Word* word) {
    if (address % sizeof(Word) != 0)
        std::abort();
    const auto value = reader(address);
    if (value)
        *word = *value;
    return value.has_value();
}

}  // namespace

alpha_frame interrupted(uint64_t pc, uint64_t sp, uint64_t fp, uint64_t ra) {
    alpha_frame frame{};
    frame.pc = pc;
    frame.regs[ALPHA_UNWIND_SP] = sp;
    frame.regs[ALPHA_UNWIND_FP] = fp;
    frame.regs[ALPHA_UNWIND_RA] = ra;
    frame.known = (1U << ALPHA_UNWIND_NR_REGS) - 1;
    return frame;
}

Unwinder::Unwinder(Memory memory) : alpha_unwind_space{}, memory_(std::move(memory)) {
    read_code = [](const alpha_unwind_space* space, __u64 address, __u32* insn) {
        const auto* self = static_cast<const Unwinder*>(space);
        self->code_reads_++;
        return read_aligned(self->memory_.code, address, insn);
    };
    read_stack = [](const alpha_unwind_space* space, __u64 address, __u64* value) {
        return read_aligned(static_cast<const Unwinder*>(space)->memory_.stack, address, value);
    };
    read_data = read_stack;
}

alpha_unwinder* Unwinder::begin() {
    code_reads_ = 0;
    alpha_unwind_begin(state_.get(), this);
    return state_.get();
}

bool Unwinder::step(alpha_frame& frame) { return alpha_unwind_step(begin(), &frame); }

std::optional<std::vector<uint64_t>> Unwinder::callers_of(uint64_t pc, alpha_frame frame) {
    alpha_returns returns{};
    if (!alpha_unwind_back_to(begin(), &frame, pc, &returns))
        return {};
    return walk(frame, {returns.addresses, returns.addresses + returns.count}, SIZE_MAX);
}

std::vector<uint64_t> Unwinder::callers(alpha_frame frame, size_t limit) {
    begin();
    return walk(frame, {}, limit);
}

std::vector<uint64_t> Unwinder::walk(alpha_frame frame, std::vector<uint64_t> chain, size_t limit) {
    while (chain.size() < limit && alpha_unwind_step(state_.get(), &frame))
        chain.push_back(alpha_unwind_address(state_.get(), &frame));
    return chain;
}

}  // namespace perfx::alpha_unwind
