// SPDX-License-Identifier: GPL-2.0
// The C functions of sample-read.h.
#include "perfx/sample-read/format/capabilities.hpp"
#include "perfx/sample-read/read/reader.hpp"
#include "perfx/sample-read/read/targets.hpp"
#include "perfx/sample-read/record/kernel.hpp"
#include "perfx/sample-read/record/writer.hpp"

using namespace perfx::sample_read;
using perfx::guarded;

struct perfx_sample_read_reader : Reader {
    Targets targets{*this};
    std::string last_warning;
};

struct perfx_sample_read_writer : Writer {
    using Writer::Writer;
};

perfx_sample_read_reader* perfx_sample_read_reader__new(void) {
    return guarded([] { return new perfx_sample_read_reader; });
}

void perfx_sample_read_reader__delete(perfx_sample_read_reader* reader) { delete reader; }

int perfx_sample_read_reader__add_event(perfx_sample_read_reader* reader, const Event* event,
                                        const u64* ids, size_t nr) {
    return guarded([&] { reader->add_event(*event, {ids, nr}); });
}

void perfx_sample_read_reader__note_targets(perfx_sample_read_reader* reader, const void* record) {
    reader->targets.note(record);
}

int perfx_sample_read_reader__find_targets(perfx_sample_read_reader* reader, int fd, u64 start,
                                           u64 end, bool swapped) {
    return guarded([&] { reader->targets.look_ahead(perfx::FileSource(fd), start, end, swapped); });
}

void perfx_sample_read_reader__note_cmdline(perfx_sample_read_reader* reader,
                                            const char* const* argv, size_t argc, bool marked) {
    reader->note_cmdline({argv, argc}, marked);
}

bool perfx_sample_read_reader__is_raw(const perfx_sample_read_reader* reader) {
    return reader->is_raw();
}

bool perfx_sample_read_reader__is_inherited(const perfx_sample_read_reader* reader) {
    return reader->is_inherited();
}

int perfx_sample_read_reader__decode(perfx_sample_read_reader* reader, const Event* event,
                                     const void* record, Block* block) {
    return guarded([&] { *block = reader->decode(*event, record); });
}

int perfx_sample_read_reader__add_sample(perfx_sample_read_reader* reader, const Event* event,
                                         const void* record, const Origin* origin, Block* block) {
    return guarded([&] { *block = reader->sample(*event, record, *origin); });
}

void perfx_sample_read_reader__make_portable(perfx_sample_read_reader* reader, const Event* event,
                                             void* copy) {
    reader->make_portable(*event, copy);
}

int perfx_sample_read_reader__note_task(perfx_sample_read_reader* reader,
                                        perfx_sample_read_task what, u32 pid, u32 tid, u64 time) {
    return guarded([&] { reader->task(what, pid, tid, time); });
}

const char* perfx_sample_read_reader__warning(perfx_sample_read_reader* reader, u64 lost) {
    guarded([&] { reader->last_warning = reader->warning(lost); });
    return reader->last_warning.empty() ? nullptr : reader->last_warning.c_str();
}

perfx_sample_read_writer* perfx_sample_read_writer__new(size_t buffers, bool portable) {
    return guarded([&] { return new perfx_sample_read_writer(buffers, portable); });
}

void perfx_sample_read_writer__delete(perfx_sample_read_writer* writer) { delete writer; }

int perfx_sample_read_writer__add_event(perfx_sample_read_writer* writer, const Event* event,
                                        const u64* ids, size_t nr) {
    return guarded([&] { writer->add_event(*event, {ids, nr}); });
}

void perfx_sample_read_writer__begin(perfx_sample_read_writer* writer, size_t buffer) {
    writer->begin(buffer);
}

int perfx_sample_read_writer__drain(perfx_sample_read_writer* writer, size_t buffer,
                                    const Ring* ring, perfx_sample_read_sink* sink, void* context,
                                    u64* garbled) {
    return guarded([&] {
        *garbled = writer->drain(buffer, *ring, [&](std::span<u64> records) {
            if (sink(context, records.data(), records.size_bytes()) < 0)
                throw perfx::Error("the records could not be written", EIO);
        });
    });
}

void perfx_sample_read_writer__split(perfx_sample_read_writer* writer) { writer->split(); }

int perfx_sample_read_write_caps(char list[PERFX_SAMPLE_READ_CAPS_MAX]) {
    return guarded([&] {
        const std::string ours = encode_capabilities({&kPerThreadValues, 1});
        return static_cast<int>(ours.copy(list, PERFX_SAMPLE_READ_CAPS_MAX));
    });
}

int perfx_sample_read_caps_size(const char head[PERFX_SAMPLE_READ_CAPS_HEAD], bool swapped) {
    return guarded([&] { return capabilities_size({head, PERFX_SAMPLE_READ_CAPS_HEAD}, swapped); });
}

int perfx_sample_read_check_caps(const char* list, size_t size, bool swapped) {
    return guarded([&] { require_capabilities(decode_capabilities({list, size}, swapped)); });
}

bool perfx_sample_read_kernel_refuses_inherit(void) { return refuses_inherited_reads(); }

bool perfx_sample_read_kernel_mixes_counts(void) { return guarded(mixes_thread_counts) > 0; }

bool perfx_sample_read_kernel_omits_counts(void) { return guarded(omits_thread_counts) > 0; }
