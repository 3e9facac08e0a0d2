// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/tests/encoder.hpp"

#include <bit>
#include <cerrno>
#include <system_error>

namespace perfx::dtl::testing {
namespace {

enum RecordType : std::uint32_t {
    record_mmap = 1,
    record_comm = 3,
    record_aux = 11,
    record_switch_cpu_wide = 15,
    record_attr = 64,
    record_finished_round = 68,
    record_auxtrace_info = 70,
    record_auxtrace = 71,
    record_feature = 80,
};
enum Feature : unsigned {
    hostname = 3,
    arch = 6,
    nrcpus = 7,
    event_desc = 12,
    auxtrace = 18,
    last = 32
};

constexpr std::uint16_t misc_kernel = 1;
constexpr std::uint16_t misc_user = 2;
constexpr std::uint16_t misc_switch_out = 1 << 13;
constexpr std::uint64_t magic = 0x32454c4946524550;
constexpr std::uint64_t file_header_size = 104;
constexpr std::uint64_t attribute_size = 136;
constexpr std::uint64_t dtl_id = 1;
constexpr std::uint64_t dummy_id = 2;
constexpr std::uint64_t slot = 48;

void append(std::string& out, std::uint64_t value, unsigned size, bool big_endian) {
    for (unsigned i = 0; i < size; i++) {
        out += static_cast<char>(value >> 8 * (big_endian ? size - 1 - i : i));
    }
}

}  // namespace

class Encoder::Bytes {
public:
    explicit Bytes(bool big_endian) : big_endian_(big_endian) {}

    Bytes& u16(std::uint64_t value) { return number(value, 2); }
    Bytes& u32(std::uint64_t value) { return number(value, 4); }
    Bytes& u64(std::uint64_t value) { return number(value, 8); }
    Bytes& task(vpa_dtl_task task) { return u32(task.pid).u32(task.tid); }
    Bytes& zeros_until(std::size_t size) {
        data.resize(size);
        return *this;
    }
    // Terminated, and padded to whole words.
    Bytes& text(const std::string& text) {
        const std::size_t end = data.size() + padded(text);
        data += text;
        return zeros_until(end);
    }
    Bytes& counted_text(const std::string& value) { return u32(padded(value)).text(value); }
    Bytes& add(const Bytes& more) {
        data += more.data;
        return *this;
    }

    std::string data;

private:
    static std::size_t padded(const std::string& text) { return text.size() / 8 * 8 + 8; }
    Bytes& number(std::uint64_t value, unsigned size) {
        append(data, value, size, big_endian_);
        return *this;
    }

