// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/deferred-chains.h"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <list>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "perfx/base/error.hpp"

using perfx::guarded;

namespace {

using u64 = std::uint64_t;

// Linux 6.12's header has neither of these.
constexpr std::uint32_t kRecordCallchainDeferred = 22;
constexpr u64 kContextUserDeferred = -640;

// A thread may sleep in the kernel for the whole recording, while the records behind it pile up.
constexpr std::size_t kMaxHeldBytes = 128 << 20;
// A record's size has 16 bits.
constexpr std::size_t kMaxRecordWords = UINT16_MAX / sizeof(u64);

template <typename Field>
Field field_at(const void* record, std::size_t offset) {
    Field field;
    std::memcpy(&field, static_cast<const char*>(record) + offset, sizeof(field));
    return field;
}

perf_event_header header_of(const void* record) { return field_at<perf_event_header>(record, 0); }

struct UserPart {
    u64 cookie = 0;
    std::vector<u64> ips;
};

// The record is a header, the cookie, the number of addresses, and those.
UserPart read_user_part(const perfx_file_record& record) {
    const std::size_t words = header_of(record.bytes).size / sizeof(u64);
    if (words < 3 || field_at<u64>(record.bytes, 16) > words - 3) {
        throw perfx::Error(fmt::format("{:#x}: the deferred call chain is longer than its record",
                                       record.file_offset));
    }
    UserPart part{field_at<u64>(record.bytes, 8), {}};
    for (u64 index = 0; index < field_at<u64>(record.bytes, 16); index++)
        part.ips.push_back(field_at<u64>(record.bytes, (3 + index) * sizeof(u64)));
    return part;
}

bool ends_in_cookie(const void* record, std::size_t chain_offset) {
    const u64 length = chain_offset != 0 ? field_at<u64>(record, chain_offset) : 0;
    return length >= 2 &&
           field_at<u64>(record, chain_offset + (length - 1) * sizeof(u64)) == kContextUserDeferred;
}

struct HeldRecord {
    std::vector<char> bytes;
    perfx_file_record source;
    perfx_chain_fields fields;
    bool waits;

    u64 chain_length() const { return field_at<u64>(bytes.data(), fields.chain_offset); }
    std::size_t cookie_offset() const { return fields.chain_offset + chain_length() * sizeof(u64); }
    u64 cookie() const { return field_at<u64>(bytes.data(), cookie_offset()); }

    // Replaces the marker and the cookie by a user context with these addresses, or by nothing.
    void replace_cookie(std::span<const u64> ips) {
        const std::size_t room = kMaxRecordWords + 1 - (bytes.size() + 7) / sizeof(u64);
        std::vector<u64> user(ips.begin(), ips.end());
        user.resize(std::min(user.size(), room));
        if (!user.empty())
            user.insert(user.begin(), PERF_CONTEXT_USER);

        const u64 length = chain_length() - 2 + user.size();
        const auto marker = bytes.begin() + std::ptrdiff_t(cookie_offset() - sizeof(u64));
        const auto* first = reinterpret_cast<const char*>(user.data());
        bytes.insert(bytes.erase(marker, marker + 2 * sizeof(u64)), first,
                     first + user.size() * sizeof(u64));
        std::memcpy(bytes.data() + fields.chain_offset, &length, sizeof(length));
        const auto size = static_cast<std::uint16_t>(bytes.size());
        std::memcpy(bytes.data() + offsetof(perf_event_header, size), &size, sizeof(size));
    }
};

}  // namespace

// A function that returns int returns the callback's result.
struct perfx_deferred_chains {
public:
    explicit perfx_deferred_chains(int (*deliver)(const perfx_file_record*)) : deliver_(deliver) {}

    void keep_order() { keeps_order_ = true; }

    int add(const perfx_file_record& record, const perfx_chain_fields& fields) {
        const int error = take(record, fields);
        return error != 0 ? error : release_oldest(kMaxHeldBytes);
    }

    // Delivers the oldest records. A sample goes on waiting unless more than `limit` bytes are
    // held.
    int release_oldest(std::size_t limit) {
        int error = 0;
        while (error == 0 && !held_.empty()) {
            if (!held_.front().waits) {
                error = release(held_.begin());
            } else if (held_bytes_ > limit) {
                given_up_ += limit != 0 ? 1 : 0;
                error = join_oldest(threads_[held_.front().fields.tid], {});
            } else {
                break;
            }
        }
        return error;
    }

    const char* warning() {
        warning_ = fmt::format(
            "{} call chains lack their user part: their threads stayed in the kernel for more than "
            "{} MB of records.\n",
            given_up_, kMaxHeldBytes >> 20);
        return given_up_ != 0 ? warning_.c_str() : nullptr;
    }

private:
    using Held = std::list<HeldRecord>::iterator;

