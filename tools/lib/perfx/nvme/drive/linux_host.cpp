// SPDX-License-Identifier: GPL-2.0
// Finds drives in sysfs, which unlike libnvme's scan sends them nothing.
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <string_view>

#include "perfx/nvme/drive/host.hpp"
#include "perfx/nvme/drive/libnvme_device.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

// A PMU's type has 16 bits for the number.
constexpr uint64_t kLastController = 0xffff;

std::vector<std::string> entries(const std::string& folder, std::string_view prefix) {
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> dir(opendir(folder.c_str()), closedir);
    while (const dirent* entry = dir ? readdir(dir.get()) : nullptr)
        if (std::string_view(entry->d_name).starts_with(prefix))
            names.emplace_back(entry->d_name);
    return names;
}

// Reads an attribute, without its padding. Returns 0 or an errno.
int read_attribute(const std::string& path, std::string& text) {
    const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    char buffer[256];
    const ssize_t size = read(fd, buffer, sizeof(buffer));
    const int error = size < 0 ? errno : 0;
    close(fd);
    text.assign(buffer, std::max<ssize_t>(size, 0));
    text.erase(text.find_last_not_of(" \n") + 1);
    text.erase(0, text.find_first_not_of(' '));
    return error;
}

std::string attribute(const std::string& path) {
    std::string text;
    read_attribute(path, text);
    return text;
}

class LinuxHost final : public Host {
public:
    explicit LinuxHost(std::string sysfs) : class_(std::move(sysfs) + "/class/nvme/") {}

    std::vector<Controller> controllers() override {
        std::vector<Controller> found;
        for (const std::string& name : entries(class_, "nvme")) {
            const auto number = decimal(std::string_view(name).substr(4));
            if (!number || *number > kLastController)
                continue;
            const std::string path = class_ + name + "/";
            found.push_back({.number = static_cast<unsigned>(*number),
                             .serial = attribute(path + "serial"),
                             .model = attribute(path + "model"),
                             .cntlid = attribute(path + "cntlid"),
                             .cntrltype = attribute(path + "cntrltype")});
        }
        std::ranges::sort(found, {}, &Controller::number);
        return found;
    }

    // The folders are nvmeXnY, or nvmeXcNnY with multipath; Y need not be the NSID.
    std::vector<Namespace> namespaces(unsigned controller) override {
        std::vector<Namespace> found;
        for (const std::string& name : entries(folder(controller), "nvme")) {
            const std::string path = folder(controller) + name;
            if (const auto nsid = decimal(attribute(path + "/nsid"))) {
                found.push_back({static_cast<uint32_t>(*nsid),
                                 attribute(path + "/queue/zoned").starts_with("host-")});
            }
        }
        std::ranges::sort(found, {}, &Namespace::nsid);
        return found;
    }

    std::string state(unsigned controller) override {
        return attribute(folder(controller) + "state");
    }

    void preload() override { load_libnvme(); }

    int open(unsigned controller, std::unique_ptr<Device>& device) override {
        return open_libnvme_device("/dev/nvme" + std::to_string(controller), device);
    }

    int read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) override {
        const std::string chip = hwmon_folder(controller);
        if (chip.empty())
            return ENXIO;
        std::string text;
        const std::string input = chip + "/temp" + std::to_string(sensor + 1) + "_input";
        if (const int error = read_attribute(input, text))
            return error;
        const auto parsed = std::from_chars(text.data(), text.data() + text.size(), millicelsius);
        return parsed.ec == std::errc() ? 0 : EIO;
    }

private:
    std::string folder(unsigned controller) const {
        return class_ + "nvme" + std::to_string(controller) + "/";
    }

    // Older kernels put the chip below the PCI device.
    std::string hwmon_folder(unsigned controller) const {
        for (const char* place : {"", "device/hwmon/"}) {
            const std::string parent = folder(controller) + place;
            if (const auto chips = entries(parent, "hwmon"); !chips.empty())
                return parent + chips.front();
        }
        return {};
    }

    const std::string class_;
};

}  // namespace

std::shared_ptr<Host> linux_host(std::string sysfs) {
    return std::make_shared<LinuxHost>(std::move(sysfs));
}

}  // namespace perfx::nvme
