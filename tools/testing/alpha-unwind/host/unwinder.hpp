// SPDX-License-Identifier: GPL-2.0
// The Alpha kernel's unwinder, run on this machine over memory that a test makes up.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "../arch/alpha/perf/unwind/unwind.h"

namespace perfx::alpha_unwind {

struct Memory {
    std::function<std::optional<uint32_t>(uint64_t)> code;
    std::function<std::optional<uint64_t>(uint64_t)> stack;  // and all other data
};

// An interrupted frame, of which all registers are known.
alpha_frame interrupted(uint64_t pc, uint64_t sp, uint64_t fp, uint64_t ra);

// Aborts if the unwinder breaks its contract by reading an unaligned address.
class Unwinder : alpha_unwind_space {
public:
    explicit Unwinder(Memory memory);

    // Each of these is a chain of its own, with a full budget.
    bool step(alpha_frame& frame);
    std::vector<uint64_t> callers(alpha_frame frame, size_t limit = 127);
    // The callers of the instruction at `pc`, which ran shortly before `frame` was interrupted.
    std::optional<std::vector<uint64_t>> callers_of(uint64_t pc, alpha_frame frame);

    // Instructions read for the last chain.
    unsigned code_reads() const { return code_reads_; }

    using alpha_unwind_space::calls_reload_gp;
    using alpha_unwind_space::id;
    using alpha_unwind_space::trap_return;

private:
    alpha_unwinder* begin();
    std::vector<uint64_t> walk(alpha_frame frame, std::vector<uint64_t> chain, size_t limit);

    Memory memory_;
    std::unique_ptr<alpha_unwinder> state_ = std::make_unique<alpha_unwinder>();
    mutable unsigned code_reads_ = 0;
};

}  // namespace perfx::alpha_unwind
