// SPDX-License-Identifier: GPL-2.0
// Any raw records, over any code, through the whole report.
#include <fuzzer/FuzzedDataProvider.h>
#include <linux/perf_event.h>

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

void require(bool condition) {
    if (!condition)
        abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static const perfx_profileme_code_ops ops{locate, describe, source};
    static const char* const orders[] = {nullptr, "dtb,cycles", "symbol", "mispredict,traps"};
    FuzzedDataProvider input(data, size);
    const perfx_profileme_options options{input.ConsumeBool(), input.ConsumeBool(), nullptr,
                                          input.PickValueInArray(orders), nullptr};
    perfx_profileme_report* report = perfx_profileme_report__new(&options, &ops);
    perf_event_attr attr{};
    attr.type = PERF_TYPE_RAW;
    attr.config = 0x101;
    attr.config1 = input.ConsumeIntegralInRange(0U, 7U);
    attr.sample_type = PERF_SAMPLE_RAW;
    require(report && perfx_profileme_report__add_event(report, "event", &attr, true) == 0);

    bool readable = false;
    while (input.remaining_bytes()) {
        const auto raw = input.ConsumeBytes<uint8_t>(input.ConsumeIntegralInRange(0, 40));
        readable |= raw.size() >= 28 && (raw[0] || raw[1] || raw[2] || raw[3]);
        Sample sample{input, 0, ""};
        require(perfx_profileme_report__add_sample(report, 0, raw.data(), raw.size(),
                                                   input.ConsumeIntegral<uint64_t>(),
                                                   &sample) == 0);
    }

    char* text = nullptr;
    size_t length = 0;
    FILE* out = open_memstream(&text, &length);
    const perfx_profileme_recording recording{"fuzz", "alpha", 0, nullptr, true, false};
    require((perfx_profileme_report__print(report, &recording, out) == 0) == readable);
    fclose(out);
    for (size_t i = 0; i < length; i++)
        require(text[i] == '\n' || static_cast<unsigned char>(text[i]) >= ' ');
    free(text);
    perfx_profileme_report__delete(report);
    return 0;
}
