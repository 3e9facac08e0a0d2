// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace perfx::profileme {

// The lines that -D prints for the raw record of a ProfileMe sample.
std::string dump_record(std::span<const std::byte> raw);

}  // namespace perfx::profileme
