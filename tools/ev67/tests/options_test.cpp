// SPDX-License-Identifier: GPL-2.0
#include "ev67/options.hpp"

#include <gmock/gmock.h>

namespace ev67 {
namespace {

std::string error_of(std::string_view text) { return std::get<std::string>(parse_options(text)); }

TEST(Options, OneALineAndTheLastWins) {
    const auto options = std::get<Options>(parse_options("seed=7\n\ntruth=a b=c.csv\nseed=9\n"));
    EXPECT_EQ(options.seed, 9U);
    EXPECT_EQ(options.truth, "a b=c.csv");
    EXPECT_EQ(options.restrictions, Restrictions::fail);
}

TEST(Options, SpacesAroundNamesAndValuesDoNotMatter) {
    const auto options = std::get<Options>(parse_options(" seed = 7\r\n \npick=\tinput "));
    EXPECT_EQ(options.seed, 7U);
    EXPECT_EQ(options.pick, Pick::input);
}

TEST(Options, AnUnknownNameListsTheKnownOnes) {
    EXPECT_THAT(error_of("sead=1"),
                ::testing::StartsWith("no setting is called 'sead'; there are: seed truth "));
}

TEST(Options, ABadValueSaysWhatIsTaken) {
    EXPECT_EQ(error_of("pick=time"), "'pick=time': pick takes fetch or input");
    EXPECT_EQ(error_of("truth="), "'truth=': truth takes a file name");
    for (const std::string value : {"", "=", "=101", "=-1", "=1x", "=99999999999999999999"}) {
        EXPECT_EQ(error_of("hold-percent" + value),
                  "'hold-percent" + value + "': hold-percent takes a number from 0 to 100");
    }
}

}  // namespace
}  // namespace ev67
