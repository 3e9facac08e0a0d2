// SPDX-License-Identifier: GPL-2.0
// sample-read.h: exceptions stop here.
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "perfx/sample-read/format/capabilities.hpp"
#include "perfx/sample-read/read/reader.hpp"
#include "perfx/sample-read/read/targets.hpp"
#include "perfx/sample-read/record/kernel.hpp"
#include "perfx/sample-read/record/writer.hpp"

using namespace perfx::sample_read;

struct perfx_read_reader : Reader {
    Targets targets{*this};
    std::string last_caveat;
};

struct perfx_read_writer : Writer {
    using Writer::Writer;
};

namespace {

thread_local char last_error[PERFX_CAPABILITIES_MAX];

struct SinkFailed : std::runtime_error {
    SinkFailed() : std::runtime_error("the records could not be written") {}
};

int failure(const char* cause, int error) {
    std::snprintf(last_error, sizeof(last_error), "%s", cause);
    return -error;
}

template <typename Action>
int guarded(Action action) noexcept {
    try {
        action();
        return 0;
    } catch (const std::bad_alloc&) {
        return failure("out of memory", ENOMEM);
    } catch (const SinkFailed& error) {
        return failure(error.what(), EIO);
    } catch (const std::exception& error) {
        return failure(error.what(), EINVAL);
    }
}

// The action's result, or `fallback` if it fails.
template <typename Result, typename Action>
Result result_or(Result fallback, Action action) noexcept {
    guarded([&] { fallback = action(); });
    return fallback;
}

}  // namespace

const char* perfx_read_error(void) { return last_error; }

perfx_read_reader* perfx_read_reader__new(void) {
    return result_or<perfx_read_reader*>(nullptr, [] { return new perfx_read_reader; });
}

void perfx_read_reader__delete(perfx_read_reader* reader) { delete reader; }

int perfx_read_reader__add_event(perfx_read_reader* reader, const Event* event, const u64* ids,
                                 size_t nr) {
    return guarded([&] { reader->add_event(*event, {ids, nr}); });
}

void perfx_read_reader__note_targets(perfx_read_reader* reader, const void* record) {
    reader->targets.note(record);
}

int perfx_read_reader__find_targets(perfx_read_reader* reader, int fd, u64 start, u64 end,
                                    bool swapped) {
    const auto read_at = [fd](u64 offset, std::span<char> buffer) -> size_t {
        return std::max<ssize_t>(
            pread64(fd, buffer.data(), buffer.size(), static_cast<off64_t>(offset)), 0);
    };
    return guarded([&] { reader->targets.look_ahead(read_at, start, end, swapped); });
}

void perfx_read_reader__set_piece(perfx_read_reader* reader) { reader->set_piece(); }

bool perfx_read_reader__is_raw(const perfx_read_reader* reader) { return reader->is_raw(); }

bool perfx_read_reader__is_inherited(const perfx_read_reader* reader) {
    return reader->is_inherited();
}

int perfx_read_reader__decode(perfx_read_reader* reader, const Event* event, const void* record,
                              Block* block) {
    return guarded([&] { *block = reader->decode(*event, record); });
}

int perfx_read_reader__sample(perfx_read_reader* reader, const Event* event, const void* record,
                              const Origin* origin, Block* block) {
    return guarded([&] { *block = reader->sample(*event, record, *origin); });
}

int perfx_read_reader__make_portable(perfx_read_reader* reader, const Event* event, void* copy) {
    return guarded([&] { reader->make_portable(*event, copy); });
}

int perfx_read_reader__task(perfx_read_reader* reader, perfx_read_task what, u32 pid, u32 tid,
                            u64 time) {
    return guarded([&] { reader->task(what, pid, tid, time); });
}

const char* perfx_read_reader__caveat(perfx_read_reader* reader, u64 lost) {
    guarded([&] { reader->last_caveat = reader->caveat(lost); });
    return reader->last_caveat.empty() ? nullptr : reader->last_caveat.c_str();
}

perfx_read_writer* perfx_read_writer__new(size_t buffers, bool portable) {
    return result_or<perfx_read_writer*>(nullptr,
                                         [&] { return new perfx_read_writer(buffers, portable); });
}

void perfx_read_writer__delete(perfx_read_writer* writer) { delete writer; }

int perfx_read_writer__add_event(perfx_read_writer* writer, const Event* event, const u64* ids,
                                 size_t nr) {
    return guarded([&] { writer->add_event(*event, {ids, nr}); });
}

void perfx_read_writer__begin(perfx_read_writer* writer, size_t buffer) { writer->begin(buffer); }

int perfx_read_writer__drain(perfx_read_writer* writer, size_t buffer, const Ring* ring,
                             perfx_read_sink* sink, void* context, u64* garbled) {
    return guarded([&] {
        *garbled = writer->drain(buffer, *ring, [&](std::span<u64> records) {
            if (sink(context, records.data(), records.size_bytes()) < 0) {
                throw SinkFailed();
            }
        });
    });
}

void perfx_read_writer__split(perfx_read_writer* writer) { writer->split(); }

int perfx_capabilities__write(char list[PERFX_CAPABILITIES_MAX]) {
    size_t size = 0;
    const int error = guarded([&] {
        size = encode_capabilities({&kPerThreadValues, 1}).copy(list, PERFX_CAPABILITIES_MAX);
    });
    return error != 0 ? error : static_cast<int>(size);
}

int perfx_capabilities__size(const char head[PERFX_CAPABILITIES_HEAD], bool swapped) {
    size_t size = 0;
    const int error =
        guarded([&] { size = capabilities_size({head, PERFX_CAPABILITIES_HEAD}, swapped); });
    return error != 0 ? error : static_cast<int>(size);
}

int perfx_capabilities__check(const char* list, size_t size, bool swapped) {
    return guarded([&] { require_capabilities(decode_capabilities({list, size}, swapped)); });
}

bool perfx_kernel__refuses_inherited_reads(void) { return refuses_inherited_reads(); }

bool perfx_kernel__mixes_thread_counts(void) { return result_or(false, mixes_thread_counts); }

bool perfx_kernel__omits_thread_counts(void) { return result_or(false, omits_thread_counts); }