    struct Thread {
        std::deque<Held> waiting;
        // A sample can still be taken between the kernel's unwinding and its return.
        std::optional<UserPart> last;
    };

    int take(const perfx_file_record& record, const perfx_chain_fields& fields) {
        const perf_event_header header = header_of(record.bytes);
        if (header.type == kRecordCallchainDeferred) {
            Thread& thread = threads_[fields.tid];
            return join_all(thread, thread.last.emplace(read_user_part(record)));
        }
        if (header.type == PERF_RECORD_SAMPLE && ends_in_cookie(record.bytes, fields.chain_offset))
            return add_waiting(hold(record, fields, true));
        if (const int error = end_stack(record.bytes); error != 0)
            return error;
        if (!keeps_order_ || held_.empty())
            return deliver_(&record);
        hold(record, fields, false);
        return 0;
    }

    Held hold(const perfx_file_record& record, const perfx_chain_fields& fields, bool waits) {
        const auto* bytes = static_cast<const char*>(record.bytes);
        const std::size_t size = header_of(bytes).size;
        held_bytes_ += size;
        return held_.insert(held_.end(), {{bytes, bytes + size}, record, fields, waits});
    }

    int add_waiting(Held sample) {
        Thread& thread = threads_[sample->fields.tid];
        if (thread.last && thread.last->cookie == sample->cookie())
            return join(sample, *thread.last);
        thread.waiting.push_back(sample);
        return 0;
    }

    // After an exit or exec, the stack that the samples wait for is gone, and so is their name.
    int end_stack(const void* record) {
        const perf_event_header header = header_of(record);
        const bool is_exec =
            header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
        // A COMM record has the thread after the process, and an EXIT record after the parent.
        const std::size_t tid_offset = is_exec ? 12 : 16;
        if ((!is_exec && header.type != PERF_RECORD_EXIT) || header.size < tid_offset + 4)
            return 0;
        const auto thread = threads_.find(field_at<std::uint32_t>(record, tid_offset));
        if (thread == threads_.end())
            return 0;
        const int error = join_all(thread->second, {});
        if (error == 0)
            threads_.erase(thread);
        return error;
    }

    int join_all(Thread& thread, const UserPart& part) {
        int error = 0;
        while (error == 0 && !thread.waiting.empty())
            error = join_oldest(thread, part);
        return error;
    }

    int join_oldest(Thread& thread, const UserPart& part) {
        const Held sample = thread.waiting.front();
        thread.waiting.pop_front();
        return join(sample, part);
    }

    // Ends a sample's wait. `part` may be empty, or another sample's.
    int join(Held sample, const UserPart& part) {
        const bool in_user_mode = (header_of(sample->bytes.data()).misc &
                                   PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
        held_bytes_ -= sample->bytes.size();
        if (!part.ips.empty() && part.cookie == sample->cookie())
            sample->replace_cookie(part.ips);
        else
            sample->replace_cookie({&sample->fields.ip, in_user_mode ? 1U : 0U});
        held_bytes_ += sample->bytes.size();
        sample->waits = false;
        return keeps_order_ ? 0 : release(sample);
    }

    int release(Held held) {
        HeldRecord record = std::move(*held);
        held_.erase(held);
        held_bytes_ -= record.bytes.size();
        record.source.bytes = record.bytes.data();
        return deliver_(&record.source);
    }

    int (*deliver_)(const perfx_file_record*);
    bool keeps_order_ = false;
    std::list<HeldRecord> held_;
    std::size_t held_bytes_ = 0;
    std::unordered_map<std::uint32_t, Thread> threads_;
    std::size_t given_up_ = 0;
    std::string warning_;
};

perfx_deferred_chains* perfx_deferred_chains__new(int (*deliver)(const perfx_file_record*)) {
    return guarded([&] { return new perfx_deferred_chains(deliver); });
}

void perfx_deferred_chains__delete(perfx_deferred_chains* chains) { delete chains; }

void perfx_deferred_chains__keep_order(perfx_deferred_chains* chains) { chains->keep_order(); }

int perfx_deferred_chains__add(perfx_deferred_chains* chains, const perfx_file_record* record,
                               const perfx_chain_fields* fields) {
    return guarded([&] { return chains->add(*record, *fields); });
}

int perfx_deferred_chains__finish(perfx_deferred_chains* chains) {
    return guarded([&] { return chains->release_oldest(0); });
}

const char* perfx_deferred_chains__warning(perfx_deferred_chains* chains) {
    return guarded([&] { return chains->warning(); });
}
