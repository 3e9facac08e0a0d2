// SPDX-License-Identifier: GPL-2.0
// The input is a process's code and its stack. Any chain must end within the budget, read only
// aligned addresses, and hold only return addresses that follow a call.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <cstring>

#include "testing/alpha-unwind/host/unwinder.hpp"

namespace perfx::alpha_unwind {
namespace {

// Small addresses, so that the fuzzer finds valid pointers.
constexpr uint64_t kStack = 0x1000;

template <typename Word>
std::optional<Word> word_at(const std::vector<uint8_t>& bytes, uint64_t offset) {
    Word word;
    if (offset >= bytes.size() || bytes.size() - offset < sizeof word)
        return {};
    std::memcpy(&word, &bytes[offset], sizeof word);
    return word;
}

void require(bool condition) {
    if (!condition)
        std::abort();
}

void run(FuzzedDataProvider input) {
    const auto address = [&] { return input.ConsumeIntegralInRange<uint64_t>(0, 255) * 4; };
    alpha_frame frame{};
    frame.pc = address();
    frame.pv = address();
    frame.gp = kStack + address();
    for (__u64& reg : frame.regs)
        reg = address();
    frame.regs[ALPHA_UNWIND_SP] += kStack;
    frame.regs[ALPHA_UNWIND_FP] += kStack;
    frame.known = input.ConsumeIntegral<uint8_t>();
    const uint64_t profiled = address();
    const auto stack = input.ConsumeBytes<uint8_t>(input.ConsumeIntegralInRange(0, 64) * size_t{8});
    const auto code = input.ConsumeRemainingBytes<uint8_t>();
    Unwinder unwinder({[&](uint64_t pc) { return word_at<uint32_t>(code, pc); },
                       [&](uint64_t slot) { return word_at<uint64_t>(stack, slot - kStack); }});

    unwinder.calls_reload_gp = frame.pv % 8 == 0;

    const auto chain = unwinder.callers(frame, SIZE_MAX);
    require(unwinder.code_reads() <= ALPHA_UNWIND_BUDGET && chain.size() <= ALPHA_UNWIND_BUDGET);

    unwinder.callers_of(profiled, frame);
    require(unwinder.code_reads() <= ALPHA_UNWIND_BUDGET);

    for (int depth = 0; depth < 16 && unwinder.step(frame); depth++) {
        const uint32_t op = word_at<uint32_t>(code, frame.pc - 4).value_or(0) >> 26;
        require(frame.pc % 4 == 0 && frame.regs[ALPHA_UNWIND_SP] % 8 == 0);
        require(!frame.in_call || op == 0x1a || op == 0x34);
    }
}

}  // namespace
}  // namespace perfx::alpha_unwind

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    perfx::alpha_unwind::run({data, size});
    return 0;
}
