// SPDX-License-Identifier: GPL-2.0
// The library's only interface to the kernel and the drives. Tests replace it with a fake.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace perfx::nvme {

using Clock = std::chrono::steady_clock;

// The strings are as the drive gives them, without their padding, and may hold any bytes.
struct Controller {
    unsigned number = 0;  // The N of nvmeN.
    std::string serial;
    std::string model;
    std::string cntlid;
    std::string cntrltype = "io";
    std::string firmware{};
    std::string subsysnqn{};
    std::string address{};  // On fabrics only.
    // The cntlids of the other controllers that have the same NQN, serial and address.
    std::vector<std::string> twins{};

    bool is_discovery() const { return cntrltype == "discovery"; }
    std::string name() const { return "nvme" + std::to_string(number); }
};

struct Namespace {
    uint32_t nsid;
    bool zoned;
    std::string disk{};  // Its folder: nvmeSnH, or nvmeScCnH under multipath.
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
    uint8_t uuid_index = 0;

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

// What hwmon offers: the composite temperature is 0, and the sensors are 1 to 8.
constexpr unsigned kHwmonWarning = 9;
constexpr unsigned kHwmonCritical = 10;

// A Host is called from several threads at once. If the process has run out of descriptors or
// memory, reading sysfs throws perfx::Error: that says nothing about a drive.
class Host {
public:
    virtual ~Host() = default;

    // These send no command. Lists are in numeric order.
    virtual std::vector<Controller> controllers() = 0;
    virtual std::vector<Namespace> namespaces(unsigned controller) = 0;
    // The namespaces' folders, which cost less to find than namespaces().
    virtual std::vector<std::string> disks(unsigned controller) {
        std::vector<std::string> names;
        for (const Namespace& each : namespaces(controller))
            names.push_back(each.disk);
        return names;
    }
    // A file below the controller's folder in sysfs, without its padding, if it exists.
    virtual std::optional<std::string> attribute(unsigned controller, const std::string& path) = 0;
    // "live", "resetting" and so on; empty if the controller is gone.
    virtual std::string state(unsigned controller) = 0;

    // Loads libnvme ahead of the first open(), so that this does not use up a drive's timeout.
    virtual void preload() {}
    // Returns 0 or an errno: ELIBACC if libnvme cannot be loaded.
    virtual int open(unsigned controller, std::unique_ptr<Device>& device) = 0;

    // Reads a temperature through hwmon, which sends at most one command.
    // Returns 0 or an errno: ENXIO without hwmon, ENOENT if the drive lacks this sensor.
    virtual int read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) = 0;

    // The time of readings.
    virtual Clock::time_point now() { return Clock::now(); }
    virtual void sleep_until(Clock::time_point time) { std::this_thread::sleep_until(time); }
};

// The running kernel, whose sysfs is mounted at this path.
std::shared_ptr<Host> linux_host(std::string sysfs);

}  // namespace perfx::nvme
