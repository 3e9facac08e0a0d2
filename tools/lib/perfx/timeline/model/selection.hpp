// SPDX-License-Identifier: GPL-2.0
// The CPUs and tasks that the user has chosen.
#pragma once

#include <string>
#include <vector>

#include "perfx/timeline/model/canvas.hpp"

namespace perfx::timeline {

class Selection {
public:
    // Throws Error if one of the request's lists is malformed.
    explicit Selection(const perfx_timeline_request& request);

    bool limits_cpus() const { return !cpus_.empty(); }
    bool limits_tasks() const { return !pids_.empty() || !comms_.empty(); }

    bool has_cpu(std::int32_t cpu) const { return admits(cpus_, cpu); }
    bool has_task(const Task& task) const;
    bool has(const Record& record) const { return has_cpu(record.cpu) && has_task(record.task); }

    // The options that made the selection, as in "--cpu 1 --comm fio".
    const std::string& options() const { return options_; }

    // Both ends are included.
    struct Numbers {
        std::int32_t first, last;
    };

private:
    static bool admits(const std::vector<Numbers>& list, std::int32_t number);

    std::vector<Numbers> cpus_, pids_;
    std::vector<std::string> comms_;
    std::string options_;
};

}  // namespace perfx::timeline
