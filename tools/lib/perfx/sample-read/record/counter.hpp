// SPDX-License-Identifier: GPL-2.0
// Opening and reading the kernel's events.
#pragma once

#include <sys/types.h>

#include <optional>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {

// An event that this library has opened. The default is an event on the calling thread.
class OwnCounter {
public:
    explicit OwnCounter(perf_event_attr attr, int cpu = -1, pid_t pid = 0, int group_fd = -1);
    OwnCounter(const OwnCounter&) = delete;
    OwnCounter& operator=(const OwnCounter&) = delete;
    ~OwnCounter();

    int fd() const { return fd_; }
    // The errno with which it could not be opened, or 0.
    int error() const { return error_; }

private:
    int fd_;
    int error_;
};

// What the open event `fd` has counted in all threads, living or dead. Nothing if read() fails.
std::optional<Count> read_count(int fd, u64 read_format);

}  // namespace perfx::sample_read
