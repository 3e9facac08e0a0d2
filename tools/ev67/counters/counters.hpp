// SPDX-License-Identifier: GPL-2.0
// PCTR0 and PCTR1 in both modes (HRM 6.10), as software sees them through wrperfmon.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "ev67/counters/interrupts.hpp"
#include "ev67/counters/status.hpp"
#include "ev67/host.hpp"
#include "ev67/options.hpp"
#include "ev67/pipeline/activity.hpp"
#include "ev67/random.hpp"

namespace ev67 {

class Counters {
public:
    Counters(Host& host, const Activity& activity, const Options& options, uint64_t seed)
        : host_(host),
          activity_(activity),
          options_(options),
          random_(seed),
          requests_(options, random_) {}

    // wrperfmon.cpp: the PALcode function.
    enum Function : uint64_t {
        kDisable = 0,
        kEnable = 1,
        kSelectEvents = 2,
        kLoggingOptions = 3,
        kRead = 5,
        kWrite = 6,
        kEnableAndWrite = 7,
        kReadIStat = 8,
        kReadPmpc = 9,
    };
    static constexpr bool waits_for_pipeline(uint64_t function) {
        return function <= kLoggingOptions || function == kWrite || function == kEnableAndWrite;
    }
    // The call is fetched in cycle `now`, when older instructions may still be in flight.
    uint64_t wrperfmon(uint64_t function, uint64_t argument, Cycle now);

    // counters.cpp: counting.
    bool enabled() const { return enabled_ != 0; }
    bool profileme() const { return profileme_; }
    // Until the totals reach one of these, remember_trap() can stand in for observe().
    struct Horizon {
        uint64_t fetched;
        Cycle cycle;
    };
    Horizon horizon() const;
    // How many instructions ProfileMe has picked.
    uint64_t picks() const { return picks_; }
    void observe(const Fetched& instruction);
    void remember_trap(const Fetched& instruction) {
        if (instruction.fate >= Fate::branch_mispredicted && instruction.fate <= Fate::trapped)
            last_trap_ = instruction;
    }

    InterruptRequests& requests() { return requests_; }
    const InterruptRequests& requests() const { return requests_; }
    // A clock, device or interprocessor interrupt is being delivered.
    void check_other_interrupt();

private:
    static constexpr uint64_t kRange = 1 << 20;
    static constexpr std::array<uint64_t, 2> kMostInACycle{8, 1};
    enum class Input : uint8_t {
        none,
        fetched,
        retired,
        cycles,
        retire_delay,
        bcache_misses,
        replays
    };
    using Values = std::array<uint64_t, 2>;
    struct Window {
        Fetched profiled;
        Fetched last_trap;
        unsigned overcount = 0;
    };
    // For a read that overtakes the close of a window: what the registers held before.
    struct JustClosed {
        Window window;
        Values values;
        Status status;
    };

    bool runs(unsigned counter) const { return enabled_ >> counter & all_processes_; }
    Input running_input(unsigned counter) const;
    Input window_input(unsigned counter) const;
    uint64_t total(Input input) const;
    uint64_t count_in_window(const Fetched& profiled, Input input, Cycle until = kNever) const;
    uint64_t count_after(Input input, Cycle now) const;
    bool near_overflow(unsigned counter) const;
    bool just_past_overflow(unsigned counter) const;
    bool window_is_over(const Window& window, const Fetched& latest) const;
    bool settle();
    void restart_counting();
    void close_window(const Window& window);
    void check_latch(unsigned counter);
    void complain(unsigned counter, const std::string& what);

    bool overtakes_close(Cycle now) const;
    uint64_t window_count_at(const Window& window, unsigned counter, Cycle now) const;
    const Status& status_at(Cycle now) const;
    uint64_t value_at(unsigned counter, Cycle now) const;
    uint64_t as_read(unsigned counter, uint64_t value);
    uint64_t read_pctr_ctl(Cycle now);
    Values read_for_rewrite();
    void write_pctr_ctl(const Values& values);
    void write_counters(uint64_t argument);
    void enable_and_write(uint64_t argument);
    void select_events(uint64_t argument);
    void disable(uint64_t mask);

    Host& host_;
    const Activity& activity_;
    const Options& options_;
    Random random_;
    InterruptRequests requests_;

    unsigned enabled_ = 0;        // I_CTL[PCT1_EN, PCT0_EN]
    bool all_processes_ = false;  // I_CTL[SPCE]. Linux never sets PCTX[PPCE].
    bool profileme_ = false;      // PCTR_CTL[SL0]
    unsigned select_ = 0;         // PCTR_CTL[SL1]
    Values value_{};
    std::array<bool, 2> wrapped_{};  // Since it was written.
    Values settled_at_{};            // The input's total that value_ includes.
    Values waited_at_{};             // The input's total when a call last waited for the pipeline.

    std::optional<Window> window_;
    uint64_t picks_ = 0;
    Fetched last_trap_;
    Status status_;
    std::optional<JustClosed> just_closed_;
    bool frozen_ = false;
    std::array<unsigned, 2> writes_to_unlatch_{};
};

}  // namespace ev67
