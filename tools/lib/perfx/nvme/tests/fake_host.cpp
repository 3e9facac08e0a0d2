// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/tests/fake_host.hpp"

#include <cerrno>

namespace perfx::nvme::testing {

FakeHost::FakeHost(const std::vector<std::string>& scripts) {
    for (const std::string& script : scripts)
        drives.emplace_back(drives.size(), script);
}

FakeDrive* FakeHost::find(unsigned controller) {
    for (FakeDrive& drive : drives)
        if (!drive.removed() && drive.controller().number == controller)
            return &drive;
    return nullptr;
}

std::vector<Controller> FakeHost::controllers() {
    std::vector<Controller> found;
    for (const FakeDrive& drive : drives)
        if (!drive.removed())
            found.push_back(drive.controller());
    return found;
}

std::vector<Namespace> FakeHost::namespaces(unsigned controller) {
    const FakeDrive* drive = find(controller);
    return drive ? drive->namespaces() : std::vector<Namespace>();
}

std::string FakeHost::state(unsigned controller) { return find(controller) ? "live" : ""; }

int FakeHost::open(unsigned controller, std::unique_ptr<Device>& device) {
    FakeDrive* drive = find(controller);
    if (!drive)
        return ENOENT;
    if (drive->has("unprivileged"))
        return EACCES;
    device = std::make_unique<FakeDevice<FakeDrive>>(*drive);
    return 0;
}

int FakeHost::read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) {
    const FakeDrive* drive = find(controller);
    if (!drive || !drive->has("hwmon"))
        return ENXIO;
    const auto kelvin = drive->field(0x02, sensor == 0 ? 1 : 198 + 2 * sensor, 2);
    if (sensor != 0 && kelvin == 0)
        return ENOENT;
    hwmon_reads++;
    millicelsius = static_cast<long>(kelvin) * 1000 - 273'150;
    return 0;
}

}  // namespace perfx::nvme::testing
