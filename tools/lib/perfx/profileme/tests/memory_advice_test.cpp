// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/advice/memory_advice.hpp"

#include <gmock/gmock.h>

namespace perfx::profileme {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

TEST(MemoryAdvice, FindsWholeKeysHoweverTheListIsWritten) {
    for (const char* keys : {"mem", "sym,tlb", "+op", "{comm,MEM},sym", "sym, mem"})
        EXPECT_TRUE(names_memory_key(keys)) << keys;
    for (const char* keys : {"", "weight", "comm,sym", "member", "kmem:kmalloc.op"})
        EXPECT_FALSE(names_memory_key(keys)) << keys;
}

TEST(MemoryAdvice, AddsOnlyTheColumnsThatAreMissing) {
    EXPECT_EQ(with_operation_and_tlb("mem"), "mem,op,tlb");
    EXPECT_EQ(with_operation_and_tlb("{mem},sym"), "{mem,op,tlb},sym");
    EXPECT_EQ(with_operation_and_tlb("tlb,mem,sym"), "tlb,mem,op,sym");
    EXPECT_EQ(with_operation_and_tlb("tlb,sym"), "tlb,sym");
}

std::vector<std::string> notes(uint64_t config, uint64_t config1, unsigned precise,
                               const perfx_profileme_memory_costs& costs = {}) {
    perf_event_attr attr{};
    attr.type = PERF_TYPE_RAW;
    attr.config = config;
    attr.config1 = config1;
    attr.precise_ip = precise;
    attr.sample_type = PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
    return memory_notes(attr, costs);
}

TEST(MemoryAdvice, OpensWithTheSplitOfTheWeight) {
    EXPECT_THAT(notes(1, 0, 1, {.total = 200, .loads = 136, .stores = 46}).front(),
                HasSubstr("Retire delay: loads 68.0%, stores 23.0%, other instructions 9.0%"));
    EXPECT_THAT(notes(3, 0, 1).front(), HasSubstr("Bcache misses: none in any sample"));
}

TEST(MemoryAdvice, NamesTheWeight) {
    EXPECT_THAT(notes(1, 0, 1), Contains(HasSubstr("weighted by retire delay")));
    EXPECT_THAT(notes(2, 0, 1), Contains(HasSubstr("cycles that each instruction was in flight")));
    EXPECT_THAT(notes(3, 0, 1), Contains(HasSubstr("Bcache misses")));
    EXPECT_THAT(notes(4, 0, 1), Contains(HasSubstr("replay traps")));
}

TEST(MemoryAdvice, SaysWhenThereCanBeNoDtbMisses) {
    const auto says_so = Contains(HasSubstr("cannot hold DTB misses"));
    EXPECT_THAT(notes(1, 0, 1), says_so);
    EXPECT_THAT(notes(0x101, 1, 0), says_so);
    EXPECT_THAT(notes(1, 4, 1), Not(says_so));
    EXPECT_THAT(notes(0x101, 0, 1), Not(says_so));
    EXPECT_THAT(notes(1, 0, 0), Contains(HasSubstr("No data sources")));
}

std::vector<std::string> on_addresses(uint64_t fields, perfx_profileme_address_counts counts) {
    perf_event_attr attr{};
    attr.type = PERF_TYPE_RAW;
    attr.config = 0x101;
    attr.sample_type = fields;
    return address_notes(attr, counts);
}

TEST(MemoryAdvice, SaysWhatShareOfAccessesHasAnAddress) {
    EXPECT_THAT(
        on_addresses(PERF_SAMPLE_ADDR, {200, 50, 40, 39}).front(),
        HasSubstr("50 of 200 sampled accesses (25.0%), 39 of 40 sampled DTB misses (97.5%)"));
    EXPECT_THAT(on_addresses(0, {200, 0, 40, 0}), Contains(HasSubstr("none were recorded")));
    EXPECT_TRUE(on_addresses(PERF_SAMPLE_ADDR, {}).empty());
}

TEST(MemoryAdvice, NamesTheKernelOnlyIfNoMissHasAnAddress) {
    const auto names_it = Contains(HasSubstr("Upstream's kernel"));
    EXPECT_THAT(on_addresses(PERF_SAMPLE_ADDR, {200, 0, 40, 0}), names_it);
    EXPECT_THAT(on_addresses(PERF_SAMPLE_ADDR, {200, 0, 0, 0}), Not(names_it));
    EXPECT_THAT(on_addresses(PERF_SAMPLE_ADDR, {200, 9, 40, 9}), Not(names_it));
}

}  // namespace
}  // namespace perfx::profileme
