// SPDX-License-Identifier: GPL-2.0
// Turns the instructions that the emulator executes into those that a 21264 would fetch, with their
// timing and fate. An instruction is accounted when the next one shows how it ended.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ev67/host.hpp"
#include "ev67/memory/memory.hpp"
#include "ev67/memory/tlb.hpp"
#include "ev67/pipeline/activity.hpp"
#include "ev67/pipeline/front_end.hpp"
#include "ev67/pipeline/instruction.hpp"
#include "ev67/pipeline/predictor.hpp"
#include "ev67/pipeline/store_queue.hpp"

namespace ev67 {

class Pipeline {
public:
    Pipeline(Host& host, Activity& activity, Observer& observer)
        : host_(host), activity_(activity), observer_(observer), memory_(activity.bcache_misses) {}

    // The emulator is about to execute this. `address` matters for memory accesses only.
    void step(uint64_t pc, Instruction instruction, uint64_t address);
    // The same, but quicker, where the last step was of a known kind and is the word before `pc`.
    template <Kind kPrevious, bool kIsAccess>
    void step_after(uint64_t pc, Instruction instruction, uint64_t address);
    // The emulator will not execute the last step after all, or will not report the next one.
    void abandon_step() { executing_ = false; }
    // The last step trapped.
    void trap(Trap trap);
    // An interrupt or an Istream fault takes the processor away before it executes `pc`.
    void redirect(uint64_t pc);
    // The data address of the last step, abandoned or not, if that was at `pc`; otherwise 0.
    uint64_t address_of_step_at(uint64_t pc) const {
        return current_.pc == pc ? current_.data_address() : 0;
    }
    // When the instruction after the last finished one is fetched.
    Cycle next_fetch() const { return front_.next_fetch(); }
    // Nothing more is fetched until all that is in flight has retired.
    void drain() { front_.refetch_at(activity_.cycles + 1); }

    void flush_tlbs(uint64_t address_space);
    void invalidate_page(uint64_t address);

private:
    struct Step {
        uint64_t pc;
        Instruction instruction;
        uint64_t address;

        uint64_t data_address() const { return instruction.accesses_memory() ? address : 0; }
    };

    // right_path.hpp and pipeline.cpp.
    void begin_step(uint64_t pc, Instruction instruction, uint64_t address, bool is_access);
    void finish_step(uint64_t next_pc);
    void execute(const Step& step, Kind kind, uint64_t next_pc);
    void execute_alone(const Step& step);
    void take_trap(const Step& step, Trap trap);
    Cycle fetch_and_issue(const Step& step);
    Cycle execute_load(const Step& step, Cycle issue);
    void execute_transfer(const Step& step, Cycle issue, uint64_t next_pc);
    void execute_pal_transfer(const Step& step, Cycle issue, uint64_t next_pc);
    Cycle retire_cycle(Cycle issue, Cycle latency) const;
    void retire(const Step& step, Cycle issue, Cycle latency, bool taken = false,
                bool first_half = false);
    void show_retired(const Step& step, Cycle delay, Cycle latency, bool taken, bool first_half);
    bool count_fetch() {
        return ++activity_.fetched >= activity_.observe_from_fetch ||
               activity_.cycles >= activity_.observe_from_cycle;
    }

    // aborts.cpp: mispredicts, traps and the wrong paths after them.
    void mispredict(const Step& step, Cycle issue, uint64_t predicted_pc, bool taken);
    void abort(const Step& step, Cycle issue, Trap trap, bool load_store_order = false);
    void fetch_wrong_path(uint64_t pc, BranchPredictor::History history, Cycle kill);

    // tb_miss.cpp: what PALcode does on a TB miss, which the emulator hides.
    void itb_miss(uint64_t pc);
    void dtb_miss(const Step& step);
    void run_pal_flow(uint64_t entry, std::span<const Instruction> flow, uint64_t pte);

    Host& host_;
    Activity& activity_;
    Observer& observer_;

    Step current_{};
    bool executing_ = false;
    bool kernel_called_palcode_ = false;
    uint64_t fetch_line_ = 0;
    uint64_t fetch_page_ = 0;
    FrontEnd front_;
    std::array<Cycle, kRegisterCount> ready_{};

    ReturnStack returns_;
    Tlb itb_;
    Tlb dtb_;
    StoreQueue stores_;
    BranchPredictor branches_;
    JumpPredictor jumps_;
    Memory memory_;
    DecodeCache decoded_;
};

}  // namespace ev67
