// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/tests/preload/sysfs.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace perfx::nvme::testing {
namespace {

void put(const std::filesystem::path& file, const std::string& text) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text << '\n';
}

bool mentions(const std::string& scripts, const char* word) {
    return scripts.find(word) != scripts.npos;
}

}  // namespace

Sysfs::Sysfs(const std::string& root, const std::string& scripts)
    : folder_(root + "/class/nvme/"),
      hotplug_(mentions(scripts, "remove") || mentions(scripts, "return=") ||
               mentions(scripts, "present=")) {
    std::istringstream list(scripts + ";");
    for (std::string script; std::getline(list, script, ';');)
        drives_.emplace_back(drives_.size(), script);
    described_ = layout();
    // A folder that is already there is kept, so that benchmarks do not measure its making.
    if (hotplug_)
        std::filesystem::remove_all(folder_);
    else if (std::filesystem::exists(folder_))
        return;
    std::filesystem::create_directories(folder_);
    for (size_t i = 0; i < drives_.size(); i++)
        if (described_[i])
            describe(drives_[i]);
}

Sysfs::Layout Sysfs::layout() const {
    Layout found(drives_.size());
    for (size_t i = 0; i < drives_.size(); i++)
        if (!drives_[i].removed())
            found[i] = {drives_[i].connection(), drives_[i].controller().number};
    return found;
}

void Sysfs::describe(const FakeDrive& drive) const {
    const std::filesystem::path folder = folder_ + drive.controller().name();
    for (const auto& [file, text] : drive.files())
        put(folder / file, file == "serial" || file == "model" ? text + "  " : text);
    const std::pair<unsigned, const char*> sensors[] = {
        {0, "temp1_input"}, {kHwmonWarning, "temp1_max"}, {kHwmonCritical, "temp1_crit"}};
    for (const auto& [sensor, file] : sensors)
        if (const auto value = drive.has("hwmon") ? drive.millicelsius(sensor) : std::nullopt)
            put(folder / "hwmon7" / file, std::to_string(*value));
}

void Sysfs::follow_hotplug() {
    const std::lock_guard lock(mutex_);
    const Layout now = layout();
    for (size_t i = 0; i < drives_.size(); i++)
        if (const auto before = described_[i]; before && before != now[i])
            std::filesystem::remove_all(folder_ + "nvme" + std::to_string(before->second));
    for (size_t i = 0; i < drives_.size(); i++)
        if (now[i] && now[i] != described_[i])
            describe(drives_[i]);
    described_ = now;
}

FakeDrive* Sysfs::find(unsigned number) {
    for (FakeDrive& drive : drives_)
        if (drive.controller_number() == number && !drive.removed())
            return &drive;
    return nullptr;
}

std::optional<std::string> Sysfs::before_access(std::string_view path) {
    if (!path.starts_with(folder_))
        return std::nullopt;
    if (hotplug_)
        follow_hotplug();
    path.remove_prefix(folder_.size());
    const bool of_block = path.ends_with("/stat") || path.ends_with("/iostats");
    if (!of_block && path.find("/diag/") == path.npos)
        return std::nullopt;
    FakeDrive* drive = find(std::strtoul(std::string(path.substr(4)).c_str(), nullptr, 10));
    if (!drive || !drive->has(of_block ? "block" : "diag"))
        return std::nullopt;
    return drive->read_file(std::string(path.substr(path.find('/') + 1)));
}

}  // namespace perfx::nvme::testing
