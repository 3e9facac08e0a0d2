// SPDX-License-Identifier: GPL-2.0
// The counters alone, fed instructions whose timing and fate a test chooses.
#pragma once

#include "ev67/counters/counters.hpp"
#include "ev67/tests/fake_host.hpp"

namespace ev67::testing {

// wrperfmon's functions.
constexpr uint64_t kDisable = 0, kEnable = 1, kSelect = 2, kLogging = 3, kRead = 5, kWrite = 6;
constexpr uint64_t kEnableAndWrite = 7, kIStat = 8, kPmpc = 9;

// Arguments of kWrite that leave a counter this far below overflow.
constexpr uint64_t pctr0_below(uint64_t distance) { return (0x100000 - distance) << 28 | 1; }
constexpr uint64_t pctr1_below(uint64_t distance) { return (0x100000 - distance) << 6 | 2; }

// Fetched in cycle 100 and over in 120, so its window is the 18 cycles from 105 to 122.
inline Fetched instruction(Fate fate = Fate::retired) {
    return {0x120001234, {100, 102}, fate, 120, 9};
}

inline Fetched trapping(Trap trap) {
    Fetched result = instruction(Fate::trapped);
    result.trap = trap;
    return result;
}

struct CounterRig {
    explicit CounterRig(std::string_view settings = "")
        : options(options_of(settings)), counters(host, activity, options, options.seed) {
        call(kLogging, 0);
    }

    uint64_t call(uint64_t function, uint64_t argument = 0) {
        return counters.wrperfmon(function, argument, activity.cycles);
    }
    uint64_t pctr0() { return call(kRead) >> 28 & 0xfffff; }
    uint64_t pctr1() { return call(kRead) >> 6 & 0xfffff; }
    uint64_t status_bits() { return call(kRead) & 0x0c000003; }
    bool pending() const { return counters.requests().pending(); }
    unsigned take() { return counters.requests().take(); }

    void start(uint64_t select, uint64_t values) {
        call(kSelect, select);
        call(kWrite, values);
        call(kEnable, 3);
    }
    void show(const Fetched& fetched) {
        activity.fetched++;
        counters.observe(fetched);
    }
    // Instructions that each take this many cycles.
    void retire(unsigned count, Cycle cycles_each = 1) {
        for (unsigned i = 0; i < count; i++) {
            const Cycle now = activity.cycles += cycles_each;
            activity.retires.add(now);
            show({kText, {now, now + 2}, Fate::retired, now});
        }
    }

    // Arms ProfileMe with this SL1, and has it pick `picked`.
    void open_window(const Fetched& picked = instruction(), uint64_t sl1 = 1) {
        start(0x10 | sl1 << 2, pctr0_below(16) | 2);
        activity.fetched += 0xfffff - pctr0();
        activity.cycles = picked.end;
        show(picked);
    }
    void profile(const Fetched& picked = instruction(), uint64_t sl1 = 1) {
        open_window(picked, sl1);
        retire(1, 10);
    }

    FakeHost host;
    Activity activity;
    Options options;
    Counters counters;
};

}  // namespace ev67::testing
