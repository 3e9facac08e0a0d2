// SPDX-License-Identifier: GPL-2.0
#include "processor.hpp"

namespace ev67 {

Processor::Processor(Host& host, const Options& options, unsigned index)
    : host_(host),
      options_(options),
      counters_(host, activity_, options, options.seed << 8 | index),
      pipeline_(host, activity_, *this) {}

void Processor::choose_what_to_observe() {
    const bool keeps_truth = !options_.truth.empty();
    const bool awaits_entry =
        options_.hold_until == HoldUntil::Entry && counters_.requests().on_the_way();
    const auto horizon = counters_.horizon();
    activity_.observe_from_fetch = keeps_truth || awaits_entry ? 0 : horizon.fetched;
    activity_.observe_from_cycle = horizon.cycle;
    activity_.wrong_paths_matter = keeps_truth || counters_.profileme();
}

void Processor::observe(const Fetched& instruction) {
    Fetched on_chip = instruction;
    // PALcode other than the model's own TB miss flows leads into the kernel, or out of it.
    if ((instruction.pc & kPalMode) && in_superpage(instruction.pc)) {
        on_chip.pc = host_.chip_pal_pc(instruction.pc);
        if (options_.hold_until == HoldUntil::Entry) {
            counters_.requests().let_all_arrive();
        }
    }
    if (!options_.truth.empty()) {
        truth_.add(on_chip);
    }
    counters_.observe(on_chip);
    choose_what_to_observe();
}

uint64_t Processor::wrperfmon(uint64_t function, uint64_t argument) {
    const uint64_t result = counters_.wrperfmon(function, argument);
    pipeline_.drain();
    if (!counting()) {
        pipeline_.abandon_step();
    }
    choose_what_to_observe();
    return result;
}

unsigned Processor::take_interrupt(uint64_t pc) {
    pipeline_.redirect(pc);
    return counters_.requests().take();
}

void Processor::other_interrupt(uint64_t pc) {
    pipeline_.redirect(pc);
    counters_.check_other_interrupt();
}

}  // namespace ev67
