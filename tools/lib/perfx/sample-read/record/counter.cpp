// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/counter.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <thread>
#include <vector>

namespace perfx::sample_read {
namespace {

// The kernel refuses a group whose read block would be larger than this.
constexpr size_t kMostWords = size_t{16} * 1024 / sizeof(u64);
// A group cannot be read while a thread that starts or exits has only a part of it.
constexpr int kTries = 20;
constexpr auto kPause = std::chrono::microseconds(100);

}  // namespace

OwnCounter::OwnCounter(perf_event_attr attr, int cpu, pid_t pid, int group_fd)
    : fd_(static_cast<int>(
          syscall(SYS_perf_event_open, &attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC))),
      error_(fd_ < 0 ? errno : 0) {}

OwnCounter::~OwnCounter() {
    if (fd_ >= 0)
        close(fd_);
}

std::optional<Count> read_count(int fd, u64 read_format) {
    static thread_local std::vector<u64> block(kMostWords);
    const BlockLayout format(read_format);
    u64 id = 0;
    if (format.group && (format.id == kAbsent || ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0))
        return std::nullopt;

    ssize_t size = 0;
    for (int tries = 0; tries < kTries; tries++) {
        size = read(fd, block.data(), kMostWords * sizeof(u64));
        if (size >= 0 || errno != ECHILD)
            break;
        std::this_thread::sleep_for(kPause);
    }
    for (size_t i = 0; size > 0 && i < format.entries(block.data()); i++) {
        const u64* value = &block[format.value(i)];
        if (!format.group || value[format.id] == id)
            return Count{id, *value, format.lost == kAbsent ? 0 : value[format.lost], 0};
    }
    return std::nullopt;
}

}  // namespace perfx::sample_read
