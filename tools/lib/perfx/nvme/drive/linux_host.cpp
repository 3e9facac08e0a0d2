// SPDX-License-Identifier: GPL-2.0
// Finds drives in sysfs, which unlike libnvme's scan sends them nothing.
#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <string_view>
#include <system_error>

#include "perfx/base/error.hpp"
#include "perfx/nvme/drive/host.hpp"
#include "perfx/nvme/drive/identity.hpp"
#include "perfx/nvme/drive/libnvme_device.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

// A PMU's type has 16 bits for the number.
constexpr uint64_t kLastController = 0xffff;

// Runs an attempt that returns 0 or an errno. As perf does for its own events, this raises the soft
// limit on open files if that is in the way.
template <typename Attempt>
int with_a_descriptor(Attempt attempt) {
    constexpr rlim_t kMoreFiles = 1000;
    const int error = attempt();
    rlimit limit{};
    if (error != EMFILE || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return error;
    limit.rlim_cur = std::min(limit.rlim_cur + kMoreFiles, limit.rlim_max);
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 ? attempt() : error;
}

// A file that cannot be opened for lack of resources must not be taken for a missing one.
void throw_if_out_of_resources(int error, const std::string& path) {
    if (error == EMFILE || error == ENFILE || error == ENOMEM)
        throw Error("cannot open " + path + ": " + std::generic_category().message(error), error);
}

std::vector<std::string> entries(const std::string& folder, std::string_view prefix) {
    std::vector<std::string> names;
    std::unique_ptr<DIR, int (*)(DIR*)> dir(nullptr, closedir);
    const int error = with_a_descriptor([&] {
        dir.reset(opendir(folder.c_str()));
        return dir ? 0 : errno;
    });
    throw_if_out_of_resources(error, folder);
    while (const dirent* entry = dir ? readdir(dir.get()) : nullptr)
        if (std::string_view(entry->d_name).starts_with(prefix))
            names.emplace_back(entry->d_name);
    return names;
}

// Reads an attribute, without its padding. Returns 0 or an errno.
int read_attribute(const std::string& path, std::string& text) {
    int fd = -1;
    const auto attempt = [&] {
        fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
        return fd < 0 ? errno : 0;
    };
    if (const int error = with_a_descriptor(attempt)) {
        throw_if_out_of_resources(error, path);
        return error;
    }
    char buffer[4096];
    const ssize_t size = read(fd, buffer, sizeof(buffer));
    const int error = size < 0 ? errno : 0;
    close(fd);
    text.assign(buffer, std::max<ssize_t>(size, 0));
    text.erase(text.find_last_not_of(" \n") + 1);
    text.erase(0, text.find_first_not_of(' '));
    return error;
}

class LinuxHost final : public Host {
public:
    explicit LinuxHost(std::string sysfs) : class_(std::move(sysfs) + "/class/nvme/") {}

    std::vector<Controller> controllers() override {
        std::vector<unsigned> numbers;
        for (const std::string& name : entries(class_, "nvme")) {
            const auto number = decimal(std::string_view(name).substr(4));
            if (number && *number <= kLastController)
                numbers.push_back(static_cast<unsigned>(*number));
        }
        return read_controllers(*this, std::move(numbers));
    }

    // The folders are nvmeXnY, or nvmeXcNnY with multipath; Y need not be the NSID.
    std::vector<Namespace> namespaces(unsigned controller) override {
        std::vector<Namespace> found;
        for (const std::string& name : disks(controller)) {
            if (const auto nsid = decimal(attribute(controller, name + "/nsid").value_or(""))) {
                const auto zoned = attribute(controller, name + "/queue/zoned").value_or("");
                found.push_back({static_cast<uint32_t>(*nsid), zoned.starts_with("host-"), name});
            }
        }
        std::ranges::sort(found, {}, &Namespace::nsid);
        return found;
    }

    std::vector<std::string> disks(unsigned controller) override {
        return entries(folder(controller), "nvme");
    }

    std::optional<std::string> attribute(unsigned controller, const std::string& path) override {
        std::string text;
        if (read_attribute(folder(controller) + path, text) != 0)
            return std::nullopt;
        return text;
    }

    std::string state(unsigned controller) override {
        return attribute(controller, "state").value_or("");
    }

    void preload() override { load_libnvme(); }

    int open(unsigned controller, std::unique_ptr<Device>& device) override {
        const std::string node = "/dev/nvme" + std::to_string(controller);
        return with_a_descriptor([&] { return open_libnvme_device(node, device); });
    }

    int read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) override {
        const std::string chip = hwmon_folder(controller);
        if (chip.empty())
            return ENXIO;
        std::string text;
        const std::string file = sensor == kHwmonWarning    ? "1_max"
                                 : sensor == kHwmonCritical ? "1_crit"
                                                            : std::to_string(sensor + 1) + "_input";
        if (const int error = read_attribute(chip + "/temp" + file, text))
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
