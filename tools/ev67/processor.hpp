// SPDX-License-Identifier: GPL-2.0
// One processor: its pipeline, wired to its counters.
#pragma once

#include <cstdint>

#include "ev67/counters/counters.hpp"
#include "ev67/counters/interrupt_log.hpp"
#include "ev67/host.hpp"
#include "ev67/options.hpp"
#include "ev67/pipeline/activity.hpp"
#include "ev67/pipeline/pipeline.hpp"
#include "ev67/sample_log.hpp"
#include "ev67/truth.hpp"

namespace ev67 {

class Processor final : private Observer {
public:
    Processor(Host& host, const Options& options, unsigned index);

    // The emulator must report what it executes only while this is true.
    bool counting() const { return counters_.enabled() || interrupt_log_.in_handler(); }
    bool interrupt_pending() const { return counters_.requests().pending(); }
    Pipeline& pipeline() { return pipeline_; }
    const Truth& truth() const { return truth_; }
    const SampleLog& sample_log() const { return sample_log_; }
    const InterruptLog& interrupt_log() const { return interrupt_log_; }

    uint64_t wrperfmon(uint64_t function, uint64_t argument);
    // The counters' interrupt is delivered before `pc`. Returns the counter's number.
    unsigned take_interrupt(uint64_t pc);
    // Any other interrupt is delivered before `pc`.
    void other_interrupt(uint64_t pc);
    // `address_space` tells one process from another.
    void flush_tlbs(uint64_t address_space);

private:
    void observe(const Fetched& instruction) override;
    void left_palcode(uint64_t pc, bool enters_kernel) override;
    void release_interrupts(HoldUntil occasion);
    void note_if_pending(bool condition, InterruptLog::Circumstance circumstance);
    void choose_what_to_observe();

    Host& host_;
    const Options& options_;
    Activity activity_;
    Counters counters_;
    Counters::Horizon horizon_{};
    uint64_t address_space_ = 0;
    uint64_t retired_at_entry_ = kNever;
    uint64_t interrupts_in_a_row_ = 0;  // Of the counters, since any other interrupt.
    InterruptLog interrupt_log_;
    Truth truth_;
    SampleLog sample_log_;
    Pipeline pipeline_;
};

}  // namespace ev67
