// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/live/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "perfx/base/error.hpp"
#include "perfx/base/live/output.hpp"

namespace perfx::live {
namespace {

// The alternate screen, without a cursor or wrapping of lines.
constexpr std::string_view kEnter = "\033[?1049h\033[?25l\033[?7l";
// The screen is cleared for terminals that have no alternate one.
constexpr std::string_view kLeave = "\033[H\033[J\033[?7h\033[?25h\033[?1049l";

// A serial console reports no size.
Size terminal_size() {
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
        return {80, 24};
    return {size.ws_col, size.ws_row};
}

}  // namespace

std::vector<Key> parse_keys(std::string_view bytes) {
    constexpr std::pair<std::string_view, Key> kKeys[] = {
        {"q", Key::quit},         {"Q", Key::quit},           {"r", Key::reverse},
        {"R", Key::reverse},      {"<", Key::left},           {">", Key::right},
        {"k", Key::up},           {"j", Key::down},           {"\033D", Key::left},
        {"\033C", Key::right},    {"\033A", Key::up},         {"\033B", Key::down},
        {"\0335~", Key::page_up}, {"\0336~", Key::page_down}, {" ", Key::page_down},
    };
    std::vector<Key> keys;
    while (!bytes.empty()) {
        std::string pressed(1, bytes.front());
        size_t size = 1;
        // A sequence is read to its final letter, so that F2, which ends in Q, does not quit.
        if (bytes.starts_with("\033[") || bytes.starts_with("\033O")) {
            size = std::min(bytes.find_first_not_of("0123456789;", 2), bytes.size() - 1) + 1;
            pressed += bytes.substr(2, size - 2);
        }
        bytes.remove_prefix(size);
        for (const auto& [spelling, key] : kKeys)
            if (spelling == pressed)
                keys.push_back(key);
    }
    return keys;
}

bool Terminal::available() {
    const char* type = std::getenv("TERM");
    const pid_t foreground = tcgetpgrp(STDOUT_FILENO);
    return isatty(STDOUT_FILENO) && type && *type && std::string_view(type) != "dumb" &&
           (foreground < 0 || foreground == getpgrp());
}

Terminal::Terminal(Table& table)
    : table_(table), signals_(signalfd(-1, &blocked_.set(), SFD_CLOEXEC)) {
    if (signals_ < 0)
        throw std::system_error(errno, std::generic_category(), "cannot wait for signals");
    enter();
}

Terminal::~Terminal() {
    // The terminal may have been hung up.
    try {
        leave();
        print(table_.lines(frame_, terminal_size().columns));
    } catch (const std::exception&) {
    }
    close(signals_);
}

void Terminal::enter() {
    if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0) {
        // In the background this stops us, before we take the shell's modes for those to restore.
        tcdrain(STDIN_FILENO);
        tcgetattr(STDIN_FILENO, &modes);
        if (!saved_)
            saved_ = modes;
        modes.c_lflag &= ~(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        modes.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    print(kEnter);
}

void Terminal::leave() {
    if (const auto modes = std::exchange(saved_, std::nullopt))
        tcsetattr(STDIN_FILENO, TCSANOW, &*modes);
    print(kLeave);
}

void Terminal::show(Frame frame) {
    frame_ = std::move(frame);
    print(table_.screen(frame_, terminal_size()));
}

bool Terminal::wait_until(Clock::time_point deadline, int input) {
    while (true) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
        pollfd sources[] = {
            {signals_, POLLIN, 0}, {saved_ ? STDIN_FILENO : -1, POLLIN, 0}, {input, POLLIN, 0}};
        const auto timeout = static_cast<int>(std::clamp<int64_t>(left.count(), 0, 60'000));
        if (poll(sources, std::size(sources), timeout) > 0 &&
            (sources[0].revents != 0 || sources[1].revents != 0)) {
            if (!(sources[0].revents != 0 ? serve_signal() : serve_keys()))
                return false;
            print(table_.screen(frame_, terminal_size()));
        }
        if (sources[2].revents != 0 || Clock::now() >= deadline)
            return true;
    }
}

bool Terminal::serve_keys() {
    char bytes[256];
    const ssize_t size = read(STDIN_FILENO, bytes, sizeof(bytes));
    if (size <= 0)
        return size < 0 && (errno == EINTR || errno == EAGAIN);
    for (const Key key : parse_keys({bytes, static_cast<size_t>(size)})) {
        if (key == Key::quit)
            return false;
        table_.press(key);
    }
    return true;
}

bool Terminal::serve_signal() {
    signalfd_siginfo received{};
    if (read(signals_, &received, sizeof(received)) < 0)
        return true;
    switch (received.ssi_signo) {
        case SIGTSTP:
            leave();
            raise(SIGSTOP);
            enter();
            return true;
        case SIGCONT:  // The shell resets the modes if something else stopped us.
            enter();
            return true;
        case SIGWINCH:
            return true;
        default:
            return false;
    }
}

}  // namespace perfx::live
