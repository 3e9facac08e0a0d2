// SPDX-License-Identifier: GPL-2.0
// Keeps perf's timeouts for fake drives independent of the host's load. A timed wait of perf's main
// thread expires only when a drive's script has held a command for the whole timeout, and never
// because the drive's thread was waiting for a CPU.
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <fstream>

namespace {

using Clock = std::chrono::steady_clock;

// When a drive last began to hang.
std::atomic<Clock::time_point> hang_began;

bool other_threads_sleep() {
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string stat;
        std::getline(std::ifstream(task.path() / "stat"), stat);
        if (task.path().filename() != std::to_string(getpid()) && stat.find(") S ") == stat.npos)
            return false;
    }
    return true;
}

}  // namespace

// std::condition_variable waits with this function, both in the library and in FakeDrive. Its
// callers test their condition again after a timeout, so returning late is enough.
extern "C" int pthread_cond_clockwait(pthread_cond_t* cond, pthread_mutex_t* mutex, clockid_t clock,
                                      const timespec* deadline) {
    static const auto real = reinterpret_cast<decltype(&pthread_cond_clockwait)>(
        dlsym(RTLD_NEXT, "pthread_cond_clockwait"));
    const auto began = Clock::now();
    const bool main_thread = gettid() == getpid();
    if (!main_thread)
        hang_began = began;
    const int result = real(cond, mutex, clock, deadline);
    if (result == ETIMEDOUT && main_thread) {
        const auto timeout = std::chrono::seconds(deadline->tv_sec) +
                             std::chrono::nanoseconds(deadline->tv_nsec) - began.time_since_epoch();
        pthread_mutex_unlock(mutex);
        // A scan can miss one thread waking another, so several in a row must agree.
        for (int quiet_scans = 0; quiet_scans < 3; usleep(1000)) {
            const bool quiet = other_threads_sleep() && Clock::now() > hang_began.load() + timeout;
            quiet_scans = quiet ? quiet_scans + 1 : 0;
        }
        pthread_mutex_lock(mutex);
    }
    return result;
}
