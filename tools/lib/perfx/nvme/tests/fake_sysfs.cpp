// SPDX-License-Identifier: GPL-2.0
// What the kernel shows of a FakeDrive.
#include <fmt/format.h>

#include <algorithm>

#include "perfx/nvme/tests/fake_drive.hpp"

namespace perfx::nvme::testing {
namespace {

constexpr struct {
    const char* file;
    const char* name;
} kDiagnostics[] = {{"diag/reset_count", "diag.resets"},
                    {"diag/reconnect_count", "diag.reconnects"},
                    {"diag/command_error_count", "diag.errors"},
                    {"diag/command_retries_count", "diag.retries"}};

}  // namespace

std::string FakeDrive::disk(uint32_t nsid) const {
    const std::string own = std::to_string(controller_.number);
    return fmt::format("nvme{}{}n{}", has("subsys") ? traits_.at("subsys") : own,
                       has("multipath") ? "c" + own : "", nsid);
}

std::vector<Namespace> FakeDrive::namespaces() const {
    const std::lock_guard lock(mutex_);
    return {{1, false, disk(1)}, {2, has("zns"), disk(2)}};
}

uint64_t FakeDrive::kernel_count(const std::string& name) const {
    return kernel_.contains(name) ? kernel_.at(name) : 0;
}

std::string FakeDrive::stat_text(const std::string& name) const {
    constexpr unsigned kTimes[] = {4, 8, 10, 11, 15, 17};
    std::string text;
    for (unsigned field = 1; field <= 17; field++) {
        const uint64_t value = kernel_count(name + std::to_string(field));
        text += fmt::format("{}{:8}", field == 1 ? "" : " ",
                            std::ranges::count(kTimes, field) ? value & 0xffffffff : value);
    }
    return text;
}

std::map<std::string, std::string> FakeDrive::files() const {
    const std::lock_guard lock(mutex_);
    const bool fabrics = has("address");
    std::map<std::string, std::string> files{
        {"serial", controller_.serial},
        {"model", controller_.model},
        {"firmware_rev", controller_.firmware},
        {"subsysnqn", controller_.subsysnqn},
        {"cntlid", controller_.cntlid},
        {"cntrltype", controller_.cntrltype},
        {"transport", fabrics ? "tcp" : "pcie"},
        {"address", fabrics ? fmt::format("{},src_addr=10.9.9.{}", controller_.address, connection_)
                            : fmt::format("0000:{:02x}:00.0", controller_.number)},
        {"state", "live"}};
    if (!fabrics) {
        files["device/vendor"] = "0x" + traits_.at("pci").substr(0, 4);
        files["device/device"] = "0x" + traits_.at("pci").substr(5);
    }
    for (const uint32_t nsid : {1, 2}) {
        const std::string folder = disk(nsid) + "/";
        files[folder + "nsid"] = std::to_string(nsid);
        files[folder + "queue/zoned"] = nsid == 2 && has("zns") ? "host-managed" : "none";
        files[folder + "diskseq"] = std::to_string(2 * connection_ + nsid);
        if (has("block") && (nsid == 1 || traits_.at("block") == "2")) {
            files[folder + "stat"] = stat_text(nsid == 1 ? "stat." : "stat2.");
            files[folder + "queue/iostats"] = iostats_ ? "1" : "0";
        }
    }
    for (const auto& [file, name] : kDiagnostics) {
        const std::string path = file;
        if (has("diag") && (fabrics || path != "diag/reconnect_count")) {
            files[(path.starts_with("diag/command") ? disk(1) + "/" : "") + path] =
                std::to_string(kernel_count(name));
        }
    }
    return files;
}

std::optional<std::string> FakeDrive::read_file(const std::string& path) {
    {
        const std::lock_guard lock(mutex_);
        if (path == disk(1) + "/stat") {
            advance("stat.");
            fire(true, ++stat_reads_);
        } else if (path == disk(2) + "/stat") {
            advance("stat2.");
        }
        for (const auto& [file, name] : kDiagnostics)
            if (path == file || path == disk(1) + "/" + file)
                advance(name);
    }
    const auto all = files();
    const auto found = all.find(path);
    return found == all.end() ? std::nullopt : std::optional(found->second);
}

std::optional<long> FakeDrive::millicelsius(unsigned sensor) const {
    const uint64_t kelvin = sensor == kHwmonWarning ? field(0xff, 266, 2)
                            : sensor == kHwmonCritical
                                ? field(0xff, 268, 2)
                                : field(0x02, sensor == 0 ? 1 : 198 + 2 * sensor, 2);
    if (sensor != 0 && kelvin == 0)
        return std::nullopt;
    return static_cast<long>(kelvin) * 1000 - 273'150;
}

}  // namespace perfx::nvme::testing
