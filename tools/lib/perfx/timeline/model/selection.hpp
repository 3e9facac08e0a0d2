// SPDX-License-Identifier: GPL-2.0
// The CPUs and tasks that the user has chosen.
#pragma once

#include <string>

#include "perfx/base/selection.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/timeline/model/canvas.hpp"

namespace perfx::timeline {

class Selection {
public:
    // Throws Error if one of the request's lists is malformed.
    explicit Selection(const perfx_timeline_request& request)
        : cpus_(request.cpus), tasks_(request.pids, request.comms) {
        add_option("--cpu ", request.cpus);
        add_option("--pid ", request.pids);
        add_option("--comm ", request.comms);
    }

    bool limits_cpus() const { return !cpus_.takes_all(); }
    bool limits_tasks() const { return !tasks_.takes_all(); }

    bool has_cpu(std::int32_t cpu) const { return cpus_.takes(cpu); }
    bool has_task(const Task& task) const { return tasks_.takes(task.pid, task.name); }
    bool has(const Record& record) const { return has_cpu(record.cpu) && has_task(record.task); }

    // The options that made the selection, as in "--cpu 1 --comm fio".
    const std::string& options() const { return options_; }

private:
    void add_option(const char* option, const char* list) {
        if (list != nullptr)
            options_ += (options_.empty() ? "" : " ") + (option + text::printable(list));
    }

    CpuSelection cpus_;
    TaskSelection tasks_;
    std::string options_;
};

}  // namespace perfx::timeline
