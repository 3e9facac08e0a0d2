// SPDX-License-Identifier: GPL-2.0
// Sends admin commands to one controller, classifies failures, and decides what may be retried.
#pragma once

#include <chrono>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfx/nvme/drive/host.hpp"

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
    std::string reason;  // It is printed after "nvme0: ".
};

struct Response {
    std::vector<uint8_t> data;
    uint32_t result = 0;
};

// Explains a failure by the controller's state in sysfs, or returns `if_live` if that is "live".
std::string explain_state(const std::string& state, const std::string& if_live);

// The functions that return a Response throw Failure.
class AdminChannel {
public:
    AdminChannel(std::shared_ptr<Host> host, Controller controller);

    // Within a round, each command is sent at most once.
    void begin_round() { round_.clear(); }
    const Response& execute(const Command& command);
    // For data that never changes: the first response is kept, and the command is not sent again.
    const Response& execute_cached(const Command& command);

    // Reads a sensor through hwmon, which needs no privilege. Returns nothing if there is no
    // hwmon, and 0 if the sensor has no reading.
    std::optional<uint16_t> kelvin(unsigned sensor);

    std::vector<Namespace> namespaces();
    const Controller& controller() const { return controller_; }

private:
    struct Outcome {
        Failure failure;
        Response response;
    };

    Response send(const Command& command);
    void connect();
    void rediscover();
    Failure failure_of_error(int error, const std::string& action);
    Failure failure_of_status(const Command& command, uint16_t status);

    std::shared_ptr<Host> host_;
    Controller controller_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<uint8_t, decltype(&std::free)> buffer_;
    std::map<Command, Outcome> round_;
    std::map<Command, Response> cache_;
    std::map<Command, Failure> rejected_;
    std::map<Command, unsigned> failures_in_a_row_;
    std::optional<Failure> denied_;
    // While the drive is removed, this is the time of the next search for it.
    std::optional<std::chrono::steady_clock::time_point> next_search_;
};

}  // namespace perfx::nvme
