// SPDX-License-Identifier: GPL-2.0
// Each thread's unsampled rest: its final count, from READ records, less its periods.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "perfx/sample-read/report/coverage.hpp"

namespace perfx::sample_read {

// Takes records in time order. Events are known by their position in the recording.
class UnsampledCounts {
public:
    void task(perfx_sample_read_task what, u32 pid, u32 tid, std::string_view name);
    void add_period(u32 pid, u32 tid, size_t event, u64 period);
    void add_final_count(u32 pid, u32 tid, size_t event, u64 count);

    // A row for each thread that has final counts, largest first, and a column for each of
    // `events`. Empty if there are no such threads.
    std::string table(std::span<const Coverage> events) const;

private:
    using Key = std::pair<u32, u32>;

    // A thread from its FORK to its first READ record.
    struct Life {
        std::vector<u64> periods;
        std::string name;
        bool exited = false;
    };

    // Threads that had the same id in turn share a row, as they do in perf's table.
    struct Row {
        std::vector<u64> periods;
        std::vector<u64> counts;
        std::string name;
        // False if a thread is older than the file, so that some of its periods may be elsewhere.
        bool whole = false;
    };

    void exit(u32 pid, u32 tid, std::string_view name);
    void exec(u32 pid);

    // Ordered, so that exec finds a process's threads.
    std::map<Key, Life> lives_;
    std::map<Key, Row> rows_;
    // By process. A thread that calls exec has the process's id a little before the record says so.
    std::map<u32, std::vector<u64>> periods_before_exec_;
};

}  // namespace perfx::sample_read
