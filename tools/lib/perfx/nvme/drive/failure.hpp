// SPDX-License-Identifier: GPL-2.0
// Why a drive gave no reading.
#pragma once

#include <cstdint>
#include <string>

namespace perfx::nvme {

enum class Fault : uint8_t {
    none,
    unsupported,  // The drive lacks the log, or rejected the command.
    invalid,      // The drive lacks the namespace or endurance group that the user named.
    denied,       // The process lacks the privilege, the device node or libnvme.
    unavailable,  // The drive is resetting, removed or hung. A later try may succeed.
};

struct Failure {
    Fault fault = Fault::none;
    std::string reason;     // It is printed after "nvme0: ".
    bool rejected = false;  // The drive has refused the command, which is not sent again.
};

constexpr const char* kRemoved = "the drive was removed";

}  // namespace perfx::nvme
