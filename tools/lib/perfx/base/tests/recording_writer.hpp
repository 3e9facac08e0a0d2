// SPDX-License-Identifier: GPL-2.0
// Writes made-up recordings for tests and benchmarks, as perf record would. It follows
// perf_event_open(2) and perf.data-file-format.txt, and shares no layout with the code under test.
#pragma once

#include <linux/perf_event.h>

#include <bit>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace perfx::testing {

// Where and when a record was made. Each record has the fields that its event's sample_type names.
struct SampleFields {
    std::uint64_t id = 0;
    std::uint64_t stream_id = 0;
    std::uint64_t time = 0;
    std::int32_t pid = 0;
    std::int32_t tid = 0;
    std::uint32_t cpu = 0;
    std::uint64_t ip = 0;
    std::uint64_t period = 1;
};

// A string of bytes in either byte order. Each function appends.
class Bytes {
public:
    explicit Bytes(std::endian order = std::endian::native) : order_(order) {}

    Bytes& u8(std::uint64_t value) { return number(value, 1); }
    Bytes& u16(std::uint64_t value) { return number(value, 2); }
    Bytes& u32(std::uint64_t value) { return number(value, 4); }
    Bytes& u64(std::uint64_t value) { return number(value, 8); }
    Bytes& add(const std::string& more);
    Bytes& zeros_until(std::size_t size);
    // Text with its terminator, padded to whole words; and the same behind its length.
    Bytes& text(const std::string& value);
    Bytes& counted_text(const std::string& value);
    Bytes& attribute(const perf_event_attr& attr);

    // The fields of a sample that come before its read block, and those that end any other record.
    Bytes& sample_start(std::uint64_t sample_type, const SampleFields& fields);
    Bytes& sample_id(std::uint64_t sample_type, const SampleFields& fields);

    // These bytes as the body of a record, behind its header.
    std::string as_record(std::uint32_t type, std::uint16_t misc = 0) const;

    std::string data;

private:
    Bytes& number(std::uint64_t value, unsigned size);

    std::endian order_;
};

struct RecordedEvent {
    std::string name;
    perf_event_attr attr;
};

struct RecordingFormat {
    // The events get the ids 1, 2 and so on.
    std::vector<RecordedEvent> events;
    std::string arch = "x86_64";
    std::uint32_t cpus = 1;
    bool pipe = false;
    std::endian order = std::endian::native;
};

class RecordingWriter {
public:
    // `out` must be seekable, unless the format is a pipe's. All functions throw if it fails.
    RecordingWriter(RecordingFormat format, std::FILE* out);

    Bytes bytes() const { return Bytes(format_.order); }
    std::uint64_t data_offset() const { return data_offset_; }
    std::uint64_t position() const { return position_; }

    void write(const std::string& data);
    // A record of the kernel's that is no sample: it ends with the first event's sample id.
    void side_band(std::uint32_t type, std::uint16_t misc, Bytes body, const SampleFields& fields);
    void comm(const SampleFields& task, const std::string& name, std::uint16_t misc = 0);
    void mmap(const SampleFields& task, std::uint64_t start, std::uint64_t size,
              std::uint64_t file_offset, const std::string& path,
              std::uint16_t misc = PERF_RECORD_MISC_USER);
    // PERF_RECORD_AUXTRACE with the bytes at `offset` of a CPU's stream. It is added to the index.
    void auxtrace(std::uint32_t cpu, std::uint64_t offset, const std::string& payload);
    void end_round();

    // Completes a file's header and features.
    void finish();

private:
    std::map<unsigned, Bytes> features() const;
    void write_file_header(std::uint64_t data_size);

    RecordingFormat format_;
    std::FILE* out_;
    std::uint64_t position_ = 0;
    std::uint64_t data_offset_ = 0;
    std::vector<std::uint64_t> auxtrace_offsets_;
};

}  // namespace perfx::testing
