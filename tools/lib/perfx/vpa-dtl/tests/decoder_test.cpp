// SPDX-License-Identifier: GPL-2.0
// From bytes to entries: any layout, and damage.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "perfx/vpa-dtl/decode/clock.hpp"
#include "perfx/vpa-dtl/tests/fake_session.hpp"

namespace perfx::dtl::testing {
namespace {

using ::testing::HasSubstr;

// An undamaged recording, and the entries that it holds.
struct Generated {
    Image image;
    std::vector<Delivered> entries;
};

// Records polls of random sizes on CPUs 0, 1000 and 2000, and splits them into records anywhere.
Generated record(const Layout& layout, std::size_t count, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    Generated generated;
    generated.image = make_image(layout, [&](Encoder& encoder) {
        std::uint64_t now = layout.boot_tb + random() % (400 * 86400 * layout.tb_freq);
        while (generated.entries.size() < count) {
            const std::uint32_t cpu = random() % 3 * 1000;
            std::vector<Fields> entries(1 + random() % 83);
            for (Fields& fields : entries) {
                const auto wait = [&] { return static_cast<std::uint32_t>(random()); };
                now += 100 + random() % 1'000'000;
                fields = {static_cast<std::uint8_t>(random()),
                          4,
                          static_cast<std::uint16_t>(random()),
                          wait(),
                          wait(),
                          wait(),
                          now,
                          random(),
                          random()};
                generated.entries.push_back({cpu, encoder.time_of(now), -1, encode(fields)});
            }
            encoder.poll(cpu, encoder.time_of(now), entries);
            for (std::uint64_t cuts = random() % 4; cuts > 0; cuts--)
                encoder.drain(cpu, 8 * (random() % 400));
        }
    });
    return generated;
}

std::vector<Delivered> decode(const Image& image, std::string* warning = nullptr) {
    FakeSession session(image);
    session.run(PERFX_DTL_OUTPUT_SAMPLES);
    if (warning != nullptr)
        *warning = session.warning();
    return session.delivered;
}

template <typename Integer>
Integer any_in(Integer first, Integer end) {
    return *rc::gen::resize(100, rc::gen::inRange(first, end));
}

Layout any_layout() {
    const auto flag = [] { return any_in(0, 2) == 1; };
    return {.pipe = flag(),
            .big_endian = flag(),
            .header_in_other_order = flag(),
            .ring_size = 4096ULL << any_in(0, 4),
            .boot_tb = any_in<std::uint64_t>(1, 1ULL << 62),
            .tb_freq = flag() ? 512'000'000 : any_in<std::uint64_t>(10'000'000, 2'000'000'000),
            .poll_records = flag(),
            .drain_at_wrap = flag()};
}

bool is_subsequence(const std::vector<Delivered>& part, const std::vector<Delivered>& whole) {
    auto next = whole.begin();
    return std::all_of(part.begin(), part.end(), [&](const Delivered& entry) {
        next = std::find(next, whole.end(), entry);
        return next != whole.end() && (++next, true);
    });
}

TEST(Decoder, AnySplitRingAndByteOrderYieldsEveryEntryInOrder) {
    EXPECT_TRUE(rc::check([] {
        const Generated generated = record(any_layout(), any_in(0, 2500), any_in(0, 1 << 30));
        std::string warning;
        RC_ASSERT(decode(generated.image, &warning) == generated.entries);
        RC_ASSERT(warning.empty() || warning.starts_with("Dispatch trace entries were lost where"));
    }));
}

TEST(Decoder, LargeRingsWrapWithEitherPad) {
    for (const std::uint64_t size : {64 << 10, 128 << 10, 256 << 10}) {
        const Generated generated = record({.ring_size = size}, size / 12, 1);
        std::string warning;
        EXPECT_TRUE(decode(generated.image, &warning) == generated.entries) << size;
        EXPECT_THAT(warning, HasSubstr("wrapped, 3 times"));
    }
}

TEST(Decoder, AnyCutYieldsTheWholeEntriesAndNoOthers) {
    EXPECT_TRUE(rc::check([] {
        Layout layout = any_layout();
        layout.pipe = false;
        Generated generated = record(layout, any_in(1, 500), any_in(0, 1 << 30));
        generated.image.bytes.resize(any_in(generated.image.file.begin, generated.image.file.end));
        std::string warning;
        const std::vector<Delivered> entries = decode(generated.image, &warning);
        RC_ASSERT(is_subsequence(entries, generated.entries));
        RC_ASSERT(warning.find("cut short") != std::string::npos);
        for (const Delivered& entry : generated.entries)
            if (generated.image.bytes.find(entry.entry) != std::string::npos)
                RC_ASSERT(std::count(entries.begin(), entries.end(), entry) == 1);
    }));
}

// One CPU, one record, 60 entries a millisecond apart.
class Damage : public ::testing::Test {
protected:
    Damage() {
        image = make_image(layout, [&](Encoder& encoder) {
            std::vector<Fields> entries(60);
            std::uint64_t now = layout.boot_tb + 100 * layout.tb_freq;
            for (Fields& fields : entries) {
                fields.timebase = now += 512'000;
                expected.push_back({1, encoder.time_of(now), -1, encode(fields)});
            }
            encoder.poll(1, encoder.time_of(now), entries);
        });
        header = image.bytes.find(expected[0].entry) - 48;
    }

    void overwrite(std::size_t offset, const std::string& bytes) {
        image.bytes.replace(offset, bytes.size(), bytes);
    }

    Layout layout;
    Image image;
    std::size_t header;
    std::vector<Delivered> expected;
    std::string warning;
};

TEST_F(Damage, ABadTimebaseCostsOnlyItsOwnEntry) {
    const Image undamaged = image;
    const std::uint64_t year = layout.tb_freq * 86400 * 365;
    for (const std::string& bad :
         {std::string(48, '\0'), std::string(48, '\xff'),
          encode({.timebase = layout.boot_tb + year}),
          encode({.timebase = layout.boot_tb + 200 * layout.tb_freq}), encode({.timebase = 5})}) {
        for (const std::ptrdiff_t index : {0, 1, 30, 58, 59}) {
            image = undamaged;
            overwrite(header + 48 * (index + 1), bad);
            std::vector<Delivered> spared = expected;
            spared.erase(spared.begin() + index);
            EXPECT_TRUE(decode(image, &warning) == spared) << index;
            EXPECT_EQ(warning,
                      "Skipped in the dispatch trace: 1 damaged entry (on CPU 1, at byte " +
                          std::to_string(48 * (index + 1)) + " of its trace).\n");
        }
    }
}

TEST_F(Damage, NoiseOverManyEntriesInventsNone) {
    std::mt19937 random(1);
    std::generate_n(image.bytes.begin() + static_cast<std::ptrdiff_t>(header) + 48 * 11, 48 * 20,
                    random);
    expected.erase(expected.begin() + 10, expected.begin() + 30);
    EXPECT_TRUE(decode(image, &warning) == expected);
    EXPECT_THAT(warning, HasSubstr("20 damaged entries"));
}

TEST_F(Damage, APartialLastEntryIsReportedAndNotDecoded) {
    image.bytes.resize(image.file.end - 8);
    expected.pop_back();
    EXPECT_TRUE(decode(image, &warning) == expected);
    EXPECT_THAT(warning, HasSubstr("1 partial entry"));
}

TEST_F(Damage, AZeroFrequencyIsTakenForTheUsualOne) {
    overwrite(header + 8, std::string(8, '\0'));
    EXPECT_TRUE(decode(image, &warning) == expected);
    EXPECT_THAT(warning, HasSubstr("512 MHz is assumed"));
}

TEST_F(Damage, WithoutAnyHeaderTheEntriesRemain) {
    overwrite(header, std::string(48, '\0'));
    EXPECT_EQ(decode(image, &warning).size(), expected.size());
    EXPECT_THAT(warning, HasSubstr("no usable header"));
}

TEST_F(Damage, ChunksAreFoundBeyondABrokenRecord) {
    overwrite(image.file.begin + 24, std::string(8, '\0'));
    EXPECT_TRUE(decode(image, &warning) == expected);
    EXPECT_THAT(warning, HasSubstr("The record at byte " + std::to_string(image.file.begin + 24)));
}

TEST_F(Damage, AChunkOfAnImpossibleCpuIsSkipped) {
    overwrite(header - 8, "\xff\xff\xff\x7f");
    EXPECT_TRUE(decode(image, &warning).empty());
    EXPECT_THAT(warning, HasSubstr("60 entries missing from the file; 1 AUXTRACE record"));
}

TEST(Clock, MatchesARealMachine) {
    EXPECT_EQ(Clock{21349649546353231}.time_of(21403600706628832), 105373359913283);
}

TEST(Clock, IsExactAndInvertibleAtAnyUptime) {
    EXPECT_TRUE(rc::check([] {
        const Clock clock{any_in<std::uint64_t>(0, 1ULL << 60),
                          any_in<std::uint64_t>(1'000'000, 4'000'000'000)};
        const auto ticks = any_in<std::uint64_t>(0, clock.frequency * 86400 * 365 * 40);
        const std::uint64_t ns = clock.to_ns(ticks);
        RC_ASSERT(ns == static_cast<std::uint64_t>(static_cast<unsigned __int128>(ticks) *
                                                   1'000'000'000 / clock.frequency));
        RC_ASSERT(clock.time_of(clock.last_timebase_at(ns)) == ns);
        RC_ASSERT(clock.time_of(clock.last_timebase_at(ns) + 1) > ns);
    }));
}

// The writer's features are the host name (3), the architecture (6), the number of CPUs (7), the
// events (12) and the index (18). Their table has 16 bytes for each.
TEST_F(Damage, ACutLosesTheFeaturesFromThereOn) {
    image.file.features = 1 << 3 | 1 << 6 | 1 << 7 | 1 << 12 | 1 << 18;
    image.file.has_tracepoints = true;
    const auto recover = [&](std::size_t size) {
        image.bytes.resize(size);
        return *perfx_dtl_trace__recovery(FakeSession(image).trace());
    };
    EXPECT_FALSE(recover(image.bytes.size()).is_needed);
    const perfx_dtl_recovery last = recover(image.bytes.size() - 1);
    EXPECT_TRUE(last.is_needed && last.skip_tracepoints && !last.assume_max_cpus);
    EXPECT_EQ(last.lost_features, 1U << 18);
    EXPECT_EQ(last.valid_end, image.file.end);
    const perfx_dtl_recovery all = recover(image.file.end + 8);
    EXPECT_TRUE(all.assume_max_cpus && all.comp_mmap_len != 0);
    EXPECT_EQ(all.lost_features, image.file.features);
}

}  // namespace
}  // namespace perfx::dtl::testing
