// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/read/reader.hpp"

#include <gmock/gmock.h>

#include "perfx/sample-read/tests/history.hpp"

namespace perfx::sample_read::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

constexpr u32 kPid = 10;
constexpr u64 kPeriod = 5;

auto Refuses(const char* cause) { return ThrowsMessage<Error>(HasSubstr(cause)); }

class Reading : public ::testing::Test {
protected:
    void open(const Event& format) {
        event = format;
        add_events(reader, event);
    }

    // The periods of a sample with two values.
    Words sample(u32 tid, u64 first, u64 second, size_t cpu = 0, u64 stream_id = 0) {
        const Origin origin{id_of(0, cpu), stream_id, now += step, kPid, tid, kPeriod};
        const Words record =
            sample_record(event, origin, {{{id_of(0, cpu), first}, {id_of(1, cpu), second}}});
        const Block block = reader.sample(event, record.data(), origin);
        return {block.counts[0].period, block.counts[1].period};
    }

    void task(perfx_sample_read_task what, u32 tid) { reader.task(what, kPid, tid, now += step); }

    auto decoding(const Words& record) {
        return [this, record] { reader.decode(event, record.data()); };
    }

    Reader reader;
    Event event{};
    u64 now = 0;
    u64 step = 1;
};

TEST_F(Reading, AReusedIdStartsFromZeroEvenWithEqualValues) {
    open(group_event(false));
    for (int thread = 0; thread < 3; thread++) {
        task(PERFX_SAMPLE_READ_FORK, 11);
        EXPECT_THAT(sample(11, 100, 7), ElementsAre(100, 7));
        task(PERFX_SAMPLE_READ_EXIT, 11);
    }
    EXPECT_EQ(reader.warning(0), "");
}

TEST_F(Reading, ADecreaseInOneMemberRestartsTheGroupOnAllCpus) {
    open(group_event(false));
    sample(11, 50, 50, 1);
    sample(11, 100, 100);
    EXPECT_THAT(sample(11, 150, 30), ElementsAre(150, 30));
    EXPECT_THAT(sample(11, 60, 60, 1), ElementsAre(60, 60));
    EXPECT_THAT(reader.warning(0), HasSubstr("In 1 place(s)"));
}

TEST_F(Reading, ADecreaseKeepsWhatTheNewThreadHasAlreadyCounted) {
    open(group_event(false));
    sample(11, 100, 100);
    sample(11, 5, 5, 1);
    sample(11, 3, 3);
    EXPECT_THAT(sample(11, 6, 7, 1), ElementsAre(1, 2));
}

TEST_F(Reading, AStreamIdIdentifiesTheThreadWithoutTaskRecords) {
    open(group_event(true));
    sample(11, 100, 100, 0, 70);
    EXPECT_THAT(sample(11, 150, 150, 0, 80), ElementsAre(150, 150));
    task(PERFX_SAMPLE_READ_FORK, 11);
    EXPECT_THAT(sample(kPid, 151, 152, 0, 80), ElementsAre(1, 2));
}

TEST_F(Reading, ValuesFollowAnExecLongAfterTheLeadersExit) {
    open(group_event(false));
    sample(kPid, 1000, 1000);
    sample(11, 30, 30);
    task(PERFX_SAMPLE_READ_EXIT, kPid);
    for (u32 tid = 100; tid < 1000; tid++) {
        task(PERFX_SAMPLE_READ_FORK, tid);
        task(PERFX_SAMPLE_READ_EXIT, tid);
    }
    EXPECT_THAT(sample(kPid, 31, 32), ElementsAre(1, 2));
    task(PERFX_SAMPLE_READ_EXEC, kPid);
    EXPECT_THAT(sample(kPid, 34, 36), ElementsAre(3, 4));
    EXPECT_EQ(reader.warning(0), "");
}

TEST_F(Reading, WithoutTimesSamplesMayPrecedeForksAndFollowExits) {
    open(group_event(false));
    step = 0;
    sample(11, 10, 10);
    task(PERFX_SAMPLE_READ_FORK, 11);
    task(PERFX_SAMPLE_READ_EXIT, 11);
    EXPECT_THAT(sample(11, 11, 12), ElementsAre(1, 2));
    EXPECT_EQ(reader.warning(0), "");
}

TEST_F(Reading, ACpuWideCounterIsSharedDespiteInherit) {
    open(group_event(false));
    for (u64 id = 1; id <= kCpus * kMembers; id++)
        reader.set_cpu_wide(id);
    EXPECT_FALSE(reader.is_raw());
    sample(11, 10, 10);
    EXPECT_THAT(sample(12, 11, 12), ElementsAre(1, 2));
    EXPECT_EQ(reader.warning(5), "");
}

TEST_F(Reading, ACounterThatRunsBackwardsOrWrapsAddsNothing) {
    open(group_event(true));
    sample(11, 10, 10);
    EXPECT_THAT(sample(11, 4, -u64{3}), ElementsAre(0, 0));
    EXPECT_THAT(sample(11, 12, 13), ElementsAre(2, 3));
    EXPECT_THAT(reader.warning(0), HasSubstr("In 1 sample(s)"));
}

TEST_F(Reading, LossesMentionReusedIdsOnlyWithoutStreamIds) {
    open(group_event(true));
    EXPECT_THAT(reader.warning(7), HasSubstr("7 records were lost"));
    EXPECT_THAT(reader.warning(7), Not(HasSubstr("stream ids")));
    reader = {};
    open(group_event(false));
    EXPECT_THAT(reader.warning(7), HasSubstr("no stream ids"));
}

