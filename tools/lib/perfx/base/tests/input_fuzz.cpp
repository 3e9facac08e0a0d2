// SPDX-License-Identifier: GPL-2.0
// Any text as the list of an option, and any records for the joining of deferred call chains, which
// must deliver each record once, and each chain within its record.
#include <fuzzer/FuzzedDataProvider.h>
#include <linux/perf_event.h>

#include <cstdlib>
#include <cstring>
#include <memory>

#include "perfx/base/deferred-chains.h"
#include "perfx/base/error.hpp"
#include "perfx/base/selection.hpp"

namespace {

using u64 = std::uint64_t;

constexpr std::uint32_t kRecordCallchainDeferred = 22;
constexpr u64 kContextUserDeferred = -640;

std::size_t delivered;

// The samples here are a header, a chain, and a last word.
int deliver(const perfx_file_record* record) {
    const auto* header = static_cast<const perf_event_header*>(record->bytes);
    const auto* words = static_cast<const u64*>(record->bytes);
    if (header->type == PERF_RECORD_SAMPLE &&
        (header->size != (words[1] + 3) * sizeof(u64) || words[words[1] + 2] != 7)) {
        std::abort();
    }
    delivered++;
    return 0;
}

std::vector<u64> make_record(std::uint32_t type, FuzzedDataProvider& input) {
    std::vector<u64> words(1 + (input.ConsumeIntegralInRange(0, 7) == 0
                                    ? input.ConsumeIntegralInRange(0, 8188)
                                    : input.ConsumeIntegralInRange(0, 6)));
    for (std::size_t index = 0; index < std::min<std::size_t>(words.size(), 3); index++)
        words[index] = input.ConsumeIntegralInRange(0, 3);
    if (type == PERF_RECORD_SAMPLE) {
        if (words.size() >= 3 && input.ConsumeBool())
            words[words.size() - 2] = kContextUserDeferred;
        words.insert(words.begin() + 1, words.size() - 1);
        words.push_back(7);
    } else if (type == kRecordCallchainDeferred && words.size() >= 3 && input.ConsumeBool()) {
        words[2] = words.size() - 3;
    }
    const perf_event_header header{type, input.ConsumeIntegral<std::uint16_t>(),
                                   static_cast<std::uint16_t>(words.size() * sizeof(u64))};
    std::memcpy(words.data(), &header, sizeof(header));
    return words;
}

void join_chains(FuzzedDataProvider& input) {
    const std::unique_ptr<perfx_deferred_chains, decltype(&perfx_deferred_chains__delete)> chains(
        perfx_deferred_chains__new(deliver), perfx_deferred_chains__delete);
    std::size_t expected = delivered = 0;
    while (input.remaining_bytes() != 0) {
        const auto type = input.PickValueInArray<std::uint32_t>(
            {PERF_RECORD_SAMPLE, kRecordCallchainDeferred, PERF_RECORD_COMM, PERF_RECORD_EXIT});
        std::vector<u64> words = make_record(type, input);
        const perfx_file_record record{words.data(), 0, "fuzz"};
        const perfx_chain_fields fields{input.ConsumeIntegralInRange<std::uint32_t>(0, 3), 1,
                                        type == PERF_RECORD_SAMPLE ? sizeof(u64) : 0};
        if (input.ConsumeIntegralInRange(0, 15) == 1)
            perfx_deferred_chains__keep_order(chains.get());
        if (perfx_deferred_chains__add(chains.get(), &record, &fields) != 0)
            return;
        expected += type != kRecordCallchainDeferred ? 1 : 0;
    }
    if (perfx_deferred_chains__finish(chains.get()) != 0 || delivered != expected)
        std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    FuzzedDataProvider input(data, size);
    const std::string list = input.ConsumeRandomLengthString();
    perfx::guarded([&] { return perfx::CpuSelection(list.c_str()).takes(1) ? 1 : 0; });
    perfx::guarded(
        [&] { return perfx::TaskSelection(list.c_str(), nullptr).takes(1, "") ? 1 : 0; });
    perfx::guarded(
        [&] { return perfx::TaskSelection(nullptr, list.c_str()).takes(1, "") ? 1 : 0; });
    join_chains(input);
    return 0;
}
