// SPDX-License-Identifier: GPL-2.0
// The model's switches: each reading of what the manuals leave open, and rare timings on demand.
// Documentation/ev67-model.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace ev67 {

enum class Pick : uint8_t { Fetch, Input };
enum class DisabledWindow : uint8_t { Abandon, Finish, Suspend };
enum class WrittenWindow : uint8_t { Cancel, Survive };
enum class WrittenStatus : uint8_t { Keep, Clear };
enum class SelectedCounts : uint8_t { Keep, Clear };
enum class LoggingSense : uint8_t { Firmware, Manual };
enum class SquashedAs : uint8_t { EarlyKill, LateKill, Retired };
enum class EarlyKillPc : uint8_t { Right, Wrong };
enum class UndefinedBits : uint8_t { Stale, Set, Clear, Random };
enum class HoldUntil : uint8_t { Wrperfmon, Entry, Exit, Switch };
enum class Restrictions : uint8_t { Fail, Ignore };

struct Options {
    uint64_t seed = 1;
    std::string truth;       // Where the exact per-PC totals go.
    std::string interrupts;  // Where those of the counter interrupts go.
    Restrictions restrictions = Restrictions::Fail;

    Pick pick = Pick::Fetch;
    DisabledWindow disabled_window = DisabledWindow::Abandon;
    WrittenWindow written_window = WrittenWindow::Cancel;
    WrittenStatus written_status = WrittenStatus::Keep;
    SelectedCounts selected_counts = SelectedCounts::Keep;
    LoggingSense logging_sense = LoggingSense::Firmware;
    SquashedAs squashed = SquashedAs::EarlyKill;
    EarlyKillPc early_kill_pc = EarlyKillPc::Right;
    UndefinedBits undefined_bits = UndefinedBits::Stale;
    uint64_t mispredict_type = 1;
    uint64_t window_counter = 0;

    uint64_t interrupt_delay = 0;
    uint64_t hold_percent = 0;
    HoldUntil hold_until = HoldUntil::Wrperfmon;
    uint64_t stray_percent = 0;
    uint64_t window_stretch = 0;
};

// Reads NAME=VALUE settings, one a line. On a mistake, returns a message that names it.
std::variant<Options, std::string> parse_options(std::string_view text);

}  // namespace ev67
