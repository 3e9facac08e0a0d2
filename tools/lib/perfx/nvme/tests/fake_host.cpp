// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/tests/fake_host.hpp"

#include <cerrno>

namespace perfx::nvme::testing {
namespace {

class FakePort final : public Port {
public:
    explicit FakePort(FakeDrive& drive) : drive_(drive) {}

    Completion submit(const Command& command, uint8_t* buffer) override {
        return drive_.execute(command, buffer);
    }

private:
    FakeDrive& drive_;
};

}  // namespace

FakeHost::FakeHost(const std::vector<std::string>& scripts) {
    for (const std::string& script : scripts)
        drives.emplace_back(drives.size(), script);
}

FakeDrive* FakeHost::find(unsigned controller) {
    for (FakeDrive& drive : drives) {
        if (!drive.removed() && drive.controller().number == controller)
            return &drive;
    }
    return nullptr;
}

std::vector<Controller> FakeHost::controllers() {
    std::vector<Controller> found;
    for (const FakeDrive& drive : drives) {
        if (!drive.removed())
            found.push_back(drive.controller());
    }
    return found;
}

std::vector<Namespace> FakeHost::namespaces(unsigned controller) {
    const FakeDrive* drive = find(controller);
    return drive ? drive->namespaces() : std::vector<Namespace>();
}

std::string FakeHost::state(unsigned controller) { return find(controller) ? "live" : ""; }

int FakeHost::open(unsigned controller, std::unique_ptr<Port>& port) {
    FakeDrive* drive = find(controller);
    if (!drive)
        return ENOENT;
    if (drive->has("unprivileged"))
        return EACCES;
    port = std::make_unique<FakePort>(*drive);
    return 0;
}

int FakeHost::read_hwmon(unsigned controller, unsigned thermometer, long& millicelsius) {
    const FakeDrive* drive = find(controller);
    if (!drive || !drive->has("hwmon"))
        return ENXIO;
    const auto kelvin = drive->field(0x02, thermometer == 0 ? 1 : 198 + 2 * thermometer, 2);
    if (thermometer != 0 && kelvin == 0)
        return ENOENT;
    hwmon_reads++;
    millicelsius = static_cast<long>(kelvin) * 1000 - 273'150;
    return 0;
}

}  // namespace perfx::nvme::testing
