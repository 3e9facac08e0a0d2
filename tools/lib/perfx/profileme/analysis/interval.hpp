// SPDX-License-Identifier: GPL-2.0
// Confidence intervals for a share that is estimated from samples of unequal weights.
#pragma once

#include "perfx/profileme/analysis/tally.hpp"

namespace perfx::profileme {

struct Interval {
    double value = 0;
    double low = 0;
    double high = 1;
};

// The share of `part` in `part` and `rest` together, with 95% confidence.
Interval share_interval(const Sum& part, const Sum& rest);

// Likewise for a part that was chosen for its size, among any number of others: with 95%
// confidence, the intervals of all the parts of a whole hold at once.
Interval competing_share_interval(const Sum& part, const Sum& rest);

// The upper limit of `part` over `other`, which come from two recordings; it may be infinite. The
// truth is higher with a chance of at most `risk`. The samples of `part` are taken to have this
// `weight`, and to be one more than were seen.
double highest_ratio(const Sum& part, const Sum& other, double weight, double risk);

}  // namespace perfx::profileme
