// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/kernel_counters.hpp"

#include <algorithm>
#include <exception>
#include <string_view>

#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

// Fields of a disk's stat file, counted from 0 (Documentation/block/stat.rst).
constexpr size_t kInFlight = 8;
constexpr size_t kBusyTime = 9;
constexpr size_t kOldestFieldCount = 11;

constexpr uint64_t kWrap = uint64_t{1} << 32;

size_t field_count(Log log) { return info(log).size / 8; }

// Times have 32 bits, and on a 32-bit kernel so has every other counter. Any other step back, as
// when root overwrites a counter, is no change.
uint64_t step(uint64_t from, uint64_t to) {
    if (to >= from)
        return to - from;
    return from < kWrap && from - to > kWrap / 2 ? to + kWrap - from : 0;
}

// Stops at the first word that is not a number.
std::vector<std::optional<uint64_t>> numbers_in(std::string_view text) {
    std::vector<std::optional<uint64_t>> numbers;
    for (size_t at = 0; (at = text.find_first_not_of(' ', at)) != text.npos;) {
        const size_t end = std::min(text.find(' ', at), text.size());
        const auto number = decimal(text.substr(at, end - at));
        if (!number)
            break;
        numbers.push_back(number);
        at = end;
    }
    return numbers;
}

}  // namespace

void KernelCounters::read(Reading& reading) {
    const Log log = reading.page_id.log;
    const Totals& totals = update(reading.page_id);
    Fields sums = totals.sums;
    // Several disks can be busy at the same time, so their busy times do not add up.
    if (log == Log::block && totals.overlapped)
        sums[kBusyTime].reset();
    reading.page.bytes.resize(info(log).size);
    for (size_t i = 0; i < sums.size(); i++)
        store(reading.page.bytes, 8 * i, 8, sums[i].value_or(UINT64_MAX));
    if (totals.lost_a_source) {
        reading.warning =
            "a disk was removed with its counters, so block_* and host_* may be too low";
    }
}

void KernelCounters::refresh() {
    for (const auto& [key, totals] : totals_) {
        try {
            update({key.first, key.second});
        } catch (const Failure&) {
            continue;  // The next reading reports it, if it lasts.
        } catch (const std::exception&) {
            continue;
        }
    }
}

const KernelCounters::Totals& KernelCounters::update(const PageId& page_id) {
    const bool block = page_id.log == Log::block;
    bool switched_off = false;
    Sources sources = locator_.read([&](unsigned number) {
        return block ? read_block(number, page_id.nsid, switched_off) : read_host(number);
    });
    if (switched_off)
        throw Failure{Fault::unsupported, "its I/O statistics are switched off in queue/iostats"};
    const std::pair key(page_id.log, page_id.nsid);
    if (sources.empty() && !totals_.contains(key)) {
        throw Failure{Fault::unsupported,
                      block ? "the controller has no disk with I/O statistics"
                            : "the kernel has no error and reset counters before Linux 7.2"};
    }

    Totals& totals = totals_[key];
    totals.sums.resize(field_count(page_id.log));
    if (block)
        totals.sums[kInFlight] = 0;
    for (const auto& [name, fields] : sources) {
        const auto before = totals.last.find(name);
        for (size_t i = 0; i < fields.size(); i++) {
            const bool from_zero = before == totals.last.end() || (block && i == kInFlight);
            const uint64_t from = from_zero ? 0 : before->second[i].value_or(0);
            if (const auto value = fields[i])
                totals.sums[i] = totals.sums[i].value_or(0) + step(from, *value);
        }
    }
    for (const auto& [name, fields] : totals.last)
        totals.lost_a_source = totals.lost_a_source || !sources.contains(name);
    totals.overlapped = totals.overlapped || sources.size() > 1;
    totals.last = std::move(sources);
    return totals;
}

KernelCounters::Sources KernelCounters::read_block(unsigned number, uint32_t nsid,
                                                   bool& switched_off) const {
    Host& host = locator_.host();
    Sources sources;
    switched_off = false;
    for (const std::string& disk : host.disks(number)) {
        if (nsid != 0 && host.attribute(number, disk + "/nsid") != std::to_string(nsid))
            continue;
        const std::string name = source_name(number, disk);
        Fields fields = numbers_in(host.attribute(number, disk + "/stat").value_or(""));
        if (fields.size() < kOldestFieldCount)
            continue;
        fields.resize(field_count(Log::block));
        switched_off = switched_off || host.attribute(number, disk + "/queue/iostats") == "0";
        sources[name] = std::move(fields);
    }
    return sources;
}

KernelCounters::Sources KernelCounters::read_host(unsigned number) const {
    Host& host = locator_.host();
    const auto count = [&](const std::string& path) {
        return decimal(host.attribute(number, path).value_or(""));
    };
    const auto resets = count("diag/reset_count");
    if (!resets)
        return {};
    Sources sources{{std::to_string(number), {resets, count("diag/reconnect_count"), {}, {}}}};
    for (const std::string& disk : host.disks(number)) {
        const std::string name = source_name(number, disk);
        const auto errors = count(disk + "/diag/command_error_count");
        const auto retries = count(disk + "/diag/command_retries_count");
        if (errors && retries)
            sources[name] = {{}, {}, errors, retries};
    }
    return sources;
}

// A disk that is made again has its old name, but a new sequence number. Call this before reading
// its counters: a disk that vanished in between would look new, and be counted again.
std::string KernelCounters::source_name(unsigned number, const std::string& disk) const {
    return disk + " " + locator_.host().attribute(number, disk + "/diskseq").value_or("");
}

}  // namespace perfx::nvme
