// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/reading.hpp"

#include <algorithm>

namespace perfx::nvme {

void add_request(std::vector<PageRequest>& requests, const Spec& spec, Purpose purpose) {
    auto request = std::ranges::find(requests, spec.page_id(), &PageRequest::page_id);
    if (request == requests.end()) {
        request = requests.insert(
            request, {.page_id = spec.page_id(), .purpose = purpose, .thresholds = false});
    }
    if (const auto sensor = spec.event.sensor())
        request->sensors |= 1U << *sensor;
    request->thresholds = request->thresholds || needs_threshold(spec.event);
}

}  // namespace perfx::nvme
