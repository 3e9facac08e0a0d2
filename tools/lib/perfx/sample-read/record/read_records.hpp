// SPDX-License-Identifier: GPL-2.0
// Turns the one READ record that holds a whole group into one for each of its events, as the kernel
// writes them for inherit_stat.
#pragma once

#include <unordered_map>
#include <vector>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

class ReadRecords {
public:
    void add_event(const Event& event, std::span<const u64> ids);

    // `record` is from an event like `source`, on `cpu`, whose blocks have all fields. Values with
    // an unknown id are left out, and so is a group that never ran on that CPU.
    void expand(const Event& source, int cpu, const u64* record, std::vector<u64>& out) const;
    // Appends a LOST record.
    void report_loss(u64 id, u64 lost, std::vector<u64>& out) const;

private:
    std::unordered_map<u64, Event> events_;
};

}  // namespace perfx::sample_read
