// SPDX-License-Identifier: GPL-2.0
// perf's own parser takes quadratic time for a range with a mistyped end.
#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "perfx/vpa-dtl/vpa-dtl.h"

namespace {

std::optional<unsigned> parse_cpu(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    unsigned cpu = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), cpu);
    const bool valid = error == std::errc() && end == text.data() + text.size();
    return valid && cpu < VPA_DTL_MAX_CPUS ? std::optional(cpu) : std::nullopt;
}

}  // namespace

bool vpa_dtl_cpus__parse(const char* list, bool* cpus) {
    for (std::string_view rest = list;;) {
        const std::string_view item = rest.substr(0, rest.find(','));
        const std::size_t dash = item.find('-');
        const std::optional<unsigned> first = parse_cpu(item.substr(0, dash));
        const std::optional<unsigned> last =
            dash != std::string_view::npos ? parse_cpu(item.substr(dash + 1)) : first;
        if (!first || !last || *last < *first) {
            return false;
        }
        std::fill(cpus + *first, cpus + *last + 1, true);
        if (item.size() == rest.size()) {
            return true;
        }
        rest.remove_prefix(item.size() + 1);
    }
}
