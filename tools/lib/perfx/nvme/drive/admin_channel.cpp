// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/admin_channel.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace perfx::nvme {
namespace {

// No response is longer than 4096 bytes, but some drives write past the end, by an amount that
// depends on the buffer's alignment.
constexpr size_t kBufferSize = 2 * 4096;

constexpr uint16_t kStatusCode = 0x7ff;
constexpr uint16_t kDoNotRetry = 0x4000;

// Path errors, aborts and Transient Transport Error (22h) say nothing about whether the drive
// supports the command.
bool was_interrupted(uint16_t status) {
    const uint16_t code = status & kStatusCode;
    return code >> 8 == 3 || code == 0x05 || code == 0x07 || code == 0x08 || code == 0x22;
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

AdminChannel::AdminChannel(Locator& locator) : locator_(locator), buffer_(nullptr, &std::free) {}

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
    Completion completion = submit(command);
    // The descriptor is dead, but the drive may have come back since the last command.
    if (completion.error == ENODEV)
        completion = submit(command);
    if (completion.error != 0)
        throw failure_of_error(completion.error, describe(command) + " failed");
    if (completion.status != 0)
        throw failure_of_status(command, completion.status);
    failures_in_a_row_.erase(command);
    return {{buffer_.get(), buffer_.get() + command.length}, completion.result};
}

Completion AdminChannel::submit(const Command& command) {
    connect();
    if (!buffer_)
        buffer_.reset(allocate_buffer());
    std::memset(buffer_.get(), 0, kBufferSize);
    last_sent_[command] = locator_.host().now();
    const Completion completion = device_->submit(command, buffer_.get());
    // An open descriptor would keep the controller's number from being used again.
    if (completion.error == ENODEV)
        device_.reset();
    return completion;
}

// A descriptor stays with its controller, so the identity needs checking only here.
void AdminChannel::connect() {
    if (denied_)
        throw Failure(*denied_);
    if (device_)
        return;
    std::unique_ptr<Device> device;
    const int error =
        locator_.read([&](unsigned number) { return locator_.host().open(number, device); });
    if (error != 0)
        throw failure_of_error(error, "cannot open /dev/" + locator_.controller().name());
    device_ = std::move(device);
}

std::optional<Clock::time_point> AdminChannel::last_sent(const Command& command) const {
    const auto found = last_sent_.find(command);
    return found == last_sent_.end() ? std::nullopt : std::optional(found->second);
}

Failure AdminChannel::failure_of_error(int error, const std::string& action) {
    const std::string what = action + ": " + std::generic_category().message(error);
    const std::string reason = locator_.explain(what);
    if (error == ENODEV || reason == kRemoved) {
        device_.reset();
        return {Fault::unavailable, kRemoved};
    }
    if (error == EACCES || error == EPERM) {
        denied_ = {Fault::denied, "reading a drive's logs needs CAP_SYS_ADMIN and access to /dev/" +
                                      locator_.controller().name() + " (try sudo)"};
    } else if (error == ELIBACC) {
        denied_ = {Fault::denied,
                   "cannot load libnvme.so.1; please install libnvme version 1, "
                   "which can be installed beside version 3"};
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
        return {Fault::unavailable, locator_.explain(what)};
    return rejected_[command] = {Fault::unsupported, what + " and will not be sent again", true};
}

}  // namespace perfx::nvme