TEST_F(Reading, AFileOfASplitRecordingLeavesOutEarlierFiles) {
    open(group_event(false));
    reader.note_cmdline(std::array{"perf", "record", "--switch-output=1s"}, false);
    task(PERFX_SAMPLE_READ_FORK, 12);
    EXPECT_THAT(sample(12, 20, 30), ElementsAre(20, 30));
    EXPECT_EQ(reader.warning(0), "");

    EXPECT_THAT(sample(11, 900, 800), ElementsAre(kPeriod, 0));
    EXPECT_THAT(sample(11, 910, 803), ElementsAre(10, 3));
    EXPECT_THAT(sample(11, 700, 600, 1), ElementsAre(kPeriod, 0));
    task(PERFX_SAMPLE_READ_EXIT, 11);
    task(PERFX_SAMPLE_READ_FORK, 11);
    EXPECT_THAT(sample(11, 40, 50), ElementsAre(40, 50));
    EXPECT_THAT(reader.warning(0), HasSubstr("--switch-output"));
}

TEST_F(Reading, AMarkedFileOrAnotherCommandLineCountsFromZero) {
    open(group_event(false));
    reader.note_cmdline(std::array{"perf", "record", "--switch-output"}, true);
    EXPECT_THAT(sample(11, 900, 800), ElementsAre(900, 800));
    reader.note_cmdline(std::array{"perf", "record", "--switch-events"}, false);
    EXPECT_THAT(sample(12, 900, 800), ElementsAre(900, 800));
}

TEST_F(Reading, StateGrowsWithLiveThreadsOnly) {
    for (const bool stream_ids : {false, true}) {
        reader = {};
        open(group_event(stream_ids));
        for (u32 tid = 100; tid < 20100; tid++) {
            task(PERFX_SAMPLE_READ_FORK, tid);
            sample(tid, 1, 1, 0, tid);
            task(PERFX_SAMPLE_READ_EXIT, tid);
            ASSERT_LE(reader.size(), 3 * kPruneBatch);
        }
    }
}

TEST_F(Reading, EveryReadFormatIsDecoded) {
    for (u64 format = 0; format < 32; format++) {
        reader = {};
        Event with_format = group_event(true);
        with_format.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN;
        with_format.read_format = format | PERF_FORMAT_ID;
        open(with_format);
        Values values{{{1, 100}}, 30, 20};
        if (format & PERF_FORMAT_GROUP)
            values.values.push_back({4, 200});
        for (const auto encode : {sample_record, read_record}) {
            const Block block = reader.decode(event, encode(event, {}, values).data());
            ASSERT_EQ(block.nr, values.values.size());
            EXPECT_EQ(block.counts[block.nr - 1].id, values.values.back().id);
            EXPECT_EQ(block.counts[block.nr - 1].value, values.values.back().value);
            EXPECT_EQ(block.time_enabled, format & PERF_FORMAT_TOTAL_TIME_ENABLED ? 30 : 0);
            EXPECT_EQ(block.time_running, format & PERF_FORMAT_TOTAL_TIME_RUNNING ? 20 : 0);
        }
    }
}

TEST_F(Reading, ABlockOfTheWrongLengthIsRefused) {
    open(group_event(false));
    for (const auto encode : {sample_record, read_record}) {
        const Words whole = encode(event, {}, {{{1, 5}, {4, 6}}});
        for (size_t words = 1; words <= whole.size() + 1; words++) {
            Words record = whole;
            record.resize(words);
            fit_header(record);
            if (words != whole.size()) {
                EXPECT_THAT(decoding(record),
                            Refuses(words < whole.size() ? "cut short" : "too long"));
            }
        }
    }
}

TEST_F(Reading, ABlockWithBadEntriesIsRefused) {
    open(group_event(false));
    EXPECT_THAT(decoding(sample_record(event, {}, {{{1, 5}, {99, 6}}})), Refuses("event id 99"));
    EXPECT_THAT(decoding(sample_record(event, {}, {{{1, 5}, {1, 6}}})), Refuses("id 1 twice"));
    EXPECT_THAT(decoding(sample_record(event, {}, {})), Refuses("no values"));
    // Times 24 bytes, this count wraps round to the size of one entry.
    Words record = sample_record(event, {}, {{{1, 5}}});
    record[record.size() - 4] = (u64{1} << 61) + 1;
    EXPECT_THAT(decoding(record), Refuses("too long"));
}

TEST_F(Reading, AFormatThatCannotBeParsedIsRefused) {
    const auto opening = [this](u64 sample_type_flip, u64 read_format_flip) {
        Event odd = group_event(false);
        odd.sample_type ^= sample_type_flip;
        odd.read_format ^= read_format_flip;
        return [this, odd] { open(odd); };
    };
    EXPECT_THAT(opening(0, 32), Refuses("has bit 5"));
    EXPECT_THAT(opening(0, PERF_FORMAT_ID), Refuses("PERF_FORMAT_ID"));
    EXPECT_THAT(opening(PERF_SAMPLE_TID, 0), Refuses("PERF_SAMPLE_TID"));
    // No block will ever have to be parsed.
    EXPECT_NO_THROW(opening(PERF_SAMPLE_READ, 32)());
}

}  // namespace
}  // namespace perfx::sample_read::testing
