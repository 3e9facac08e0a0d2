// SPDX-License-Identifier: GPL-2.0
// Tasks and symbols. Asking the host takes far longer than decoding an entry, so answers are kept.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "perfx/vpa-dtl/decode/entry.hpp"

namespace perfx::dtl {

using Task = vpa_dtl_task;
constexpr Task unknown_task{-1, -1};
constexpr Task idle_task{0, 0};

// Who was last seen on a CPU.
struct Witness {
    Task task = unknown_task;
    // Every context switch is on record, so the task is still there.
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
struct Place {
    std::string symbol, object;
    bool user_mode;

    auto operator<=>(const Place&) const = default;
};

// An address, with its symbol's index in Names::places() and that symbol's addresses.
struct Location {
    std::uint64_t start = 0, end = 0;
    std::uint32_t place = 0;
};

// A hash table of fixed size in which a new key takes the place of an old one.
template <typename Value, unsigned index_bits>
class Memo {
public:
    struct Slot {
        std::uint64_t key = 0;
        // Never 0 for a slot in use.
        std::uint64_t context = 0;
        Value value{};

        bool holds(std::uint64_t k, std::uint64_t c) const { return key == k && context == c; }
    };

    Slot& slot(std::uint64_t key, std::uint64_t context) {
        constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
        return slots_[(key + (context << 24)) * golden_ratio >> (64 - index_bits)];
    }

private:
    std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << index_bits);
};

// Gives equal values one index, counting from 0.
template <typename Value>
class Interned {
public:
    std::uint32_t index_of(Value value) {
        const auto [position, added] = indexes_.try_emplace(std::move(value), values_.size());
        if (added) {
            values_.push_back(&position->first);
        }
        return position->second;
    }
    const Value& operator[](std::uint32_t index) const { return *values_[index]; }

private:
    std::map<Value, std::uint32_t> indexes_;
    std::vector<const Value*> values_;
};

class Names {
public:
    explicit Names(const vpa_dtl_host& host) : host_(host) {}

    // The entry does not say whom it interrupted. Without context switches to go by, only two cases
    // are clear: none but the idle task cedes a CPU, and user code belongs to the task last seen on
    // that CPU if that task has code at that address.
    Task task_of(Entry entry, const Witness& witness) {
        if (witness.certain) {
            return witness.task;
        }
        if (entry.user_mode()) {
            return witness.task.tid > 0 && is_mapped(witness.task, entry.srr0()) ? witness.task
                                                                                 : unknown_task;
        }
        return entry.preempt_reason() == preempt_cede ? idle_task : unknown_task;
    }

    // An index into tasks(). A task that changes its name gets a new one.
    std::uint32_t task_index(Task task) {
        const auto tid = static_cast<std::uint32_t>(task.tid);
        auto& slot = task_memo_.slot(tid, user_epoch_);
        if (!slot.holds(tid, user_epoch_)) {
            slot = {tid, user_epoch_, look_up_task(task)};
        }
        return slot.value;
    }

    // Where the CPU had stopped.
    const Location& locate(Task task, Entry entry) {
        const std::uint64_t ip = entry.srr0();
        const std::uint64_t context = entry.user_mode() ? user_context(task) : kernel_epoch_;
        auto& slot = location_memo_.slot(ip >> block_bits, context);
        if (!slot.holds(ip >> block_bits, context) || ip < slot.value.start ||
            ip >= slot.value.end) {
            return locate_exactly(slot, task, entry, context);
        }
        return slot.value;
    }

    // "symbol+0x18", or the bare address.
    std::string describe(const Location& location, std::uint64_t ip) const;

    void forget(bool kernel) { (kernel ? kernel_epoch_ : user_epoch_) += epoch_step; }

    const Interned<TaskName>& tasks() const { return tasks_; }
    const Interned<Place>& places() const { return places_; }

private:
    // Neighbouring instructions share a slot.
    static constexpr unsigned block_bits = 6;
    static constexpr unsigned page_bits = 12;
    // An epoch leaves room for a thread id, and for a bit that tells user from kernel.
    static constexpr std::uint64_t epoch_step = 1ULL << 33;

    std::uint64_t user_context(Task task) const {
        return user_epoch_ | static_cast<std::uint32_t>(task.tid);
    }

    bool is_mapped(Task task, std::uint64_t ip) {
        auto& slot = mapping_memo_.slot(ip >> page_bits, user_context(task));
        if (!slot.holds(ip >> page_bits, user_context(task))) {
            slot = {ip >> page_bits, user_context(task), host_.is_mapped(host_.context, task, ip)};
        }
        return slot.value;
    }

    std::uint32_t look_up_task(Task task);
    using LocationMemo = Memo<Location, 15>;
    const Location& locate_exactly(LocationMemo::Slot& block, Task task, Entry entry,
                                   std::uint64_t context);
    Location look_up_location(Task task, std::uint64_t ip, bool user_mode);

    vpa_dtl_host host_;
    std::uint64_t kernel_epoch_ = epoch_step;
    std::uint64_t user_epoch_ = epoch_step | epoch_step >> 1;
    Memo<bool, 12> mapping_memo_;
    Memo<std::uint32_t, 12> task_memo_;
    LocationMemo location_memo_;
    LocationMemo address_memo_;
    Interned<TaskName> tasks_;
    Interned<Place> places_;
};

std::string hexadecimal(std::uint64_t value);

}  // namespace perfx::dtl
