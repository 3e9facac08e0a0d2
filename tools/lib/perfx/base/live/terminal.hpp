// SPDX-License-Identifier: GPL-2.0
// Shows a Table on the whole terminal, with the escape sequences of ECMA-48 and no library.
#pragma once

#include <termios.h>

#include <optional>
#include <string_view>
#include <vector>

#include "perfx/base/live/schedule.hpp"
#include "perfx/base/live/signals.hpp"
#include "perfx/base/live/table.hpp"

namespace perfx::live {

// The keys in these bytes from a terminal. Those that mean nothing to a Table are left out.
std::vector<Key> parse_keys(std::string_view bytes);

// The terminal is given back when this is destroyed, and while the process is stopped. The last
// frame then stays on it as plain lines. Any other thread must have all signals blocked.
class Terminal {
public:
    // Whether standard output is a terminal that can move its cursor, and we are in its foreground.
    static bool available();

    explicit Terminal(Table& table);
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal();

    void show(Frame frame);
    // Serves keys and changes of size meanwhile. Returns false if a key or a signal ends the
    // command. Returns early if `input` can be read.
    bool wait_until(Clock::time_point deadline, int input = -1);

private:
    void enter();
    void leave();
    bool serve_keys();
    bool serve_signal();

    Table& table_;
    Frame frame_;
    BlockedSignals blocked_{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH};
    int signals_;
    std::optional<termios> saved_;  // Set while standard input gives keys.
};

}  // namespace perfx::live
