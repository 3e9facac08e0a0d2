// SPDX-License-Identifier: GPL-2.0
// Gets the final counts of threads (perf record -s) without harm to the samples.
//
// A ring buffer takes writers from one CPU at a time. Most kernels nevertheless write an exiting
// thread's READ records into the rings of all CPUs, while those CPUs write samples there. A lost
// update of the ring's nesting count then stops its head from ever being published, and a lost
// update of the head makes two records overlap.
//
// The READ records of one open event are written under that event's child_mutex, so they are safe
// in a ring that holds nothing else. A group's last member is the first to be taken from an exiting
// thread, so its record has the counts of all. Hence only that member gets inherit_stat, and it
// gets a ring of its own.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "perfx/sample-read/record/counter.hpp"
#include "perfx/sample-read/record/read_records.hpp"

namespace perfx::sample_read {

using Group = perfx_sample_read_group;

// sample-read.h states the contract of each function.
class ExitRings {
public:
    ExitRings();
    ExitRings(const ExitRings&) = delete;
    ExitRings& operator=(const ExitRings&) = delete;
    ~ExitRings();

    int poll_fd() const { return epoll_; }
    void add_event(const Event& event, std::span<const u64> ids) { records_.add_event(event, ids); }
    void add_group(const Group& group);
    void map(size_t pages);
    void collect();
    u64 collect_losses();
    // The records that have been collected since the last call.
    std::vector<u64> take();

private:
    struct Source {
        std::unique_ptr<OwnCounter> dummy;
        int fd;
        int cpu;
        u64 leader_id;
        Event event;
        perf_event_mmap_page* page = nullptr;
        u64 reported_losses = 0;
    };

    bool try_map(size_t pages);
    void unmap();
    void collect(const Source& source);

    int epoll_;
    size_t page_size_;
    size_t pages_ = 0;
    ReadRecords records_;
    std::deque<Source> sources_;
    std::mutex mutex_;
    std::vector<u64> chunk_;
    std::vector<u64> collected_;
};

}  // namespace perfx::sample_read
