// SPDX-License-Identifier: GPL-2.0
// Random thread histories against the periods that they were built with.
#include "perfx/sample-read/tests/history.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <random>

#include "perfx/sample-read/read/reader.hpp"
#include "perfx/sample-read/record/writer.hpp"
#include "perfx/sample-read/tests/rings.hpp"

namespace perfx::sample_read::testing {
namespace {

// Long enough for state to be pruned several times.
constexpr size_t kLongHistory = 40000;

// As perf delivers them: by time, and within one tick by buffer.
std::vector<Record> in_reading_order(std::vector<Record> records) {
    std::ranges::stable_sort(records, {}, [](auto& r) { return std::pair(r.origin.time, r.cpu); });
    return records;
}

// What perf 6.12 does with a sample of these histories.
class OldReader {
public:
    Periods periods(const u64* sample, size_t words) {
        Periods periods{};
        const u64* entry = sample + words - 3 * kMembers;
        for (u64& period : periods) {
            period = entry[0] - std::exchange(previous_[entry[1]], entry[0]);
            entry += 3;
        }
        return periods;
    }

private:
    std::map<u64, u64> previous_;
};

struct Result {
    size_t wrong = 0;
    size_t wrong_after_conversion = 0;
    u64 largest_period = 0;
    size_t most_state = 0;
    std::string warning;
};

Result read(const HistoryOptions& options) {
    static const std::map<u32, perfx_sample_read_task> kTasks{
        {PERF_RECORD_FORK, PERFX_SAMPLE_READ_FORK},
        {PERF_RECORD_EXIT, PERFX_SAMPLE_READ_EXIT},
        {PERF_RECORD_COMM, PERFX_SAMPLE_READ_EXEC}};
    History history = make_history(options);
    Reader reader;
    OldReader old;
    Result result;
    add_events(reader, history.event, options.samplers);
    for (Record& record : in_reading_order(std::move(history.records))) {
        const Origin& from = record.origin;
        if (record.type != PERF_RECORD_SAMPLE) {
            reader.task(kTasks.at(record.type), from.pid, from.tid, from.time);
            continue;
        }
        const Block block = reader.sample(history.event, record.words.data(), from);
        const Periods periods{block.counts[0].period, block.counts[1].period,
                              block.counts[2].period};
        reader.make_portable(history.event, record.words.data());
        result.wrong += periods != record.truth;
        result.wrong_after_conversion +=
            old.periods(record.words.data(), record.words.size()) != record.truth;
        result.largest_period = std::max(result.largest_period, std::ranges::max(periods));
        result.most_state = std::max(result.most_state, reader.size());
    }
    result.warning = reader.warning(0);
    return result;
}

// Drains the buffers at random moments, and now and then starts a new file with a new OldReader.
Result write(const HistoryOptions& options, bool backward) {
    const History history = make_history(options);
    std::mt19937_64 random(options.seed);
    Writer writer(kCpus, true);
    std::vector<FakeRing> rings(kCpus, FakeRing(256, backward));
    std::vector<std::deque<const Record*>> expected(kCpus);
    OldReader old;
    Result result;
    add_events(writer, history.event);

    const auto drain = [&](size_t cpu) {
        writer.begin(cpu);
        result.wrong += writer.drain(cpu, rings[cpu].take(), [&](std::span<u64> words) {
            while (!words.empty()) {
                const Record& record = *expected[cpu].front();
                const auto written = words.first(record.words.size());
                result.wrong += record.type == PERF_RECORD_SAMPLE
                                    ? old.periods(written.data(), written.size()) != record.truth
                                    : !std::ranges::equal(written, record.words);
                words = words.subspan(written.size());
                expected[cpu].pop_front();
            }
        });
        result.wrong += expected[cpu].size();
        result.most_state = std::max(result.most_state, writer.size());
    };
    for (const Record& record : history.records) {
        if (!rings[record.cpu].has_room(record.words))
            drain(record.cpu);
        rings[record.cpu].write(record.words);
        expected[record.cpu].push_back(&record);
        if (random() % 16 == 0)
            drain(random() % kCpus);
        if (random() % 200 == 0) {
            writer.split();
            old = {};
        }
    }
    for (size_t cpu = 0; cpu < kCpus; cpu++)
        drain(cpu);
    return result;
}

u64 any_seed() { return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<u64>()); }
unsigned any_loss() { return *rc::gen::element(0U, 10U, 50U); }
u64 any_tick() { return *rc::gen::element<u64>(1, 3, 50); }

TEST(History, StreamIdsGiveExactPeriodsWhateverIsLost) {
    EXPECT_TRUE(rc::check([] {
        const Result result = read({.seed = any_seed(),
                                    .tick = any_tick(),
                                    .lost_samples = any_loss(),
                                    .lost_forks_and_exits = any_loss()});
        RC_ASSERT(result.wrong == 0U);
        RC_ASSERT(result.wrong_after_conversion == 0U);
        RC_ASSERT(result.warning.empty());
    }));
}

TEST(History, TaskRecordsGiveExactPeriodsWithoutStreamIds) {
    EXPECT_TRUE(rc::check([] {
        const Result result = read({.seed = any_seed(),
                                    .stream_ids = false,
                                    .samplers = *rc::gen::element<size_t>(1, kMembers),
                                    .lost_samples = any_loss()});
        RC_ASSERT(result.wrong == 0U);
        RC_ASSERT(result.wrong_after_conversion == 0U);
        RC_ASSERT(result.warning.empty());
    }));
}

TEST(History, SeveralSamplersShareOneThreadsCounters) {
    EXPECT_TRUE(rc::check([] {
        const Result result = read({.seed = any_seed(), .samplers = kMembers});
        RC_ASSERT(result.wrong == 0U);
        RC_ASSERT(result.warning.empty());
    }));
}

TEST(History, ACoarseClockGivesExactPeriodsOrAWarning) {
    EXPECT_TRUE(rc::check([] {
        const Result result = read({.seed = any_seed(),
                                    .steps = 60,
                                    .stream_ids = false,
                                    .tick = *rc::gen::element<u64>(2, 5, 1000)});
        RC_ASSERT(result.wrong == 0U || !result.warning.empty());
    }));
}

TEST(History, NoPeriodWrapsWhenTaskRecordsAreLost) {
    EXPECT_TRUE(rc::check([] {
        const HistoryOptions options{.seed = any_seed(),
                                     .stream_ids = false,
                                     .tick = any_tick(),
                                     .lost_forks_and_exits = any_loss()};
        // No counter rises by more than 3 in a step.
        RC_ASSERT(read(options).largest_period <= 3 * options.steps);
    }));
}

TEST(History, AnOldReaderGetsTheWritersPeriodsRight) {
    EXPECT_TRUE(rc::check([](bool backward) {
        const HistoryOptions options{.seed = any_seed(),
                                     .tick = any_tick(),
                                     .lost_samples = any_loss(),
                                     .lost_forks_and_exits = any_loss()};
        RC_ASSERT(write(options, backward).wrong == 0U);
    }));
}

TEST(History, ExitedThreadsAreForgottenAndLiveOnesAreNot) {
    for (const u64 tick : {1, 4}) {
        const HistoryOptions options{.seed = tick, .steps = kLongHistory, .tick = tick};
        EXPECT_EQ(read(options).wrong, 0);
        EXPECT_EQ(write(options, false).wrong, 0);
    }
    const Result result = read({.steps = kLongHistory, .stream_ids = false});
    EXPECT_EQ(result.wrong, 0);
    EXPECT_LE(result.most_state, kThreadIds);
}

}  // namespace
}  // namespace perfx::sample_read::testing
