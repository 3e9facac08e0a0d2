// SPDX-License-Identifier: GPL-2.0
// Writes what the vpa_dtl driver and perf record would. It shares no layout with the decoder.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <span>
#include <string>

#include "perfx/base/tests/recording_writer.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl::testing {

struct Fields {
    std::uint8_t dispatch_reason = 7;
    std::uint8_t preempt_reason = 4;
    std::uint16_t processor_id = 0;
    std::uint32_t enqueue_to_dispatch = 0;
    std::uint32_t ready_to_enqueue = 0;
    std::uint32_t waiting_to_ready = 0;
    std::uint64_t timebase = 0;
    std::uint64_t fault_addr = 0;
    std::uint64_t srr0 = 0xc000000000001000;
    std::uint64_t srr1 = 0x8000000000009033;
};

constexpr std::uint64_t kUserMsr = 0x800000000000f033;
constexpr std::uint64_t kKernelText = 0xc000000000000000;

// Returns the 48 bytes of an entry.
std::string encode(const Fields& fields);

struct Layout {
    bool pipe = false;
    bool big_endian = false;
    // The streams' headers are as after perf inject on another kind of machine.
    bool header_in_other_order = false;
    std::uint32_t cpus = 4;
    std::uint64_t ring_size = 128 << 10;
    std::uint64_t boot_tb = 21'349'649'546'353'231;
    std::uint64_t tb_freq = 512'000'000;
    bool poll_records = true;
    bool switch_events = false;
    // perf reads the ring as soon as it wraps, so that no pad is in the middle of a record.
    bool drain_at_wrap = false;
    std::uint64_t config = 7;
    // Unless it is 0, the wall clock showed this many ns since the Epoch at that timebase.
    std::uint64_t wall_time = 0;
    std::uint64_t wall_timebase = 0;
};

class Encoder {
public:
    // `out` must be seekable, unless the layout is a pipe's.
    Encoder(const Layout& layout, std::FILE* out);

    // The conversion is exact, by 128-bit arithmetic.
    std::uint64_t time_of(std::uint64_t timebase) const;

    // The driver copies entries to a CPU's ring. Unlike the real one, it loses none at a wrap.
    void poll(std::uint32_t cpu, std::uint64_t time, std::span<const Fields> entries,
              perfx_dtl_task task = {0, 0});
    // perf moves at most `limit` bytes from a CPU's ring to the file.
    void drain(std::uint32_t cpu, std::size_t limit = SIZE_MAX);
    // The driver has overwritten a whole lap of a CPU's ring before perf has read it.
    void lose_lap(std::uint32_t cpu) { rings_[cpu].undrained.erase(0, layout_.ring_size); }
    std::size_t undrained(std::uint32_t cpu) { return rings_[cpu].undrained.size(); }
    void end_round() { writer_.end_round(); }

    // A task that exists from the start, with code at [start, end).
    void add_task(perfx_dtl_task task, const std::string& comm, std::uint64_t start,
                  std::uint64_t end);
    void switch_task(std::uint32_t cpu, std::uint64_t time, perfx_dtl_task from, perfx_dtl_task to);

    // Drains every ring. The result lacks only a descriptor.
    perfx_dtl_file finish();

private:
    struct Ring {
        std::uint64_t head = 0;
        std::string undrained;
    };

    void add_to_ring(std::uint32_t cpu, std::uint64_t time, perfx_dtl_task task,
                     const std::string& data);

    Layout layout_;
    perfx::testing::RecordingWriter writer_;
    std::map<std::uint32_t, Ring> rings_;
};

}  // namespace perfx::dtl::testing
