// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/error.hpp"

#include <gtest/gtest.h>

#include <system_error>

namespace perfx {
namespace {

TEST(Guarded, PassesAResultOn) {
    int value = 0;
    EXPECT_EQ(guarded([] {}), 0);
    EXPECT_EQ(guarded([] { return 7; }), 7);
    EXPECT_EQ(guarded([&] { return &value; }), &value);
}

TEST(Guarded, TurnsEachKindOfExceptionIntoItsErrno) {
    EXPECT_EQ(guarded([] { throw Error("no such drive", ENOENT); }), -ENOENT);
    EXPECT_STREQ(perfx_last_error(), "no such drive");
    EXPECT_EQ(guarded([] { throw std::system_error(EPIPE, std::generic_category()); }), -EPIPE);
    EXPECT_EQ(guarded([] { throw std::bad_alloc(); }), -ENOMEM);
    EXPECT_STREQ(perfx_last_error(), "out of memory");
    EXPECT_EQ(guarded([]() -> int* { throw std::out_of_range("too far"); }), nullptr);
    EXPECT_STREQ(perfx_last_error(), "too far");
}

}  // namespace
}  // namespace perfx
