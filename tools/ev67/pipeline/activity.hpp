// SPDX-License-Identifier: GPL-2.0
// What the pipeline tells the counters: running totals, and the fate of single instructions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace ev67 {

using Cycle = uint64_t;

// A PC's bit 0 is set in PALmode, as in PMPC.
constexpr uint64_t kPalMode = 1;

// I_STAT[TRAP_TYPE], HRM 5.2.16.
enum class Trap : uint8_t {
    replay = 0,
    dtb_double_miss = 2,
    float_disabled = 4,
    unaligned = 5,
    dtb_miss = 6,
    dstream_fault = 7,
    illegal_opcode = 8,
    machine_check = 10,
    arithmetic = 12,
};

// The others abort the instruction.
constexpr bool retires_after(Trap trap) {
    return trap == Trap::arithmetic || trap == Trap::machine_check;
}

enum class Fate : uint8_t {
    retired,
    branch_mispredicted,  // These two retire as well.
    jump_mispredicted,
    trapped,
    squashed,
    killed_early,
    killed_late,
};

// A group of up to four instructions that is fetched in one cycle.
struct FetchBlock {
    Cycle fetch = 0;
    Cycle map = 0;
    bool began_icache_fill = false;

    bool stalled() const { return map > fetch + 2; }
};

// One fetched instruction, on the right path or not.
struct Fetched {
    uint64_t pc = 0;
    FetchBlock block;
    Fate fate = Fate::retired;
    Cycle end = 0;           // When it retired, trapped or was killed.
    Cycle retire_delay = 0;  // How long it held up the retire pointer.
    bool taken = false;
    bool first_half = false;  // Of a conditional move; the second half stands for the execution.
    Trap trap = Trap::replay;
    bool load_store_order = false;
    bool conditional_branch = false;
    Cycle miss_delay = 0;  // By how much a load's data was later than on a Dcache hit.
    uint64_t address = 0;  // Of a memory access on the right path.

    // The ProfileMe window, HRM 6.10.3.
    Cycle window_open() const { return block.fetch + 5; }
    Cycle window_close() const { return end + 2; }
    Cycle window_length() const {
        return std::max(window_close() + 1, window_open()) - window_open();
    }
    Cycle countable_retire_delay() const {
        return std::min(retire_delay, std::max<Cycle>(window_length(), 2) - 2);
    }
};

// Counts events, and remembers when the latest ones happened.
class EventLog {
public:
    void add(Cycle when) { recent_[total_++ % recent_.size()] = when; }
    uint64_t total() const { return total_; }
    Cycle nth_latest(unsigned n) const { return recent_[(total_ - n) % recent_.size()]; }
    uint64_t between(Cycle first, Cycle last) const {
        return std::count_if(recent_.begin(), recent_.end(),
                             [=](Cycle when) { return when >= first && when <= last; });
    }

private:
    uint64_t total_ = 0;
    std::array<Cycle, 128> recent_{};  // More than can be in flight.
};

struct Activity {
    // Set by the observer: it is shown single instructions only from these totals on.
    uint64_t observe_from_fetch = 0;
    Cycle observe_from_cycle = 0;
    // Set by the observer: whether to show it every abort, and follow the wrong path after it.
    // That is slow, and changes no total but `fetched`.
    bool wrong_paths_matter = true;

    uint64_t fetched = 0;
    Cycle cycles = 0;  // Where the retire pointer stands.
    EventLog retires;
    EventLog bcache_misses;
    EventLog replays;
};

class Observer {
public:
    virtual ~Observer() = default;
    virtual void observe(const Fetched& instruction) = 0;
    // The emulator's PALcode goes on at `pc`. It enters the kernel after a trap, an interrupt or a
    // system call; otherwise it returns.
    virtual void left_palcode(uint64_t pc, bool enters_kernel) = 0;
};

}  // namespace ev67
