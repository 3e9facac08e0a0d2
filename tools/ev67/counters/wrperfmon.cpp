// SPDX-License-Identifier: GPL-2.0
// OSF PALcode's wrperfmon (Alpha Architecture Handbook E.2.3): software's only way to the counters.
// Where the handbook is silent, this follows DEC's EV6 PALcode, revision 1.62.
#include <algorithm>

#include "ev67/counters/counters.hpp"

namespace ev67 {
namespace {

// PCTR_CTL, HRM 5.2.22.
constexpr std::array<unsigned, 2> kCounterShift{28, 6};
constexpr unsigned kModeShift = 4, kSelectShift = 2;

// How far below overflow a written value must be, HRM 6.10.2.1.
constexpr std::array<uint64_t, 2> kLeastHeadroom{16, 4};

// How far a counter may run in function 7, between being enabled and being written.
constexpr uint64_t kRunBeforeWrite = 16;

}  // namespace

bool Counters::overtakes_close(Cycle now) const {
    return just_closed_ && now <= just_closed_->window.profiled.window_close();
}

uint64_t Counters::window_count_at(const Window& window, unsigned counter, Cycle now) const {
    return (counter == 0 ? window.overcount : 0) +
           (runs(counter) ? count_in_window(window.profiled, window_input(counter), now) : 0);
}

// The pipeline has accounted every older instruction, though some of them end only after `now`.
// A read does not wait for them, so it must not see what they add.
uint64_t Counters::value_at(unsigned counter, Cycle now) const {
    if (window_)
        return value_[counter] + window_count_at(*window_, counter, now);
    if (overtakes_close(now))
        return just_closed_->values[counter] + window_count_at(just_closed_->window, counter, now);
    const Input input = running_input(counter);
    return value_[counter] - std::min(count_after(input, now), total(input) - waited_at_[counter]);
}

// The registers describe the window before until this one has closed.
const Status& Counters::status_at(Cycle now) const {
    return overtakes_close(now) ? just_closed_->status : status_;
}

// HRM 6.10.1: a disabled PCTR0 may read up to four too high, and PCTR1 as SL1 has it.
uint64_t Counters::as_read(unsigned counter, uint64_t value) {
    const std::array<uint64_t, 2> most_too_high{4, window_input(1) == Input::cycles};
    return (value + (runs(counter) ? 0 : random_.up_to(most_too_high[counter]))) % kRange;
}

uint64_t Counters::read_pctr_ctl(Cycle now) {
    uint64_t bits =
        status_at(now).pctr_ctl | uint64_t{profileme_} << kModeShift | select_ << kSelectShift;
    for (unsigned counter = 0; counter < 2; counter++)
        bits |= as_read(counter, value_at(counter, now)) << kCounterShift[counter];
    return static_cast<int64_t>(bits << 16) >> 16;
}

// PALcode changes a field of PCTR_CTL by writing back these values with it.
Counters::Values Counters::read_for_rewrite() {
    return {as_read(0, value_[0]), as_read(1, value_[1])};
}

// The register is written whole, so each write is one of both counters.
void Counters::write_pctr_ctl(const Values& values) {
    for (unsigned counter = 0; counter < 2; counter++) {
        const uint64_t value = values[counter];
        if (value > kRange - kLeastHeadroom[counter]) {
            complain(counter, "was written " + std::to_string(kRange - value) +
                                  " below overflow, where the least is " +
                                  std::to_string(kLeastHeadroom[counter]) + " (HRM 6.10.2.1)");
        }
        // HRM 6.10.1: overwriting a counter at the threshold interrupts, even while it is disabled.
        if (near_overflow(counter))
            requests_.raise_now(counter);
        if (!runs(counter) && just_past_overflow(counter))
            writes_to_unlatch_[counter] = 2;
        writes_to_unlatch_[counter] -= writes_to_unlatch_[counter] > 0;
        wrapped_[counter] = false;
        value_[counter] = value;
    }
    if (profileme_) {
        // HRM 6.10.3.1: the write itself gains up to four.
        value_[0] = std::min(value_[0] + random_.up_to(4), kRange - 1);
    }
    frozen_ = false;
    if (options_.written_window == WrittenWindow::cancel)
        window_.reset();
    if (options_.written_status == WrittenStatus::clear)
        status_ = {};
}

void Counters::write_counters(uint64_t argument) {
    Values values = read_for_rewrite();
    for (unsigned counter = 0; counter < 2; counter++)
        if (argument >> counter & 1)
            values[counter] = (argument >> kCounterShift[counter]) % kRange;
    write_pctr_ctl(values);
}

// The counters run from their old values until the write, and may overflow meanwhile.
void Counters::enable_and_write(uint64_t argument) {
    const unsigned started = argument & 3 & ~enabled_;
    enabled_ |= started;
    for (unsigned counter = 0; counter < 2; counter++) {
        const Input input = running_input(counter);
        const bool counts_palcode =
            input == Input::fetched || input == Input::retired || input == Input::cycles;
        if ((started >> counter & 1) && counts_palcode &&
            value_[counter] + kRunBeforeWrite >= kRange) {
            requests_.raise_now(counter);
        }
    }
    write_counters(argument);
}

void Counters::select_events(uint64_t argument) {
    const bool clears = options_.selected_counts == SelectedCounts::clear;
    write_pctr_ctl(clears ? Values{} : read_for_rewrite());
    profileme_ = argument >> kModeShift & 1;
    select_ = argument >> kSelectShift & 3;
    if (!profileme_)
        window_.reset();
}

void Counters::disable(uint64_t mask) {
    if (window_ && (mask & 1) && options_.disabled_window == DisabledWindow::finish)
        close_window(*window_);
    else if ((mask & 1) && options_.disabled_window == DisabledWindow::abandon)
        window_.reset();
    enabled_ &= ~mask;

    // PALcode moves each named counter in the upper half of its range away from overflow.
    Values values = read_for_rewrite();
    bool rewrites = false;
    for (unsigned counter = 0; counter < 2; counter++) {
        if ((mask >> counter & 1) && values[counter] >= kRange / 2) {
            values[counter] &= ~uint64_t{0xf};
            rewrites = true;
        }
    }
    if (rewrites)
        write_pctr_ctl(values);
    if (random_.percent(options_.stray_percent))
        requests_.raise_now(random_.up_to(1));
}

uint64_t Counters::wrperfmon(uint64_t function, uint64_t argument, Cycle now) {
    uint64_t result = arbitrary_bits(options_, random_);
    settle();
    if (window_ && runs(0) && now > window_->profiled.window_close())
        close_window(*window_);
    switch (function) {
        case kDisable:
            disable(argument);
            break;
        case kEnable:
            enabled_ |= argument & 3;
            break;
        case kSelectEvents:
            select_events(argument);
            break;
        case kLoggingOptions:
            // Firmware does the opposite of the Architecture Reference Manual's table E-18.
            all_processes_ = (argument & 1) == (options_.logging_sense == LoggingSense::manual);
            break;
        case kRead:
            result = read_pctr_ctl(now);
            break;
        case kWrite:
            write_counters(argument);
            break;
        case kEnableAndWrite:
            enable_and_write(argument);
            break;
        case kReadIStat:
            result = status_at(now).i_stat;
            break;
        case kReadPmpc:
            result = status_at(now).pmpc & ~uint64_t{2};
            break;
        default:  // Function 4 is the EV5's.
            break;
    }
    restart_counting();
    if (waits_for_pipeline(function)) {
        if (window_ && runs(0))
            close_window(*window_);
        waited_at_ = settled_at_;
        just_closed_.reset();
    }
    requests_.let_all_arrive();
    return result;
}

}  // namespace ev67
