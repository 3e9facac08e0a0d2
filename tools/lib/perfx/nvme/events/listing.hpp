// SPDX-License-Identifier: GPL-2.0
// The entries of `perf list`.
#pragma once

#include <string>
#include <vector>

#include "perfx/nvme/counting/session.hpp"

namespace perfx::nvme {

struct Listing {
    const Event* event;
    unsigned drive;
    std::string pmu;
    std::string long_description;
    std::string scale_unit;
    std::string encoding;
    bool deprecated;  // The drive lacks the event, or probing for it could log an error.
    Failure failure;  // Of the probe.
};

// What the arguments of `perf list` ask for. A drive's name is not counted here.
struct Wanted {
    std::vector<const Event*> events;
    bool metrics = false;
};

Wanted wanted_by(const std::vector<std::string>& words);

// Whether `perf list WORD` asks for one drive's events.
bool is_drive_word(const std::string& word);

// Lists these events on these drives, by drive and then by name. If a drive cannot be read at
// all, none of its events is deprecated. `scope` gives the namespace and the endurance group.
std::vector<Listing> list_events(Session& session, const std::vector<Controller>& drives,
                                 std::vector<const Event*> wanted, PageId scope = {});

}  // namespace perfx::nvme