    bool big_endian_;
};

std::string encode(const Fields& fields) {
    std::string out;
    out.reserve(slot);
    for (const auto& [value, size] :
         std::initializer_list<std::pair<std::uint64_t, unsigned>>{{fields.dispatch_reason, 1},
                                                                   {fields.preempt_reason, 1},
                                                                   {fields.processor_id, 2},
                                                                   {fields.enqueue_to_dispatch, 4},
                                                                   {fields.ready_to_enqueue, 4},
                                                                   {fields.waiting_to_ready, 4},
                                                                   {fields.timebase, 8},
                                                                   {fields.fault_addr, 8},
                                                                   {fields.srr0, 8},
                                                                   {fields.srr1, 8}}) {
        append(out, value, size, true);
    }
    return out;
}

Encoder::Encoder(const Layout& layout, std::FILE* out) : layout_(layout), out_(out) {
    if (layout.pipe) {
        write(bytes().u64(magic).u64(16).data);
        write_record(record_attr, 0, attribute(false).u64(dtl_id));
        write_record(record_attr, 0, attribute(true).u64(dummy_id));
        for (const auto& [feature, content] : features()) {
            if (feature != auxtrace) {
                write_record(record_feature, 0, bytes().u64(feature).add(content));
            }
        }
        write_record(record_feature, 0, bytes().u64(last));
    } else {
        write_file_header(0);
    }
    data_offset_ = position_;
    write_record(record_auxtrace_info, 0, bytes().u32(7).u32(0).u64(0));
    write_record(record_mmap, misc_kernel,
                 bytes()
                     .task({-1, 0})
                     .u64(kernel_text)
                     .u64(16 << 20)
                     .u64(kernel_text)
                     .text("[kernel.kallsyms]_text")
                     .add(sample_id(0, 0, {0, 0}, 0)));
}

Encoder::Bytes Encoder::bytes() const { return Bytes(layout_.big_endian); }

Encoder::Bytes Encoder::attribute(bool dummy) const {
    constexpr std::uint64_t ip_tid_time_cpu_identifier = 0x10087;
    // Bit fields are allotted from the other end on a big-endian machine.
    const auto flag = [&](unsigned bit) { return 1ULL << (layout_.big_endian ? 63 - bit : bit); };
    const std::uint64_t sample_id_all = flag(18);
    const std::uint64_t context_switch = dummy && layout_.switch_events ? flag(26) : 0;
    return bytes()
        .u32(dummy ? 1 : 10)
        .u32(attribute_size)
        .u64(dummy ? 9 : 7)
        .u64(dummy ? 1 : 10'000'000)
        .u64(ip_tid_time_cpu_identifier)
        .u64(0)
        .u64(sample_id_all | context_switch)
        .zeros_until(attribute_size);
}

Encoder::Bytes Encoder::sample_id(std::uint32_t cpu, std::uint64_t time, vpa_dtl_task task,
                                  std::uint64_t id) const {
    return bytes().task(task).u64(time).u32(cpu).u32(0).u64(id);
}

std::map<unsigned, Encoder::Bytes> Encoder::features() const {
    Bytes index = bytes().u64(chunk_offsets_.size());
    for (const std::uint64_t offset : chunk_offsets_) {
        index.u64(offset).u64(48);
    }
    return {{hostname, bytes().counted_text("encoder")},
            {arch, bytes().counted_text(layout_.big_endian ? "ppc64" : "ppc64le")},
            {nrcpus, bytes().u32(layout_.cpus).u32(layout_.cpus)},
            {event_desc, bytes()
                             .u32(2)
                             .u32(attribute_size)
                             .add(attribute(false))
                             .u32(1)
                             .counted_text("vpa_dtl/dtl_all/")
                             .u64(dtl_id)
                             .add(attribute(true))
                             .u32(1)
                             .counted_text("dummy:u")
                             .u64(dummy_id)},
            {auxtrace, index}};
}

void Encoder::write(const std::string& data) {
    if (std::fwrite(data.data(), 1, data.size(), out_) != data.size()) {
        throw std::system_error(errno, std::generic_category(), "cannot write the recording");
    }
    position_ += data.size();
}

void Encoder::write_record(std::uint32_t type, std::uint16_t misc, const Bytes& body) {
    write(bytes().u32(type).u16(misc).u16(8 + body.data.size()).add(body).data);
}

void Encoder::write_file_header(std::uint64_t data_size) {
    constexpr std::uint64_t ids = file_header_size;
    constexpr std::uint64_t attributes = ids + 16;
    constexpr std::uint64_t each = attribute_size + 16;
    std::uint64_t feature_bits = 0;
    for (const auto& [feature, content] : features()) {
        feature_bits |= 1ULL << feature;
    }
    write(bytes()
              .u64(magic)
              .u64(file_header_size)
              .u64(each)
              .u64(attributes)
              .u64(2 * each)
              .u64(attributes + 2 * each)
              .u64(data_size)
              .u64(0)
              .u64(0)
              .u64(feature_bits)
              .zeros_until(file_header_size)
              .u64(dtl_id)
              .u64(dummy_id)
              .add(attribute(false))
              .u64(ids)
              .u64(8)
              .add(attribute(true))
              .u64(ids + 8)
              .u64(8)
              .data);
}

void Encoder::write_features() {
    const std::map<unsigned, Bytes> all = features();
    Bytes table = bytes();
    Bytes sections = bytes();
    for (const auto& [feature, content] : all) {
        table.u64(position_ + 16 * all.size() + sections.data.size()).u64(content.data.size());
        sections.add(content);
    }
    write(table.add(sections).data);
}

std::uint64_t Encoder::time_of(std::uint64_t timebase) const {
    return static_cast<unsigned __int128>(timebase - layout_.boot_tb) * 1'000'000'000 /
           layout_.tb_freq;
}

void Encoder::add_to_ring(std::uint32_t cpu, std::uint64_t time, vpa_dtl_task task,
                          const std::string& data) {
    Ring& ring = rings_[cpu];
    if (layout_.poll_records && !data.empty()) {
        write_record(
            record_aux, 0,
            bytes().u64(ring.head).u64(data.size()).u64(0).add(sample_id(cpu, time, task, dtl_id)));
    }
    ring.head += data.size();
    ring.undrained += data;
}

void Encoder::poll(std::uint32_t cpu, std::uint64_t time, std::span<const Fields> entries,
                   vpa_dtl_task task) {
    const Ring& ring = rings_[cpu];
    const std::uint64_t pad_size = layout_.ring_size - (layout_.ring_size - 32) / slot * slot;
    std::string data;
    if (ring.head == 0 && !entries.empty()) {
        data = Bytes(layout_.big_endian != layout_.header_in_other_order)
                   .u64(layout_.boot_tb)
                   .u64(layout_.tb_freq)
                   .zeros_until(slot)
                   .data;
    }
    for (const Fields& fields : entries) {
        if ((ring.head + data.size() + pad_size) % layout_.ring_size == 0) {
            add_to_ring(cpu, time, task, data);
            add_to_ring(cpu, time, task, std::string(pad_size, '\0'));
            data.clear();
            if (layout_.drain_at_wrap) {
                drain(cpu);
            }
        }
        data += encode(fields);
    }
    add_to_ring(cpu, time, task, data);
}

void Encoder::drain(std::uint32_t cpu, std::size_t limit) {
    Ring& ring = rings_[cpu];
    const std::string payload = ring.undrained.substr(0, limit);
    if (payload.empty()) {
        return;
    }
    chunk_offsets_.push_back(position_);
    write_record(record_auxtrace, 0,
                 bytes()
                     .u64(payload.size())
                     .u64(ring.head - ring.undrained.size())
                     .u64(0)
                     .u32(cpu)
                     .u32(-1)
                     .u32(cpu)
                     .u32(0));
    write(payload);
    ring.undrained.erase(0, limit);
}

void Encoder::end_round() { write_record(record_finished_round, 0, bytes()); }

void Encoder::add_task(vpa_dtl_task task, const std::string& comm, std::uint64_t start,
                       std::uint64_t end) {
    const Bytes made_up = sample_id(0, 0, {0, 0}, 0);
    write_record(record_comm, 0, bytes().task(task).text(comm).add(made_up));
    write_record(record_mmap, misc_user,
                 bytes()
                     .task(task)
                     .u64(start)
                     .u64(end - start)
                     .u64(0)
                     .text("/opt/encoder/worker")
                     .add(made_up));
}

void Encoder::switch_task(std::uint32_t cpu, std::uint64_t time, vpa_dtl_task from,
                          vpa_dtl_task to) {
    write_record(record_switch_cpu_wide, misc_switch_out,
                 bytes().task(to).add(sample_id(cpu, time, from, dummy_id)));
    write_record(record_switch_cpu_wide, 0,
                 bytes().task(from).add(sample_id(cpu, time, to, dummy_id)));
}

vpa_dtl_file Encoder::finish() {
    for (const auto& [cpu, ring] : rings_) {
        drain(cpu);
    }
    vpa_dtl_file file{};
    file.fd = -1;
    file.begin = data_offset_;
    file.swapped = layout_.big_endian != (std::endian::native == std::endian::big);
    file.time_from_end = 24;
    file.cpu_from_end = 16;
    if (!layout_.pipe) {
        file.end = position_;
        write_features();
        std::rewind(out_);
        write_file_header(file.end - file.begin);
    }
    if (std::fflush(out_) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write the recording");
    }
    return file;
}

}  // namespace perfx::dtl::testing
