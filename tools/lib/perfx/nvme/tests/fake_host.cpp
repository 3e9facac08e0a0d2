// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/tests/fake_host.hpp"

#include <algorithm>
#include <cerrno>

#include "perfx/base/error.hpp"
#include "perfx/nvme/drive/identity.hpp"

namespace perfx::nvme::testing {
namespace {

// As a real descriptor does, this stays dead when its drive returns.
class Connection final : public Device {
public:
    explicit Connection(FakeDrive& drive) : drive_(drive), connection_(drive.connection()) {}

    Completion submit(const Command& command, uint8_t* buffer) override {
        if (drive_.connection() != connection_)
            return {.error = ENODEV};
        return drive_.execute(command, buffer);
    }

private:
    FakeDrive& drive_;
    unsigned connection_;
};

}  // namespace

FakeHost::FakeHost(const std::vector<std::string>& scripts) {
    for (const std::string& script : scripts)
        drives.emplace_back(drives.size(), script);
}

FakeDrive* FakeHost::find(unsigned controller) {
    if (out_of_descriptors)
        throw Error("cannot open /sys/class/nvme: Too many open files", EMFILE);
    for (FakeDrive& drive : drives)
        if (!drive.removed() && drive.controller_number() == controller)
            return &drive;
    return nullptr;
}

std::vector<Controller> FakeHost::controllers() {
    std::vector<unsigned> numbers;
    for (const FakeDrive& drive : drives)
        if (!drive.removed())
            numbers.push_back(drive.controller_number());
    return read_controllers(*this, numbers);
}

std::vector<Namespace> FakeHost::namespaces(unsigned controller) {
    const FakeDrive* drive = find(controller);
    return drive ? drive->namespaces() : std::vector<Namespace>();
}

std::optional<std::string> FakeHost::attribute(unsigned controller, const std::string& path) {
    FakeDrive* drive = find(controller);
    return drive ? drive->read_file(path) : std::nullopt;
}

std::string FakeHost::state(unsigned controller) { return find(controller) ? "live" : ""; }

int FakeHost::open(unsigned controller, std::unique_ptr<Device>& device) {
    if (out_of_descriptors)
        return EMFILE;
    FakeDrive* drive = find(controller);
    if (!drive)
        return ENOENT;
    if (drive->has("unprivileged"))
        return EACCES;
    device = std::make_unique<Connection>(*drive);
    return 0;
}

int FakeHost::read_hwmon(unsigned controller, unsigned sensor, long& millicelsius) {
    const FakeDrive* drive = find(controller);
    if (!drive || !drive->has("hwmon"))
        return ENXIO;
    const auto value = drive->millicelsius(sensor);
    if (!value)
        return ENOENT;
    hwmon_reads++;
    millicelsius = *value;
    return 0;
}

void FakeHost::sleep_until(Clock::time_point time) {
    skipped_ = std::max(skipped_.load(), time - Clock::now());
}

}  // namespace perfx::nvme::testing
