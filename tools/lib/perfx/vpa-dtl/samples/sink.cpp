// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/samples/sink.hpp"

#include <algorithm>

namespace perfx::dtl {

std::vector<Interval> SinkSetup::intervals() const {
    const Clock& clock = recording.clock();
    std::vector<Interval> result;
    for (const perfx_dtl_interval& times : std::span(request.intervals, request.nr_intervals)) {
        result.push_back({clock.first_timebase_at(times.start),
                          times.end != 0 ? clock.last_timebase_at(times.end) : UINT64_MAX});
    }
    if (result.empty())
        result.push_back({0, UINT64_MAX});
    std::sort(result.begin(), result.end(),
              [](const Interval& a, const Interval& b) { return a.first < b.first; });
    return result;
}

}  // namespace perfx::dtl
