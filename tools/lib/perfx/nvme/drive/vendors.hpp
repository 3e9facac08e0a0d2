// SPDX-License-Identifier: GPL-2.0
// Which drives have a vendor's log. This is decided from sysfs, because a drive that lacks the log
// may count the command as an error for the rest of its life.
#pragma once

#include <array>
#include <cstdint>

#include "perfx/nvme/drive/identity.hpp"

namespace perfx::nvme {

// In the order in which the UUID list holds them.
using Uuid = std::array<uint8_t, 16>;
constexpr Uuid kOcpUuid{0xc1, 0x94, 0xd5, 0x5b, 0xe0, 0x94, 0x47, 0x94,
                        0xa2, 0x1d, 0x29, 0x99, 0x8f, 0x56, 0xbe, 0x6f};
constexpr Uuid kSolidigmUuid{0x96, 0x19, 0x58, 0x6e, 0xc1, 0x1b, 0x43, 0xad,
                             0xaa, 0xaa, 0x65, 0x41, 0x87, 0xf6, 0xbb, 0xb2};

enum class Amazon : uint8_t { no, ebs, instance_store };

// These throw Failure if the drive is gone.
Amazon amazon_drive(Locator& locator);
bool has_intel_smart_log(Locator& locator);

}  // namespace perfx::nvme
