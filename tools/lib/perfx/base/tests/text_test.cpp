// SPDX-License-Identifier: GPL-2.0
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/json.hpp"
#include "perfx/base/text/table.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::text {
namespace {

std::string json_string(std::string_view bytes) {
    std::string out;
    append_json_string(out, bytes);
    return out;
}

TEST(Escape, JsonKeepsValidTextAndEscapesTheRest) {
    EXPECT_EQ(json_string("a\"b\\c\n\x7f"), R"("a\"b\\c\u000a\u007f")");
    EXPECT_EQ(json_string({"\0", 1}), R"("\u0000")");
    EXPECT_EQ(json_string("é漢😀"), "\"é漢😀\"");
}

TEST(Escape, EveryKindOfInvalidUtf8IsReplaced) {
    EXPECT_EQ(json_string("cut \xe6\xbc"), "\"cut \ufffd\ufffd\"");
    EXPECT_EQ(json_string("overlong \xc0\xaf"), "\"overlong \ufffd\ufffd\"");
    EXPECT_EQ(json_string("surrogate \xed\xa0\x80"), "\"surrogate \ufffd\ufffd\ufffd\"");
    EXPECT_EQ(json_string("\xf4\x90\x80\x80"), "\"\ufffd\ufffd\ufffd\ufffd\"");
    EXPECT_EQ(json_string("\xc3\""), "\"\ufffd\\\"\"");
}

TEST(Escape, XmlHoldsNoMarkupOrForbiddenCharacter) {
    EXPECT_EQ(escape_xml("<a b='c'>&\""), "&lt;a b=&#39;c&#39;&gt;&amp;&quot;");
    EXPECT_EQ(escape_xml("\x01\xff\xef\xbf\xbf\n"), "\ufffd\ufffd\ufffd&#10;");
}

TEST(Escape, PrintableCannotSteerATerminal) {
    EXPECT_EQ(printable("\x1b[2J\xc2\x9b\xff é"), "\\x1b[2J\\xc2\\x9b\\xff é");
    EXPECT_TRUE(rc::check([](const std::string& bytes) {
        const std::string once = printable(bytes);
        RC_ASSERT(printable(once) == once);
        RC_ASSERT(once.find_first_of("\n\r\x1b") == std::string::npos);
    }));
}

TEST(Json, IndentsTheOuterLevelsOnly) {
    std::string out;
    JsonWriter json(out);
    json.begin_object().member("n", UINT64_MAX).key("rows").begin_array();
    json.begin_object().member("a", -1).member("b", "x").member("c", true).end();
    json.value(0.1).value(std::nan("")).value(std::optional<int>()).end();
    json.key("none").begin_array().end().end();
    EXPECT_EQ(out, R"({
  "n": 18446744073709551615,
  "rows": [
    {"a": -1, "b": "x", "c": true},
    0.1,
    null,
    null
  ],
  "none": []
}
)");
}

TEST(Table, AlignsByDisplayWidth) {
    Table table({{"Task", Align::left}, {"N"}, {"Note", Align::left}});
    EXPECT_TRUE(table.empty());
    table.add_row({"漢字é", "100", "x"});
    table.add_row({"a\n", "2"});
    EXPECT_EQ(table.render(1), " Task     N  Note\n 漢字é  100  x\n a\\x0a    2\n");
    EXPECT_THROW(table.add_row({"", "", "", ""}), std::out_of_range);
}

TEST(Units, DurationsHaveThreeDigits) {
    const std::pair<std::uint64_t, const char*> cases[] = {{0, "0 ns"},
                                                           {999, "999 ns"},
                                                           {1000, "1.00 us"},
                                                           {12'349, "12.3 us"},
                                                           {999'499, "999 us"},
                                                           {999'500, "1.00 ms"},
                                                           {9'995'000, "10.0 ms"},
                                                           {4'021'400'000'000, "4021 s"},
                                                           {UINT64_MAX, "18446744074 s"}};
    for (const auto& [ns, text] : cases)
        EXPECT_EQ(duration(ns), text);
}

TEST(Units, DecimalsPercentagesAndCounts) {
    EXPECT_EQ(decimal(5, 3), "0.005");
    EXPECT_EQ(decimal(105373359913283, 9), "105373.359913283");
    EXPECT_EQ(percent(1, 8), "12.5%");
    EXPECT_EQ(percent(1, 0), "-");
    EXPECT_EQ(counted(1, "entry", "entries"), "1 entry");
    EXPECT_EQ(counted(0, "entry", "entries"), "0 entries");
}

}  // namespace
}  // namespace perfx::text
