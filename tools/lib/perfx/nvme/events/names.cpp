// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

constexpr size_t kMaxDrivesInHelp = 16;
constexpr int kMaxLinks = 40;

// Removes a prefix and the digits after it, and returns the digits. Without both, it removes
// nothing.
std::string_view take_number(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix))
        return {};
    const auto rest = text.substr(prefix.size());
    const auto digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    if (!digits.empty())
        text = rest.substr(digits.size());
    return digits;
}

// The disk nvmeSnH, given itself, a partition nvmeSnHpP, a path nvmeScCnH or the node ngSnH.
// S is the number of the subsystem, which need not be that of the controller.
std::optional<std::string> disk_of(std::string_view name) {
    const auto subsystem = take_number(name, name.starts_with("ng") ? "ng" : "nvme");
    take_number(name, "c");
    const auto head = take_number(name, "n");
    take_number(name, "p");
    if (subsystem.empty() || head.empty() || !name.empty())
        return std::nullopt;
    return fmt::format("nvme{}n{}", subsystem, head);
}

bool is_path(const std::string& name) {
    return name.find('/') != name.npos || name.starts_with("nvme-");
}

// The name of the node in /dev that a path leads to, or "". The node itself may be missing, as in a
// container, because sysfs tells what it stands for.
std::string node_at(const std::string& name) {
    namespace fs = std::filesystem;
    fs::path path = name.find('/') == name.npos ? "/dev/disk/by-id/" + name : name;
    std::error_code error;
    for (int links = 0; links < kMaxLinks && fs::is_symlink(path, error); links++)
        path = path.parent_path() / fs::read_symlink(path, error);
    path = fs::weakly_canonical(path, error);
    return path.parent_path() == "/dev" ? path.filename().string() : "";
}

}  // namespace

bool is_wildcard(const std::string& name) {
    return name.empty() || equal_ignoring_case(name, "nvme") || is_glob(name);
}

bool is_disk_name(const std::string& name) { return is_path(name) || disk_of(lower_case(name)); }

bool has_serial(const Controller& controller, const std::string& serial) {
    // perf's parser reads a serial of digits as a number, and drops its leading zeros.
    const auto number = decimal(controller.serial);
    return !controller.serial.empty() &&
           (equal_ignoring_case(sanitize_name(controller.serial), sanitize_name(serial)) ||
            (number && number == decimal(serial)));
}

std::string serial_name(const Controller& drive) {
    return "nvme_" + (drive.serial.empty() ? drive.name() : sanitize_name(drive.serial));
}

std::string describe_drive(const Controller& drive) {
    return fmt::format("{} or {} ({})", drive.name(), serial_name(drive),
                       sanitize_text(drive.model));
}

ParseError no_such_drive(const std::string& which, const std::vector<Controller>& controllers) {
    if (controllers.empty())
        return ParseError{"no NVMe drive found", "/sys/class/nvme lists no controller"};
    std::string help = "The drives are:";
    for (size_t i = 0; i < std::min(controllers.size(), kMaxDrivesInHelp); i++)
        help += "\n  " + describe_drive(controllers[i]);
    if (controllers.size() > kMaxDrivesInHelp)
        help += "\n  and " + std::to_string(controllers.size() - kMaxDrivesInHelp) + " more";
    return ParseError{"no NVMe drive " + which, help};
}

std::vector<Controller> select_drives(const std::vector<Controller>& controllers,
                                      const std::string& name, Host& host) {
    const bool many = is_wildcard(name);
    std::string pattern = name.empty() || equal_ignoring_case(name, "nvme") ? "*" : name;
    if (is_path(name))
        pattern = node_at(name);
    const auto disk = disk_of(lower_case(pattern));

    // A discovery controller is a directory of drives, and has none of these logs.
    auto drives = controllers;
    std::erase_if(drives, [&](const auto& drive) { return many && drive.is_discovery(); });

    std::vector<Controller> found;
    std::ranges::copy_if(drives, std::back_inserter(found), [&](const Controller& drive) {
        if (disk) {
            return std::ranges::any_of(host.namespaces(drive.number), [&](const Namespace& each) {
                return disk_of(each.disk) == disk;
            });
        }
        return matches_glob(pattern, drive.name()) || matches_glob(pattern, "nvme_" + drive.name());
    });
    // Serial numbers are tried last, because one can be any text, even "nvme0".
    if (found.empty()) {
        std::ranges::copy_if(drives, std::back_inserter(found), [&](const Controller& drive) {
            return matches_glob(name, serial_name(drive)) || (!many && has_serial(drive, name));
        });
    }
    if (found.empty())
        throw no_such_drive("is named '" + name + "'", drives);
    return found;
}

}  // namespace perfx::nvme
