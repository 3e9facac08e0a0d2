// SPDX-License-Identifier: GPL-2.0
// Finds the task and the symbol of an entry. A lookup in perf takes far longer than decoding an
// entry, so the results are cached.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "perfx/vpa-dtl/decode/entry.hpp"

namespace perfx::dtl {

using Task = perfx_dtl_task;
constexpr Task kUnknownTask{-1, -1};
constexpr Task kIdleTask{0, 0};

// The task that the latest record of a CPU showed to be running.
struct RunningTask {
    Task task = kUnknownTask;
    // Every context switch is recorded, so the task is certainly still running.
    bool certain = false;
};

struct TaskName {
    std::int32_t pid, tid;
    std::string comm;

    bool known() const { return tid != -1; }
    // The name, or "[unknown]".
    std::string label() const { return known() ? comm : "[unknown]"; }
    auto operator<=>(const TaskName&) const = default;
};

// Either name is empty if it is not known.
struct Symbol {
    std::string name, object;
    bool user_mode;

    // Marks `text` as user or kernel code, as perf report does.
    std::string with_mode(const std::string& text) const {
        return (user_mode ? "[.] " : "[k] ") + text;
    }
    std::string label() const { return with_mode(name.empty() ? "[unknown]" : name); }
    auto operator<=>(const Symbol&) const = default;
};

// The addresses of a symbol, and its index in Resolver::symbols().
struct Location {
    std::uint64_t start = 0, end = 0;
    std::uint32_t symbol = 0;
};

// A direct-mapped cache: a new key replaces the one that has the same hash.
template <typename Value, unsigned index_bits>
class Cache {
public:
    struct Slot {
        std::uint64_t key = 0;
        // The context of a slot in use is never 0.
        std::uint64_t context = 0;
        Value value{};

        bool holds(std::uint64_t k, std::uint64_t c) const { return key == k && context == c; }
    };

    Slot& slot(std::uint64_t key, std::uint64_t context) {
        constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
        return slots_[(key + (context << 24)) * kGoldenRatio >> (64 - index_bits)];
    }

private:
    std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << index_bits);
};

// Gives equal values one index, counting from 0.
template <typename Value>
class InternTable {
public:
    std::uint32_t index_of(Value value) {
        const auto [position, added] = indexes_.try_emplace(std::move(value), values_.size());
        if (added)
            values_.push_back(&position->first);
        return position->second;
    }
    const Value& operator[](std::uint32_t index) const { return *values_[index]; }

private:
    std::map<Value, std::uint32_t> indexes_;
    std::vector<const Value*> values_;
};

class Resolver {
public:
    explicit Resolver(const perfx_dtl_callbacks& callbacks) : callbacks_(callbacks) {}

    // An entry does not name the task that it interrupted. Without context switches, only two cases
    // are clear: only the idle task cedes a CPU, and user code belongs to the task last seen on
    // that CPU if that task has code at that address.
    Task task_of(Entry entry, const RunningTask& running_task) {
        if (running_task.certain)
            return running_task.task;
        if (entry.user_mode()) {
            return running_task.task.tid > 0 && is_mapped(running_task.task, entry.srr0())
                       ? running_task.task
                       : kUnknownTask;
        }
        return entry.preempt_reason() == kPreemptCede ? kIdleTask : kUnknownTask;
    }

    // Returns an index into tasks(). A task that changes its name gets a new index.
    std::uint32_t task_index(Task task) {
        const auto tid = static_cast<std::uint32_t>(task.tid);
        auto& slot = task_cache_.slot(tid, user_epoch_);
        if (!slot.holds(tid, user_epoch_))
            slot = {tid, user_epoch_, look_up_task(task)};
        return slot.value;
    }

    // Returns the symbol in which the CPU had stopped.
    const Location& locate(Task task, Entry entry) {
        const std::uint64_t ip = entry.srr0();
        const std::uint64_t context = entry.user_mode() ? user_context(task) : kernel_epoch_;
        auto& slot = location_cache_.slot(ip >> kBlockBits, context);
        if (!slot.holds(ip >> kBlockBits, context) || ip < slot.value.start || ip >= slot.value.end)
            return locate_exactly(slot, task, entry, context);
        return slot.value;
    }

    // Returns what locate() has as `symbol`, for an entry in kernel mode. This cache is so small,
    // and keeps neighbours so close, that the kernel's hot code fits in the processor's own.
    std::uint32_t kernel_symbol(Task task, Entry entry) {
        const std::uint64_t block = entry.srr0() >> kBlockBits;
        const KernelBlock& slot = kernel_blocks_[block % kKernelBlocks];
        return slot.block == block && slot.epoch == kernel_epoch_ / kEpochStep
                   ? slot.symbol
                   : find_kernel_symbol(task, entry);
    }

    // Returns "symbol+0x18", or the bare address.
    std::string describe(const Location& location, std::uint64_t ip) const;

    void invalidate(bool kernel) { (kernel ? kernel_epoch_ : user_epoch_) += kEpochStep; }

    const InternTable<TaskName>& tasks() const { return tasks_; }
    const InternTable<Symbol>& symbols() const { return symbols_; }

private:
    // Neighbouring instructions share a slot.
    static constexpr unsigned kBlockBits = 6;
    static constexpr unsigned kPageBits = 12;
    // A change of epoch invalidates a cache. The low bits of an epoch are left for a thread id, and
    // for a bit that tells user from kernel.
    static constexpr std::uint64_t kEpochStep = 1ULL << 33;

    static constexpr std::size_t kKernelBlocks = 1 << 15;

    // A block of addresses that lies wholly in one symbol.
    struct KernelBlock {
        std::uint64_t block;
        std::uint32_t epoch;
        std::uint32_t symbol;
    };

    std::uint32_t find_kernel_symbol(Task task, Entry entry);

    std::uint64_t user_context(Task task) const {
        return user_epoch_ | static_cast<std::uint32_t>(task.tid);
    }

    bool is_mapped(Task task, std::uint64_t ip) {
        auto& slot = mapping_cache_.slot(ip >> kPageBits, user_context(task));
        if (!slot.holds(ip >> kPageBits, user_context(task))) {
            slot = {ip >> kPageBits, user_context(task),
                    callbacks_.is_mapped(callbacks_.context, task, ip)};
        }
        return slot.value;
    }

    std::uint32_t look_up_task(Task task);
    using LocationCache = Cache<Location, 15>;
    const Location& locate_exactly(LocationCache::Slot& block, Task task, Entry entry,
                                   std::uint64_t context);
    Location look_up_location(Task task, std::uint64_t ip, bool user_mode);

    perfx_dtl_callbacks callbacks_;
    std::uint64_t kernel_epoch_ = kEpochStep;
    std::uint64_t user_epoch_ = kEpochStep | kEpochStep >> 1;
    Cache<bool, 12> mapping_cache_;
    Cache<std::uint32_t, 12> task_cache_;
    LocationCache location_cache_;
    LocationCache address_cache_;
    std::vector<KernelBlock> kernel_blocks_ = std::vector<KernelBlock>(kKernelBlocks);
    InternTable<TaskName> tasks_;
    InternTable<Symbol> symbols_;
};

}  // namespace perfx::dtl
