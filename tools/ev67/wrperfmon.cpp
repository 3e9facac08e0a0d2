// SPDX-License-Identifier: GPL-2.0
// OSF PALcode's wrperfmon (Alpha Architecture Handbook E.2.3): software's only way to the counters.
#include "counters.hpp"

namespace ev67 {
namespace {

// PCTR_CTL, HRM 5.2.22.
constexpr std::array<unsigned, 2> kCounterShift{28, 6};
constexpr unsigned kModeShift = 4, kSelectShift = 2;

// How far below overflow a written value must be, HRM 6.10.2.1.
constexpr std::array<uint64_t, 2> kLeastHeadroom{16, 4};

}  // namespace

uint64_t Counters::read_pctr_ctl() {
    uint64_t bits = status_.pctr_ctl | uint64_t{profileme_} << kModeShift | select_ << kSelectShift;
    // HRM 6.10.1: a disabled PCTR0 may read up to four too high, and PCTR1 as SL1 has it.
    const std::array<uint64_t, 2> most_too_high{4, window_input(1) == Input::Cycles};
    for (unsigned counter = 0; counter < 2; counter++) {
        const uint64_t too_high = runs(counter) ? 0 : random_.up_to(most_too_high[counter]);
        bits |= (value_[counter] + too_high) % kRange << kCounterShift[counter];
    }
    return static_cast<int64_t>(bits << 16) >> 16;
}

void Counters::pctr_ctl_written() {
    frozen_ = false;
    if (options_.written_window == WrittenWindow::Cancel) {
        window_.reset();
    }
    if (options_.written_status == WrittenStatus::Clear) {
        status_ = {};
    }
}

void Counters::write_counters(uint64_t argument) {
    for (unsigned counter = 0; counter < 2; counter++) {
        if (!(argument >> counter & 1)) {
            continue;
        }
        const uint64_t value = (argument >> kCounterShift[counter]) % kRange;
        if (value > kRange - kLeastHeadroom[counter]) {
            complain(counter, "was written " + std::to_string(kRange - value) +
                                  " below overflow, where the least is " +
                                  std::to_string(kLeastHeadroom[counter]) + " (HRM 6.10.2.1)");
        }
        // HRM 6.10.1: overwriting a counter at the threshold interrupts, even while it is disabled.
        if (near_overflow(counter)) {
            requests_.raise_now(counter);
        }
        if (!runs(counter) && just_past_overflow(counter)) {
            writes_to_unlatch_[counter] = 2;
        }
        writes_to_unlatch_[counter] -= writes_to_unlatch_[counter] > 0;
        wrapped_[counter] = false;
        value_[counter] = value;
    }
    if ((argument & 1) && profileme_) {
        // HRM 6.10.3.1: the write itself gains up to four.
        value_[0] = std::min(value_[0] + random_.up_to(4), kRange - 1);
    }
    pctr_ctl_written();
}

void Counters::select_events(uint64_t argument) {
    profileme_ = argument >> kModeShift & 1;
    select_ = argument >> kSelectShift & 3;
    pctr_ctl_written();
    if (!profileme_) {
        window_.reset();
    }
    if (options_.selected_counts == SelectedCounts::Clear) {
        value_ = {};
        wrapped_ = {};
    }
}

void Counters::disable(uint64_t mask) {
    if (window_ && (mask & 1) && options_.disabled_window == DisabledWindow::Finish) {
        close_window(*window_);
    } else if ((mask & 1) && options_.disabled_window == DisabledWindow::Abandon) {
        window_.reset();
    }
    enabled_ &= ~mask;
    if (random_.percent(options_.stray_percent)) {
        requests_.raise_now(random_.up_to(1));
    }
}

uint64_t Counters::wrperfmon(uint64_t function, uint64_t argument) {
    uint64_t result = arbitrary_bits(options_, random_);
    settle();
    switch (function) {
        case kDisable:
            disable(argument);
            break;
        case kEnableAndWrite:
            write_counters(argument);
            [[fallthrough]];
        case kEnable:
            enabled_ |= argument & 3;
            break;
        case kSelectEvents:
            select_events(argument);
            break;
        case kLoggingOptions:
            // Firmware does the opposite of the Architecture Reference Manual's table E-18.
            all_processes_ = (argument & 1) == (options_.logging_sense == LoggingSense::Manual);
            break;
        case kRead:
            result = read_pctr_ctl();
            break;
        case kWrite:
            write_counters(argument);
            break;
        case kReadIStat:
            result = status_.i_stat;
            break;
        case kReadPmpc:
            result = status_.pmpc;
            break;
        default:  // Function 4 is the EV5's.
            break;
    }
    restart_counting();
    requests_.let_all_arrive();
    return result;
}

}  // namespace ev67
