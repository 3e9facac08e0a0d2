// SPDX-License-Identifier: GPL-2.0
// Runs a Session on fake drives, with the calls that perf stat makes.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfx/nvme/counting/session.hpp"
#include "perfx/nvme/events/terms.hpp"
#include "perfx/nvme/tests/fake_host.hpp"

namespace perfx::nvme::testing {

// Splits "HEAD/TERM,TERM=VALUE/" much as perf's parser does.
std::pair<std::string, std::vector<Term>> split_event(const std::string& text);
Request request_for(const std::string& text);

// What perf would print for each event. An empty value stands for "not counted".
using Printed = std::vector<std::optional<uint64_t>>;
constexpr std::nullopt_t kNone = std::nullopt;
constexpr const char* kReads = "smart_host_read_commands";
using Errors = std::vector<int>;
using Strings = std::vector<std::string>;

// These are so long that no load on the machine makes a healthy fake late.
constexpr Timeouts kLongTimeouts{std::chrono::minutes(1), std::chrono::minutes(1)};

class FakeStat {
public:
    explicit FakeStat(const std::vector<std::string>& scripts, Timeouts timeouts = kLongTimeouts);
    FakeStat(const FakeStat&) = delete;
    FakeStat& operator=(const FakeStat&) = delete;
    ~FakeStat();

    // Opens events, without enabling them. Returns each row's errno.
    std::vector<int> open(const std::vector<std::string>& events, bool only_nvme = true);
    // Opens and starts.
    std::vector<int> start(const std::vector<std::string>& events, bool only_nvme = true);
    // Enables or disables the rows from `first_row` on.
    void enable(bool enabled, size_t first_row = 0);
    Printed interval();
    // The first row of the next intervals.
    Printed intervals(size_t count);
    Count summary(size_t row) { return session.summary(&rows_.at(row)); }
    FakeDrive& drive(size_t number = 0) { return host->drives.at(number); }

    std::shared_ptr<FakeHost> host;
    Session session;
    std::vector<std::string> warnings;
    std::vector<std::string> notes;
    std::vector<std::string> open_errors;

private:
    std::deque<Count> rows_;  // The totals last printed.
};

}  // namespace perfx::nvme::testing
