// SPDX-License-Identifier: GPL-2.0
// Finds the ids that count a whole CPU. Their attributes may say "inherit" all the same: only two
// of perf's own records, the id index and the thread map, tell what an event was opened on.
#pragma once

#include <functional>

#include "perfx/sample-read/read/reader.hpp"

namespace perfx::sample_read {

// Fills the buffer from this offset of a file, as far as the file goes. Returns the bytes read.
using ReadAt = std::function<size_t(u64 offset, std::span<char> buffer)>;

class Targets {
public:
    explicit Targets(Reader& reader) : reader_(reader) {}

    // Any record, in this machine's byte order.
    void note(const void* record);

    // Searches a file's records, as --tail-synthesize puts those two after the samples. Damage ends
    // the search quietly: it is reported when the records are read.
    void look_ahead(const ReadAt& read_at, u64 offset, u64 end, bool swapped);

private:
    void note(u32 type, std::span<const char> record, bool swapped);

    Reader& reader_;
    bool has_id_index_ = false;
};

}  // namespace perfx::sample_read
