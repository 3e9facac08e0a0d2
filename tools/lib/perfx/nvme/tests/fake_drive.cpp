// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/tests/fake_drive.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace perfx::nvme::testing {
namespace {

constexpr uint8_t kIdentify = 0xff;
constexpr uint16_t kInvalidField = 0x4002;
constexpr uint16_t kPrpOffsetInvalid = 0x4013;
constexpr uint8_t kOcpGuid[] = {0xc5, 0xaf, 0x10, 0x28, 0xea, 0xbf, 0xf2, 0xa4,
                                0x9c, 0x4f, 0x6f, 0x7c, 0xc9, 0x14, 0xd5, 0xaf};
// The UUID list: another vendor's, Solidigm's and OCP's.
constexpr uint8_t kUuids[][16] = {{0x11, 0x22, 0x33},
                                  {0x96, 0x19, 0x58, 0x6e, 0xc1, 0x1b, 0x43, 0xad, 0xaa, 0xaa, 0x65,
                                   0x41, 0x87, 0xf6, 0xbb, 0xb2},
                                  {0xc1, 0x94, 0xd5, 0x5b, 0xe0, 0x94, 0x47, 0x94, 0xa2, 0x1d, 0x29,
                                   0x99, 0x8f, 0x56, 0xbe, 0x6f}};
constexpr const char* kTraits[] = {"firmware",  "nqn",         "number",       "cntlid",
                                   "address",   "pci",         "ebs",          "instance-store",
                                   "intel",     "uuids",       "thermal",      "tmt",
                                   "block",     "diag",        "subsys",       "multipath",
                                   "present",   "serial",      "model",        "type",
                                   "endurance", "fdp",         "fdp-off",      "ocp",
                                   "zns",       "log00",       "foreign-c0",   "per-namespace",
                                   "groups",    "elpe",        "unprivileged", "no-cap",
                                   "hwmon",     "zero-on-rae", "overrun",      "whole-error-log",
                                   "traffic"};

uint64_t number(const std::string& text) { return std::stoull(text, nullptr, 0); }

std::string unescape(std::string text) {
    for (size_t at = 0; (at = text.find('%', at)) != text.npos; at++)
        text.replace(at, 3, 1, static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16)));
    return text;
}

std::pair<std::string, std::string> split(const std::string& word, char separator) {
    const size_t at = word.find(separator);
    return {word.substr(0, at), at == word.npos ? "" : word.substr(at + 1)};
}

}  // namespace

FakeDrive::FakeDrive(unsigned drive, const std::string& script) {
    traits_ = {{"serial", "FAKE" + std::to_string(drive)},
               {"firmware", "1.0"},
               {"nqn", "nqn.2014-08.org.example:fake" + std::to_string(drive)},
               {"number", std::to_string(drive)},
               {"cntlid", "1"},
               {"tmt", "0x01550160"},
               {"type", "io"},
               {"elpe", "63"}};
    std::vector<std::string> settings;
    std::istringstream words(script);
    for (std::string word; words >> word;) {
        const auto [key, value] = split(word, '=');
        if (word.starts_with('@')) {
            const bool on_stat = word.starts_with("@s");
            const auto [range, action] = split(word.substr(on_stat ? 2 : 1), ':');
            const auto [first, last] = split(range, '-');
            triggers_.push_back({static_cast<unsigned>(number(first)),
                                 static_cast<unsigned>(number(last.empty() ? first : last)), action,
                                 on_stat});
        } else if (std::ranges::count(kTraits, key) != 0) {
            traits_[key] = unescape(value);
        } else {
            (key.ends_with('+') ? steps_ : settings).push_back(word);
        }
    }
    set_up_vendor();
    controller_ = {.number = static_cast<unsigned>(number(traits_["number"])),
                   .serial = traits_["serial"],
                   .model = traits_["model"],
                   .cntlid = traits_["cntlid"],
                   .cntrltype = traits_["type"],
                   .firmware = traits_["firmware"],
                   .subsysnqn = traits_["nqn"],
                   .address = has("address") ? traits_["address"] : ""};
    set_up();
    for (const std::string& word : settings)
        act(word);
}

