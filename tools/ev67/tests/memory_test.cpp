// SPDX-License-Identifier: GPL-2.0
// The translation buffers and the caches.
#include "ev67/memory/memory.hpp"

#include <gtest/gtest.h>

#include <memory>

namespace ev67 {
namespace {

TEST(Tlb, Holds128PagesOf8KAndReplacesTheOldest) {
    Tlb tlb;
    for (uint64_t page = 0; page < 128; page++) {
        EXPECT_FALSE(tlb.translates(page * 8192));
        tlb.fill(page * 8192);
    }
    EXPECT_TRUE(tlb.translates(8191));
    tlb.fill(128 * 8192UL);
    EXPECT_FALSE(tlb.translates(0));
    EXPECT_TRUE(tlb.translates(8192));
}

TEST(Tlb, IsFullyAssociative) {
    Tlb tlb;
    for (uint64_t i = 0; i < 128; i++)
        tlb.fill(i << 32);
    for (uint64_t i = 0; i < 128; i++)
        EXPECT_TRUE(tlb.translates(i << 32));
}

TEST(Tlb, ForgetsOnePageOrAllButNeverTheSuperpage) {
    Tlb tlb;
    tlb.fill(0x2000);
    tlb.fill(0x4000);
    tlb.invalidate(0x2008);
    EXPECT_FALSE(tlb.translates(0x2000));
    EXPECT_TRUE(tlb.translates(0x4000));
    tlb.flush();
    EXPECT_FALSE(tlb.translates(0x4000));
    EXPECT_TRUE(tlb.translates(0xfffffc0001234000));
    EXPECT_FALSE(tlb.translates(0xfffffe0000000000));
}

TEST(PrimaryCache, HasTwoWaysOf32KAnd64ByteLines) {
    PrimaryCache cache;
    EXPECT_FALSE(cache.access(0));
    EXPECT_TRUE(cache.access(63));
    EXPECT_FALSE(cache.access(64));
    cache.access(0x4000);
    cache.access(0x8000);
    EXPECT_TRUE(cache.access(0));
    cache.access(0x10000);
    EXPECT_FALSE(cache.holds(0));  // Round-robin, however recent its use.
    EXPECT_TRUE(cache.holds(0x8000));
}

class Caches : public ::testing::Test {
protected:
    // Long after the last, so that no miss is outstanding.
    Cycle access(uint64_t address) { return memory->access(address, now += 1000); }

    EventLog misses;
    std::unique_ptr<Memory> memory = std::make_unique<Memory>(misses);
    Cycle now = 0;
};

TEST_F(Caches, DataComesFromTheDcacheTheBcacheOrMemory) {
    EXPECT_EQ(access(0), 104U);
    EXPECT_EQ(access(8), 0U);
    access(0x8000);
    access(0x10000);
    EXPECT_EQ(access(0), 10U);
    EXPECT_EQ(misses.total(), 3U);
}

TEST_F(Caches, TheBcacheIs4MAndDirectMapped) {
    access(0);
    access(0x200000);
    access(0x400000);
    EXPECT_EQ(access(0), 104U);
    EXPECT_EQ(access(0x200000), 10U);
}

TEST_F(Caches, TheNinthMissWaitsForTheFirst) {
    for (uint64_t line = 0; line < 8; line++)
        EXPECT_EQ(memory->access(line * 64, 0), 104U);
    EXPECT_EQ(memory->access(8 * 64UL, 0), 208U);
}

TEST_F(Caches, AnIcacheMissFillsFourLines) {
    EXPECT_EQ(memory->fetch(0x2000, 0), 104U);
    EXPECT_TRUE(memory->icache_holds(0x20c0));
    EXPECT_FALSE(memory->icache_holds(0x2100));
}

TEST_F(Caches, AddressSpacesShareOnlyTheKernel) {
    memory->set_address_space(1);
    access(0x2000);
    access(0xfffffc0000001000);
    memory->set_address_space(2);
    EXPECT_EQ(access(0x2000), 104U);
    EXPECT_EQ(access(0xfffffc0000001000), 0U);
}

}  // namespace
}  // namespace ev67
