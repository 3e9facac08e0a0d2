// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/resolver.hpp"

#include <fmt/format.h>

namespace perfx::dtl {
namespace {

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

std::uint32_t Resolver::look_up_task(Task task) {
    const char* comm = task.tid != -1 ? callbacks_.comm(callbacks_.context, task) : nullptr;
    return tasks_.index_of({task.pid, task.tid, or_empty(comm)});
}

std::uint32_t Resolver::find_kernel_symbol(Task task, Entry entry) {
    const Location& location = locate(task, entry);
    const std::uint64_t block = entry.srr0() >> kBlockBits;
    if (location.start <= block << kBlockBits && location.end >> kBlockBits > block) {
        kernel_blocks_[block % kKernelBlocks] = {
            block, static_cast<std::uint32_t>(kernel_epoch_ / kEpochStep), location.symbol};
    }
    return location.symbol;
}

// This is the slow path, for a block of addresses that is not cached or that spans symbols.
const Location& Resolver::locate_exactly(LocationCache::Slot& block, Task task, Entry entry,
                                         std::uint64_t context) {
    const std::uint64_t ip = entry.srr0();
    auto& slot = address_cache_.slot(ip, context);
    if (!slot.holds(ip, context))
        slot = {ip, context, look_up_location(task, ip, entry.user_mode())};
    block = {ip >> kBlockBits, context, slot.value};
    return block.value;
}

Location Resolver::look_up_location(Task task, std::uint64_t ip, bool user_mode) {
    if (user_mode && task.tid == -1)
        return {0, UINT64_MAX, symbols_.index_of({"", "", user_mode})};
    const perfx_dtl_symbol found = callbacks_.locate(callbacks_.context, task, ip, user_mode);
    const std::uint32_t index =
        symbols_.index_of({or_empty(found.symbol), or_empty(found.object), user_mode});
    return found.symbol != nullptr ? Location{found.start, found.end, index}
                                   : Location{ip, ip + 1, index};
}

std::string Resolver::describe(const Location& location, std::uint64_t ip) const {
    const std::string& symbol = symbols_[location.symbol].name;
    return symbol.empty() ? fmt::format("{:#x}", ip)
                          : fmt::format("{}+{:#x}", symbol, ip - location.start);
}

}  // namespace perfx::dtl
