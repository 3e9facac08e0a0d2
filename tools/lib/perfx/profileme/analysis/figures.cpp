// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/figures.hpp"

#include <algorithm>
#include <cmath>

namespace perfx::profileme {
namespace {

using MaybeFigure = std::optional<Figure>;

// The samples of `part` are among those of `whole`.
MaybeFigure share(const Sum& part, const Sum& whole, double samples) {
    if (whole.total <= 0)
        return std::nullopt;
    const double value = part.total / whole.total;
    const double variance = (1 - value) * (1 - value) * part.variance +
                            value * value * std::max(0.0, whole.variance - part.variance);
    return Figure{value, std::sqrt(variance) / whole.total, samples};
}

MaybeFigure rate(const Sum& part, const Sum& whole) {
    return share(part, whole, whole.effective_samples());
}

// `events` are other samples than those of `per`, so by chance they can outnumber them. The true
// rate cannot pass 1.
MaybeFigure ratio(const Sum& events, const Sum& per) {
    if (per.total <= 0)
        return std::nullopt;
    const double value = std::min(events.total / per.total, 1.0);
    return Figure{value, std::sqrt(events.variance + value * value * per.variance) / per.total,
                  per.effective_samples()};
}

// One long delay among many short ones is as uncertain as one sample.
double counter_samples(const Tally& tally) {
    return std::min(tally.counter.effective_samples(), tally.mapped.effective_samples());
}

MaybeFigure counter_per(const Tally& tally, const Sum& per) {
    if (per.total <= 0)
        return std::nullopt;
    return Figure{tally.counter.total / per.total, std::nullopt,
                  std::min(counter_samples(tally), per.effective_samples())};
}

MaybeFigure executions(const Row& row, const Tally&) {
    const bool discarded = row.site && row.site->instruction && row.site->instruction->is_no_op() &&
                           row.tally.executed.samples == 0;
    return discarded ? MaybeFigure() : count_of(row.tally.executed);
}

MaybeFigure mispredict_rate(const Row& row, const Tally&) {
    return row.lacks_code ? MaybeFigure() : rate(row.mispredicts, row.predictions);
}

// An access that misses aborts, and is fetched again: it is not among the executions.
MaybeFigure dtb_miss_rate(const Row& row, const Tally&) {
    return row.lacks_code ? MaybeFigure() : ratio(row.dtb_misses, row.accesses);
}

MaybeFigure window_mean(const Row& row, const Tally&) {
    return counter_per(row.tally, row.tally.mapped);
}

template <Sum Tally::* Part, Sum Tally::* Whole>
MaybeFigure rate_of(const Row& row, const Tally&) {
    return rate(row.tally.*Part, row.tally.*Whole);
}

bool always(const Section&) { return true; }
bool has_executions(const Section& section) { return section.event.filters.keep_executions(); }
bool has_all_fates(const Section& section) { return section.event.filters.keep_all_outcomes(); }
bool has_traps_only(const Section& section) { return !has_executions(section); }

template <alpha_profileme_input Input>
bool counts(const Section& section) {
    return section.input == Input;
}

constexpr Metric kMetrics[] = {
    {"time", "Time", Unit::fraction, has_time,
     [](const Row& row, const Tally& whole) {
         return share(row.tally.counter, whole.counter, counter_samples(row.tally));
     }},
    {"executions", "Execs", Unit::count, has_executions, executions},
    {"cycles", "Cyc/ex", Unit::mean, has_time,
     [](const Row& row, const Tally&) { return counter_per(row.tally, row.tally.executed); }},
    {"share", "Share", Unit::fraction, has_traps_only,
     [](const Row& row, const Tally& whole) {
         return share(row.tally.fetched, whole.fetched, row.tally.fetched.effective_samples());
     }},
    {"events", "Events", Unit::count, has_traps_only,
     [](const Row& row, const Tally&) { return MaybeFigure(count_of(row.tally.fetched)); }},
    {"delay", "Delay", Unit::mean,
     [](const Section& section) {
         return counts<ALPHA_PROFILEME_RETIRE_DELAY>(section) && !has_time(section);
     },
     window_mean},
    {"window-cycles", "Cyc/win", Unit::mean, counts<ALPHA_PROFILEME_CYCLES>, window_mean},
    {"window-bcache-misses", "Bmiss/win", Unit::mean, counts<ALPHA_PROFILEME_BCACHE_MISSES>,
     window_mean},
    {"window-replays", "Replay/win", Unit::mean, counts<ALPHA_PROFILEME_MBOX_REPLAYS>, window_mean},
    {"early", "Early", Unit::fraction, has_all_fates,
     rate_of<&Tally::killed_early, &Tally::fetched>},
    {"late", "Late", Unit::fraction, has_all_fates, rate_of<&Tally::killed_late, &Tally::fetched>},
    {"mispredict", "Mispred", Unit::fraction, has_executions, mispredict_rate},
    {"taken", "Taken", Unit::fraction, has_executions, rate_of<&Tally::taken, &Tally::predicted>},
    {"dtb", "DTBmiss", Unit::fraction, has_all_fates, dtb_miss_rate},
    {"stall", "Stall", Unit::fraction, always, rate_of<&Tally::map_stalls, &Tally::mapped>},
    {"icache", "Ifill", Unit::fraction, always, rate_of<&Tally::icache_fills, &Tally::mapped>},
};

}  // namespace

Figure::Figure(double estimate, std::optional<double> standard_error, double effective_samples)
    : value(estimate),
      error(standard_error),
      // The margin is for rounding.
      few(effective_samples < kEnoughSamples - 1e-6),
      unknown(effective_samples < kLeastSamples - 1e-6) {}

Figure count_of(const Sum& sum) {
    return {sum.total, std::sqrt(sum.variance), sum.effective_samples()};
}

void Row::add(const Site& added, const Tally& its_tally) {
    function = added.function;
    tally += its_tally;
    if (function->mode == Mode::pal)
        return;
    mispredicts += its_tally.mispredicts();
    dtb_misses += its_tally.dtb_misses();
    const auto& instruction = added.instruction;
    // Without the code, only a trap tells what kind of instruction this is.
    if ((instruction && (instruction->is_conditional_branch() || instruction->is_jump())) ||
        its_tally.mispredicts().samples) {
        predictions += its_tally.executed;
    }
    if ((instruction && instruction->accesses_memory()) || its_tally.dtb_misses().samples)
        accesses += its_tally.executed;
    lacks_code |= !instruction && !site && its_tally.executed.samples > 0;
}

std::span<const Metric> all_metrics() { return kMetrics; }

std::vector<const Metric*> metrics_of(const Section& section) {
    std::vector<const Metric*> known;
    for (const Metric& metric : kMetrics)
        if (metric.known_in(section))
            known.push_back(&metric);
    return known;
}

bool has_time(const Section& section) {
    return section.input == ALPHA_PROFILEME_RETIRE_DELAY && has_executions(section);
}

}  // namespace perfx::profileme
