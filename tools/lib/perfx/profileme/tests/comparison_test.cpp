// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/comparison.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <random>

namespace perfx::profileme {
namespace {

// A recording of made-up functions, each of one instruction.
class Sampled {
public:
    explicit Sampled(double period, std::string image = "prog")
        : period_(period), image_(std::move(image)) {}

    // Adds samples of a function that retired with this delay.
    void add(const std::string& name, double samples, double delay) {
        if (samples == 0)
            return;
        const auto times = [samples](double weight) {
            return Sum{static_cast<std::uint64_t>(samples), samples * weight,
                       samples * weight * weight};
        };
        if (functions_.empty() || functions_.back().name != name)
            sites_.push_back(
                {{}, &functions_.emplace_back(Function{Mode::user, image_, name}), 0, 0, {}});
        Tally& tally = section_.tallies[&sites_.back()];
        tally.fetched += times(period_);
        tally.executed += times(period_);
        tally.caused += times(period_ * delay);
    }

    // Samples 40 functions of unequal size. One execution in 200 waits 100 cycles.
    void run_program(std::mt19937& random) {
        for (int i = 1; i <= 40; i++) {
            const double samples = 2e6 / i / period_;
            for (const auto& [part, delay] : {std::pair(0.595, 0), {0.4, 1}, {0.005, 100}})
                add(std::to_string(i), std::poisson_distribution(samples * part)(random), delay);
        }
    }

    Comparison compare_with(const Sampled& after) const {
        return compare({profile_, section_}, {after.profile_, after.section_}, SymbolFilter(), 0);
    }

private:
    double period_;
    std::string image_;
    std::deque<Function> functions_;
    std::deque<Site> sites_;
    Profile profile_;
    Section section_{{"event", {}}, ALPHA_PROFILEME_RETIRE_DELAY};
};

TEST(Comparison, TwoRunsOfOneProgramSeldomDifferWhateverTheirPeriods) {
    std::mt19937 random(1);
    int differing = 0;
    for (int run = 0; run < 300; run++) {
        Sampled before(1000), after(std::array{1000, 100, 30000}[run % 3]);
        before.run_program(random);
        after.run_program(random);
        differing += before.compare_with(after).differs;
    }
    // At the promised 1%, more than 9 of 300 would come once in 1000 seeds.
    EXPECT_LE(differing, 9);
}

TEST(Comparison, AGainShowsInTheFunctionThatMadeItAndNotInTheOthersShare) {
    Sampled before(1000), after(500);
    before.add("same", 1000, 1);
    before.add("slow", 1000, 10);
    after.add("same", 2000, 1);
    after.add("slow", 2000, 1);
    const Comparison comparison = before.compare_with(after);
    const ComparedRow &slow = comparison.functions.at(0), &same = comparison.functions.at(1);
    EXPECT_EQ(slow.name, "slow");
    // A ratio of counts of 1000 and 2000 has a standard error of 3.9%, and the risk is 3.4 of
    // those.
    EXPECT_NEAR(slow.cycles.low, 0.1 / 1.14, 0.002);
    // The short delays may hide long ones, so they count as 200 samples of those: 7.7%.
    EXPECT_NEAR(slow.cycles.high, 0.1 * 1.30, 0.002);
    EXPECT_TRUE(slow.count.value().is_noise() && same.cycles.is_noise());
    EXPECT_TRUE(comparison.differs && !comparison.whole.cycles.is_noise());
}

TEST(Comparison, AFunctionThatALongPeriodMissedIsNotNew) {
    Sampled before(100000), after(1000);
    before.add("main", 100, 1);
    after.add("main", 10000, 1);
    after.add("small", 100, 1);
    EXPECT_FALSE(before.compare_with(after).differs);
    after.add("large", 5000, 1);
    const ComparedRow first = before.compare_with(after).functions.at(0);
    EXPECT_EQ(first.name, "large");
    EXPECT_FALSE(first.cycles.is_noise());
}

TEST(Comparison, ARenamedProgramAndACompilersCopyAreTheSameFunction) {
    Sampled before(1000, "/old/prog"), after(1000, "/new/prog-fixed");
    before.add("f.isra.0", 1000, 1);
    after.add("f", 1000, 1);
    EXPECT_EQ(before.compare_with(after).functions.size(), 1U);
}

}  // namespace
}  // namespace perfx::profileme
