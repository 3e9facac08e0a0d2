// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/diagnostics.hpp"

#include <algorithm>
#include <vector>

#include "perfx/base/text/units.hpp"

namespace perfx::dtl {
namespace {

using std::to_string;
using text::counted;

std::string describe_file_status(const FileStatus& file_status) {
    std::string lines;
    if (file_status.is_cut) {
        lines += "The recording is cut short; what it holds was read";
        lines += file_status.formats_cut ? ", but for the tracepoints, whose formats are lost.\n"
                                         : ".\n";
    }
    if (file_status.damaged_at || file_status.aborted) {
        const bool located = !file_status.aborted && !file_status.spooled;
        lines += located ? "The record at byte " + to_string(file_status.damaged_at.value_or(0))
                         : "A record";
        lines += " is damaged; beyond it, only the dispatch trace was read.\n";
    }
    if (file_status.has_lost_records) {
        lines +=
            "Other records were lost, so some stolen time may be charged to the wrong task. Record "
            "with a larger buffer (-m).\n";
    }
    return lines;
}

std::string describe_skipped(const FileStatus& file_status, const Diagnostics& diagnostics) {
    std::vector<std::string> items;
    if (const auto& first = diagnostics.first_damaged) {
        items.push_back(
            counted(diagnostics.damaged, "damaged entry (", "damaged entries (one is ") +
            "on CPU " + to_string(first->cpu) + ", at byte " + to_string(first->offset) +
            " of its trace)");
    }
    if (diagnostics.partial != 0)
        items.push_back(counted(diagnostics.partial, "partial entry", "partial entries"));
    if (diagnostics.missing != 0) {
        items.push_back(counted(diagnostics.missing, "entry", "entries") +
                        " missing from the file");
    }
    if (file_status.invalid_chunks != 0) {
        items.push_back(counted(file_status.invalid_chunks, "AUXTRACE record", "AUXTRACE records") +
                        " with an impossible CPU or offset");
    }
    std::string line;
    for (const std::string& item : items)
        line += (line.empty() ? "Skipped in the dispatch trace: " : "; ") + item;
    return line.empty() ? line : line + ".\n";
}

std::string describe_clock(const Recording& recording) {
    const ClockChoice& choice = recording.clock_choice;
    std::string lines;
    if (choice.basis == ClockChoice::Basis::nothing) {
        lines =
            "The dispatch trace has no usable header: its times are the bare timebase at an "
            "assumed 512 MHz, and cannot be compared with those of other events.\n";
    } else if (choice.basis == ClockChoice::Basis::usual_frequency) {
        lines = "The dispatch trace's header has no usable tb_freq: 512 MHz is assumed.\n";
    } else if (choice.bad_headers != 0) {
        lines = "The dispatch trace's header is missing or damaged on " +
                counted(choice.bad_headers, "CPU", "CPUs") + ": another CPU's was used.\n";
    }
    if (recording.other_clock) {
        lines +=
            "This was recorded with -k/--clockid, but the dispatch trace keeps perf's default "
            "clock: its times cannot be compared with those of other events, and its tasks are "
            "unknown. Record without -k.\n";
    }
    return lines;
}

}  // namespace

void Diagnostics::note(std::uint32_t cpu, const Packet& packet) {
    switch (packet.kind) {
        case Packet::damaged:
            damaged++;
            first_damaged = first_damaged.value_or(Position{cpu, packet.offset});
            break;
        case Packet::partial:
            partial++;
            break;
        case Packet::missing:
            // The first slot was the header.
            missing +=
                packet.size / kSlotSize - (packet.offset == 0 && packet.size >= kSlotSize ? 1 : 0);
            break;
        case Packet::pad:
            wraps++;
            break;
        default:
            break;
    }
}

std::string describe_damage(const Recording& recording, const Diagnostics& diagnostics) {
    return describe_file_status(recording.file_status) +
           describe_skipped(recording.file_status, diagnostics) + describe_clock(recording);
}

std::string describe_loss(const Diagnostics& diagnostics) {
    std::string lines;
    if (diagnostics.wraps != 0) {
        lines += "Dispatch trace entries were lost where the AUX ring wrapped, " +
                 counted(diagnostics.wraps, "time", "times") +
                 ". A larger ring wraps less often: perf record -m,4M\n";
    }
    if (diagnostics.full_polls != 0) {
        lines +=
            "Dispatch trace entries may have been lost before " +
            counted(diagnostics.full_polls, "poll", "polls") +
            " that found the hypervisor's log full. Poll more often: a smaller period=, in ns.\n";
    }
    return lines;
}

std::string describe_stops(const Recording& recording, std::span<const Stream* const> streams) {
    std::vector<std::uint32_t> cpus;
    for (const Stream* stream : streams)
        if (recording.has_stopped(*stream))
            cpus.push_back(stream->cpu);
    if (cpus.empty())
        return "";
    std::ranges::sort(cpus);
    return std::string("The dispatch trace of CPU") + (cpus.size() > 1 ? "s " : " ") +
           as_ranges(cpus) +
           " ends with a full AUX ring, at which the kernel stops it: any time stolen after that "
           "is missing. perf record fell behind; give it a larger ring with -m,4M.\n";
}

std::string as_ranges(std::span<const std::uint32_t> numbers) {
    std::string list;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1)
            last++;
        list += (first != 0 ? "," : "") + to_string(numbers[first]);
        if (last != first)
            list += "-" + to_string(numbers[last]);
    }
    return list;
}

const PartialLog* find_partial_log(std::uint64_t config) {
    static constexpr PartialLog kLogs[] = {{0x1, "cede", "voluntary waits"},
                                           {0x2, "preempt", "time slices"},
                                           {0x4, "fault", "page faults"}};
    const auto* found = std::ranges::find(kLogs, config, &PartialLog::config);
    return found != std::end(kLogs) ? found : nullptr;
}

std::string describe_partial_log(std::uint64_t config) {
    const PartialLog* log = find_partial_log(config);
    return log == nullptr ? ""
                          : std::string("Only dispatches after ") + log->causes +
                                " were logged; vpa_dtl/dtl_all/ logs them all.";
}

}  // namespace perfx::dtl
