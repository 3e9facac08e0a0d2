// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/counting/poller.hpp"

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

#include "perfx/base/error.hpp"

namespace perfx::nvme {
namespace {

// A thread inherits its creator's mask. perf needs its signals to interrupt the main thread.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &saved_);
    }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

private:
    sigset_t saved_;
};

}  // namespace

// This state outlives the Poller if the drive hangs, since the drive may yet write to its buffer.
struct Poller::Shared {
    Shared(std::shared_ptr<Host> host, Controller controller)
        : drive(std::move(host), std::move(controller)) {}

    bool busy() const { return running || queued; }

    void serve(Clock::duration refresh) {
        const auto has_work = [this] { return queued || stopping; };
        std::unique_lock lock(mutex);
        while (true) {
            while (drive.needs_refresh() && !requested.wait_for(lock, refresh, has_work)) {
                lock.unlock();
                drive.refresh();
                lock.lock();
            }
            requested.wait(lock, has_work);
            if (stopping || !queued)
                return;
            const std::vector<PageRequest> requests = std::move(*queued);
            queued.reset();
            running = true;
            lock.unlock();
            read(requests);
            answered.notify_one();
            lock.lock();
            if (notify)
                notify();
        }
    }

    void read(const std::vector<PageRequest>& requests) {
        try {
            Snapshot snapshot{Clock::now(), {}, drive.read(requests)};
            snapshot.answered = Clock::now();
            const std::lock_guard lock(mutex);
            snapshots.push_back(std::move(snapshot));
            running = false;
        } catch (const std::bad_alloc&) {
            // With no snapshot, the session reports that there was no answer.
            const std::lock_guard lock(mutex);
            running = false;
        }
    }

    Drive drive;
    std::mutex mutex;  // Guards all below.
    std::condition_variable requested;
    std::condition_variable answered;
    std::optional<std::vector<PageRequest>> queued;
    std::vector<Snapshot> snapshots;
    std::function<void()> notify;
    bool running = false;
    bool stopping = false;
};

Poller::Poller(std::shared_ptr<Host> host, Controller controller, Clock::duration refresh)
    : shared_(std::make_shared<Shared>(std::move(host), std::move(controller))) {
    const SignalsBlocked blocked;
    try {
        thread_ = std::thread([shared = shared_, refresh] { shared->serve(refresh); });
    } catch (const std::system_error&) {
        throw Error("cannot start a thread to read an NVMe drive", EAGAIN);
    }
}

Poller::~Poller() {
    std::unique_lock lock(shared_->mutex);
    shared_->stopping = true;
    const bool running = shared_->running;
    lock.unlock();
    shared_->requested.notify_one();
    if (running)
        thread_.detach();
    else
        thread_.join();
}

void Poller::on_answer(std::function<void()> notify) {
    const std::lock_guard lock(shared_->mutex);
    shared_->notify = std::move(notify);
}

void Poller::request(std::vector<PageRequest> requests) {
    {
        const std::lock_guard lock(shared_->mutex);
        shared_->queued = std::move(requests);
    }
    shared_->requested.notify_one();
}

bool Poller::busy() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->busy();
}

bool Poller::wait_until(Clock::time_point deadline) {
    std::unique_lock lock(shared_->mutex);
    return shared_->answered.wait_until(lock, deadline, [this] { return !shared_->busy(); });
}

std::vector<Snapshot> Poller::take() {
    const std::lock_guard lock(shared_->mutex);
    return std::exchange(shared_->snapshots, {});
}

}  // namespace perfx::nvme
