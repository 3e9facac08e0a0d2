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
#include <optional>
#include <thread>

#include "perfx/sample-read/record/counter.hpp"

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
    const OwnCounter nothing(inherited(PERF_COUNT_SW_DUMMY), cpu);
    const OwnCounter clock(pinned_clock, cpu);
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
    const auto count = read_count(nothing.fd(), 0);
    return count && count->value != 0;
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

// What a thread that exits on this CPU leaves in the ring buffer of an event.
struct ExitRecord {
    bool written;
    // The CPU that wrote it.
    int cpu;
};

// Nothing if that cannot be found out, as for an `event_cpu` that is offline.
std::optional<ExitRecord> exit_record(int event_cpu) {
    // With an event that is not inherited, the child's context is no clone to swap with ours.
    auto own = inherited(PERF_COUNT_SW_DUMMY);
    own.inherit = own.inherit_stat = 0;
    auto attr = inherited(PERF_COUNT_SW_PAGE_FAULTS);
    attr.sample_id_all = 1;
    attr.sample_type = PERF_SAMPLE_CPU;
    const OwnCounter unshared(own, event_cpu);
    const OwnCounter faults(attr, event_cpu);
    if (unshared.error() != 0 || faults.error() != 0)
        return std::nullopt;
    const size_t page = sysconf(_SC_PAGESIZE);
    void* ring = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, faults.fd(), 0);
    if (ring == MAP_FAILED)
        return std::nullopt;
    std::optional<ExitRecord> record;
    if (run_thread_until_gone()) {
        // The event asks for no other record. This has a header, the thread, a value and the CPU.
        const auto* data = static_cast<const volatile char*>(ring) + page;
        record = {static_cast<volatile perf_event_mmap_page*>(ring)->data_head != 0,
                  *reinterpret_cast<const volatile int*>(data + 3 * sizeof(u64))};
    }
    munmap(ring, 2 * page);
    return record;
}

bool probe_omitting(int cpu) {
    const auto record = exit_record(cpu);
    return record && !record->written;
}

bool probe_sharing(int cpu) {
    for (int other = 0; other < sysconf(_SC_NPROCESSORS_CONF); other++)
        if (const auto record = other == cpu ? std::nullopt : exit_record(other))
            return record->written && record->cpu != other;
    return false;
}

}  // namespace

bool refuses_inherited_reads() {
    auto attr = inherited(PERF_COUNT_SW_DUMMY);
    attr.disabled = 1;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ;
    if (OwnCounter(attr).error() != EINVAL)
        return false;
    attr.inherit = 0;
    return OwnCounter(attr).error() == 0;
}

bool mixes_thread_counts() { return on_one_cpu(probe_mixing); }

bool omits_thread_counts() { return on_one_cpu(probe_omitting); }

bool writes_to_other_cpus_rings() { return on_one_cpu(probe_sharing); }

}  // namespace perfx::sample_read
