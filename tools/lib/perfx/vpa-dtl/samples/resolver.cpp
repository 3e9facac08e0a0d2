// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/names.hpp"

#include <charconv>

namespace perfx::dtl {
namespace {

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

std::uint32_t Names::look_up_task(Task task) {
    const char* comm = task.tid != -1 ? host_.comm(host_.context, task) : nullptr;
    return tasks_.index_of({task.pid, task.tid, or_empty(comm)});
}

// For a block that is new, was displaced, or is not all one symbol's.
const Location& Names::locate_exactly(LocationMemo::Slot& block, Task task, Entry entry,
                                      std::uint64_t context) {
    const std::uint64_t ip = entry.srr0();
    auto& slot = address_memo_.slot(ip, context);
    if (!slot.holds(ip, context)) {
        slot = {ip, context, look_up_location(task, ip, entry.user_mode())};
    }
    block = {ip >> block_bits, context, slot.value};
    return block.value;
}

Location Names::look_up_location(Task task, std::uint64_t ip, bool user_mode) {
    if (user_mode && task.tid == -1) {
        return {0, UINT64_MAX, places_.index_of({"", "", user_mode})};
    }
    const vpa_dtl_place place = host_.locate(host_.context, task, ip, user_mode);
    const std::uint32_t index =
        places_.index_of({or_empty(place.symbol), or_empty(place.object), user_mode});
    return place.symbol != nullptr ? Location{place.start, place.end, index}
                                   : Location{ip, ip + 1, index};
}

std::string Names::describe(const Location& location, std::uint64_t ip) const {
    const std::string& symbol = places_[location.place].symbol;
    return symbol.empty() ? hexadecimal(ip) : symbol + "+" + hexadecimal(ip - location.start);
}

std::string hexadecimal(std::uint64_t value) {
    char digits[16];
    return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), value, 16).ptr);
}

}  // namespace perfx::dtl
