// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/writer.hpp"

#include <gmock/gmock.h>

#include "perfx/sample-read/tests/history.hpp"
#include "perfx/sample-read/tests/rings.hpp"

namespace perfx::sample_read::testing {
namespace {

class Writing : public ::testing::Test {
protected:
    Words sample(u32 tid, u64 value, u64 enabled = 0) {
        return sample_record(event, {1, 100 + tid, 5, 10, tid},
                             {{{1, value}}, enabled, enabled / 2});
    }

    // What comes out of buffer 0 when these go in.
    Words drain(Writer& writer, const std::vector<Words>& records, size_t buffer = 0) {
        Words out;
        for (const Words& record : records)
            ring.write(record);
        writer.begin(buffer);
        garbled = writer.drain(buffer, ring.take(), [&](std::span<u64> words) {
            out.insert(out.end(), words.begin(), words.end());
        });
        return out;
    }

    static Words joined(const std::vector<Words>& records) {
        Words all;
        for (const Words& record : records)
            all.insert(all.end(), record.begin(), record.end());
        return all;
    }

    Event event = group_event(true);
    FakeRing ring{size_t{1} << 17, false};
    u64 garbled = 0;
};

TEST_F(Writing, ValuesAndTimesBecomeSumsInBothFormats) {
    for (const u64 group : {0, +PERF_FORMAT_GROUP}) {
        event.read_format = PERF_FORMAT_ID | kBothTimes | group;
        Writer writer(1, true);
        add_events(writer, event);
        EXPECT_EQ(drain(writer, {sample(11, 100, 40), sample(12, 5, 10), sample(11, 101, 60)}),
                  joined({sample(11, 100, 40), sample(12, 105, 50), sample(11, 106, 70)}));
    }
}

TEST_F(Writing, RawValuesStartAgainInEachFile) {
    Writer writer(1, false);
    add_events(writer, event);
    const std::vector first{sample(11, 100), sample(12, 5)};
    EXPECT_EQ(drain(writer, first), joined(first));
    writer.split();
    EXPECT_EQ(drain(writer, {sample(12, 7), sample(11, 103), sample(12, 9)}),
              joined({sample(12, 2), sample(11, 3), sample(12, 4)}));
}

TEST_F(Writing, ACpuWideCounterStartsAgainInEachFile) {
    event = group_event(false);
    event.inherit = false;
    Writer writer(1, true);
    add_events(writer, event);
    const std::vector first{sample(11, 100), sample(12, 105)};
    EXPECT_EQ(drain(writer, first), joined(first));
    writer.split();
    EXPECT_EQ(drain(writer, {sample(13, 107)}), sample(13, 2));
}

TEST_F(Writing, MoreThanOneChunkComesOutWholeAndOldestFirst) {
    for (const bool backward : {false, true}) {
        ring = FakeRing(size_t{1} << 17, backward);
        Writer writer(1, true);
        add_events(writer, event);
        std::vector<Words> in;
        std::vector<Words> out;
        for (u32 i = 0; i < 10000; i++) {
            in.push_back(sample(11 + i % 2, 1 + i / 2));
            out.push_back(sample(11 + i % 2, 1 + i));
        }
        EXPECT_TRUE(drain(writer, in) == joined(out));
    }
}

TEST_F(Writing, GarbageIsSkippedAndTheNextSampleMakesUpForIt) {
    Writer writer(1, true);
    add_events(writer, event);
    EXPECT_EQ(drain(writer, {sample(11, 1), {0}, sample(11, 2)}), sample(11, 1));
    EXPECT_EQ(garbled, (1 + sample(11, 2).size()) * sizeof(u64));
    EXPECT_EQ(drain(writer, {sample(11, 3)}), sample(11, 3));
}

TEST_F(Writing, AnExitInOneBufferFreesStateInAnother) {
    Writer writer(2, true);
    add_events(writer, event);
    for (u32 tid = 11; tid < 10000; tid++) {
        drain(writer, {sample(tid, 1)});
        drain(writer, {task_record(event, {2, 0, 6, 10, tid}, PERF_RECORD_EXIT)}, 1);
        ASSERT_LE(writer.size(), 2 * kPruneBatch);
    }
}

TEST(TidReleaseLog, DoesNotGrowForAReaderThatNeverComes) {
    TidReleaseLog log(2);
    log.append(std::vector<TidRelease>(TidReleaseLog::kCapacity + 5));
    EXPECT_EQ(log.take(0, log.end()).size(), TidReleaseLog::kCapacity);
    EXPECT_EQ(log.take(1, 3).size(), 0);
}

}  // namespace
}  // namespace perfx::sample_read::testing
