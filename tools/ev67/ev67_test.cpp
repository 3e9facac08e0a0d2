// SPDX-License-Identifier: GPL-2.0
// The interface for emulators, and its files.
#include "ev67.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "testing/assembler.hpp"
#include "testing/fake_host.hpp"

namespace ev67::testing {
namespace {

std::string take_file(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(name).rdbuf();
    std::remove(name.c_str());
    return text.str();
}

TEST(Interface, EachProcessorHasItsOwnCountersAndTheFilesCoverAll) {
    const std::string name = ::testing::TempDir() + "ev67-" + std::to_string(getpid());
    ASSERT_EQ(ev67_configure(("truth=" + name + "t\ninterrupts=" + name + "i").c_str()), nullptr);
    const ev67_host host{};
    const std::array cpus{ev67_create(&host), ev67_create(&host)};
    for (ev67_cpu* cpu : cpus) {
        EXPECT_FALSE(ev67_counting(cpu));
        ev67_wrperfmon(cpu, 3, 0);
        ev67_wrperfmon(cpu, 1, 3);
        ev67_step(cpu, kKernel, ev67_decode(kFiller), 0);
        ev67_step(cpu, kKernel + 4, ev67_decode(kFiller), 0);
        ev67_wrperfmon(cpu, 1, 3);  // Waits for the first to retire.
        EXPECT_EQ(ev67_wrperfmon(cpu, 5, 0) >> 28, 1U);
    }
    ASSERT_EQ(ev67_finish(), nullptr);
    EXPECT_THAT(take_file(name + "t"), ::testing::HasSubstr("\n0xfffffc0000400000,2,2,"));
    EXPECT_EQ(take_file(name + "i"),
              "cpu,interrupts,measured,instructions,at_entry,while_disabled,across_stop,"
              "across_reload,across_mode_switch,across_task_switch,drains,all_drains\n"
              "0,0,0,0,0,0,0,0,0,0,0,3\n1,0,0,0,0,0,0,0,0,0,0,3\n");
}

TEST(Interface, ErrorsNameTheirCause) {
    EXPECT_STREQ(ev67_configure("seed=x"), "'seed=x': seed takes a number from 0 to 4294967295");
    EXPECT_STREQ(ev67_configure("truth=/dev/null/t"), "cannot write /dev/null/t: Not a directory");
    ASSERT_EQ(ev67_configure("interrupts=/dev/full"), nullptr);
    EXPECT_STREQ(ev67_finish(), "cannot write /dev/full: No space left on device");
}

}  // namespace
}  // namespace ev67::testing
