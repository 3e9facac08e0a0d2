// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <utility>
#include <vector>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"

namespace perfx::dtl {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;
constexpr std::int64_t kHalfDay = kSecond * 12 * 3600;

std::tm local_time(std::int64_t wall_time) {
    const std::time_t seconds = std::max<std::int64_t>(wall_time, 0) / kSecond;
    std::tm fields{};
    localtime_r(&seconds, &fields);
    return fields;
}

std::string format_time(std::int64_t wall_time, const char* format) {
    const std::tm fields = local_time(wall_time);
    char text[64];
    return {text, std::strftime(text, sizeof(text), format, &fields)};
}

// [YYYY-MM-DDT]HH:MM[:SS[.FRACTION]]
class TimeOfDay {
public:
    explicit TimeOfDay(std::string_view text) : text_(text), rest_(text) {
        has_date_ = text.find('-') == 4;
        if (has_date_) {
            fields_.tm_year = number(4, 4, 1970, 2200) - 1900;
            fields_.tm_mon = number_after('-', 1, 12) - 1;
            fields_.tm_mday = number_after('-', 1, 31);
            require(skip('T'));
        }
        fields_.tm_hour = number(1, 2, 0, 23);
        fields_.tm_min = number_after(':', 0, 59);
        if (rest_.starts_with(':')) {
            fields_.tm_sec = number_after(':', 0, 59);
            unit = kSecond;
            if (skip('.')) {
                do {
                    unit /= 10;
                    fraction_ += number(1, 1, 0, 9) * unit;
                } while (!rest_.empty() && unit > 1);
            }
        }
        require(rest_.empty());
    }

    // Returns the occurrence that is nearest to [first, last]; the earliest, if it holds several.
    std::int64_t nearest(std::int64_t first, std::int64_t last) const {
        if (has_date_) {
            std::tm day = fields_;
            const std::int64_t time = on(day);
            require(day.tm_mday == fields_.tm_mday);
            return time;
        }
        const std::int64_t next = from(first);
        const std::int64_t previous = on_day_of(next, -1);
        return next > last && first - previous < next - last ? previous : next;
    }

    // Returns the first occurrence that does not end before `first`.
    std::int64_t from(std::int64_t first) const {
        if (has_date_)
            return nearest(first, first);
        const std::int64_t same_day = on_day_of(first, 0);
        return same_day + unit > first ? same_day : on_day_of(first, 1);
    }

    // The worth of the last digit.
    std::int64_t unit = 60 * kSecond;

private:
    std::int64_t on(std::tm& day) const {
        day.tm_hour = fields_.tm_hour;
        day.tm_min = fields_.tm_min;
        day.tm_sec = fields_.tm_sec;
        day.tm_isdst = -1;
        return std::mktime(&day) * kSecond + fraction_;
    }

    std::int64_t on_day_of(std::int64_t wall_time, int days_later) const {
        std::tm day = local_time(wall_time);
        day.tm_mday += days_later;
        return on(day);
    }

    void require(bool condition) const {
        if (!condition) {
            throw Error(fmt::format(
                "'{}' is no time of day: write 14:03, 14:03:07.25 or 2026-03-01T14:03:07",
                text::printable(text_)));
        }
    }

    bool skip(char letter) {
        const bool found = rest_.starts_with(letter);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    int number(std::size_t min_digits, std::size_t max_digits, int min, int max) {
        int value = 0;
        std::size_t digits = 0;
        for (; digits < max_digits && !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
             digits++) {
            value = 10 * value + (rest_[0] - '0');
            rest_.remove_prefix(1);
        }
        require(digits >= min_digits && value >= min && value <= max);
        return value;
    }

    int number_after(char separator, int min, int max) {
        require(skip(separator));
        return number(2, 2, min, max);
    }

    std::string_view text_, rest_;
    std::tm fields_{};
    bool has_date_ = false;
    std::int64_t fraction_ = 0;
};

// Blanks part ranges, but not those beside a comma or after a date.
std::vector<std::string> split_ranges(std::string_view times) {
    std::vector<std::string> ranges;
    bool after_blank = true;
    for (const char letter : times) {
        if (letter == ' ' || letter == '\t') {
            after_blank = true;
            continue;
        }
        if (std::exchange(after_blank, false)) {
            const std::string_view last = ranges.empty() ? std::string_view() : ranges.back();
            if (last.size() >= 10 && last[last.size() - 3] == '-' && last[last.size() - 6] == '-')
                ranges.back() += 'T';
            else if (last.empty() || (letter != ',' && !last.ends_with(',')))
                ranges.emplace_back();
        }
        ranges.back() += letter;
    }
    return ranges;
}

bool is_time_of_day(std::string_view text) { return text.find(':') != text.npos; }

}  // namespace

std::string WallClock::time_of_day(std::uint64_t ns, unsigned places) const {
    const std::int64_t wall = std::max<std::int64_t>(wall_time_of(ns), 0);
    return format_time(wall, "%T") +
           fmt::format(".{:09}", wall % kSecond).substr(0, places != 0 ? places + 1 : 0);
}

std::string WallClock::date_and_time(std::uint64_t ns) const {
    return format_time(wall_time_of(ns), "%F %T %z");
}

std::string WallClock::convert(std::string_view times, std::optional<std::uint64_t> end) const {
    const std::int64_t first = wall_time_of(time);
    const std::int64_t last = end ? wall_time_of(*end) : first + kHalfDay;
    // perf takes 0 for no limit, so a time before the boot becomes 1 ns.
    const auto seconds = [&](std::int64_t wall) {
        return text::decimal(std::max<std::int64_t>(wall - wall_time_of(0), 1), 9);
    };
    std::string result;
    for (const std::string& range : split_ranges(times)) {
        const std::size_t comma = range.find(',');
        std::string from = range.substr(0, comma);
        std::string to = comma != range.npos ? range.substr(comma + 1) : "";
        std::optional<std::int64_t> start;
        if (is_time_of_day(from)) {
            const TimeOfDay moment(from);
            start = moment.nearest(first, last);
            if (comma == range.npos)
                to = seconds(*start + moment.unit);
            from = seconds(*start);
        }
        if (is_time_of_day(to)) {
            const TimeOfDay moment(to);
            const std::int64_t stop = start ? moment.from(*start) : moment.nearest(first, last);
            // A range may pass midnight, but one that must last a day to do so is a slip.
            if (start && (stop < *start || (stop > last && stop - *start > kHalfDay &&
                                            moment.nearest(first, last) < *start))) {
                throw Error(fmt::format("'{}' ends before it begins", text::printable(range)));
            }
            to = seconds(stop);
        }
        result += fmt::format("{}{},{}", result.empty() ? "" : " ", from, to);
    }
    return result;
}

}  // namespace perfx::dtl
