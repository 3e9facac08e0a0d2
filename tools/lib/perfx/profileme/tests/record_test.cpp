// SPDX-License-Identifier: GPL-2.0
// Register values are literal, from the bit tables of HRM 5.2.6, 5.2.16 and 5.2.22.
#include "perfx/profileme/decode/record.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <vector>

#include "perfx/profileme/decode/dump.hpp"

namespace perfx::profileme {
namespace {

using Sample = alpha_profileme_sample;

constexpr uint64_t kTrp = 0x80'0000'0000, kMis = 0x100'0000'0000, kKilled = 0x400'0000, kVal = 2;

Sample trap_of_type(uint64_t type) { return {1, 0x120000000, kTrp | type << 34, 0}; }

std::vector<std::byte> bytes_of(uint32_t version, uint64_t pmpc, uint64_t i_stat, uint64_t ctl) {
    std::vector<std::byte> raw;
    for (const auto& [word, size] :
         {std::pair<uint64_t, int>{version, 4}, {pmpc, 8}, {i_stat, 8}, {ctl, 8}}) {
        for (int i = 0; i < size; i++)
            raw.push_back(static_cast<std::byte>(word >> 8 * i));
    }
    return raw;
}

TEST(Header, TheRecordIs28BytesWithNoPadding) {
    EXPECT_EQ(sizeof(Sample), 28U);
    EXPECT_EQ(offsetof(Sample, version), 0U);
    EXPECT_EQ(offsetof(Sample, pmpc), 4U);
    EXPECT_EQ(offsetof(Sample, i_stat), 12U);
    EXPECT_EQ(offsetof(Sample, pctr_ctl), 20U);
    EXPECT_EQ(ALPHA_PROFILEME_SAMPLE_VERSION, 1);
}

TEST(Header, PctrCtlFields) {
    EXPECT_EQ(ALPHA_PCTR_CTL_PCTR0(0x0000'ffff'f000'0000ULL), 0xfffffU);
    EXPECT_EQ(ALPHA_PCTR_CTL_PCTR0(0xffff'0000'0fff'ffffULL), 0U);
    EXPECT_EQ(ALPHA_PCTR_CTL_PCTR1(0x0000'0000'03ff'ffc0ULL), 0xfffffU);
    EXPECT_EQ(ALPHA_PCTR_CTL_PCTR1(0xffff'ffff'fc00'003fULL), 0U);
    EXPECT_EQ(ALPHA_PCTR_CTL_SL1(0x0cULL), 3U);
    EXPECT_EQ(ALPHA_PCTR_CTL_SL1(0xf7ULL), 1U);
    EXPECT_EQ(ALPHA_PCTR_CTL_PM_STALLED, 0x800'0000U);
    EXPECT_EQ(ALPHA_PCTR_CTL_PM_KILLED_BM, 0x400'0000U);
    EXPECT_EQ(ALPHA_PCTR_CTL_SL0, 0x10U);
    EXPECT_EQ(ALPHA_PCTR_CTL_VAL, 2U);
    EXPECT_EQ(ALPHA_PCTR_CTL_TAK, 1U);
    EXPECT_EQ(ALPHA_PCTR_CTL_RECORDED, 0xffff'ffff'ffffU);
}

TEST(Header, IStatFields) {
    EXPECT_EQ(ALPHA_I_STAT_MIS, 0x100'0000'0000U);
    EXPECT_EQ(ALPHA_I_STAT_TRP, 0x80'0000'0000U);
    EXPECT_EQ(ALPHA_I_STAT_LSO, 0x40'0000'0000U);
    EXPECT_EQ(ALPHA_I_STAT_TRAP_TYPE(0x3c'0000'0000ULL), 15U);
    EXPECT_EQ(ALPHA_I_STAT_TRAP_TYPE(~0x3c'0000'0000ULL), 0U);
    EXPECT_EQ(ALPHA_I_STAT_ICM, 0x2'0000'0000U);
    EXPECT_EQ(ALPHA_I_STAT_OVR(0x1'c000'0000ULL), 7U);
    EXPECT_EQ(ALPHA_I_STAT_OVR(~0x1'c000'0000ULL), 0U);
    EXPECT_EQ(ALPHA_I_STAT_RECORDED, 0x1ff'c000'0000U);
}

TEST(Header, WhichTrapsRetireAndWhichAreDtbMisses) {
    const std::string_view retires = "0100000001111111", dtb = "0011001000000000";
    for (unsigned type = 0; type < 16; type++) {
        const Sample sample = trap_of_type(type);
        EXPECT_EQ(alpha_profileme_retired(&sample), retires[type] == '1') << type;
        EXPECT_EQ(alpha_profileme_dtb_miss(&sample), dtb[type] == '1') << type;
    }
}

TEST(Header, WithoutATrapValDecides) {
    const Sample retired{1, 0, 6ULL << 34, kVal}, killed{1, 0, 6ULL << 34, 0};
    EXPECT_TRUE(alpha_profileme_retired(&retired));
    EXPECT_FALSE(alpha_profileme_dtb_miss(&retired));
    EXPECT_FALSE(alpha_profileme_retired(&killed));
    EXPECT_TRUE(alpha_profileme_killed_late(&killed));
}

TEST(Header, AMispredictedBranchRetiresWhateverItsTrapType) {
    const Sample sample{1, 0, kTrp | kMis | 6ULL << 34, 0};
    EXPECT_TRUE(alpha_profileme_mispredicted(&sample));
    EXPECT_TRUE(alpha_profileme_retired(&sample));
    EXPECT_FALSE(alpha_profileme_dtb_miss(&sample));
}

TEST(Header, TrapBitsAreStaleAfterAnEarlyKill) {
    for (const uint64_t stale : {kTrp | kMis, kTrp | uint64_t{6} << 34}) {
        const Sample sample{1, 0, stale, kKilled | kVal};
        EXPECT_FALSE(alpha_profileme_trapped(&sample));
        EXPECT_FALSE(alpha_profileme_mispredicted(&sample));
        EXPECT_FALSE(alpha_profileme_dtb_miss(&sample));
        EXPECT_FALSE(alpha_profileme_retired(&sample));
        EXPECT_FALSE(alpha_profileme_killed_late(&sample));
        EXPECT_EQ(trap_name(sample), "");
    }
}

TEST(Header, AccessesByOpcode) {
    // One letter per opcode, from 0x00: with Ra = 1, and with Ra = 31.
    const std::string_view ordinary =
        "..........LLLSSS................LLLLSSSSLLLLSSSS................";
    const std::string_view into_r31 =
        "..........P.PSSS................PPPPSSSSPPLLSSSS................";
    const std::string_view letters = ".LSP";
    for (uint32_t opcode = 0; opcode < 64; opcode++) {
        EXPECT_EQ(letters[alpha_insn_access_of(opcode << 26 | 1 << 21)], ordinary[opcode])
            << opcode;
        EXPECT_EQ(letters[alpha_insn_access_of(opcode << 26 | 31 << 21)], into_r31[opcode])
            << opcode;
    }
    EXPECT_TRUE(alpha_insn_is_jump(0x6bfa8001));   // ret
    EXPECT_FALSE(alpha_insn_is_jump(0xc3e00000));  // br
}

TEST(Record, RedirectsShowInPmpc) {
    const auto name = [](uint64_t pmpc) { return trap_name({1, pmpc, 0, kVal}); };
    EXPECT_EQ(name(0x8481), "Istream access violation");
    EXPECT_EQ(name(0x8581), "ITB miss");
    EXPECT_EQ(name(0x8681), "interrupt");
    EXPECT_EQ(name(0x8680), "");
    EXPECT_EQ(name(0x8685), "");
    const Sample itb_miss{1, 0x8581, 0, 0}, user{1, 0x8580, 0, 0};
    EXPECT_TRUE(alpha_profileme_redirected(&itb_miss));
    EXPECT_FALSE(alpha_profileme_redirected(&user));
}

TEST(Record, IsReadFromAnyAddressAndANewerOneToo) {
    auto raw = bytes_of(7, 0x0102030405060708, 0x1112131415161718, 0x2122232425262728);
    raw.insert(raw.begin(), std::byte{});
    raw.resize(45);
    const Sample sample = parse_record(std::span(raw).subspan(1)).value_or(Sample{});
    EXPECT_EQ(
        (std::array<uint64_t, 4>{sample.version, sample.pmpc, sample.i_stat, sample.pctr_ctl}),
        (std::array<uint64_t, 4>{7, 0x0102030405060708, 0x1112131415161718, 0x2122232425262728}));
}

TEST(Record, AShortOneOrVersion0IsNone) {
    EXPECT_FALSE(parse_record(std::span<const std::byte>(bytes_of(1, 4, 0, 0)).first(27)));
    EXPECT_FALSE(parse_record(bytes_of(0, 4, 0, 0)));
    EXPECT_EQ(
        dump_record({}),
        "ProfileMe: these 0 bytes are no record, which has at least 28 and a version from 1\n");
}

TEST(Dump, ADtbMissInUserMode) {
    EXPECT_EQ(dump_record(bytes_of(1, 0x120000a40, 0x9a'c000'0000, 0x1'2800'0354)),
              "ProfileMe PMPC:\t0000000120000a40 user trap DTB single miss\n"
              "ProfileMe I_STAT:\t0000009ac0000000 TRP 1 MIS 0 LSO 0 TrapType 6 ICM 1 OVR 3\n"
              "ProfileMe PCTR_CTL:\t0000000128000354 VAL 0 TAK 0 Stalled 1 Killed 0 SL0 1 SL1 1 "
              "PCTR0 18 PCTR1 13 (retire delay)\n");
}

TEST(Dump, TheFirstLineNamesModeAndMispredict) {
    const auto first = [](uint64_t pmpc, uint64_t i_stat, uint64_t ctl) {
        const std::string text = dump_record(bytes_of(1, pmpc, i_stat, ctl));
        return text.substr(33, text.find('\n') - 33);
    };
    EXPECT_EQ(first(0xfffffc0000310000, kTrp | kMis, 0), "kernel trap none mispredicted");
    EXPECT_EQ(first(0x120000000, kTrp | kMis, kKilled), "user trap none");
    EXPECT_EQ(first(0x581, 0, kVal), "PAL trap ITB miss");
}

}  // namespace
}  // namespace perfx::profileme
