// SPDX-License-Identifier: GPL-2.0
// A walk over perf's records to find the streams. The file's own index is no use for that: a pipe
// has none, and a file that is cut short has lost it.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "perfx/vpa-dtl/decode/stream.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {

// Whether and where a file is cut short or damaged.
struct FileStatus {
    // The records before this offset are whole and valid.
    std::uint64_t valid_end = 0;
    // The file ends too early.
    bool is_cut = false;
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
    // The kernel has lost other records than the trace's, such as context switches.
    bool has_lost_records = false;

    // More may be missing from the trace than is known.
    bool is_incomplete() const { return is_cut || damaged_at || aborted || invalid_chunks != 0; }
};

// What the records say of one CPU. The reader takes the chunks away as they are found.
struct CpuChunks {
    StreamInfo info;
    std::vector<Chunk> chunks;
};

// How far a walk has come, and what it has found.
struct Scan {
    std::map<std::uint32_t, CpuChunks> cpus;
    FileStatus file_status;
    std::uint64_t offset = 0;
    // In a growing file, the records up to this offset are known to be whole.
    std::uint64_t whole_until = 0;
    // Where the last whole round begins and ends.
    std::uint64_t round_begin = 0;
    std::uint64_t round_end = 0;
    // A growing file is damaged, which only the whole of it can explain.
    bool needs_end = false;
};

using Info = std::array<std::uint64_t, PERFX_DTL_INFO_WORDS>;

// Returns the private words of the record that announces a dispatch trace, if the file has one.
std::optional<Info> find_announcement(const Source& source, const perfx_dtl_file& file);

// Goes on with a walk. In a growing file it takes whole rounds, in each of which perf record has
// read the rings of all CPUs. The last of them is left for a call of its own.
void scan_records(const Source& source, const perfx_dtl_file& file, Scan& scan);

}  // namespace perfx::dtl
