// SPDX-License-Identifier: GPL-2.0
#include "ev67/counters/interrupt_log.hpp"

#include <ostream>

namespace ev67 {

void InterruptLog::taken(uint64_t pc, uint64_t retired) {
    interrupts_++;
    for (unsigned circumstance = 0; circumstance < kCircumstances; circumstance++)
        circumstances_[circumstance] += noted_ >> circumstance & 1;
    noted_ = 0;
    handler_ = Handler{pc, retired, all_drains_};
}

void InterruptLog::left_palcode(uint64_t pc, uint64_t retired) {
    if (!handler_)
        return;
    // The interrupted instruction may be the handler's own first one.
    if (!handler_->entered) {
        handler_->entered = true;
    } else if (pc == handler_->return_pc) {
        measured_++;
        instructions_ += retired - handler_->retired_before;
        drains_ += all_drains_ - handler_->drains_before;
        handler_.reset();
    }
}

void InterruptLog::write_header(std::ostream& out) {
    out << "cpu,interrupts,measured,instructions,at_entry,while_disabled,across_stop,"
           "across_reload,across_mode_switch,across_task_switch,drains,all_drains\n";
}

void InterruptLog::write_row(std::ostream& out, unsigned cpu) const {
    out << cpu << ',' << interrupts_ << ',' << measured_ << ',' << instructions_;
    for (const uint64_t count : circumstances_)
        out << ',' << count;
    out << ',' << drains_ << ',' << all_drains_ << '\n';
}

}  // namespace ev67
