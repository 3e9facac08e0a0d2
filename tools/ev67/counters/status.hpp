// SPDX-License-Identifier: GPL-2.0
// What ProfileMe records about the profiled instruction: PMPC, I_STAT, and PCTR_CTL's status bits.
#pragma once

#include <cstdint>

#include "ev67/options.hpp"
#include "ev67/pipeline/activity.hpp"
#include "ev67/random.hpp"

namespace ev67 {

struct Status {
    uint64_t pmpc = 0;
    uint64_t i_stat = 0;
    uint64_t pctr_ctl = 0;  // PM_STALLED, PM_KILLED_BM, VAL and TAK only.
};

// `last_trap` is the latest instruction that trapped or was mispredicted. Its bits linger.
Status status_of(const Fetched& profiled, const Fetched& last_trap, unsigned overcount,
                 const Options& options, Random& random);

// What software finds in bits that nothing defines or leaves behind.
uint64_t arbitrary_bits(const Options& options, Random& random);

}  // namespace ev67
