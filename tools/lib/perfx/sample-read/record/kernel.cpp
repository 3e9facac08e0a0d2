// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/kernel.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {
namespace {

// Another task may run between the two threads, so one context switch is not enough.
constexpr int kSwitches = 64;
constexpr auto kExitTimeout = std::chrono::seconds(1);

perf_event_attr inherited(u64 config) {
    perf_event_attr attr{};
    attr.size = PERF_ATTR_SIZE_VER0;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = config;
    attr.inherit = attr.inherit_stat = 1;
    attr.exclude_kernel = attr.exclude_hv = 1;
    return attr;
}

// An event on the calling thread.
class Counter {
public:
    explicit Counter(perf_event_attr attr, int cpu = -1)
        : fd_(static_cast<int>(
              syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC))),
          error_(fd_ < 0 ? errno : 0) {}
    Counter(const Counter&) = delete;
    Counter& operator=(const Counter&) = delete;
    ~Counter() {
        if (fd_ >= 0)
            close(fd_);
    }

    int fd() const { return fd_; }
    int error() const { return error_; }
    u64 count() const {
        u64 value = 0;
        return read(fd_, &value, sizeof(value)) == sizeof(value) ? value : 0;
    }

private:
    int fd_;
    int error_;
};

// Runs a probe in a thread of its own that stays on one CPU, as its children will.
bool on_one_cpu(bool (*probe)(int cpu)) {
    bool result = false;
    std::thread([&] {
        const int cpu = sched_getcpu();
        if (cpu < 0 || cpu >= CPU_SETSIZE)
            return;
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET(cpu, &set);
        try {
            result = sched_setaffinity(0, sizeof(set), &set) == 0 && probe(cpu);
        } catch (const std::exception&) {
            result = false;
        }
    }).join();
    return result;
}

// A child gets its pinned events first, so these two are in the other order there. If the kernel
// pairs them by position, the event that counts nothing ends up with the clock's count.
bool probe_mixing(int cpu) {
    auto pinned_clock = inherited(PERF_COUNT_SW_TASK_CLOCK);
    pinned_clock.pinned = 1;
    const Counter nothing(inherited(PERF_COUNT_SW_DUMMY), cpu);
    const Counter clock(pinned_clock, cpu);
    if (nothing.error() != 0 || clock.error() != 0)
        return false;
    std::mutex mutex;
    std::condition_variable changed;
    int turn = 0;
    const auto take_turns = [&](int first) {
        std::unique_lock lock(mutex);
        for (int mine = first; mine < kSwitches; mine += 2) {
            changed.wait(lock, [&] { return turn == mine; });
            turn++;
            changed.notify_one();
        }
    };
    std::thread child(take_turns, 1);
    take_turns(0);
    child.join();
    return nothing.count() != 0;
}

// A thread can be joined before it has reached the part of its exit that concerns events.
bool run_thread_until_gone() {
    long tid = 0;
    std::thread([&] {
        tid = syscall(SYS_gettid);
        // An event that has counted nothing need not report.
        void* page = mmap(nullptr, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED)
            return;
        *static_cast<volatile char*>(page) = 1;
        munmap(page, 1);
    }).join();
    const auto deadline = std::chrono::steady_clock::now() + kExitTimeout;
    while (syscall(SYS_tgkill, getpid(), tid, 0) == 0) {
        if (std::chrono::steady_clock::now() > deadline)
            return false;
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    return true;
}

bool probe_omitting(int cpu) {
    // With an event that is not inherited, the child's context is no clone to swap with ours.
    auto own = inherited(PERF_COUNT_SW_DUMMY);
    own.inherit = own.inherit_stat = 0;
    const Counter unshared(own, cpu);
    const Counter faults(inherited(PERF_COUNT_SW_PAGE_FAULTS), cpu);
    if (unshared.error() != 0 || faults.error() != 0)
        return false;
    const size_t size = 2 * sysconf(_SC_PAGESIZE);
    void* ring = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, faults.fd(), 0);
    if (ring == MAP_FAILED)
        return false;
    // The event asks for no other record.
    const bool omitted = run_thread_until_gone() &&
                         static_cast<volatile perf_event_mmap_page*>(ring)->data_head == 0;
    munmap(ring, size);
    return omitted;
}

}  // namespace

bool refuses_inherited_reads() {
    auto attr = inherited(PERF_COUNT_SW_DUMMY);
    attr.disabled = 1;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ;
    if (Counter(attr).error() != EINVAL)
        return false;
    attr.inherit = 0;
    return Counter(attr).error() == 0;
}

bool mixes_thread_counts() { return on_one_cpu(probe_mixing); }

bool omits_thread_counts() { return on_one_cpu(probe_omitting); }

}  // namespace perfx::sample_read
