// SPDX-License-Identifier: GPL-2.0
// Fake drives behind the library's seam.
#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "perfx/nvme/tests/fake_drive.hpp"

namespace perfx::nvme::testing {

class FakeHost final : public Host {
public:
    // One script for each of nvme0, nvme1...
    explicit FakeHost(const std::vector<std::string>& scripts);

    std::vector<Controller> controllers() override;
    std::vector<Namespace> namespaces(unsigned controller) override;
    std::string state(unsigned controller) override;
    int open(unsigned controller, std::unique_ptr<Port>& port) override;
    int read_hwmon(unsigned controller, unsigned thermometer, long& millicelsius) override;

    std::deque<FakeDrive> drives;
    std::atomic<unsigned> hwmon_reads = 0;

private:
    FakeDrive* find(unsigned controller);
};

}  // namespace perfx::nvme::testing
