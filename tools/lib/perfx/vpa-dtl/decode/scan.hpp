// SPDX-License-Identifier: GPL-2.0
// A walk over perf's records to find the streams. The file's own index is no use for that: a pipe
// has none, and a file that is cut short has lost it.
#pragma once

#include <optional>
#include <vector>

#include "perfx/vpa-dtl/decode/stream.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {

struct Framing {
    // The records before this offset are whole.
    std::uint64_t sound_end = 0;
    // The size of a file that ends too early.
    std::optional<std::uint64_t> cut_at;
    // The first record that makes no sense. Only chunks are looked for beyond it.
    std::optional<std::uint64_t> damaged_at;
    // The tracepoints' formats were beyond the cut.
    bool formats_cut = false;
    // perf has refused a record whose frame is sound, and read no further.
    bool abandoned = false;
    // Offsets count from somewhere in a pipe, and would mean nothing to the user.
    bool spooled = false;
    // Chunks that name an impossible CPU or position.
    std::uint64_t stray_chunks = 0;
};

struct Scan {
    // By CPU number.
    std::vector<Stream> streams;
    Framing framing;
};

bool announces_trace(const Source& source, const vpa_dtl_file& file);
Scan scan_records(const Source& source, const vpa_dtl_file& file);

}  // namespace perfx::dtl
