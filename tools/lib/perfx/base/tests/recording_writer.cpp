// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/tests/recording_writer.hpp"

#include <cerrno>
#include <cstring>
#include <system_error>

namespace perfx::testing {
namespace {

constexpr std::uint32_t kAttr = 64, kFinishedRound = 68, kAuxtrace = 71, kFeature = 80;
constexpr unsigned kHostname = 3, kArch = 6, kNrCpus = 7, kEventDesc = 12, kAuxtraceIndex = 18,
                   kLastFeature = 32;
constexpr std::uint64_t kMagic = 0x32454c4946524550;
constexpr std::uint64_t kFileHeaderSize = 104;
// The size of perf_event_attr in Linux 6.12.
constexpr std::uint64_t kAttrSize = 136;

std::size_t padded_size(const std::string& text) { return text.size() / 8 * 8 + 8; }

void check_written(bool written) {
    if (!written)
        throw std::system_error(errno, std::generic_category(), "cannot write the recording");
}

}  // namespace

Bytes& Bytes::number(std::uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        data += static_cast<char>(value >> 8 * (order_ == std::endian::big ? size - 1 - i : i));
    return *this;
}

Bytes& Bytes::add(const std::string& more) {
    data += more;
    return *this;
}

Bytes& Bytes::zeros_until(std::size_t size) {
    data.resize(size);
    return *this;
}

Bytes& Bytes::text(const std::string& value) {
    const std::size_t end = data.size() + padded_size(value);
    return add(value).zeros_until(end);
}

Bytes& Bytes::counted_text(const std::string& value) { return u32(padded_size(value)).text(value); }

Bytes& Bytes::attribute(const perf_event_attr& attr) {
    // The bit fields follow read_format. The other byte order allots them from the other end.
    std::uint64_t native = 0, flags = 0;
    std::memcpy(&native, reinterpret_cast<const char*>(&attr) + 40, sizeof(native));
    for (unsigned bit = 0; bit < 64; bit++)
        flags |= (native >> bit & 1) << (order_ == std::endian::native ? bit : 63 - bit);
    const std::size_t end = data.size() + kAttrSize;
    u32(attr.type).u32(kAttrSize).u64(attr.config).u64(attr.sample_period).u64(attr.sample_type);
    return u64(attr.read_format).u64(flags).u64(0).u64(attr.config1).zeros_until(end);
}

Bytes& Bytes::sample_start(std::uint64_t sample_type, const SampleFields& fields) {
    const auto put = [&](std::uint64_t field, std::uint64_t value) {
        number(value, sample_type & field ? 8 : 0);
    };
    put(PERF_SAMPLE_IDENTIFIER, fields.id);
    put(PERF_SAMPLE_IP, fields.ip);
    sample_id(sample_type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME), fields);
    put(PERF_SAMPLE_ADDR, 0);
    sample_id(sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU), fields);
    put(PERF_SAMPLE_PERIOD, fields.period);
    return *this;
}

Bytes& Bytes::sample_id(std::uint64_t sample_type, const SampleFields& fields) {
    const auto put = [&](std::uint64_t field, std::uint64_t value, unsigned size) {
        number(value, sample_type & field ? size : 0);
    };
    put(PERF_SAMPLE_TID, fields.pid, 4);
    put(PERF_SAMPLE_TID, fields.tid, 4);
    put(PERF_SAMPLE_TIME, fields.time, 8);
    put(PERF_SAMPLE_ID, fields.id, 8);
    put(PERF_SAMPLE_STREAM_ID, fields.stream_id, 8);
    put(PERF_SAMPLE_CPU, fields.cpu, 4);
    put(PERF_SAMPLE_CPU, 0, 4);
    put(PERF_SAMPLE_IDENTIFIER, fields.id, 8);
    return *this;
}

std::string Bytes::as_record(std::uint32_t type, std::uint16_t misc) const {
    return Bytes(order_).u32(type).u16(misc).u16(8 + data.size()).add(data).data;
}

