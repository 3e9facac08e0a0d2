// SPDX-License-Identifier: GPL-2.0
// Probes for faults of the running kernel. A version number says little, since fixes are
// backported. Each probe takes about a millisecond, and returns false if it cannot be run.
#pragma once

namespace perfx::sample_read {

// The kernel does not allow inherit together with PERF_SAMPLE_READ.
bool refuses_inherited_reads();

// With inherit_stat, a switch between related threads adds one event's count to another's.
bool mixes_thread_counts();

// With inherit_stat, a thread that exits leaves no READ record.
bool omits_thread_counts();

// With inherit_stat, a thread that exits writes READ records into the ring buffers of other CPUs.
bool writes_to_other_cpus_rings();

}  // namespace perfx::sample_read
