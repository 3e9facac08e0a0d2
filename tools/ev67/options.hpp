// SPDX-License-Identifier: GPL-2.0
// The model's switches: each reading of what the manuals leave open, and rare timings on demand.
// Documentation/ev67-model.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace ev67 {

enum class Pick : uint8_t { fetch, input };
enum class DisabledWindow : uint8_t { abandon, finish, suspend };
enum class WrittenWindow : uint8_t { cancel, survive };
enum class WrittenStatus : uint8_t { keep, clear };
enum class SelectedCounts : uint8_t { keep, clear };
enum class LoggingSense : uint8_t { firmware, manual };
enum class SquashedAs : uint8_t { early_kill, late_kill, retired };
enum class EarlyKillPc : uint8_t { right, wrong };
enum class UndefinedBits : uint8_t { stale, set, clear, random };
enum class HoldUntil : uint8_t { wrperfmon, entry, exit, task_switch };
enum class Restrictions : uint8_t { fail, ignore };

struct Options {
    uint64_t seed = 1;
    std::string truth;       // Where the exact per-PC totals go.
    std::string interrupts;  // Where those of the counter interrupts go.
    std::string samples;     // Where the truth about each profiled instruction goes.
    Restrictions restrictions = Restrictions::fail;
    uint64_t storm_limit = 0;  // Of counter interrupts in a row; 0 for no limit.

    Pick pick = Pick::fetch;
    DisabledWindow disabled_window = DisabledWindow::abandon;
    WrittenWindow written_window = WrittenWindow::cancel;
    WrittenStatus written_status = WrittenStatus::keep;
    SelectedCounts selected_counts = SelectedCounts::keep;
    LoggingSense logging_sense = LoggingSense::firmware;
    SquashedAs squashed = SquashedAs::early_kill;
    EarlyKillPc early_kill_pc = EarlyKillPc::right;
    UndefinedBits undefined_bits = UndefinedBits::stale;
    uint64_t mispredict_type = 1;
    uint64_t window_counter = 0;

    uint64_t interrupt_delay = 0;
    uint64_t hold_percent = 0;
    HoldUntil hold_until = HoldUntil::wrperfmon;
    uint64_t stray_percent = 0;
    uint64_t window_stretch = 0;
};

// Reads NAME=VALUE settings, one a line. On a mistake, returns a message that names it.
std::variant<Options, std::string> parse_options(std::string_view text);

}  // namespace ev67
