// SPDX-License-Identifier: GPL-2.0
// The C functions of sample-read.h.
#include "perfx/sample-read/format/capabilities.hpp"
#include "perfx/sample-read/read/reader.hpp"
#include "perfx/sample-read/read/targets.hpp"
#include "perfx/sample-read/record/exit_rings.hpp"
#include "perfx/sample-read/record/kernel.hpp"
#include "perfx/sample-read/record/writer.hpp"
#include "perfx/sample-read/report/metrics.hpp"
#include "perfx/sample-read/report/unsampled.hpp"

using namespace perfx::sample_read;
using perfx::guarded;

struct perfx_sample_read_reader : Reader {
    Targets targets{*this};
    std::string last_warning;
    std::optional<UnsampledCounts> unsampled;
};

struct perfx_sample_read_writer : Writer {
    using Writer::Writer;
};

struct perfx_sample_read_exits : ExitRings {};

namespace {

template <typename Body>
const char* guarded_text(Body body) {
    static thread_local std::string text;
    return guarded([&] { return (text = body()).c_str(); });
}

void write_records(perfx_sample_read_sink* sink, void* context, std::span<u64> records) {
    if (!records.empty() && sink(context, records.data(), records.size_bytes()) < 0)
        throw perfx::Error("the records could not be written", EIO);
}

}  // namespace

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
    return guarded([&] {
        *block = reader->sample(*event, record, *origin);
        for (size_t i = 0; reader->unsampled && i < block->nr; i++) {
            reader->unsampled->add_period(origin->pid, origin->tid, reader->event_of(i),
                                          block->counts[i].period);
        }
    });
}

void perfx_sample_read_reader__make_portable(perfx_sample_read_reader* reader, const Event* event,
                                             void* copy) {
    reader->make_portable(*event, copy);
}

int perfx_sample_read_reader__note_task(perfx_sample_read_reader* reader,
                                        perfx_sample_read_task what, u32 pid, u32 tid, u64 time,
                                        const char* name) {
    return guarded([&] {
        reader->task(what, pid, tid, time);
        if (reader->unsampled)
            reader->unsampled->task(what, pid, tid, name != nullptr ? name : "");
    });
}

int perfx_sample_read_reader__add_period(perfx_sample_read_reader* reader, size_t index,
                                         u64 period) {
    return guarded([&] { reader->add_period(index, period); });
}

int perfx_sample_read_reader__note_total(perfx_sample_read_reader* reader, const void* record) {
    return guarded([&] {
        if (const auto total = decode_total(record))
            reader->add_total(*total);
    });
}

bool perfx_sample_read_reader__coverage(const perfx_sample_read_reader* reader, Coverage* coverage,
                                        CoverageFacts* facts) {
    return guarded([&] {
               const auto& [periods, total] = reader->sums(coverage->index);
               coverage->periods = periods;
               coverage->known = total && total->known;
               coverage->total = total ? total->count : 0;
               facts->shared_rings |= total && total->shared_rings;
               return total.has_value();
           }) > 0;
}

int perfx_sample_read_reader__keep_unsampled(perfx_sample_read_reader* reader) {
    return guarded([&] { reader->unsampled.emplace(); });
}

int perfx_sample_read_reader__note_final_count(perfx_sample_read_reader* reader, const Event* event,
                                               const void* record, u64 id) {
    return guarded([&] {
        if (!reader->unsampled)
            return;
        const Block block = reader->decode(*event, record);
        const auto* thread = reinterpret_cast<const u32*>(&header_of(record) + 1);
        for (size_t i = 0; i < block.nr; i++) {
            if (block.nr == 1 || block.counts[i].id == id) {
                reader->unsampled->add_final_count(thread[0], thread[1], reader->event_of(i),
                                                   block.counts[i].value);
            }
        }
    });
}

