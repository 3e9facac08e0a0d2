// SPDX-License-Identifier: GPL-2.0
// Passes any records in any format through the reader and the writer. No period may wrap.
#include <fuzzer/FuzzedDataProvider.h>

#include <bit>
#include <cstdlib>

#include "perfx/sample-read/read/reader.hpp"
#include "perfx/sample-read/read/targets.hpp"
#include "perfx/sample-read/record/writer.hpp"
#include "perfx/sample-read/tests/history.hpp"
#include "perfx/sample-read/tests/rings.hpp"

using namespace perfx::sample_read;
using namespace perfx::sample_read::testing;

namespace {

// Mostly small, so that counts and ids are often valid.
u64 any_word(FuzzedDataProvider& input) {
    const auto small = input.ConsumeIntegral<uint8_t>();
    return small < 250 ? small % 16 : input.ConsumeIntegral<u64>();
}

Words any_record(FuzzedDataProvider& input) {
    const u32 type = input.PickValueInArray<u32>(
        {PERF_RECORD_SAMPLE, PERF_RECORD_READ, PERF_RECORD_EXIT, PERF_RECORD_COMM});
    Words record{std::bit_cast<u64>(perf_event_header{type, PERF_RECORD_MISC_COMM_EXEC, 0})};
    for (size_t words = input.ConsumeIntegralInRange(0, 24); words > 0; words--)
        record.push_back(any_word(input));
    fit_header(record);
    if (input.ConsumeIntegral<uint8_t>() == 1) {
        auto header = std::bit_cast<perf_event_header>(record.front());
        header.size = input.ConsumeIntegralInRange<__u16>(0, header.size);
        record.front() = std::bit_cast<u64>(header);
    }
    record.shrink_to_fit();
    return record;
}

void read(Reader& reader, const Event& event, Words record, FuzzedDataProvider& input) {
    const Origin origin{any_word(input),
                        any_word(input),
                        any_word(input),
                        static_cast<u32>(any_word(input) % 3),
                        static_cast<u32>(any_word(input)),
                        any_word(input)};
    const u32 type = header_of(record.data()).type;
    if (type == PERF_RECORD_READ) {
        reader.decode(event, record.data());
    } else if (type == PERF_RECORD_SAMPLE) {
        const Block block = reader.sample(event, record.data(), origin);
        for (const Count& count : std::span(block.counts, block.nr))
            if (count.period > count.value || count.period >= kImplausible)
                std::abort();
        reader.make_portable(event, record.data());
    } else {
        reader.task(input.PickValueInArray(
                        {PERFX_SAMPLE_READ_FORK, PERFX_SAMPLE_READ_EXIT, PERFX_SAMPLE_READ_EXEC}),
                    origin.pid, origin.tid, origin.time);
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    FuzzedDataProvider input(data, size);
    Event event = group_event(false);
    event.sample_type = input.ConsumeIntegral<u32>() | PERF_SAMPLE_READ;
    event.read_format = input.ConsumeIntegralInRange(0, 32);
    event.sample_id_all = input.ConsumeBool();
    event.inherit = input.ConsumeBool();

    Reader reader;
    Writer writer(1, input.ConsumeBool());
    FakeRing ring(64, input.ConsumeBool());
    bool writing = true;
    if (input.ConsumeBool())
        reader.note_cmdline(std::array{"--switch-output"}, false);
    try {
        add_events(reader, event, input.ConsumeIntegralInRange<size_t>(1, kMembers));
        add_events(writer, event);
    } catch (const perfx::Error&) {
        // The reader must cope with records even so.
        writing = false;
    }
    if (input.ConsumeBool()) {
        const std::string file = input.ConsumeRandomLengthString();
        const u64 end = input.ConsumeIntegral<u64>();
        Targets(reader).look_ahead(MemorySource(file), 0, end, input.ConsumeBool());
    }
    while (input.remaining_bytes() > 0) {
        const Words record = any_record(input);
        ring.write(record);
        if (writing) {
            writer.begin(0);
            writer.drain(0, ring.take(), [](std::span<u64>) {});
        }
        try {
            read(reader, event, record, input);
        } catch (const perfx::Error&) {
            continue;
        }
    }
    return 0;
}
