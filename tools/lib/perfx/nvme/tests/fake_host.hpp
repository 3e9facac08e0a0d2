// SPDX-License-Identifier: GPL-2.0
// A Host whose drives are scripted fakes.
#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "perfx/nvme/tests/fake_drive.hpp"

namespace perfx::nvme::testing {

// Passes each command to the execute() of a fake, which must outlive it.
template <typename Fake>
class FakeDevice final : public Device {
public:
    explicit FakeDevice(Fake& fake) : fake_(fake) {}

    Completion submit(const Command& command, uint8_t* buffer) override {
        return fake_.execute(command, buffer);
    }

private:
    Fake& fake_;
};

class FakeHost final : public Host {
public:
    // One script for each of nvme0, nvme1...
    explicit FakeHost(const std::vector<std::string>& scripts);

    std::vector<Controller> controllers() override;
    std::vector<Namespace> namespaces(unsigned controller) override;
    std::string state(unsigned controller) override;
    int open(unsigned controller, std::unique_ptr<Device>& device) override;
    int read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) override;

    std::deque<FakeDrive> drives;
    std::atomic<unsigned> hwmon_reads = 0;

private:
    FakeDrive* find(unsigned controller);
};

}  // namespace perfx::nvme::testing
