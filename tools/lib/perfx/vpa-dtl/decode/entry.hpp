// SPDX-License-Identifier: GPL-2.0
// One entry of the dispatch trace log, as the hypervisor writes it (LoPAR, "Dispatch Trace Log").
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "perfx/base/perf-data/records.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {

// A slot of a CPU's stream holds an entry, or at offset 0 the header.
constexpr std::size_t kSlotSize = PERFX_DTL_ENTRY_SIZE;

// The driver copies at most this many entries at a time; any older ones have been overwritten.
constexpr std::size_t kMaxEntriesPerPoll = 84;

// Stolen time is the sum of two waits of 32 bits.
constexpr std::uint64_t kMaxStolenTicks = 1ULL << 33;

constexpr std::uint8_t kPreemptCede = 2;
constexpr std::uint8_t kPreemptConfer = 3;

// The event's config when every kind of dispatch is logged.
constexpr std::uint64_t kLogAll = 0x7;

// A view of a slot's bytes. The three waits are in timebase ticks.
class Entry {
public:
    explicit Entry(const std::uint8_t* bytes) : bytes_(bytes) {}

    const std::uint8_t* bytes() const { return bytes_; }
    std::uint8_t dispatch_reason() const { return bytes_[0]; }
    std::uint8_t preempt_reason() const { return bytes_[1]; }
    std::uint16_t processor_id() const { return field<std::uint16_t>(2); }
    std::uint32_t enqueue_to_dispatch() const { return field<std::uint32_t>(4); }
    std::uint32_t ready_to_enqueue() const { return field<std::uint32_t>(8); }
    std::uint32_t waiting_to_ready() const { return field<std::uint32_t>(12); }
    std::uint64_t timebase() const { return field<std::uint64_t>(16); }
    std::uint64_t fault_addr() const { return field<std::uint64_t>(24); }
    std::uint64_t srr0() const { return field<std::uint64_t>(32); }
    std::uint64_t srr1() const { return field<std::uint64_t>(40); }

    // This is the kernel's own definition of steal time.
    std::uint64_t stolen() const {
        return std::uint64_t{enqueue_to_dispatch()} + ready_to_enqueue();
    }
    std::uint64_t waited() const { return stolen() + waiting_to_ready(); }
    // SRR1 holds the MSR, whose PR bit is set in user mode.
    bool user_mode() const { return (srr1() & 0x4000) != 0; }

private:
    template <typename Integer>
    Integer field(std::size_t offset) const {
        return load<Integer>(bytes_ + offset, std::endian::native != std::endian::big);
    }

    const std::uint8_t* bytes_;
};

// These return "unknown(N)" for a code that has no name.
std::string_view dispatch_reason_name(std::uint8_t code);
std::string_view preempt_reason_name(std::uint8_t code);

// Every field of an entry on one line. The fields that other versions of perf print come first,
// with their labels and in their order, which differs between the two commands.
class EntryLine {
public:
    enum class Style { script, dump };

    EntryLine(Entry entry, Style style);
    std::string_view text() const { return {buffer_, size_}; }

private:
    char buffer_[448];
    std::size_t size_ = 0;
};

}  // namespace perfx::dtl