const char* perfx_sample_read_reader__unsampled(const perfx_sample_read_reader* reader,
                                                const Coverage* events, size_t nr) {
    return guarded_text(
        [&] { return reader->unsampled ? reader->unsampled->table({events, nr}) : ""; });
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
        *garbled = writer->drain(
            buffer, *ring, [&](std::span<u64> records) { write_records(sink, context, records); });
    });
}

int perfx_sample_read_writer__split(perfx_sample_read_writer* writer) {
    return guarded([&] { writer->split(); });
}

int perfx_sample_read_writer__periods(const perfx_sample_read_writer* writer, const u64* ids,
                                      size_t nr, u64* sum) {
    return guarded([&] {
        auto periods = writer->periods();
        *sum = 0;
        for (const u64 id : std::span(ids, nr))
            *sum += periods[id];
    });
}

perfx_sample_read_exits* perfx_sample_read_exits__new(void) {
    return guarded([] { return new perfx_sample_read_exits; });
}

void perfx_sample_read_exits__delete(perfx_sample_read_exits* exits) { delete exits; }

int perfx_sample_read_exits__poll_fd(const perfx_sample_read_exits* exits) {
    return exits->poll_fd();
}

int perfx_sample_read_exits__add_event(perfx_sample_read_exits* exits, const Event* event,
                                       const u64* ids, size_t nr) {
    return guarded([&] { exits->add_event(*event, {ids, nr}); });
}

int perfx_sample_read_exits__add_group(perfx_sample_read_exits* exits, const Group* group) {
    return guarded([&] { exits->add_group(*group); });
}

int perfx_sample_read_exits__map(perfx_sample_read_exits* exits, size_t pages) {
    return guarded([&] { exits->map(pages); });
}

int perfx_sample_read_exits__collect(perfx_sample_read_exits* exits) {
    return guarded([&] { exits->collect(); });
}

int perfx_sample_read_exits__collect_losses(perfx_sample_read_exits* exits, u64* lost) {
    return guarded([&] { *lost = exits->collect_losses(); });
}

int perfx_sample_read_exits__write(perfx_sample_read_exits* exits, perfx_sample_read_sink* sink,
                                   void* context) {
    return guarded([&] {
        std::vector<u64> records = exits->take();
        write_records(sink, context, records);
    });
}

bool perfx_sample_read_read_count(int fd, u64 read_format, Count* count) {
    return guarded([&] {
               const auto found = read_count(fd, read_format);
               *count = found.value_or(Count{});
               return found.has_value();
           }) > 0;
}

void perfx_sample_read_encode_total(const Total* total, u64 record[PERFX_SAMPLE_READ_TOTAL_WORDS]) {
    encode_total(*total, std::span<u64, PERFX_SAMPLE_READ_TOTAL_WORDS>(
                             record, PERFX_SAMPLE_READ_TOTAL_WORDS));
}

int perfx_sample_read_decode_total(const void* record, Total* total) {
    return guarded([&] {
        const auto found = decode_total(record);
        *total = found.value_or(Total{});
        return found.has_value();
    });
}

const char* perfx_sample_read_coverage_summary(const Coverage* events, size_t nr) {
    return guarded_text([&] { return coverage_summary({events, nr}); });
}

const char* perfx_sample_read_coverage_details(const Coverage* events, size_t nr) {
    return guarded_text([&] { return coverage_details({events, nr}); });
}

const char* perfx_sample_read_coverage_advice(const Coverage* events, size_t nr,
                                              const CoverageFacts* facts) {
    return guarded_text([&] { return coverage_advice({events, nr}, *facts); });
}

const char* perfx_sample_read_metrics(const Member* group, size_t nr) {
    return guarded_text([&] {
        std::string lines;
        for (const std::string& line : metrics({group, nr}))
            lines += line + '\n';
        return lines;
    });
}

const char* perfx_sample_read_format_ratio(double ratio) {
    return guarded_text([&] { return format_ratio(ratio); });
}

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

bool perfx_sample_read_kernel_shares_rings(void) { return guarded(writes_to_other_cpus_rings) > 0; }
