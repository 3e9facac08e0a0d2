// SPDX-License-Identifier: GPL-2.0
// The records that perf record makes itself: totals, and READ records.
#include <gmock/gmock.h>

#include "perfx/sample-read/format/total.hpp"
#include "perfx/sample-read/record/read_records.hpp"
#include "perfx/sample-read/tests/records.hpp"

namespace perfx::sample_read::testing {
namespace {

using TotalRecord = std::array<u64, PERFX_SAMPLE_READ_TOTAL_WORDS>;

TEST(Totals, AreWrittenAsTheManualSays) {
    TotalRecord record{};
    encode_total({7, ~u64{0}, true, true}, record);
    const std::string bytes = bytes_of({record.begin(), record.end()});
    EXPECT_EQ(
        bytes.substr(0, 24),
        Bytes().u64(0x544e434c41544f54).u64(7).u64(0).u64(0).u64(0).as_record(78, 1).substr(0, 24));
    EXPECT_STREQ(&bytes[24], "18446744073709551615");
    EXPECT_EQ(decode_total(record.data()).value_or(Total{}).count, ~u64{0});
}

TEST(Totals, MayBeUnknownButNotDamaged) {
    TotalRecord record{};
    encode_total({7, 5, false, false}, record);
    EXPECT_FALSE(decode_total(record.data())
                     .value_or(Total{.id = 0, .count = 0, .known = true, .shared_rings = false})
                     .known);
    std::fill(record.begin() + 3, record.end(), 0x3131313131313131);
    EXPECT_THROW(decode_total(record.data()), Error);
    record.back() = 0x3131313131;
    EXPECT_THROW(decode_total(record.data()), Error);
    record[1] = 2;
    EXPECT_FALSE(decode_total(record.data()));
}

class Expanding : public ::testing::Test {
protected:
    Expanding() { source.read_format |= kBothTimes; }

    Words expand(const Event& target, const Values& values) const {
        ReadRecords records;
        records.add_event(target, Words{1, 2});
        Words out;
        records.expand(source, 0, read_record(source, {9, 9, 55, 10, 11}, values).data(), out);
        return out;
    }

    static Words both(const Event& event, const Values& first, const Values& second) {
        Words words = read_record(event, {1, 1, 55, 10, 11}, first);
        const Words more = read_record(event, {2, 2, 55, 10, 11}, second);
        words.insert(words.end(), more.begin(), more.end());
        return words;
    }

    Event source = group_event(false);
};

TEST_F(Expanding, EachEventGetsARecordInItsOwnFormatAndTheDummyNone) {
    const Values written{{{1, 100}, {2, 200}, {9, 0}}, 40, 30};
    Event target = group_event(true);
    target.sample_type |= PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    const Values group{{{1, 100}, {2, 200}}, 40, 30};
    EXPECT_EQ(expand(target, written), both(target, group, group));
    target.read_format = PERF_FORMAT_ID | kBothTimes;
    EXPECT_EQ(expand(target, written), both(target, {{{1, 100}}, 40, 30}, {{{2, 200}}, 40, 30}));
}

TEST_F(Expanding, ACpuOnWhichTheThreadNeverRanGetsNone) {
    EXPECT_THAT(expand(source, {{{1, 0}, {2, 0}}, 40, 0}), ::testing::IsEmpty());
    EXPECT_THAT(expand(source, {{{1, 0}, {2, 1}}, 40, 0}), ::testing::Not(::testing::IsEmpty()));
}

}  // namespace
}  // namespace perfx::sample_read::testing
