// SPDX-License-Identifier: GPL-2.0
#include "ev67/processor.hpp"

namespace ev67 {

Processor::Processor(Host& host, const Options& options, unsigned index)
    : host_(host),
      options_(options),
      counters_(host, activity_, options, options.seed << 8 | index),
      pipeline_(host, activity_, *this) {}

void Processor::choose_what_to_observe() {
    const bool keeps_truth = !options_.truth.empty();
    horizon_ = counters_.horizon();
    activity_.observe_from_fetch =
        keeps_truth || sample_log_.awaits_interrupt() ? 0 : horizon_.fetched;
    activity_.observe_from_cycle = horizon_.cycle;
    activity_.wrong_paths_matter = keeps_truth || counters_.profileme();
}

void Processor::observe(const Fetched& instruction) {
    Fetched on_chip = instruction;
    if (in_emulators_palcode(instruction.pc))
        on_chip.pc = host_.chip_pal_pc(instruction.pc);
    if (!options_.truth.empty() && counting())
        truth_.add(on_chip, activity_.cycles);
    sample_log_.fetched(on_chip);
    if (activity_.fetched >= horizon_.fetched || activity_.cycles >= horizon_.cycle) {
        const uint64_t picks = counters_.picks();
        counters_.observe(on_chip);
        if (counters_.picks() != picks && !options_.samples.empty())
            sample_log_.picked(on_chip);
        choose_what_to_observe();
    } else {
        counters_.remember_trap(on_chip);
    }
}

void Processor::left_palcode(uint64_t pc, bool enters_kernel) {
    interrupt_log_.left_palcode(pc, activity_.retires.total());
    if (enters_kernel) {
        retired_at_entry_ = activity_.retires.total();
        release_interrupts(HoldUntil::entry);
    } else if (!in_kernel(pc)) {
        release_interrupts(HoldUntil::exit);
    }
}

void Processor::release_interrupts(HoldUntil occasion) {
    if (options_.hold_until == occasion)
        counters_.requests().let_all_arrive();
}

void Processor::note_if_pending(bool condition, InterruptLog::Circumstance circumstance) {
    if (condition && counters_.requests().on_the_way())
        interrupt_log_.note(circumstance);
}

uint64_t Processor::wrperfmon(uint64_t function, uint64_t argument) {
    const bool was_enabled = counters_.enabled(), was_profileme = counters_.profileme();
    const uint64_t result = counters_.wrperfmon(function, argument, pipeline_.next_fetch());
    note_if_pending(was_enabled && !counters_.enabled(), InterruptLog::kAcrossStop);
    note_if_pending(function == Counters::kWrite || function == Counters::kEnableAndWrite,
                    InterruptLog::kAcrossReload);
    note_if_pending(was_profileme != counters_.profileme(), InterruptLog::kAcrossModeSwitch);
    if (Counters::waits_for_pipeline(function)) {
        pipeline_.drain();
        interrupt_log_.drained();
    }
    if (function == Counters::kReadPmpc)
        sample_log_.read(result);
    if (!counting())
        pipeline_.abandon_step();
    choose_what_to_observe();
    return result;
}

unsigned Processor::take_interrupt(uint64_t pc) {
    pipeline_.redirect(pc);
    truth_.counter_interrupt(pc);
    sample_log_.interrupted(pc, pipeline_.address_of_step_at(pc));
    if (++interrupts_in_a_row_ == options_.storm_limit) {
        host_.restriction_broken(std::to_string(interrupts_in_a_row_) +
                                 " counter interrupts in a row have kept the clock's out "
                                 "(storm-limit)");
    }
    if (!options_.interrupts.empty()) {
        const bool enabled = counters_.enabled();
        note_if_pending(enabled && retired_at_entry_ == activity_.retires.total(),
                        InterruptLog::kAtEntry);
        note_if_pending(!enabled, InterruptLog::kWhileDisabled);
        interrupt_log_.taken(pc, activity_.retires.total());
        // To measure this one would turn the model on, and QEMU would run it until the next tick.
        if (!enabled)
            interrupt_log_.handler_left();
    }
    return counters_.requests().take();
}

void Processor::other_interrupt(uint64_t pc) {
    pipeline_.redirect(pc);
    interrupt_log_.handler_left();
    interrupts_in_a_row_ = 0;
    counters_.check_other_interrupt();
}

void Processor::flush_tlbs(uint64_t address_space) {
    pipeline_.flush_tlbs(address_space);
    if (address_space != address_space_) {
        address_space_ = address_space;
        interrupt_log_.handler_left();
        note_if_pending(true, InterruptLog::kAcrossTaskSwitch);
        release_interrupts(HoldUntil::task_switch);
    }
}

}  // namespace ev67
