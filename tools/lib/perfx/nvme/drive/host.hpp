// SPDX-License-Identifier: GPL-2.0
// The library's only interface to the kernel and the drives. Tests replace it with a fake.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace perfx::nvme {

struct Controller {
    unsigned number = 0;  // The N of nvmeN.
    std::string serial;
    std::string model;
    std::string cntlid;
    std::string cntrltype = "io";

    std::string name() const { return "nvme" + std::to_string(number); }
};

struct Namespace {
    uint32_t nsid;
    bool zoned;
};

// These are the only admin commands that the library can send. None changes a drive.
enum class Opcode : uint8_t { get_log_page = 0x02, identify = 0x06, get_features = 0x0a };

constexpr uint32_t kAllNamespaces = 0xffffffff;

struct Command {
    Opcode opcode;
    uint8_t id;  // LID, CNS or FID.
    uint32_t nsid = 0;
    uint32_t length = 0;
    uint16_t endgid = 0;
    uint8_t csi = 0;
    bool rae = false;

    auto operator<=>(const Command&) const = default;
};

struct Completion {
    int error = 0;        // An errno from the kernel,
    uint16_t status = 0;  // or else the NVMe status, with its More and Do Not Retry bits.
    uint32_t result = 0;
};

// An open controller.
class Device {
public:
    virtual ~Device() = default;
    // May block for as long as the kernel's timeout, a minute by default.
    virtual Completion submit(const Command& command, uint8_t* buffer) = 0;
};

// A Host is called from several threads at once.
class Host {
public:
    virtual ~Host() = default;

    // These three send no command. Lists are in numeric order.
    virtual std::vector<Controller> controllers() = 0;
    virtual std::vector<Namespace> namespaces(unsigned controller) = 0;
    // "live", "resetting" and so on; empty if the controller is gone.
    virtual std::string state(unsigned controller) = 0;

    // Loads libnvme ahead of the first open(), so that this does not use up a drive's timeout.
    virtual void preload() {}
    // Returns 0 or an errno: ELIBACC if libnvme cannot be loaded.
    virtual int open(unsigned controller, std::unique_ptr<Device>& device) = 0;

    // Reads a temperature sensor (0 is the composite) through hwmon, which sends one command.
    // Returns 0 or an errno: ENXIO without hwmon, ENOENT if the drive lacks this sensor.
    virtual int read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) = 0;
};

// The running kernel, whose sysfs is mounted at this path.
std::shared_ptr<Host> linux_host(std::string sysfs);

}  // namespace perfx::nvme
