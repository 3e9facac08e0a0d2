// SPDX-License-Identifier: GPL-2.0
// The interface for emulators, and its files.
#include "ev67/ev67.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "ev67/tests/assembler.hpp"
#include "ev67/tests/fake_host.hpp"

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

// The truth file of a loop with each kind of straight code, and with cache and TB misses.
std::string truth_of_loop(bool quicker_steps) {
    const std::string name = ::testing::TempDir() + "ev67-" + std::to_string(getpid());
    EXPECT_EQ(ev67_configure(("truth=" + name).c_str()), nullptr);
    ev67_host host{};
    host.code_page = [](void*, uint64_t) -> const void* { return nullptr; };
    ev67_cpu* cpu = ev67_create(&host);
    ev67_wrperfmon(cpu, 3, 0);
    ev67_wrperfmon(cpu, 1, 3);
    const std::array body{mulq(1, 1, 2), stb(2, 3), ldq(4, 3),     kUnop,     cmoveq(4, 2, 1),
                          ldq(5, 1),     kFiller,   addq(5, 5, 6), stq(6, 3), bne(6, -10)};
    for (uint64_t pass = 0; pass < 300; pass++) {
        for (size_t i = 0; i < body.size(); i++) {
            const uint64_t decoded = ev67_decode(body[i]);
            ev67_step_fn* step = quicker_steps && i > 0
                                     ? ev67_step_after(ev67_decode(body[i - 1]), decoded)
                                     : ev67_step;
            step(cpu, kKernel + 4 * i, decoded, 0x20000000 + pass * 2048);
        }
    }
    EXPECT_EQ(ev67_finish(), nullptr);
    return take_file(name);
}

TEST(Interface, TheQuickerStepsChangeNothing) {
    const std::string truth = truth_of_loop(false);
    EXPECT_THAT(truth, ::testing::HasSubstr("\n0xfffffc0000400000,300,300,"));
    EXPECT_EQ(truth_of_loop(true), truth);
}

TEST(Interface, ErrorsNameTheirCause) {
    EXPECT_STREQ(ev67_configure("seed=x"), "'seed=x': seed takes a number from 0 to 4294967295");
    EXPECT_STREQ(ev67_configure("truth=/dev/null/t"), "cannot write /dev/null/t: Not a directory");
    ASSERT_EQ(ev67_configure("interrupts=/dev/full"), nullptr);
    EXPECT_STREQ(ev67_finish(), "cannot write /dev/full: No space left on device");
}

}  // namespace
}  // namespace ev67::testing
