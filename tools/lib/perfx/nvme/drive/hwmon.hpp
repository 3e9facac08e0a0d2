// SPDX-License-Identifier: GPL-2.0
// Temperatures without privilege. Each function returns a page that holds them where the drive's
// own page would, or an empty page if the kernel has no hwmon for the drive. They throw Failure.
#pragma once

#include <cstdint>

#include "perfx/nvme/drive/identity.hpp"
#include "perfx/nvme/drive/page.hpp"

namespace perfx::nvme {

// A SMART page with the sensors whose bits are set. Each costs the drive a command.
Page hwmon_sensors(Locator& locator, uint16_t sensors);

// An Identify Controller page with the warning and critical temperatures.
Page hwmon_limits(Locator& locator);

}  // namespace perfx::nvme
