// SPDX-License-Identifier: GPL-2.0
// Finds the ids that count a whole CPU. Their attributes may say "inherit" all the same: only two
// of perf's own records, the id index and the thread map, tell what an event was opened on.
#pragma once

#include "perfx/base/perf-data/source.hpp"
#include "perfx/sample-read/read/reader.hpp"

namespace perfx::sample_read {

class Targets {
public:
    explicit Targets(Reader& reader) : reader_(reader) {}

    // Takes any record, in this machine's byte order.
    void note(const void* record);

    // Searches a file's records, as --tail-synthesize puts those two after the samples. Damage ends
    // the search quietly: it is reported when the records are read.
    void look_ahead(const Source& file, u64 offset, u64 end, bool swapped);

private:
    // `word(offset)` returns the 64 bits at that offset of the record.
    void note(u32 type, size_t size, auto word);

    Reader& reader_;
    bool has_id_index_ = false;
};

}  // namespace perfx::sample_read
