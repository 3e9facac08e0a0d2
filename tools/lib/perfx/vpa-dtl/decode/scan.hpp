// SPDX-License-Identifier: GPL-2.0
// A walk over perf's records to find the streams. The file's own index is no use for that: a pipe
// has none, and a file that is cut short has lost it.
#pragma once

#include <optional>
#include <vector>

#include "perfx/vpa-dtl/decode/stream.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {

// Whether and where a file is cut short or damaged.
struct FileStatus {
    // The records before this offset are whole and valid.
    std::uint64_t valid_end = 0;
    // The size of a file that ends too early.
    std::optional<std::uint64_t> cut_at;
    // The offset of the first invalid record. Beyond it, only chunks are looked for.
    std::optional<std::uint64_t> damaged_at;
    // The tracepoints' formats were beyond the cut.
    bool formats_cut = false;
    // perf has refused a record whose header is valid, and has read no further.
    bool aborted = false;
    // Offsets count from somewhere in a pipe, and would mean nothing to the user.
    bool spooled = false;
    // The number of chunks that name an impossible CPU or offset.
    std::uint64_t invalid_chunks = 0;
};

struct Scan {
    // The streams are sorted by CPU number.
    std::vector<Stream> streams;
    FileStatus file_status;
};

bool announces_trace(const Source& source, const perfx_dtl_file& file);
Scan scan_records(const Source& source, const perfx_dtl_file& file);

}  // namespace perfx::dtl
