// SPDX-License-Identifier: GPL-2.0
// Any bytes are refused, or are a list that survives being written again.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "perfx/sample-read/format/capabilities.hpp"
#include "perfx/sample-read/format/layout.hpp"

using namespace perfx::sample_read;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const std::string_view list(reinterpret_cast<const char*>(data), size);
    for (const bool swapped : {false, true}) {
        if (perfx_sample_read_check_caps(list.data(), list.size(), swapped) != 0 &&
            std::string_view(perfx_last_error()).starts_with("the list")) {
            continue;
        }
        const auto names = decode_capabilities(list, swapped);
        if (decode_capabilities(encode_capabilities(names), false) != names)
            std::abort();
    }
    return 0;
}