// What the script has said stays.
void FakeDrive::set_up_vendor() {
    if (has("ebs")) {
        traits_.insert({{"model", "Amazon Elastic Block Store"}, {"pci", "1d0f:8061"}});
        store(0xd0, 0, 4, 0x3c23b510);
        store(kIdentify, 266, 2, 343);
    } else if (has("instance-store")) {
        traits_.insert({{"model", "Amazon EC2 NVMe Instance Storage"}, {"pci", "1d0f:cd01"}});
        store(0xd0, 0, 4, 0xec2c0d7e);
    } else if (has("intel")) {
        traits_.insert({{"model", "INTEL SSDPE2KX020T8"}, {"pci", "8086:0a54"}});
        store(0xca, 0, 1, 0xab);
        store(0xca, 96, 1, 0xea);
        store(0xca, 132, 1, 0xf4);
        store(0xca, 137, 6, 1);
        store(0xca, 144, 1, 0xf5);
        store(0xca, 149, 6, 1);
    }
    traits_.insert({{"model", "Fake Drive"}, {"pci", "1b36:0010"}});
}

void FakeDrive::set_up() {
    if (has("groups")) {
        const auto [first, second] = split(traits_["groups"], ',');
        groups_[0] = static_cast<uint16_t>(number(first));
        groups_[1] = static_cast<uint16_t>(number(second));
    }
    const bool fdp = has("fdp") || has("fdp-off");
    const bool endurance = fdp || has("endurance");
    store(kIdentify, 80, 4, has("log00") ? 0x20000 : 0x10400);
    store(kIdentify, 92, 4, has("zns") ? 1U << 27 : 0);
    store(kIdentify, 96, 4,
          (endurance ? 1U << 4 : 0) | (fdp ? 1U << 19 : 0) | (has("uuids") ? 1U << 9 : 0));
    store(kIdentify, 261, 1, has("per-namespace") ? 1 : 0);
    store(kIdentify, 262, 1, number(traits_["elpe"]));
    store(kIdentify, 340, 2, endurance ? std::max(groups_[0], groups_[1]) : 0);
    if (has("thermal")) {
        store(kIdentify, 266, 2, 343);
        store(kIdentify, 268, 2, 358);
        store(kIdentify, 322, 2, 1);
    }

    store(0x01, 0, 8, 0);
    if (has("ebs")) {
        store(0x02, 0, 1, 0);
    } else if (controller_.cntrltype == "io") {
        store(0x02, 1, 2, 310);
        store(0x02, 3, 1, 100);
    }
    if (endurance)
        store(0x09, 3, 1, 100);
    if (fdp)
        store(0x22, 0, 8, 0);
    if (has("zns"))
        store(0xbf, 0, 2, 0);
    if (has("ocp") || has("foreign-c0"))
        store(0xc0, 494, 2, 5);
    if (has("ocp"))
        std::ranges::copy(kOcpGuid, logs_[0xc0].begin() + 496);
    if (has("log00")) {
        store(0x00, 0, 4, 1);
        for (const auto& [lid, page] : logs_)
            store(0x00, 4 * size_t{lid}, 4, lid == kIdentify ? 0 : 1);
    }
}

void FakeDrive::store(uint8_t lid, size_t offset, size_t width, uint64_t value, bool add) {
    std::vector<uint8_t>& page = logs_[lid];
    page.resize(4096);
    unsigned carry = 0;
    for (size_t i = 0; i < width; i++) {
        carry += (add ? page.at(offset + i) : 0) + (i < 8 ? value >> (8 * i) & 0xff : 0);
        page.at(offset + i) = static_cast<uint8_t>(carry);
        carry >>= 8;
    }
}

void FakeDrive::act(const std::string& word) {
    const auto [key, value] = split(word, '=');
    const bool is_kernels =
        key.starts_with("stat.") || key.starts_with("stat2.") || key.starts_with("diag.");
    unsigned lid = 0;
    unsigned offset = 0;
    unsigned width = 0;
    if (key == "errno")
        ending_.error = static_cast<int>(number(value));
    else if (key == "status")
        ending_.status = static_cast<uint16_t>(number(value));
    else if (key == "hang")
        hang_ms_ = static_cast<unsigned>(number(value));
    else if (key == "blank")
        blank_ = true;
    else if (key == "remove")
        removed_ = true;
    else if (key == "return")
        reconnect(static_cast<unsigned>(number(value)));
    else if (key == "iostats")
        iostats_ = number(value) != 0;
    else if (is_kernels && key.ends_with('+'))
        kernel_[key.substr(0, key.size() - 1)] += number(value);
    else if (is_kernels)
        kernel_[key] = number(value);
    else if (std::sscanf(key.c_str(), "%x.%u.%u", &lid, &offset, &width) == 3)
        store(static_cast<uint8_t>(lid), offset, width, number(value), key.ends_with('+'));
    else
        throw std::invalid_argument("a fake drive does not know '" + word + "'");
}

