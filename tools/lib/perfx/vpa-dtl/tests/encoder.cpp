// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/tests/encoder.hpp"

namespace perfx::dtl::testing {
namespace {

using perfx::testing::Bytes;
using perfx::testing::RecordingFormat;
using perfx::testing::SampleFields;

constexpr std::uint32_t kAuxtraceInfo = 70, kAuxtraceTypeVpaDtl = 7;
constexpr std::uint64_t kDtlId = 1, kDummyId = 2;
constexpr std::uint64_t kSlot = 48;

std::endian byte_order(bool big) { return big ? std::endian::big : std::endian::little; }

RecordingFormat format_of(const Layout& layout) {
    perf_event_attr dtl{};
    dtl.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
                      PERF_SAMPLE_IDENTIFIER;
    dtl.sample_id_all = 1;
    perf_event_attr dummy = dtl;
    dtl.type = 10;
    dtl.config = layout.config;
    dtl.sample_period = 10'000'000;
    dummy.type = PERF_TYPE_SOFTWARE;
    dummy.config = PERF_COUNT_SW_DUMMY;
    dummy.sample_period = 1;
    dummy.context_switch = layout.switch_events;
    return {.events = {{"vpa_dtl/dtl_all/", dtl}, {"dummy:u", dummy}},
            .arch = layout.big_endian ? "ppc64" : "ppc64le",
            .cpus = layout.cpus,
            .pipe = layout.pipe,
            .order = byte_order(layout.big_endian)};
}

SampleFields sample_id(std::uint64_t id, std::uint32_t cpu, std::uint64_t time,
                       perfx_dtl_task task) {
    return {.id = id, .time = time, .pid = task.pid, .tid = task.tid, .cpu = cpu};
}

}  // namespace

std::string encode(const Fields& fields) {
    Bytes out(std::endian::big);
    out.u8(fields.dispatch_reason).u8(fields.preempt_reason).u16(fields.processor_id);
    out.u32(fields.enqueue_to_dispatch).u32(fields.ready_to_enqueue).u32(fields.waiting_to_ready);
    return out.u64(fields.timebase).u64(fields.fault_addr).u64(fields.srr0).u64(fields.srr1).data;
}

Encoder::Encoder(const Layout& layout, std::FILE* out)
    : layout_(layout), writer_(format_of(layout), out) {
    Bytes info = writer_.bytes().u32(kAuxtraceTypeVpaDtl).u32(0).u64(0);
    if (layout.wall_time != 0)
        info.u64(layout.wall_timebase).u64(layout.wall_time).u64(0);
    writer_.write(info.as_record(kAuxtraceInfo));
    writer_.mmap({.pid = -1}, kKernelText, 16 << 20, kKernelText, "[kernel.kallsyms]_text",
                 PERF_RECORD_MISC_KERNEL);
}

std::uint64_t Encoder::time_of(std::uint64_t timebase) const {
    return static_cast<unsigned __int128>(timebase - layout_.boot_tb) * 1'000'000'000 /
           layout_.tb_freq;
}

void Encoder::add_to_ring(std::uint32_t cpu, std::uint64_t time, perfx_dtl_task task,
                          const std::string& data) {
    Ring& ring = rings_[cpu];
    if (layout_.poll_records && !data.empty()) {
        writer_.side_band(PERF_RECORD_AUX, 0,
                          writer_.bytes().u64(ring.head).u64(data.size()).u64(0),
                          sample_id(kDtlId, cpu, time, task));
    }
    ring.head += data.size();
    ring.undrained += data;
}

void Encoder::poll(std::uint32_t cpu, std::uint64_t time, std::span<const Fields> entries,
                   perfx_dtl_task task) {
    const Ring& ring = rings_[cpu];
    const std::uint64_t pad_size = layout_.ring_size - (layout_.ring_size - 32) / kSlot * kSlot;
    std::string data;
    if (ring.head == 0 && !entries.empty()) {
        data = Bytes(byte_order(layout_.big_endian != layout_.header_in_other_order))
                   .u64(layout_.boot_tb)
                   .u64(layout_.tb_freq)
                   .zeros_until(kSlot)
                   .data;
    }
    for (const Fields& fields : entries) {
        if ((ring.head + data.size() + pad_size) % layout_.ring_size == 0) {
            add_to_ring(cpu, time, task, data);
            add_to_ring(cpu, time, task, std::string(pad_size, '\0'));
            data.clear();
            if (layout_.drain_at_wrap)
                drain(cpu);
        }
        data += encode(fields);
    }
    add_to_ring(cpu, time, task, data);
}

void Encoder::drain(std::uint32_t cpu, std::size_t limit) {
    Ring& ring = rings_[cpu];
    if (const std::string payload = ring.undrained.substr(0, limit); !payload.empty()) {
        writer_.auxtrace(cpu, ring.head - ring.undrained.size(), payload);
        ring.undrained.erase(0, limit);
    }
}

void Encoder::add_task(perfx_dtl_task task, const std::string& comm, std::uint64_t start,
                       std::uint64_t end) {
    writer_.comm(sample_id(0, 0, 0, task), comm);
    writer_.mmap(sample_id(0, 0, 0, task), start, end - start, 0, "/opt/encoder/worker");
}

void Encoder::switch_task(std::uint32_t cpu, std::uint64_t time, perfx_dtl_task from,
                          perfx_dtl_task to) {
    writer_.side_band(PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT,
                      writer_.bytes().u32(to.pid).u32(to.tid),
                      sample_id(kDummyId, cpu, time, from));
    writer_.side_band(PERF_RECORD_SWITCH_CPU_WIDE, 0, writer_.bytes().u32(from.pid).u32(from.tid),
                      sample_id(kDummyId, cpu, time, to));
}

perfx_dtl_file Encoder::finish() {
    for (const auto& [cpu, ring] : rings_)
        drain(cpu);
    const perfx_dtl_file file{.fd = -1,
                              .begin = writer_.data_offset(),
                              .end = layout_.pipe ? 0 : writer_.position(),
                              .is_pipe = layout_.pipe,
                              .swapped = byte_order(layout_.big_endian) != std::endian::native,
                              .time_from_end = 24,
                              .cpu_from_end = 16,
                              .event_config = layout_.config,
                              .poll_period = 10'000'000};
    writer_.finish();
    return file;
}

}  // namespace perfx::dtl::testing
