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
    std::optional<std::string> attribute(unsigned controller, const std::string& path) override;
    std::string state(unsigned controller) override;
    int open(unsigned controller, std::unique_ptr<Device>& device) override;
    int read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) override;
    // Sleeping takes no time: it moves this host's clock ahead.
    Clock::time_point now() override { return Clock::now() + skipped_.load(); }
    void sleep_until(Clock::time_point time) override;

    std::deque<FakeDrive> drives;
    // While this is set, opening any file fails with EMFILE.
    std::atomic<bool> out_of_descriptors = false;
    std::atomic<unsigned> hwmon_reads = 0;

private:
    FakeDrive* find(unsigned controller);

    std::atomic<Clock::duration> skipped_{};
};

}  // namespace perfx::nvme::testing
