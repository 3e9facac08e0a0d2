// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/record/exit_rings.hpp"

#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <system_error>
#include <utility>

#include "perfx/sample-read/format/group_values.hpp"
#include "perfx/sample-read/record/ring.hpp"

namespace perfx::sample_read {
namespace {

// The rings are locked in memory, so all together get no more than this, or else a page each.
constexpr size_t kMostBytes = size_t{64} << 20;
constexpr size_t kChunkWords = size_t{64} * 1024 / sizeof(u64);

[[noreturn]] void fail(std::string_view what, int error) {
    throw Error(fmt::format("{}: {}", what, std::generic_category().message(error)), error);
}

// A dummy takes no hardware counter. Its inherited read also keeps the kernel from swapping the
// contexts of threads, which would move counts from one thread to another.
perf_event_attr dummy_member(const Group& group) {
    perf_event_attr attr{};
    attr.size = PERF_ATTR_SIZE_VER3;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_DUMMY;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST |
                       PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.inherit = attr.inherit_stat = attr.sample_id_all = 1;
    attr.exclude_kernel = attr.exclude_hv = 1;
    attr.use_clockid = group.use_clockid;
    attr.clockid = group.clockid;
    return attr;
}

bool raise_file_limit() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max)
        return false;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

}  // namespace

ExitRings::ExitRings()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), page_size_(sysconf(_SC_PAGESIZE)), chunk_(kChunkWords) {
    if (epoll_ < 0)
        fail("epoll_create1()", errno);
}

ExitRings::~ExitRings() {
    unmap();
    close(epoll_);
}

void ExitRings::add_group(const Group& group) {
    Source source{nullptr, group.last_fd, group.cpu, group.leader_id, group.last};
    if (source.fd >= 0) {
        if (ioctl(source.fd, PERF_EVENT_IOC_SET_OUTPUT, -1L) != 0)
            fail("a member cannot leave its CPU's ring buffer", errno);
    } else {
        const perf_event_attr attr = dummy_member(group);
        do {
            source.dummy =
                std::make_unique<OwnCounter>(attr, group.cpu, group.tid, group.leader_fd);
        } while (source.dummy->error() == EMFILE && raise_file_limit());
        if (source.dummy->error() == ESRCH)
            return;
        if (source.dummy->error() != 0)
            fail("a dummy event cannot join a group", source.dummy->error());
        source.fd = source.dummy->fd();
        source.event = {};
        source.event.sample_type = attr.sample_type;
        source.event.read_format = attr.read_format;
        source.event.sample_id_all = true;
    }
    sources_.push_back(std::move(source));
}

void ExitRings::map(size_t pages) {
    const size_t share = kMostBytes / page_size_ / std::max<size_t>(sources_.size(), 1);
    for (pages = std::bit_floor(std::max<size_t>(std::min(pages, share), 1)); !try_map(pages);
         pages /= 2) {
        const int error = errno;
        unmap();
        if (pages == 1)
            fail("their ring buffers cannot be mapped (see 'ulimit -l')", error);
    }
    for (const Source& source : sources_) {
        // An event whose threads have all exited stays ready for good, so only edges count.
        epoll_event wanted{.events = EPOLLIN | EPOLLET, .data = {}};
        if (epoll_ctl(epoll_, EPOLL_CTL_ADD, source.fd, &wanted) != 0)
            fail("epoll_ctl()", errno);
    }
}

bool ExitRings::try_map(size_t pages) {
    pages_ = pages;
    for (Source& source : sources_) {
        void* start = mmap(nullptr, (pages + 1) * page_size_, PROT_READ | PROT_WRITE, MAP_SHARED,
                           source.fd, 0);
        if (start == MAP_FAILED)
            return false;
        source.page = static_cast<perf_event_mmap_page*>(start);
    }
    return true;
}

void ExitRings::unmap() {
    for (Source& source : sources_)
        if (source.page != nullptr)
            munmap(std::exchange(source.page, nullptr), (pages_ + 1) * page_size_);
}

void ExitRings::collect() {
    const std::scoped_lock lock(mutex_);
    std::array<epoll_event, 64> ready{};
    while (std::cmp_equal(epoll_wait(epoll_, ready.data(), ready.size(), 0), ready.size())) {
    }
    for (const Source& source : sources_)
        if (source.page != nullptr)
            collect(source);
}

void ExitRings::collect(const Source& source) {
    const u64 head = __atomic_load_n(&source.page->data_head, __ATOMIC_ACQUIRE);
    const u64 tail = source.page->data_tail;
    if (head == tail)
        return;
    RingCursor cursor({reinterpret_cast<const char*>(source.page) + page_size_, pages_ * page_size_,
                       tail, head, false});
    while (!cursor.done()) {
        const size_t filled = cursor.peek(chunk_);
        size_t done = 0;
        while (done < filled) {
            const auto header = std::bit_cast<perf_event_header>(chunk_[done]);
            if (words_of(header) == 0 || words_of(header) > filled - done)
                break;
            if (header.type == PERF_RECORD_READ)
                records_.expand(source.event, source.cpu, &chunk_[done], collected_);
            done += words_of(header);
        }
        if (done == 0)
            throw Error("a ring buffer of final counts is garbled", EIO);
        cursor.consume(done);
    }
    __atomic_store_n(&source.page->data_tail, head, __ATOMIC_SEQ_CST);
}

// A ring's own LOST record comes only with a later record, so the events are asked.
u64 ExitRings::collect_losses() {
    const std::scoped_lock lock(mutex_);
    u64 lost = 0;
    for (Source& source : sources_) {
        const auto count = read_count(source.fd, source.event.read_format);
        if (const u64 more = count ? advance(source.reported_losses, count->lost) : 0) {
            records_.report_loss(source.leader_id, more, collected_);
            lost += more;
        }
    }
    return lost;
}

std::vector<u64> ExitRings::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(collected_, {});
}

}  // namespace perfx::sample_read
