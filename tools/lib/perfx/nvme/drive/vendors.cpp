// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/vendors.hpp"

#include <algorithm>
#include <string>

namespace perfx::nvme {
namespace {

// As sysfs prints it. It is empty on fabrics.
std::string pci_id(Locator& locator, const char* file) {
    return locator.read(
        [&](unsigned number) { return locator.host().attribute(number, file).value_or(""); });
}

}  // namespace

Amazon amazon_drive(Locator& locator) {
    const std::string& model = locator.controller().model;
    const Amazon kind = model == "Amazon Elastic Block Store" ? Amazon::ebs
                        : model.starts_with("Amazon EC2 NVMe Instance Storage")
                            ? Amazon::instance_store
                            : Amazon::no;
    return kind != Amazon::no && pci_id(locator, "device/vendor") == "0x1d0f" ? kind : Amazon::no;
}

// The vendor alone will not do: Intel's client, Optane and emulated drives lack this layout.
bool has_intel_smart_log(Locator& locator) {
    constexpr const char* kDatacenterDrives[] = {
        "0x8086:0x0953",                                    // P3500 to P3700
        "0x8086:0x0a53", "0x8086:0x0a54", "0x8086:0x0a55",  // P3520, P45xx and P46xx
        "0x8086:0x0b60", "0x025e:0x0b60",                   // P55xx and P56xx
    };
    const std::string vendor = pci_id(locator, "device/vendor");
    return (vendor == "0x8086" || vendor == "0x025e") &&
           std::ranges::count(kDatacenterDrives, vendor + ":" + pci_id(locator, "device/device"));
}

}  // namespace perfx::nvme
