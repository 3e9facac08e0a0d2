// SPDX-License-Identifier: GPL-2.0
// The fake drives of one process, and the folder class/nvme that describes them. The files are
// real, so a test may also change them itself. Only those of the words block and diag are made up
// when they are opened.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfx/nvme/tests/fake_drive.hpp"

namespace perfx::nvme::testing {

class Sysfs {
public:
    Sysfs(const std::string& root, const std::string& scripts);

    // The drive that is plugged in under this number, or null.
    FakeDrive* find(unsigned number);
    // Brings the folder up to date, if the path is in it. Returns the file's text if it is made up.
    std::optional<std::string> before_access(std::string_view path);

private:
    // Each drive's connection and number, unless it is unplugged.
    using Layout = std::vector<std::optional<std::pair<unsigned, unsigned>>>;

    Layout layout() const;
    void describe(const FakeDrive& drive) const;
    void follow_hotplug();

    std::string folder_;
    std::deque<FakeDrive> drives_;
    bool hotplug_;
    std::mutex mutex_;
    Layout described_;
};

}  // namespace perfx::nvme::testing
