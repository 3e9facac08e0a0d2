// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "perfx/base/error.hpp"
#include "perfx/base/live/output.hpp"
#include "perfx/base/live/terminal.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::live {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class ReplaceFile : public testing::Test {
protected:
    ReplaceFile() {
        std::string name = testing::TempDir() + "perfx-XXXXXX";
        folder = mkdtemp(name.data());
        file = folder / "a.prom";
    }
    ~ReplaceFile() override { fs::remove_all(folder); }

    static std::string read(std::ifstream in) { return {std::istreambuf_iterator(in), {}}; }
    long files() const { return std::distance(fs::directory_iterator(folder), {}); }

    fs::path folder;
    fs::path file;
};

TEST_F(ReplaceFile, AReaderOfTheOldFileKeepsAllOfIt) {
    replace_file(file, "old and long");
    std::ifstream reader(file);
    replace_file(file, "new");
    EXPECT_EQ(read(std::move(reader)), "old and long");
    EXPECT_EQ(read(file), "new");
    EXPECT_EQ(files(), 1);
}

TEST_F(ReplaceFile, ANewFileFollowsTheUmaskAndAnOldOneKeepsItsMode) {
    const mode_t saved = umask(022);
    replace_file(file, "");
    EXPECT_EQ(fs::status(file).permissions(), fs::perms{0644});
    fs::permissions(file, fs::perms{0640});
    replace_file(file, "");
    EXPECT_EQ(fs::status(file).permissions(), fs::perms{0640});
    umask(saved);
}

TEST_F(ReplaceFile, AFailedWriteLeavesTheOldFileAndNoOther) {
    replace_file(file, "old");
    rlimit saved{};
    getrlimit(RLIMIT_FSIZE, &saved);
    const rlimit small{4, saved.rlim_max};
    const auto handler = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const int result = guarded([&] { replace_file(file, "too long"); });
    setrlimit(RLIMIT_FSIZE, &saved);
    signal(SIGXFSZ, handler);
    EXPECT_EQ(result, -EFBIG);
    EXPECT_EQ(read(file), "old");
    EXPECT_EQ(files(), 1);
}

TEST_F(ReplaceFile, ALinkAndAPipeStayWhatTheyAre) {
    fs::create_symlink("a.prom", folder / "link");
    replace_file(folder / "link", "through");
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(read(file), "through");

    const fs::path pipe = folder / "pipe";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
    replace_file(pipe, "abc");
    char bytes[8];
    EXPECT_EQ(::read(reader, bytes, sizeof(bytes)), 3);
    close(reader);
}

TEST_F(ReplaceFile, AnErrorNamesTheFileAndTheCause) {
    EXPECT_THAT([&] { replace_file(folder / "no/a", ""); },
                ThrowsMessage<Error>(HasSubstr("no/a: No such file")));
    EXPECT_THAT([&] { replace_file(folder, ""); }, ThrowsMessage<Error>(HasSubstr("directory")));
    fs::create_symlink("a.prom", file);
    EXPECT_THAT([&] { replace_file(file, ""); }, ThrowsMessage<Error>(HasSubstr("symbolic links")));
}

TEST(Schedule, DoesNotDriftAndDoesNotCatchUpAfterAStop) {
    const Clock::time_point start;
    EXPECT_EQ(next_tick(start, 1s, start + 30ms), start + 1s);
    EXPECT_EQ(next_tick(start, 1s, start + 9900ms), start + 10900ms);
}

TEST(Compact, TakesFourColumnsAndShowsOnlyZeroAsZero) {
    const std::pair<double, const char*> cases[] = {
        {0, "0"},       {0.004, "<.01"}, {0.08, "0.08"},  {9.996, "10.0"},   {99.96, "100"},
        {9999, "9999"}, {9999.6, "10k"}, {120e3, "120k"}, {999.6e3, "1.0M"}, {1.24e6, "1.2M"}};
    for (const auto& [value, shown] : cases)
        EXPECT_EQ(text::compact(value), shown);
}

