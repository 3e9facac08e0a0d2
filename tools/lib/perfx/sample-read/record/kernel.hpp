// SPDX-License-Identifier: GPL-2.0
// What the running kernel gets wrong, found by trying it on threads of our own: a version number
// says little, since fixes are backported. Each takes about a millisecond, and is false if the
// trial cannot be made.
#pragma once

namespace perfx::sample_read {

// It does not allow inherit together with PERF_SAMPLE_READ.
bool refuses_inherited_reads();

// With inherit_stat, a switch between related threads adds one event's count to another's.
bool mixes_thread_counts();

// With inherit_stat, a thread that exits leaves no READ record.
bool omits_thread_counts();

}  // namespace perfx::sample_read
