// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/features.hpp"

#include "perfx/base/perf-data/records.hpp"

namespace perfx::dtl {
namespace {

// These are from perf.data-file-format.txt.
constexpr unsigned kTracingData = 1, kNrCpus = 7, kCompressed = 27;
constexpr std::uint64_t kSectionEntrySize = 16;

// This is more than any ring buffer that perf record -z compresses by default.
constexpr std::uint32_t kAssumedCompMmapLen = 16 << 20;

}  // namespace

perfx_dtl_recovery check_features(const Source& source, const perfx_dtl_file& file) {
    RecordReader reader(source, 0, file.swapped);
    // If perf record is killed, the size of the records stays 0 and no feature is written.
    const bool killed = file.end == 0;
    // A section is found by its rank in the table, so all that follow a missing one are lost too.
    std::uint64_t lost = file.features;
    for (std::uint64_t entry = file.end; !killed && lost != 0; entry += kSectionEntrySize) {
        if (!reader.holds(entry, kSectionEntrySize) ||
            !reader.holds(reader.number<std::uint64_t>(entry),
                          reader.number<std::uint64_t>(entry + 8))) {
            break;
        }
        lost &= lost - 1;
    }
    if (file.is_pipe || (!killed && lost == 0))
        return {};
    const auto lacks = [&](unsigned bit) { return ((file.features & ~lost) >> bit & 1) == 0; };
    return {.is_needed = true,
            .valid_end = 0,
            .lost_features = lost,
            .assume_max_cpus = lacks(kNrCpus),
            .comp_mmap_len = lacks(kCompressed) ? kAssumedCompMmapLen : 0,
            .skip_tracepoints = lacks(kTracingData) && file.has_tracepoints};
}

}  // namespace perfx::dtl
