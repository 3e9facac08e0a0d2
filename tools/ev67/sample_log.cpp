// SPDX-License-Identifier: GPL-2.0
#include "ev67/sample_log.hpp"

#include <ostream>

namespace ev67 {

void SampleLog::picked(const Fetched& instruction) {
    open_ = Row{.pc = instruction.pc,
                .address = instruction.address,
                .latest_address = instruction.address};
}

void SampleLog::follow(const Fetched& instruction) {
    if (!open_ || instruction.fate == Fate::killed_early || instruction.fate == Fate::killed_late)
        return;
    open_->skid += !(instruction.pc & kPalMode) && instruction.fate != Fate::trapped &&
                   !instruction.first_half;
    if (instruction.pc == open_->pc)
        open_->latest_address = instruction.address;
}

void SampleLog::interrupted(uint64_t pc, uint64_t address) {
    if (!open_ || open_->interrupted_pc)
        return;
    open_->interrupted_pc = pc;
    if (pc == open_->pc && address)
        open_->latest_address = address;
}

void SampleLog::read(uint64_t pmpc) {
    if (!open_)
        return;
    open_->pmpc = pmpc;
    rows_.push_back(*open_);
    open_.reset();
}

void SampleLog::write_header(std::ostream& out) {
    out << "cpu,pmpc,pc,address,interrupted_pc,latest_address,skid\n";
}

void SampleLog::write_rows(std::ostream& out, unsigned cpu) const {
    for (const Row& row : rows_) {
        out << cpu << std::hex;
        for (const uint64_t address :
             {row.pmpc, row.pc, row.address, row.interrupted_pc, row.latest_address})
            out << ",0x" << address;
        out << std::dec << ',' << row.skid << '\n';
    }
}

}  // namespace ev67
