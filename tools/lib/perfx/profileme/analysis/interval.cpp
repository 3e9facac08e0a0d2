// SPDX-License-Identifier: GPL-2.0
// The samples are taken as a binomial trial of as many samples of one weight as would give the same
// variance. A part whose weight lies in one long delay so counts as one sample, however many short
// delays are beside it.
#include "perfx/profileme/analysis/interval.hpp"

#include <algorithm>
#include <cmath>

namespace perfx::profileme {
namespace {

constexpr double kRiskOnEachSide = 0.025;
// A miss in the Dcache is about this many times the mean retire delay.
constexpr double kHeaviestOverMean = 30;

// The chance of a share as far from `truth` as `seen` or farther, by the likelihood ratio. With
// `seen` moved one sample toward `truth`, this is an upper bound (Zubkov and Serov, 2013).
double tail(double seen, double truth, double trials) {
    const auto term = [](double a, double b) { return a > 0 ? a * std::log(a / b) : 0; };
    const double divergence = term(seen, truth) + term(1 - seen, 1 - truth);
    return std::erfc(std::sqrt(trials * std::max(divergence, 0.0))) / 2;
}

// The share nearest to `end` that the samples do not rule out.
//
// Among competitors, a share p is tested at p times the risk. True shares add up to 1, so the risks
// of all parts add up to the whole risk, whether there are ten parts or a million, sampled or not.
double limit(double seen, double end, double trials, bool competing,
             double risk = kRiskOnEachSide) {
    double allowed = seen;
    for (int step = 0; step < 40; step++) {
        const double middle = (allowed + end) / 2;
        const bool ruled_out = tail(seen, middle, trials) < risk * (competing ? middle : 1);
        (ruled_out ? end : allowed) = middle;
    }
    return end;
}

double trials_of(const Sum& part, const Sum& rest) {
    const double whole = part.total + rest.total, share = part.total / whole;
    const double own = part.sample_weight(), others = rest.sample_weight();
    return whole / ((1 - share) * (own > 0 ? own : others) + share * (others > 0 ? others : own));
}

Interval interval(const Sum& part, const Sum& rest, bool competing) {
    const double whole = part.total + rest.total;
    if (whole <= 0)
        return {};
    const double value = part.total / whole, trials = trials_of(part, rest);
    const double fewer = value - 1 / trials;
    // The part's long delays may be too rare to have been seen, so the sample that the upper limit
    // adds is at least as heavy as those of the rest (after Fay and Feuer, 1997). One extreme delay
    // elsewhere must not decide that weight, hence the bound.
    const double mean =
        whole / static_cast<double>(std::max<std::uint64_t>(part.samples + rest.samples, 1));
    Sum more = part;
    more.add(
        std::max(part.sample_weight(), std::min(rest.sample_weight(), kHeaviestOverMean * mean)));
    const double greater = std::min(more.total / whole, 1.0);
    return {value, fewer > 0 ? limit(fewer, 0, trials, competing) : 0,
            limit(greater, 1, trials_of(more, rest), competing)};
}

}  // namespace

Interval share_interval(const Sum& part, const Sum& rest) { return interval(part, rest, false); }

Interval competing_share_interval(const Sum& part, const Sum& rest) {
    return interval(part, rest, true);
}

// Each side counts as samples of one weight. Given how many there are in all, the part's are then
// a binomial trial, however much the two weights differ.
double highest_ratio(const Sum& part, const Sum& other, double weight, double risk) {
    if (other.total <= 0)
        return INFINITY;
    if (weight <= 0)
        return 0;
    const double own = part.total / weight + 1, trials = own + other.effective_samples();
    const double share = limit(own / trials, 1, trials, false, risk);
    return share < 1 ? share / (1 - share) * weight / other.sample_weight() : INFINITY;
}

}  // namespace perfx::profileme
