// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/format/capabilities.hpp"

#include <gmock/gmock.h>

#include <bit>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {
namespace {

using namespace std::literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr bool kBigEndian = std::endian::native == std::endian::big;

auto decoding(std::string_view little_endian) {
    return [=] { return decode_capabilities(little_endian, kBigEndian); };
}

TEST(Capabilities, AreReadInBothByteOrders) {
    EXPECT_THAT(decoding("\x10\0\0\0\2\0\0\0ab\0c-d\0\0"sv)(), ElementsAre("ab", "c-d"));
    EXPECT_THAT(decode_capabilities("\0\0\0\x10\0\0\0\1x\0\0\0\0\0\0\0"sv, !kBigEndian),
                ElementsAre("x"));
}

TEST(Capabilities, OursArePaddedToEightBytes) {
    const std::string list = encode_capabilities({&kPerThreadValues, 1});
    EXPECT_EQ(list.substr(8), "per-thread-read-values\0\0"sv);
    EXPECT_EQ(perfx_sample_read_check_caps(list.data(), list.size(), false), 0);
}

TEST(Capabilities, EveryUnknownOneIsNamed) {
    const std::vector names{"warp"sv, kPerThreadValues, "per-thread"sv};
    EXPECT_THAT([&] { require_capabilities(names); },
                ThrowsMessage<Error>(HasSubstr("requires 'warp' and 'per-thread',")));
}

TEST(Capabilities, ADamagedListIsRefused) {
    const std::pair<std::string_view, const char*> cases[] = {
        {"\x08\0\0"sv, "cut short"},
        {"\x10\0\0\0\1\0\0\0a\0"sv, "cut short"},
        {"\0\0\0\0\0\0\0\0"sv, "claims 0 bytes"},
        {"\x09\0\0\0\0\0\0\0\0"sv, "claims 9 bytes"},
        {"\x08\x10\0\0\0\0\0\0"sv, "claims 4104 bytes"},
        {"\x10\0\0\0\2\0\0\0abc\0\0\0\0\0"sv, "only 1 of its 2"},
        {"\x10\0\0\0\1\0\0\0abcdefgh"sv, "only 0 of its 1"},
        {"\x10\0\0\0\1\0\0\0a\0b\0\0\0\0\0"sv, "more than the 1"},
        {"\x10\0\0\0\1\0\0\0\033[2J\0\0\0\0"sv, "no name"},
    };
    for (const auto& [list, cause] : cases)
        EXPECT_THAT(decoding(list), ThrowsMessage<Error>(HasSubstr(cause)));
}

}  // namespace
}  // namespace perfx::sample_read