Table make_table() {
    return Table({{"name", "cpu", text::Align::left, Order::by_text},
                  {"serial", "id", text::Align::left, Order::by_text, 4, true},
                  {"rate", "r/s"},
                  {"task", "task", text::Align::left, Order::by_text, 4}});
}

const Frame kFrame{"title",
                   {{{{"cpu10"}, {"ABCDEF01"}, {"5", 5}, {"kworker/0"}}},
                    {{{"cpu2"}, {"ABCDEF02"}, {"-"}, {"a\033b"}}, true},
                    {{{"cpu3"}, {"X"}, {"4000", 4000}, {"日本語日本"}}}},
                   {"a note of some words"}};

TEST(LiveTable, SortsNamesNaturallyAndUnknownNumbersLast) {
    Table table = make_table();
    EXPECT_THAT(table.order(kFrame), ElementsAre(1, 2, 0));
    table.sort_by("R/S");
    EXPECT_THAT(table.order(kFrame), ElementsAre(2, 0, 1));
    table.press(Key::reverse);
    EXPECT_THAT(table.order(kFrame), ElementsAre(0, 2, 1));
    table.press(Key::left);
    EXPECT_THAT(table.order(kFrame), ElementsAre(0, 1, 2));
    EXPECT_THAT([&] { table.sort_by("x"); },
                ThrowsMessage<Error>(HasSubstr("name, serial, rate, task")));
}

TEST(LiveTable, CutsTextThenLeavesOutColumnsButNeverCutsANumber) {
    Table table = make_table();
    EXPECT_EQ(table.lines(kFrame, 26),
              "title\n"
              "cpu   id        r/s task\n"
              "cpu2  ABCDEF02    - a\\x1bb\n"
              "cpu3  X        4000 日本+\n"
              "cpu10 ABCDEF01    5 kwork+\n"
              "a note of some words\n");
    EXPECT_EQ(table.lines(kFrame, 15),
              "title\n"
              "cpu   id    r/s\n"
              "cpu2  +F02    -\n"
              "cpu3  X    4000\n"
              "cpu10 +F01    5\n"
              "a note of some\n"
              "  words\n");
    EXPECT_THAT(table.lines(kFrame, 12), Not(HasSubstr("40")));
}

TEST(LiveTable, ScrollsRowsThatDoNotFitAndSaysSo) {
    Table table = make_table();
    EXPECT_THAT(table.screen(kFrame, {80, 24}), Not(HasSubstr("rows")));
    EXPECT_THAT(table.screen(kFrame, {80, 5}), HasSubstr("rows 1-2 of 3"));
    EXPECT_THAT(table.screen(kFrame, {80, 5}), Not(HasSubstr("cpu10")));
    table.press(Key::down);
    EXPECT_THAT(table.screen(kFrame, {80, 5}), HasSubstr("rows 2-3 of 3"));
    EXPECT_THAT(table.screen(kFrame, {80, 5}), HasSubstr("cpu10"));
    EXPECT_THAT(table.screen(kFrame, {80, 5}), Not(HasSubstr("a note")));
    table.press(Key::page_down);
    EXPECT_THAT(table.screen(kFrame, {80, 5}), HasSubstr("a note"));
}

TEST(LiveTable, PaintsEveryLineOfAnyScreenToItsWidth) {
    Table table = make_table();
    for (size_t lines = 1; lines < 12; lines++) {
        for (size_t columns = 1; columns < 34; columns++) {
            table.press(columns % 5 == 0 ? Key::page_up : Key::down);
            std::string screen = table.screen(kFrame, {columns, lines});
            for (size_t at; (at = screen.find('\033')) != screen.npos;)
                screen.erase(at, screen.find_first_of("Hm", at) - at + 1);
            ASSERT_EQ(text::display_width(screen), columns * lines) << columns << "x" << lines;
        }
    }
}

TEST(Keys, SequencesAreReadWhole) {
    EXPECT_THAT(parse_keys("\033[A\033OB\033[6~x\033OQ\033[1;5R>q\033["),
                ElementsAre(Key::up, Key::down, Key::page_down, Key::right, Key::quit));
}

}  // namespace
}  // namespace perfx::live
