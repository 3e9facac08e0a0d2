// SPDX-License-Identifier: GPL-2.0
// Sends admin commands to one controller, classifies failures, and decides what may be retried.
#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfx/nvme/drive/identity.hpp"

namespace perfx::nvme {

struct Response {
    std::vector<uint8_t> data;
    uint32_t result = 0;
};

// The functions that return a Response throw Failure.
class AdminChannel {
public:
    explicit AdminChannel(Locator& locator);

    // Within a round, each command is sent at most once.
    void begin_round() { round_.clear(); }
    const Response& execute(const Command& command);
    // For data that never changes: the first response is kept, and the command is not sent again.
    const Response& execute_cached(const Command& command);

    std::optional<Clock::time_point> last_sent(const Command& command) const;

private:
    struct Outcome {
        Failure failure;
        Response response;
    };

    Response send(const Command& command);
    Completion submit(const Command& command);
    void connect();
    Failure failure_of_error(int error, const std::string& action);
    Failure failure_of_status(const Command& command, uint16_t status);

    Locator& locator_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<uint8_t, decltype(&std::free)> buffer_;
    std::map<Command, Outcome> round_;
    std::map<Command, Response> cache_;
    std::map<Command, Failure> rejected_;
    std::map<Command, unsigned> failures_in_a_row_;
    std::map<Command, Clock::time_point> last_sent_;
    std::optional<Failure> denied_;
};

}  // namespace perfx::nvme