// Applies the steps whose words start with this text.
void FakeDrive::advance(const std::string& fields) {
    for (const std::string& step : steps_)
        if (step.starts_with(fields) || step.starts_with("0" + fields))
            act(step);
}

void FakeDrive::fire(bool on_stat, unsigned count) {
    for (const Trigger& trigger : triggers_)
        if (trigger.on_stat == on_stat && count >= trigger.first && count <= trigger.last)
            act(trigger.word);
}

uint8_t FakeDrive::uuid_index_of(uint8_t lid) const {
    return !has("uuids") ? 0 : lid == 0xca ? 2 : lid == 0xc0 && has("ocp") ? 3 : 0;
}

bool FakeDrive::is_valid_log(const Command& command) const {
    if (!logs_.contains(command.id) || command.id == kIdentify ||
        command.uuid_index != uuid_index_of(command.id))
        return false;
    switch (command.id) {
        case 0x01:
            return command.length <= 64 * (logs_.at(kIdentify)[262] + 1U);
        case 0x02:
            return command.length == 512 &&
                   (command.nsid == kAllNamespaces ||
                    (has("per-namespace") && (command.nsid == 1 || command.nsid == 2)));
        case 0x09:
        case 0x22:
            return std::ranges::count(groups_, command.endgid) != 0 && !command.rae &&
                   (command.id == 0x09 || has("fdp"));
        case 0xbf:
            return command.nsid == 2 && command.csi == 2;
        case 0xd0:
            return command.nsid == (has("ebs") ? 1 : kAllNamespaces) && command.length == 4096 &&
                   !command.rae;
        default:
            return command.nsid == kAllNamespaces && !command.rae;
    }
}

bool FakeDrive::is_valid(const Command& command) const {
    switch (command.opcode) {
        case Opcode::identify:
            return command.id == 1 || (command.id == 0x17 && has("uuids"))
                       ? command.nsid == 0
                       : command.id == 0 && (command.nsid == 1 || command.nsid == 2);
        case Opcode::get_features:
            if (command.id == 0x10)
                return logs_.at(kIdentify)[322] & 1;
            return command.id == 0x1d && logs_.contains(0x22) &&
                   std::ranges::count(groups_, command.endgid) != 0;
        case Opcode::get_log_page:
            return is_valid_log(command);
    }
    return false;
}

Completion FakeDrive::execute(const Command& command, uint8_t* buffer) {
    std::unique_lock lock(mutex_);
    const bool is_log = command.opcode == Opcode::get_log_page;
    if (is_absent())
        return {.error = ENODEV};
    if (has("no-cap") && command.opcode != Opcode::identify)
        return {.error = EACCES};
    received_.push_back(command);

    const bool short_error_log =
        is_log && command.id == 0x01 && has("whole-error-log") && command.length != 4096;
    if (!is_valid(command) || short_error_log) {
        rejections_++;
        store(0x02, 176, 16, 1, true);
        return {.status = short_error_log ? kPrpOffsetInvalid : kInvalidField};
    }
    if (has("overrun") && buffer) {
        const auto address = reinterpret_cast<uintptr_t>(buffer);
        if (address % 4096 != 0 || std::count(buffer, buffer + 4096, 0) != 4096)
            return {.error = EFAULT};
        std::memset(buffer, 0xaa, 4096 + 512);
    }
    if (command.opcode == Opcode::get_features && command.id == 0x10)
        return {.result = static_cast<uint32_t>(number(traits_["tmt"]))};
    if (command.opcode == Opcode::get_features)
        return {.result = has("fdp") ? 1U : 0U};
    if (is_log && command.id != 0x00)
        return read_log(command, buffer, lock);
    if (is_log)
        std::memcpy(buffer, logs_[0x00].data(), command.length);
    else
        identify(command, buffer);
    return {};
}

