// SPDX-License-Identifier: GPL-2.0
#include "ev67/options.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <vector>

namespace ev67 {
namespace {

struct Setting {
    std::string_view name;
    std::string accepts;
    std::function<bool(std::string_view)> assign;
};

Setting number(std::string_view name, uint64_t& field, uint64_t most) {
    return {name, "a number from 0 to " + std::to_string(most),
            [&field, most](std::string_view text) {
                const auto [end, error] = std::from_chars(text.begin(), text.end(), field);
                return error == std::errc{} && end == text.end() && field <= most;
            }};
}

Setting file(std::string_view name, std::string& field) {
    return {name, "a file name",
            [&field](std::string_view text) { return !(field = text).empty(); }};
}

// The words are in the order of the enumerators.
template <typename Enum>
Setting choice(std::string_view name, Enum& field, const std::vector<std::string_view>& words) {
    std::string accepts;
    for (const auto word : words)
        accepts.append(accepts.empty() ? "" : " or ").append(word);
    return {name, accepts, [&field, words](std::string_view text) {
                const auto found = std::find(words.begin(), words.end(), text);
                field = static_cast<Enum>(found - words.begin());
                return found != words.end();
            }};
}

std::vector<Setting> settings_of(Options& o) {
    return {
        number("seed", o.seed, UINT32_MAX),
        file("truth", o.truth),
        file("interrupts", o.interrupts),
        file("samples", o.samples),
        choice("restrictions", o.restrictions, {"fail", "ignore"}),
        number("storm-limit", o.storm_limit, UINT32_MAX),
        choice("pick", o.pick, {"fetch", "input"}),
        choice("disabled-window", o.disabled_window, {"abandon", "finish", "suspend"}),
        choice("written-window", o.written_window, {"cancel", "survive"}),
        choice("written-status", o.written_status, {"keep", "clear"}),
        choice("selected-counts", o.selected_counts, {"keep", "clear"}),
        choice("logging-sense", o.logging_sense, {"firmware", "manual"}),
        choice("squashed", o.squashed, {"early-kill", "late-kill", "retired"}),
        choice("early-kill-pc", o.early_kill_pc, {"right", "wrong"}),
        choice("undefined-bits", o.undefined_bits, {"stale", "set", "clear", "random"}),
        number("mispredict-type", o.mispredict_type, 15),
        number("window-counter", o.window_counter, 1),
        number("interrupt-delay", o.interrupt_delay, 50000),
        number("hold-percent", o.hold_percent, 100),
        choice("hold-until", o.hold_until, {"wrperfmon", "entry", "exit", "switch"}),
        number("stray-percent", o.stray_percent, 50),
        number("window-stretch", o.window_stretch, 1000),
    };
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

}  // namespace

std::variant<Options, std::string> parse_options(std::string_view text) {
    Options options;
    const auto settings = settings_of(options);
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (trimmed(line).empty())
            continue;
        const std::string_view before_value = line.substr(0, line.find('='));
        const std::string name(trimmed(before_value));
        const auto setting = std::find_if(settings.begin(), settings.end(),
                                          [&](const Setting& s) { return s.name == name; });
        if (setting == settings.end()) {
            std::string message = "no setting is called '" + name + "'; there are:";
            for (const Setting& known : settings)
                message.append(" ").append(known.name);
            return message;
        }
        if (!setting->assign(trimmed(line.substr(std::min(before_value.size() + 1, line.size())))))
            return "'" + std::string(line) + "': " + name + " takes " + setting->accepts;
    }
    return options;
}

}  // namespace ev67
