// SPDX-License-Identifier: GPL-2.0
// Any raw records, over any code, through the whole report.
#include <fuzzer/FuzzedDataProvider.h>
#include <linux/perf_event.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "perfx/profileme/profileme.h"

namespace {

struct Sample {
    FuzzedDataProvider& input;
    uint64_t pc = 0;
    std::string name;
};

char the_file;

void* locate(void* sample, uint64_t pc, bool /*kernel*/, uint64_t* offset) {
    // Few places, so that instructions have neighbours and branches have targets.
    static_cast<Sample*>(sample)->pc = *offset = pc & 0x7c;
    return pc & 0x80 ? nullptr : &the_file;
}

void describe(void* opaque, perfx_profileme_code* code) {
    Sample& sample = *static_cast<Sample*>(opaque);
    sample.name = sample.input.ConsumeRandomLengthString(8);
    code->image = "image";
    code->symbol = sample.name.c_str();
    code->address = sample.pc;
    code->symbol_offset = sample.pc % 64;
    code->has_word = sample.input.ConsumeData(code->word, sizeof(code->word)) == sizeof(code->word);
}

char* source(void* /*file*/, uint64_t /*address*/, unsigned* /*line*/) { return nullptr; }

char* inlined_at(void* /*file*/, uint64_t /*address*/, unsigned /*depth*/) { return nullptr; }

void locate_data(void* opaque, uint64_t address, bool /*kernel*/, perfx_profileme_data* data) {
    Sample& sample = *static_cast<Sample*>(opaque);
    sample.name = sample.input.ConsumeRandomLengthString(8);
    *data = {address & 1 ? nullptr : sample.name.c_str(),
             address & 2 ? sample.name.c_str() : nullptr, address & ~0xffffULL, address | 0xffff};
}

void require(bool condition) {
    if (!condition)
        abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static const perfx_profileme_code_ops ops{locate, describe, source, inlined_at, locate_data};
    static const char* const orders[] = {nullptr, "dtb,cycles", "symbol", "mispredict,traps"};
    FuzzedDataProvider input(data, size);
    static const char* const groupings[] = {"function", "pc", "line", "library", "thread"};
    perfx_profileme_options options{};
    options.json = input.ConsumeBool();
    options.data = input.ConsumeBool();
    if (!options.data) {
        options.sort = input.PickValueInArray(orders);
        options.group_by = input.PickValueInArray(groupings);
    }
    perfx_profileme_report* report = perfx_profileme_report__new(&options, &ops);
    perf_event_attr attr{};
    attr.type = PERF_TYPE_RAW;
    attr.config = 0x101;
    attr.config1 = input.ConsumeIntegralInRange(0U, 7U);
    attr.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN;
    require(report && perfx_profileme_report__add_event(report, "event", &attr, true) == 0);

    bool readable = false;
    while (input.remaining_bytes()) {
        const auto raw = input.ConsumeBytes<uint8_t>(input.ConsumeIntegralInRange(0, 40));
        readable |= raw.size() >= 28 && (raw[0] || raw[1] || raw[2] || raw[3]);
        Sample sample{input, 0, ""};
        const auto number = [&input] { return input.ConsumeIntegral<uint64_t>(); };
        const uint64_t chain[] = {static_cast<uint64_t>(PERF_CONTEXT_USER), number() & 0xfc,
                                  number()};
        const perfx_profileme_sample seen{
            raw.data(), raw.size(),          number(), number(), 0, chain, std::size(chain),
            1,          input.ConsumeBool(), "comm",   &sample};
        require(perfx_profileme_report__add_sample(report, 0, &seen) ==
                (perfx_profileme_time_is_marked(raw.data(), raw.size()) ? -EINVAL : 0));
    }

    char* text = nullptr;
    size_t length = 0;
    FILE* out = open_memstream(&text, &length);
    const perfx_profileme_recording recording{"fuzz", "alpha", 0, nullptr, true, false};
    const bool printed = perfx_profileme_report__print(report, &recording, out) == 0;
    // --data also needs an address.
    require(printed == readable || (options.data && readable));
    perfx_profileme_report* const twice[] = {report, report};
    const perfx_profileme_recording recordings[] = {recording, recording};
    require(perfx_profileme_report__print_diff(twice, recordings, out) < 0 || readable);
    fclose(out);
    for (size_t i = 0; i < length; i++)
        require(text[i] == '\n' || static_cast<unsigned char>(text[i]) >= ' ');
    free(text);
    perfx_profileme_report__delete(report);
    return 0;
}
