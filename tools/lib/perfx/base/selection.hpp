// SPDX-License-Identifier: GPL-2.0
// The lists of --cpu, --pid and --comm. A constructor throws Error if its list is malformed.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/base/selection.h"

namespace perfx {

class CpuSelection {
public:
    // A null list selects all CPUs.
    explicit CpuSelection(const char* list);

    bool takes_all() const { return cpus_.empty(); }
    bool takes(std::int32_t cpu) const {
        return takes_all() || (cpu >= 0 && cpu < PERFX_MAX_CPUS && cpus_[cpu]);
    }

private:
    std::vector<bool> cpus_;
};

class TaskSelection {
public:
    // A task must be in each list that is not null.
    TaskSelection(const char* pids, const char* comms);

    bool takes_all() const { return pids_.empty() && comms_.empty(); }
    bool takes(std::int32_t pid, std::string_view comm) const {
        return (pids_.empty() || pids_.contains(pid)) && (comms_.empty() || comms_.contains(comm));
    }

private:
    std::set<std::int32_t> pids_;
    std::set<std::string, std::less<>> comms_;
};

}  // namespace perfx
