// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/advice/refusal.hpp"

#include <gmock/gmock.h>

#include <cerrno>
#include <string>
#include <vector>

namespace perfx::profileme {
namespace {

using testing::HasSubstr;

perf_event_attr attr_of(uint32_t type, uint64_t config, unsigned precise = 0) {
    perf_event_attr attr{};
    attr.type = type;
    attr.config = config;
    attr.precise_ip = precise;
    attr.sample_period = 10000;
    return attr;
}

perf_event_attr raw(uint64_t config) { return attr_of(PERF_TYPE_RAW, config); }

std::string why(const std::vector<perf_event_attr>& group, int error = EINVAL) {
    return std::string(explain_refusal(group, error));
}

TEST(Refusal, EventsThatAnAlphaLacks) {
    const auto lacks = HasSubstr("counts only cycles");
    EXPECT_THAT(why({raw(5)}), lacks);
    EXPECT_THAT(why({raw(0x401)}), lacks);
    EXPECT_THAT(why({attr_of(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES)}), lacks);
    EXPECT_THAT(why({attr_of(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES)}, EPERM), lacks);
    EXPECT_THAT(why({attr_of(PERF_TYPE_HW_CACHE, 0)}, EOPNOTSUPP), lacks);
    EXPECT_THAT(why({raw(1)}, ENOENT), HasSubstr("cpu-clock"));
}

TEST(Refusal, RulesForOneEvent) {
    auto counting = raw(0x101), user = raw(1), filtered = raw(1), unknown_filter = raw(0x101);
    counting.sample_period = 0;
    user.exclude_kernel = 1;
    filtered.config1 = 4;
    unknown_filter.config1 = 8;
    EXPECT_THAT(why({counting}), HasSubstr("only samples"));
    EXPECT_THAT(why({user}), HasSubstr("cycles:up"));
    EXPECT_THAT(why({filtered}), HasSubstr("Add the p"));
    EXPECT_THAT(why({raw(0x201)}), HasSubstr("Add the p"));
    EXPECT_THAT(why({unknown_filter}), HasSubstr("bits 0 to 2"));
    EXPECT_THAT(why({attr_of(PERF_TYPE_HARDWARE, 0, 3)}, EOPNOTSUPP), HasSubstr("skid"));
}

TEST(Refusal, Groups) {
    EXPECT_THAT(why({raw(0x101), raw(2)}), HasSubstr("takes both counters"));
    EXPECT_THAT(why({raw(2), raw(0x101)}), HasSubstr("takes both counters"));
    EXPECT_THAT(why({raw(1), raw(3)}), HasSubstr("only these groups"));
    EXPECT_THAT(why({raw(1), raw(2), raw(4)}), HasSubstr("only these groups"));
    EXPECT_EQ(why({raw(2), raw(1)}), "");
    EXPECT_EQ(why({attr_of(PERF_TYPE_SOFTWARE, 0), raw(0x101)}), "");
}

TEST(Refusal, OtherErrorsAndOtherPmusAreLeftToPerf) {
    EXPECT_EQ(why({raw(5)}, EACCES), "");
    EXPECT_EQ(why({raw(1)}, EMFILE), "");
    EXPECT_EQ(why({attr_of(PERF_TYPE_SOFTWARE, 99)}, ENOENT), "");
}

}  // namespace
}  // namespace perfx::profileme
