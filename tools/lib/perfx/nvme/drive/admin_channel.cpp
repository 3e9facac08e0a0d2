// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/admin_channel.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

// No response is longer than 4096 bytes, but some drives write past the end, by an amount that
// depends on the buffer's alignment.
constexpr size_t kBufferSize = 2 * 4096;
constexpr auto kSearchPeriod = std::chrono::seconds(1);
constexpr const char* kRemoved = "the drive was removed";

constexpr uint16_t kStatusCode = 0x7ff;
constexpr uint16_t kDoNotRetry = 0x4000;

// Path errors and aborts say nothing about whether the drive supports the command.
bool was_interrupted(uint16_t status) {
    const uint16_t code = status & kStatusCode;
    return code >> 8 == 3 || code == 0x05 || code == 0x07 || code == 0x08;
}

// Even a transient failure may add to the drive's error log, so retries are limited.
constexpr unsigned kMaxFailuresInARow = 3;

bool is_transient(uint16_t status) {
    constexpr uint16_t kTransient[] = {
        0x04,  // Data Transfer Error
        0x06,  // Internal Error
        0x1d,  // Sanitize In Progress
        0x21,  // Command Interrupted
        0x24,  // Admin Command Media Not Ready
        0x82,  // Namespace Not Ready
        0x84,  // Format In Progress
    };
    return !(status & kDoNotRetry) && std::ranges::count(kTransient, status & kStatusCode) != 0;
}

std::string describe(const Command& command) {
    const char* name = command.opcode == Opcode::get_log_page ? "Get Log Page "
                       : command.opcode == Opcode::identify   ? "Identify "
                                                              : "Get Features ";
    return fmt::format("{}{:#x}", name, command.id);
}

uint8_t* allocate_buffer() {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    void* buffer = std::aligned_alloc(page, std::max(page, kBufferSize));
    if (!buffer)
        throw std::bad_alloc();
    return static_cast<uint8_t*>(buffer);
}

}  // namespace

std::string explain_state(const std::string& state, const std::string& if_live) {
    if (state.empty() || state.starts_with("deleting"))
        return kRemoved;
    return state == "live" ? if_live : "the controller is " + sanitize_text(state);
}

AdminChannel::AdminChannel(std::shared_ptr<Host> host, Controller controller)
    : host_(std::move(host)),
      controller_(std::move(controller)),
      buffer_(allocate_buffer(), &std::free) {}

const Response& AdminChannel::execute(const Command& command) {
    const auto [entry, first] = round_.try_emplace(command);
    Outcome& outcome = entry->second;
    if (first) {
        try {
            outcome.response = send(command);
        } catch (const Failure& failure) {
            outcome.failure = failure;
        }
    }
    if (outcome.failure.fault != Fault::none)
        throw Failure(outcome.failure);
    return outcome.response;
}

const Response& AdminChannel::execute_cached(const Command& command) {
    if (const auto known = cache_.find(command); known != cache_.end())
        return known->second;
    return cache_.emplace(command, execute(command)).first->second;
}

Response AdminChannel::send(const Command& command) {
    if (const auto rejection = rejected_.find(command); rejection != rejected_.end())
        throw Failure(rejection->second);
    connect();
    std::memset(buffer_.get(), 0, kBufferSize);
    const Completion completion = device_->submit(command, buffer_.get());
    if (completion.error != 0)
        throw failure_of_error(completion.error, describe(command) + " failed");
    if (completion.status != 0)
        throw failure_of_status(command, completion.status);
    failures_in_a_row_.erase(command);
    return {{buffer_.get(), buffer_.get() + command.length}, completion.result};
}

void AdminChannel::connect() {
    if (denied_)
        throw Failure(*denied_);
    if (device_)
        return;
    rediscover();
    if (const int error = host_->open(controller_.number, device_))
        throw failure_of_error(error, "cannot open /dev/" + controller_.name());
}

// A drive that returns may have another number, and another drive may have taken its old one.
void AdminChannel::rediscover() {
    if (!next_search_)
        return;
    const auto now = std::chrono::steady_clock::now();
    if (now >= *next_search_ && !controller_.serial.empty()) {
        next_search_ = now + kSearchPeriod;
        for (const Controller& other : host_->controllers()) {
            if (other.serial == controller_.serial && other.model == controller_.model &&
                other.cntlid == controller_.cntlid) {
                controller_.number = other.number;
                next_search_.reset();
                return;
            }
        }
    }
    throw Failure{Fault::unavailable, kRemoved};
}

Failure AdminChannel::failure_of_error(int error, const std::string& action) {
    const std::string what = action + ": " + std::generic_category().message(error);
    const std::string reason = explain_state(host_->state(controller_.number), what);
    if (error == ENODEV || reason == kRemoved) {
        // An open descriptor would keep the controller's number from being used again.
        device_.reset();
        next_search_ = std::chrono::steady_clock::now();
        return {Fault::unavailable, kRemoved};
    }
    if (error == EACCES || error == EPERM) {
        denied_ = {Fault::denied, "reading a drive's logs needs CAP_SYS_ADMIN and access to /dev/" +
                                      controller_.name() + " (try sudo)"};
    } else if (error == ELIBACC) {
        denied_ = {Fault::denied, "cannot load libnvme.so.1; please install libnvme"};
    } else if ((error == ENOENT || error == ENOTTY) && reason == what) {
        // The controller is live but its node is missing, as in a container.
        denied_ = {Fault::denied, what};
    }
    return denied_.value_or(Failure{Fault::unavailable, reason});
}

Failure AdminChannel::failure_of_status(const Command& command, uint16_t status) {
    const std::string what = fmt::format("{} failed with status {:#x}", describe(command), status);
    if (was_interrupted(status) ||
        (is_transient(status) && ++failures_in_a_row_[command] < kMaxFailuresInARow))
        return {Fault::unavailable, explain_state(host_->state(controller_.number), what)};
    return rejected_[command] = {Fault::unsupported, what + " and will not be sent again"};
}

std::optional<uint16_t> AdminChannel::kelvin(unsigned sensor) {
    constexpr long kZeroCelsius = 273'150;
    rediscover();
    long millicelsius = 0;
    const int error = host_->read_hwmon(controller_.number, sensor, millicelsius);
    if (error == 0) {
        const long millikelvin = std::clamp(millicelsius, -kZeroCelsius, 1'000'000L) + kZeroCelsius;
        return static_cast<uint16_t>((millikelvin + 500) / 1000);
    }
    const std::string what = "reading hwmon failed: " + std::generic_category().message(error);
    const std::string reason = explain_state(host_->state(controller_.number), what);
    if (reason == kRemoved)
        next_search_ = std::chrono::steady_clock::now();
    if (reason != what || (error != ENOENT && error != ENXIO))
        throw Failure{Fault::unavailable, reason};
    return error == ENOENT ? std::optional<uint16_t>(0) : std::nullopt;
}

std::vector<Namespace> AdminChannel::namespaces() { return host_->namespaces(controller_.number); }

}  // namespace perfx::nvme
