// SPDX-License-Identifier: GPL-2.0
// Sending commands to one controller without harming it: what failed, and what may be sent again.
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
    denied,       // We may not ask.
    unavailable,  // A reset, a removal or a hang: later may do.
};

struct Failure {
    Fault fault = Fault::none;
    std::string reason;  // Follows "nvme0: ".
};

struct Answer {
    std::vector<uint8_t> data;
    uint32_t result = 0;
};

// Why a controller in this sysfs state gives no answer; `if_live` if the state does not explain it.
std::string explain_state(const std::string& state, const std::string& if_live);

// The functions that return an answer throw Failure.
class Link {
public:
    Link(std::shared_ptr<Host> host, Controller controller);

    // Within a round, each command is sent at most once.
    void begin_round() { round_.clear(); }
    const Answer& ask(const Command& command);
    // For what does not change: sent only until it has been answered.
    const Answer& ask_once(const Command& command);

    // Through hwmon, which needs no privilege. Nothing without hwmon; 0 for no reading.
    std::optional<uint16_t> kelvin(unsigned thermometer);

    std::vector<Namespace> namespaces();
    const Controller& controller() const { return controller_; }

private:
    struct Outcome {
        Failure failure;
        Answer answer;
    };

    Answer send(const Command& command);
    void connect();
    void find_again();
    Failure failure_of_error(int error, const std::string& action);
    Failure failure_of_status(const Command& command, uint16_t status);

    std::shared_ptr<Host> host_;
    Controller controller_;
    std::unique_ptr<Port> port_;
    std::unique_ptr<uint8_t, decltype(&std::free)> buffer_;
    std::map<Command, Outcome> round_;
    std::map<Command, Answer> constants_;
    std::map<Command, Failure> rejected_;
    std::map<Command, unsigned> failures_in_a_row_;
    std::optional<Failure> denied_;
    // Set while the drive is gone.
    std::optional<std::chrono::steady_clock::time_point> next_search_;
};

}  // namespace perfx::nvme
