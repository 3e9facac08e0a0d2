// SPDX-License-Identifier: GPL-2.0
// Commands to a controller's device node, through libnvme.
#pragma once

#include <memory>
#include <string>

#include "perfx/nvme/drive/host.hpp"

namespace perfx::nvme {

bool built_with_libnvme();

// Returns whether the library is there. Only the first call takes time.
bool load_libnvme();

// Returns 0 or an errno: ELIBACC if libnvme cannot be loaded.
int open_libnvme_device(const std::string& node, std::unique_ptr<Device>& device);

}  // namespace perfx::nvme
