// SPDX-License-Identifier: GPL-2.0
// PCTR0 and PCTR1 in both modes (HRM 6.10), as software sees them through wrperfmon.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "activity.hpp"
#include "host.hpp"
#include "interrupts.hpp"
#include "options.hpp"
#include "random.hpp"
#include "status.hpp"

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
    uint64_t wrperfmon(uint64_t function, uint64_t argument);

    // counters.cpp: counting.
    bool enabled() const { return enabled_ != 0; }
    bool profileme() const { return profileme_; }
    // Until the totals reach one of these, remember_trap() can stand in for observe().
    struct Horizon {
        uint64_t fetched;
        Cycle cycle;
    };
    Horizon horizon() const;
    void observe(const Fetched& instruction);
    void remember_trap(const Fetched& instruction) {
        if (instruction.fate >= Fate::BranchMispredicted && instruction.fate <= Fate::Trapped) {
            last_trap_ = instruction;
        }
    }

    InterruptRequests& requests() { return requests_; }
    const InterruptRequests& requests() const { return requests_; }
    // A clock, device or interprocessor interrupt is being delivered.
    void check_other_interrupt();

private:
    static constexpr uint64_t kRange = 1 << 20;
    static constexpr std::array<uint64_t, 2> kMostInACycle{8, 1};
    enum class Input : uint8_t {
        None,
        Fetched,
        Retired,
        Cycles,
        RetireDelay,
        BcacheMisses,
        Replays
    };
    struct Window {
        Fetched profiled;
        Fetched last_trap;
        unsigned overcount = 0;
    };

    bool runs(unsigned counter) const { return enabled_ >> counter & all_processes_; }
    Input running_input(unsigned counter) const;
    Input window_input(unsigned counter) const;
    uint64_t total(Input input) const;
    uint64_t count_in_window(const Fetched& profiled, Input input) const;
    bool near_overflow(unsigned counter) const;
    bool just_past_overflow(unsigned counter) const;
    bool window_is_over(const Window& window, const Fetched& latest) const;
    bool settle();
    void restart_counting();
    void close_window(const Window& window);
    void check_latch(unsigned counter);
    void complain(unsigned counter, const std::string& what);

    uint64_t read_pctr_ctl();
    void write_counters(uint64_t argument);
    void pctr_ctl_written();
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
    std::array<uint64_t, 2> value_{};
    std::array<bool, 2> wrapped_{};         // Since it was written.
    std::array<uint64_t, 2> settled_at_{};  // The input's total that value_ includes.

    std::optional<Window> window_;
    Fetched last_trap_;
    Status status_;
    bool frozen_ = false;
    std::array<unsigned, 2> writes_to_unlatch_{};
};

}  // namespace ev67
