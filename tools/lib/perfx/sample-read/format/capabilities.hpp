// SPDX-License-Identifier: GPL-2.0
// The list of capabilities that a reader needs for a file. It follows a PERFILE3 header:
//
//   u32 size;      of the whole list in bytes: a multiple of 8, at most 4096
//   u32 nr;
//   char names[];  nr names, each ended by a NUL, then NULs up to size
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfx::sample_read {

// The values in an inherited event's samples are each thread's own.
inline constexpr std::string_view kPerThreadValues = "per-thread-read-values";

std::string encode_capabilities(std::span<const std::string_view> names);

// These throw Error. `swapped` says that the list has the other byte order.
int capabilities_size(std::string_view head, bool swapped);
std::vector<std::string_view> decode_capabilities(std::string_view list, bool swapped);
void require_capabilities(std::span<const std::string_view> names);

}  // namespace perfx::sample_read
