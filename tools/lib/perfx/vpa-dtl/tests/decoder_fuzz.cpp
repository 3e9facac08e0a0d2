// SPDX-License-Identifier: GPL-2.0
// Any bytes as a recording, through every output, whole or piece by piece as from an open pipe.
// Besides ending without a fault, the decoder must deliver no more entries than the bytes could
// hold, and those of a whole recording in time order.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstdlib>

#include "perfx/vpa-dtl/tests/fake_session.hpp"

namespace {

using namespace perfx::dtl::testing;

// Chance alone would seldom reach a wrap, so most inputs describe damage to a valid recording.
Image damaged_recording(FuzzedDataProvider& input) {
    Layout layout;
    layout.pipe = input.ConsumeBool();
    layout.big_endian = input.ConsumeBool();
    layout.poll_records = input.ConsumeBool();
    layout.ring_size = 4096 << input.ConsumeIntegralInRange(0, 1);
    Image image = make_image(layout, [&](Encoder& encoder) {
        std::uint64_t now = layout.boot_tb;
        for (int polls = input.ConsumeIntegralInRange(0, 5); polls > 0; polls--) {
            const auto cpu = input.ConsumeIntegralInRange<std::uint32_t>(0, 2);
            const auto step = input.ConsumeIntegral<std::uint32_t>();
            std::vector<Fields> entries(input.ConsumeIntegralInRange(0, 90));
            for (Fields& fields : entries)
                fields = {.enqueue_to_dispatch = step / 4, .timebase = now += step};
            encoder.poll(cpu, encoder.time_of(now), entries);
            encoder.drain(cpu, 8 * input.ConsumeIntegral<std::uint8_t>());
        }
    });
    for (int edits = input.ConsumeIntegralInRange(0, 8); edits > 0; edits--) {
        const auto offset = input.ConsumeIntegralInRange<std::size_t>(0, image.bytes.size());
        const std::string patch = input.ConsumeRandomLengthString(64);
        image.bytes.replace(
            offset, input.ConsumeBool() ? patch.size() : input.ConsumeIntegral<std::uint16_t>(),
            patch);
    }
    return image;
}

Image any_bytes(FuzzedDataProvider& input) {
    Image image = make_image({.pipe = true}, [](Encoder&) {});
    image.bytes += input.ConsumeRandomLengthString();
    return image;
}

void pass_other_records(FakeSession& session, FuzzedDataProvider& input) {
    for (int records = 0; records < 8 && input.remaining_bytes() != 0; records++) {
        const perfx_dtl_poll poll{
            input.ConsumeIntegral<std::uint64_t>() >> input.ConsumeIntegralInRange(0, 63),
            48ULL * input.ConsumeIntegral<std::uint8_t>(),
            48ULL * input.ConsumeIntegral<std::uint8_t>(),
            {1, input.ConsumeIntegralInRange(-1, 2)},
            input.ConsumeIntegralInRange<std::uint32_t>(0, 3)};
        perfx_dtl_trace__poll(session.trace(), &poll);
        perfx_dtl_trace__dump(session.trace(), poll.cpu, poll.offset, poll.size);
        if (input.ConsumeBool()) {
            perfx_dtl_trace__advance(session.trace(), poll.time);
            perfx_dtl_trace__set_current_task(session.trace(), poll.cpu, poll.time, poll.task);
        }
    }
}

void read_as_it_comes(Image image, FuzzedDataProvider& input) {
    image.file.is_growing = true;
    FakeSession session(image);
    session.request.view.interval_ms = PERFX_DTL_MAX_INTERVAL_MS;
    const std::size_t piece = 8 + input.ConsumeIntegralInRange(0, 4096);
    const auto output = input.PickValueInArray(
        {PERFX_DTL_OUTPUT_SAMPLES, PERFX_DTL_OUTPUT_SUMMARY, PERFX_DTL_OUTPUT_INTERVALS});
    perfx_dtl_trace* trace = session.trace();
    while (perfx_dtl_trace__lacks(trace, 0))
        if (session.grow(piece) != 0)
            return;
    if (session.start(output) != 0)
        return;
    while (perfx_dtl_trace__lacks(trace, UINT64_MAX)) {
        perfx_dtl_trace__catch_up(trace, 0);
        perfx_dtl_trace__release(trace, perfx_dtl_trace__recovery(trace)->valid_end);
        if (session.grow(piece) != 0)
            return;
    }
    session.finish();
    session.warning();
    if (session.delivered.size() * PERFX_DTL_ENTRY_SIZE > image.bytes.size())
        std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    FuzzedDataProvider input(data, size);
    const auto second_output = static_cast<perfx_dtl_output>(
        input.ConsumeIntegralInRange<int>(PERFX_DTL_OUTPUT_DUMP, PERFX_DTL_OUTPUT_INTERVALS_JSON));
    const Image image =
        input.ConsumeIntegralInRange(0, 3) == 0 ? any_bytes(input) : damaged_recording(input);
    if (image.file.is_pipe)
        read_as_it_comes(image, input);
    FakeSession session(image);
    session.request.view.interval_ms = PERFX_DTL_MAX_INTERVAL_MS;
    for (const perfx_dtl_output output : {second_output, PERFX_DTL_OUTPUT_SAMPLES}) {
        if (session.start(output) == 0) {
            pass_other_records(session, input);
            session.finish();
            session.warning();
        }
    }
    const std::vector<Delivered>& entries = session.delivered;
    const auto by_time = [](const Delivered& a, const Delivered& b) { return a.time < b.time; };
    if (entries.size() * PERFX_DTL_ENTRY_SIZE > image.bytes.size() ||
        !std::is_sorted(entries.begin(), entries.end(), by_time)) {
        std::abort();
    }
    return 0;
}
