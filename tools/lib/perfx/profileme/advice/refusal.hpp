// SPDX-License-Identifier: GPL-2.0
// Explains why perf_event_open() failed, since the driver can only answer with an errno.
#pragma once

#include <linux/perf_event.h>

#include <span>
#include <string_view>

namespace perfx::profileme {

// Why an Alpha refused the last of `group` with `error`, and what to use instead. The others are
// the members that were opened before it. Empty if no rule of the driver gives that error.
std::string_view explain_refusal(std::span<const perf_event_attr> group, int error);

}  // namespace perfx::profileme
