// SPDX-License-Identifier: GPL-2.0
// The names by which users know a drive.
#pragma once

#include <string>
#include <vector>

#include "perfx/nvme/drive/host.hpp"
#include "perfx/nvme/events/terms.hpp"

namespace perfx::nvme {

// The controllers that a name means. Throws ParseError if there are none.
//   nvmeN, nvme_nvmeN        that controller
//   nvmeSnH, ngSnH           each controller that leads to the disk; so too for its partitions
//   /dev/..., nvme-MODEL...  a node, a link to one, or the name of a link in /dev/disk/by-id
//   nvme_SERIAL, SERIAL      each controller with this serial number
//   "nvme", "", a glob       all, or those that match, but no discovery controller
std::vector<Controller> select_drives(const std::vector<Controller>& controllers,
                                      const std::string& name, Host& host);

// Whether select_drives() takes this for all drives, or for a glob.
bool is_wildcard(const std::string& name);

// Whether this has the form of a disk's name or of a path. Such a name may mean a part of a drive.
bool is_disk_name(const std::string& name);

bool has_serial(const Controller& controller, const std::string& serial);

// nvme_SERIAL, which a drive keeps from one boot to the next.
std::string serial_name(const Controller& drive);

// Both names of a drive, and its model: "nvme0 or nvme_SERIAL (MODEL)".
std::string describe_drive(const Controller& drive);

// "no NVMe drive WHICH", with a list of the controllers as its help.
ParseError no_such_drive(const std::string& which, const std::vector<Controller>& controllers);

}  // namespace perfx::nvme
