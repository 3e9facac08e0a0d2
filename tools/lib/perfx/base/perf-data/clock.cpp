// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/perf-data/clock.hpp"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "perfx/base/error.hpp"

namespace perfx {
namespace {

using Steady = std::chrono::steady_clock;

// The thread can be preempted between the two clocks, so the closest of a few pairs is taken.
constexpr int kTries = 3;

Error failure(int code) {
    return Error(std::string("cannot read perf's clock: ") + std::strerror(code), code);
}

}  // namespace

PerfClock::PerfClock(std::optional<clockid_t> clock) : page_size_(getpagesize()) {
    perf_event_attr attr{};
    attr.size = sizeof(attr);
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_PAGE_FAULTS;
    attr.sample_period = 1;
    attr.sample_type = PERF_SAMPLE_TIME;
    attr.disabled = attr.exclude_kernel = attr.exclude_hv = 1;
    attr.use_clockid = clock.has_value();
    attr.clockid = clock.value_or(0);
    fd_ = static_cast<int>(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (fd_ < 0)
        throw failure(errno);
    // A ring that is mapped read-only is overwritten, and so never fills.
    ring_ = static_cast<char*>(mmap(nullptr, 2 * page_size_, PROT_READ, MAP_SHARED, fd_, 0));
    scratch_ = static_cast<char*>(
        mmap(nullptr, page_size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (ring_ == MAP_FAILED || scratch_ == MAP_FAILED) {
        const int code = errno;
        munmap(ring_, 2 * page_size_);
        munmap(scratch_, page_size_);
        close(fd_);
        throw failure(code);
    }
}

PerfClock::~PerfClock() {
    munmap(ring_, 2 * page_size_);
    munmap(scratch_, page_size_);
    close(fd_);
}

PerfClock::Now PerfClock::now() {
    const volatile auto& head = reinterpret_cast<perf_event_mmap_page*>(ring_)->data_head;
    Now best{};
    auto shortest = Steady::duration::max();
    for (int tries = 0; tries < kTries; tries++) {
        const uint64_t old_head = head;
        madvise(scratch_, page_size_, MADV_DONTNEED);
        ioctl(fd_, PERF_EVENT_IOC_ENABLE, 0);
        const auto before = Steady::now();
        *static_cast<volatile char*>(scratch_) = 1;
        const auto after = Steady::now();
        ioctl(fd_, PERF_EVENT_IOC_DISABLE, 0);
        const uint64_t new_head = head;
        std::atomic_thread_fence(std::memory_order_acquire);
        if (new_head == old_head)
            throw failure(ENODATA);
        if (after - before < shortest) {
            shortest = after - before;
            // The time is a sample's last field, and the kernel takes it as the fault begins.
            const size_t offset = (new_head - sizeof(best.perf)) % page_size_;
            std::memcpy(&best.perf, ring_ + page_size_ + offset, sizeof(best.perf));
            best.steady = before;
        }
    }
    return best;
}

}  // namespace perfx
