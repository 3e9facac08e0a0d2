// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/tests/history.hpp"

#include <algorithm>
#include <list>
#include <random>

namespace perfx::sample_read::testing {
namespace {

struct Thread {
    u32 pid;
    u32 tid;
    u64 first_stream;
    std::array<Periods, kCpus> counted{};
    std::array<Periods, kCpus> reported{};
};

class Kernel {
public:
    explicit Kernel(const HistoryOptions& options) : options_(options), random_(options.seed) {
        history_.event = group_event(options.stream_ids);
        history_.event.read_format |= kBothTimes;
        threads_.push_back({1, 1, id_of(0, 0)});
    }

    History run() {
        for (size_t step = 0; step < options_.steps; step++) {
            Thread& thread = *std::next(threads_.begin(), static_cast<long>(pick(threads_.size())));
            const u64 action = pick(100);
            if (action < 60)
                sample(thread);
            else if (action < 80)
                fork(thread);
            else if (action < 95 && threads_.size() > 1)
                exit(thread);
            else
                exec(thread);
        }
        return std::move(history_);
    }

private:
    u64 pick(u64 limit) { return random_() % limit; }

    Origin origin(const Thread& thread, size_t member, size_t cpu) {
        return {id_of(member, cpu),
                thread.first_stream + member * kCpus + cpu,
                1 + clock_++ / options_.tick,
                thread.pid,
                thread.tid,
                0};
    }

    void sample(Thread& thread) {
        const size_t cpu = pick(kCpus);
        Periods& counted = thread.counted[cpu];
        // Small steps, so that different threads often show equal values.
        for (u64& count : counted)
            count += pick(4);
        if (pick(100) < options_.lost_samples)
            return;
        Record record{
            PERF_RECORD_SAMPLE, cpu, origin(thread, pick(options_.samplers), cpu), {}, {}};
        Values values{{}, 3 * counted[0], 2 * counted[0]};
        for (size_t member = 0; member < kMembers; member++) {
            values.values.push_back({id_of(member, cpu), counted[member]});
            record.truth[member] = counted[member] - thread.reported[cpu][member];
        }
        thread.reported[cpu] = counted;
        record.words = sample_record(history_.event, record.origin, values);
        history_.records.push_back(std::move(record));
    }

    void report(const Thread& thread, u32 type) {
        const size_t cpu = pick(kCpus);
        const Origin from = origin(thread, 0, cpu);
        if (type == PERF_RECORD_COMM) {
            history_.records.push_back({type, cpu, from, exec_record(history_.event, from), {}});
        } else if (pick(100) >= options_.lost_forks_and_exits) {
            history_.records.push_back(
                {type, cpu, from, task_record(history_.event, from, type), {}});
        }
    }

    void fork(const Thread& parent) {
        const auto tid = static_cast<u32>(1 + pick(kThreadIds));
        if (std::ranges::any_of(threads_, [&](auto& t) { return t.tid == tid || t.pid == tid; }))
            return;
        next_stream_ += kMembers * kCpus;
        threads_.push_back({pick(3) == 0 ? tid : parent.pid, tid, next_stream_});
        report(threads_.back(), PERF_RECORD_FORK);
    }

    void exit(const Thread& thread) {
        report(thread, PERF_RECORD_EXIT);
        threads_.remove_if([gone = &thread](const Thread& t) { return &t == gone; });
    }

    void exec(Thread& thread) {
        for (auto it = threads_.begin(); it != threads_.end();) {
            const Thread& other = *it++;
            if (other.pid == thread.pid && &other != &thread)
                exit(other);
        }
        thread.tid = thread.pid;
        if (pick(2) == 0)
            sample(thread);
        report(thread, PERF_RECORD_COMM);
    }

    HistoryOptions options_;
    std::mt19937_64 random_;
    History history_;
    std::list<Thread> threads_;
    u64 clock_ = 0;
    u64 next_stream_ = id_of(0, 0);
};

}  // namespace

History make_history(const HistoryOptions& options) { return Kernel(options).run(); }

}  // namespace perfx::sample_read::testing