void FakeDrive::identify(const Command& command, uint8_t* buffer) const {
    std::memset(buffer, 0, command.length);
    if (command.id == 0)
        buffer[102] = static_cast<uint8_t>(groups_[command.nsid - 1]);
    else if (command.id == 1)
        std::memcpy(buffer, logs_.at(kIdentify).data(), command.length);
    else
        for (size_t index = 1; index <= (has("ocp") ? 3U : 2U); index++)
            std::memcpy(buffer + 32 * index + 16, kUuids[index - 1], 16);
}

Completion FakeDrive::read_log(const Command& command, uint8_t* buffer,
                               std::unique_lock<std::mutex>& lock) {
    const unsigned connection = connection_;
    advance(fmt::format("{:x}.", command.id));
    fire(false, ++reads_);
    if (const unsigned hang = std::exchange(hang_ms_, 0)) {
        released_.wait_for(lock, std::chrono::milliseconds(hang),
                           [this, before = releases_] { return releases_ != before; });
    }
    follow_traffic();
    const Completion ending = removed_ || connection_ != connection ? Completion{.error = ENODEV}
                                                                    : std::exchange(ending_, {});
    if (ending.error != 0 || ending.status != 0)
        return ending;

    std::memcpy(buffer, logs_[command.id].data(), command.length);
    if (command.id == 0x02 && command.nsid != kAllNamespaces)
        buffer[1] += command.nsid;
    if (std::exchange(blank_, false) || (has("zero-on-rae") && command.rae))
        std::memset(buffer, 0, command.length);
    if (command.id == 0xbf && !command.rae)
        store(0xbf, 0, 2, 0);
    return {};
}

// Each host byte costs three on the media.
void FakeDrive::follow_traffic() {
    struct stat file{};
    if (!has("traffic") || stat(traits_["traffic"].c_str(), &file) != 0)
        return;
    const auto bytes = static_cast<uint64_t>(file.st_size);
    store(0x02, 48, 16, 1000 + (bytes + 511'999) / 512'000);
    if (has("fdp")) {
        store(0x22, 0, 16, 777 + bytes);
        store(0x22, 16, 16, 999 + 3 * bytes);
    }
    if (has("ocp"))
        store(0xc0, 0, 16, 555 + 3 * bytes);
}

void FakeDrive::apply(const std::string& word) {
    const std::lock_guard lock(mutex_);
    act(word);
}

void FakeDrive::release() {
    const std::lock_guard lock(mutex_);
    releases_++;
    released_.notify_all();
}

void FakeDrive::plug_in_as(unsigned drive) {
    const std::lock_guard lock(mutex_);
    reconnect(drive);
}

void FakeDrive::reconnect(unsigned drive) {
    controller_.number = drive;
    if (has("address"))
        controller_.cntlid = std::to_string(number(controller_.cntlid) + 100);
    connection_++;
    kernel_.clear();
    removed_ = false;
}

unsigned FakeDrive::connection() const {
    const std::lock_guard lock(mutex_);
    return connection_;
}

bool FakeDrive::is_absent() const {
    return removed_ || (has("present") && access(traits_.at("present").c_str(), F_OK) != 0);
}

Controller FakeDrive::controller() const {
    const std::lock_guard lock(mutex_);
    return controller_;
}

unsigned FakeDrive::controller_number() const {
    const std::lock_guard lock(mutex_);
    return controller_.number;
}

bool FakeDrive::has(const std::string& word) const { return traits_.contains(word); }

bool FakeDrive::removed() const {
    const std::lock_guard lock(mutex_);
    return is_absent();
}

uint64_t FakeDrive::field(uint8_t lid, size_t offset, size_t width) const {
    const std::lock_guard lock(mutex_);
    uint64_t value = 0;
    while (width-- != 0)
        value = value << 8 | logs_.at(lid).at(offset + width);
    return value;
}

std::vector<Command> FakeDrive::received() const {
    const std::lock_guard lock(mutex_);
    return received_;
}

size_t FakeDrive::reads_of(uint8_t lid) const {
    return std::ranges::count_if(received(), [lid](const Command& command) {
        return command.opcode == Opcode::get_log_page && command.id == lid;
    });
}

unsigned FakeDrive::rejections() const {
    const std::lock_guard lock(mutex_);
    return rejections_;
}

}  // namespace perfx::nvme::testing
