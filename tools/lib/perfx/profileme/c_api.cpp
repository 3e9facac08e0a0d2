// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/profileme.h"

#include <cstring>
#include <new>
#include <vector>

#include "perfx/profileme/advice/event.hpp"
#include "perfx/profileme/advice/memory_advice.hpp"
#include "perfx/profileme/advice/refusal.hpp"
#include "perfx/profileme/decode/dump.hpp"

using namespace perfx::profileme;

bool perfx_profileme_is_event(const perf_event_attr* attr) { return is_profileme(*attr); }

void perfx_profileme_randomize(perf_event_attr* attr) { randomize(*attr); }

void perfx_profileme_dump(FILE* out, const void* raw, size_t size) try {
    fputs(dump_record({static_cast<const std::byte*>(raw), size}).c_str(), out);
} catch (const std::bad_alloc&) {
    fputs("ProfileMe: out of memory\n", out);
}

const char* perfx_profileme_refusal(const perf_event_attr* const* group, size_t count,
                                    int error) try {
    // perf's structure may be larger or smaller than this machine's header has it.
    std::vector<perf_event_attr> members(count);
    for (size_t i = 0; i < count; i++) {
        memcpy(&members[i], group[i], PERF_ATTR_SIZE_VER0);
    }
    const std::string_view explanation = explain_refusal(members, error);
    return explanation.empty() ? nullptr : explanation.data();
} catch (const std::bad_alloc&) {
    return nullptr;
}

bool perfx_memory_key_in(const char* keys) { return keys && names_memory_key(keys); }

char* perfx_memory_add_columns(const char* keys) try {
    return strdup(with_operation_and_tlb(keys).c_str());
} catch (const std::bad_alloc&) {
    return nullptr;
}

bool perfx_memory_is_weighted(const perf_event_attr* attr) { return is_weighted(*attr); }

char* perfx_memory_notes(const perf_event_attr* attr, const perfx_memory_costs* costs,
                         const char* prefix) try {
    std::string text;
    for (const auto& note : memory_notes(*attr, *costs)) {
        text.append(prefix).append(note);
    }
    return strdup(text.c_str());
} catch (const std::bad_alloc&) {
    return nullptr;
}

const char* perfx_memory_how_to_record(bool alpha) {
    return how_to_record_data_sources(alpha).data();
}

const char* perfx_memory_why_no_c2c() { return kWhyNoC2c.data(); }
