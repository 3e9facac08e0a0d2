// SPDX-License-Identifier: GPL-2.0
// One processor: its pipeline, wired to its counters.
#pragma once

#include <cstdint>

#include "activity.hpp"
#include "counters.hpp"
#include "host.hpp"
#include "options.hpp"
#include "pipeline.hpp"
#include "truth.hpp"

namespace ev67 {

class Processor final : private Observer {
public:
    Processor(Host& host, const Options& options, unsigned index);

    // Only then must the emulator report what it executes.
    bool counting() const { return counters_.enabled(); }
    bool interrupt_pending() const { return counters_.requests().pending(); }
    Pipeline& pipeline() { return pipeline_; }
    const Truth& truth() const { return truth_; }

    uint64_t wrperfmon(uint64_t function, uint64_t argument);
    // The counters' interrupt is delivered before `pc`. Returns the counter's number.
    unsigned take_interrupt(uint64_t pc);
    // Any other interrupt is.
    void other_interrupt(uint64_t pc);

private:
    void observe(const Fetched& instruction) override;
    void choose_what_to_observe();

    Host& host_;
    const Options& options_;
    Activity activity_;
    Counters counters_;
    Truth truth_;
    Pipeline pipeline_;
};

}  // namespace ev67