RecordingWriter::RecordingWriter(RecordingFormat format, std::FILE* out)
    : format_(std::move(format)), out_(out) {
    if (format_.pipe) {
        write(bytes().u64(kMagic).u64(16).data);
        for (std::uint64_t id = 1; const RecordedEvent& event : format_.events)
            write(bytes().attribute(event.attr).u64(id++).as_record(kAttr));
        for (const auto& [feature, content] : features())
            write(bytes().u64(feature).add(content.data).as_record(kFeature));
        write(bytes().u64(kLastFeature).as_record(kFeature));
    } else {
        write_file_header(0);
    }
    data_offset_ = position_;
}

std::map<unsigned, Bytes> RecordingWriter::features() const {
    Bytes events = bytes().u32(format_.events.size()).u32(kAttrSize);
    for (std::uint64_t id = 1; const RecordedEvent& event : format_.events)
        events.attribute(event.attr).u32(1).counted_text(event.name).u64(id++);
    std::map<unsigned, Bytes> all{{kHostname, bytes().counted_text("test")},
                                  {kArch, bytes().counted_text(format_.arch)},
                                  {kNrCpus, bytes().u32(format_.cpus).u32(format_.cpus)},
                                  {kEventDesc, events}};
    if (format_.arch.empty())
        all.erase(kArch);
    if (!auxtrace_offsets_.empty()) {
        Bytes& index = all[kAuxtraceIndex] = bytes().u64(auxtrace_offsets_.size());
        for (const std::uint64_t offset : auxtrace_offsets_)
            index.u64(offset).u64(48);
    }
    return all;
}

void RecordingWriter::write_file_header(std::uint64_t data_size) {
    const std::uint64_t count = format_.events.size();
    const std::uint64_t attributes = kFileHeaderSize + 8 * count, each = kAttrSize + 16;
    std::uint64_t feature_bits = 0;
    for (const auto& [feature, content] : features())
        feature_bits |= 1ULL << feature;
    Bytes header = bytes().u64(kMagic).u64(kFileHeaderSize).u64(each);
    header.u64(attributes).u64(count * each).u64(attributes + count * each).u64(data_size);
    header.u64(0).u64(0).u64(feature_bits).zeros_until(kFileHeaderSize);
    for (std::uint64_t id = 1; id <= count; id++)
        header.u64(id);
    for (std::uint64_t i = 0; i < count; i++)
        header.attribute(format_.events[i].attr).u64(kFileHeaderSize + 8 * i).u64(8);
    write(header.data);
}

void RecordingWriter::write(const std::string& data) {
    check_written(std::fwrite(data.data(), 1, data.size(), out_) == data.size());
    position_ += data.size();
}

void RecordingWriter::side_band(std::uint32_t type, std::uint16_t misc, Bytes body,
                                const SampleFields& fields) {
    write(body.sample_id(format_.events.front().attr.sample_type, fields).as_record(type, misc));
}

void RecordingWriter::comm(const SampleFields& task, const std::string& name, std::uint16_t misc) {
    side_band(PERF_RECORD_COMM, misc, bytes().u32(task.pid).u32(task.tid).text(name), task);
}

void RecordingWriter::mmap(const SampleFields& task, std::uint64_t start, std::uint64_t size,
                           std::uint64_t file_offset, const std::string& path, std::uint16_t misc) {
    side_band(PERF_RECORD_MMAP, misc,
              bytes().u32(task.pid).u32(task.tid).u64(start).u64(size).u64(file_offset).text(path),
              task);
}

void RecordingWriter::auxtrace(std::uint32_t cpu, std::uint64_t offset,
                               const std::string& payload) {
    auxtrace_offsets_.push_back(position_);
    Bytes body = bytes().u64(payload.size()).u64(offset).u64(0);
    write(body.u32(cpu).u32(-1).u32(cpu).u32(0).as_record(kAuxtrace) + payload);
}

void RecordingWriter::end_round() { write(bytes().as_record(kFinishedRound)); }

void RecordingWriter::finish() {
    if (!format_.pipe) {
        const std::uint64_t data_size = position_ - data_offset_;
        const std::map<unsigned, Bytes> all = features();
        Bytes table = bytes();
        std::string sections;
        for (const auto& [feature, content] : all) {
            table.u64(position_ + 16 * all.size() + sections.size()).u64(content.data.size());
            sections += content.data;
        }
        write(table.add(sections).data);
        std::rewind(out_);
        write_file_header(data_size);
    }
    check_written(std::fflush(out_) == 0);
}

}  // namespace perfx::testing
