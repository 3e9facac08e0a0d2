// SPDX-License-Identifier: GPL-2.0
// The C interface, except for the report's, which is in report/c_api.cpp.
#include <fmt/format.h>

#include <cstring>
#include <vector>

#include "perfx/base/error.hpp"
#include "perfx/profileme/advice/event.hpp"
#include "perfx/profileme/advice/memory_advice.hpp"
#include "perfx/profileme/advice/refusal.hpp"
#include "perfx/profileme/advice/throttling.hpp"
#include "perfx/profileme/decode/disassembler.hpp"
#include "perfx/profileme/decode/dump.hpp"
#include "perfx/profileme/profileme.h"

using namespace perfx::profileme;
using perfx::guarded;

bool perfx_profileme_is_event(const perf_event_attr* attr) { return is_profileme(*attr); }

void perfx_profileme_randomize(perf_event_attr* attr) { randomize(*attr); }

int perfx_profileme_choose_frequency(int max_sample_rate) {
    return default_frequency(max_sample_rate);
}

const char* perfx_profileme_explain_refusal(const perf_event_attr* const* group, size_t count,
                                            int error) {
    return guarded([&] {
        // perf's structure may be larger or smaller than this machine's header has it.
        std::vector<perf_event_attr> members(count);
        for (size_t i = 0; i < count; i++)
            memcpy(&members[i], group[i], PERF_ATTR_SIZE_VER0);
        const std::string_view explanation = explain_refusal(members, error);
        return explanation.empty() ? nullptr : explanation.data();
    });
}

void perfx_profileme_dump(FILE* out, const void* raw, size_t size) {
    const std::span record(static_cast<const std::byte*>(raw), size);
    if (guarded([&] { fputs(dump_record(record).c_str(), out); }) < 0)
        fprintf(out, "ProfileMe: %s\n", perfx_last_error());
}

void perfx_profileme_disassemble(const unsigned char word[4], uint64_t address, char* text,
                                 size_t size) {
    std::string assembly;
    guarded([&] { assembly = disassemble(Instruction::from_bytes(word), address); });
    snprintf(text, size, "%s", assembly.c_str());
}

bool perfx_profileme_has_memory_key(const char* keys) { return keys && names_memory_key(keys); }

const char* perfx_profileme_default_memory_columns(const perf_event_attr* attr) {
    return (attr->sample_type & PERF_SAMPLE_ADDR) != 0
               ? "local_weight,op,tlb,sym,dso,symbol_daddr,dso_daddr"
               : "local_weight,op,tlb,sym,dso";
}

char* perfx_profileme_add_memory_columns(const char* keys) {
    return guarded([&] { return strdup(with_operation_and_tlb(keys).c_str()); });
}

bool perfx_profileme_is_weighted(const perf_event_attr* attr) { return is_weighted(*attr); }

char* perfx_profileme_describe_memory(const perf_event_attr* attr,
                                      const perfx_profileme_memory_costs* costs,
                                      const char* prefix) {
    return guarded([&] {
        return strdup(
            fmt::format("{}{}", prefix, fmt::join(memory_notes(*attr, *costs), prefix)).c_str());
    });
}

char* perfx_profileme_describe_addresses(const perf_event_attr* attr,
                                         const perfx_profileme_address_counts* counts,
                                         const char* prefix) {
    return guarded([&] {
        std::string text;
        for (const std::string& note : address_notes(*attr, *counts))
            text += prefix + note;
        return strdup(text.c_str());
    });
}

const char* perfx_profileme_explain_no_data_sources(bool alpha) {
    return how_to_record_data_sources(alpha).data();
}

const char* perfx_profileme_explain_no_c2c() { return kWhyNoC2c.data(); }

struct perfx_profileme_throttling {
    Throttling records;
    std::string text;
};

perfx_profileme_throttling* perfx_profileme_throttling__new() {
    return guarded([] { return new perfx_profileme_throttling; });
}

void perfx_profileme_throttling__delete(perfx_profileme_throttling* throttling) {
    delete throttling;
}

int perfx_profileme_throttling__add(perfx_profileme_throttling* throttling,
                                    const perfx_profileme_throttling_record* record) {
    return guarded([&] { throttling->records.add(*record); });
}

const char* perfx_profileme_throttling__describe(perfx_profileme_throttling* throttling,
                                                 const char* separator) {
    return guarded([&] {
        throttling->text =
            fmt::format("{}", fmt::join(describe(throttling->records.cost()), separator));
        return throttling->text.empty() ? nullptr : throttling->text.c_str();
    });
}
