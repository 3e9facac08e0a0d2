// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <csignal>
#include <initializer_list>

namespace perfx::live {

// Holds signals back from this thread while it exists. One that is ignored, as under nohup, is
// left so.
class BlockedSignals {
public:
    BlockedSignals(std::initializer_list<int> signals) {
        sigemptyset(&blocked_);
        for (const int number : signals) {
            struct sigaction action{};
            if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
                sigaddset(&blocked_, number);
        }
        pthread_sigmask(SIG_BLOCK, &blocked_, &saved_);
    }
    BlockedSignals(const BlockedSignals&) = delete;
    BlockedSignals& operator=(const BlockedSignals&) = delete;
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

    [[nodiscard]] const sigset_t& set() const { return blocked_; }

private:
    sigset_t blocked_;
    sigset_t saved_;
};

}  // namespace perfx::live
