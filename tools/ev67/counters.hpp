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
    uint64_t wrperfmon(uint64_t function, uint64_t argument);

    // counters.cpp: counting.
    bool enabled() const { return enabled_ != 0; }
    bool profileme() const { return profileme_; }
    // Until the totals reach one of these, observe() need only be shown traps and mispredicts.
    struct Horizon {
        uint64_t fetched;
        Cycle cycle;
    };
    Horizon horizon() const;
    void observe(const Fetched& instruction);

    InterruptRequests& requests() { return requests_; }
    const InterruptRequests& requests() const { return requests_; }
    // A clock, device or interprocessor interrupt is being delivered.
    void check_other_interrupt();

private:
    static constexpr uint64_t kRange = 1 << 20;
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
    uint64_t count_in_window(Input input) const;
    bool near_overflow(unsigned counter) const;
    bool settle();
    void restart_counting();
    void close_window();
    void check_latch();
    void complain(const std::string& message);

    uint64_t read_pctr_ctl();
    void write_counters(uint64_t argument);
    void pctr_ctl_written();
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
    std::array<uint64_t, 2> settled_at_{};  // The input's total that value_ includes.

    std::optional<Window> window_;
    Fetched last_trap_;
    Status status_;
    bool frozen_ = false;
    unsigned writes_to_unlatch_ = 0;
};

}  // namespace ev67
