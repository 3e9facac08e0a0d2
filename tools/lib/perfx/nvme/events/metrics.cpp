// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

// The change in a rounded count can be off by one step, so a ratio waits for ten steps. Media bytes
// that stand still while hosts write are stale or still cached, and must not give a ratio of 0.
// Descriptions have no commas, as perf list drops the space after one.
// clang-format off
std::vector<Metric> make_metrics() {
    return {
        {"nvme_temperature_celsius", "nvme", "C", "%8.1f", "Composite temperature of each drive",
         {{"smart_temperature", "smart_temperature - 273.15"}}},

        {"nvme_read_iops", "nvme", "IOPS", "%8.1f",
         "Read commands that each drive completes per second",
         {{"smart_host_read_commands", "smart_host_read_commands / duration_time"}}},

        {"nvme_write_iops", "nvme", "IOPS", "%8.1f",
         "Write commands that each drive completes per second",
         {{"smart_host_write_commands", "smart_host_write_commands / duration_time"}}},

        {"nvme_read_bandwidth", "nvme", "MB/s", "%8.1f", "Data read from each drive per second",
         {{"smart_data_units_read", "smart_data_units_read * 512000 / 1e6 / duration_time"}}},

        {"nvme_write_bandwidth", "nvme", "MB/s", "%8.1f", "Data written to each drive per second",
         {{"smart_data_units_written", "smart_data_units_written * 512000 / 1e6 / duration_time"}}},

        {"nvme_write_amplification", "nvme", "x", "%8.2f",
         "Bytes written to the media for each byte that hosts write. From the first log that each "
         "drive has: FDP or else OCP or else Endurance Group or else Intel's. End the workload "
         "with sync",
         {{"fdp_mbmw", "fdp_mbmw / fdp_hbmw if fdp_mbmw > 0 else NaN"},
          {"ocp_physical_media_units_written",
           "ocp_physical_media_units_written / (smart_data_units_written * 512000)"
           " if ocp_physical_media_units_written > 0 & smart_data_units_written > 9 else NaN"},
          {"endurance_media_units_written",
           "endurance_media_units_written / endurance_data_units_written"
           " if endurance_media_units_written > 9 & endurance_data_units_written > 9 else NaN"},
          {"intel_nand_bytes_written",
           "intel_nand_bytes_written / intel_host_bytes_written"
           " if intel_nand_bytes_written > 9 & intel_host_bytes_written > 9 else NaN"}},
         "too coarse a count of writes",
         "write amplification",
         "the drive advertises no FDP, OCP or Endurance Group log, nor NAND writes in Intel's log"},

        {"nvme_read_latency", "nvme_io", "ms", "%8.3f",
         "Mean time of this host's reads in the block layer; iostat's r_await",
         {{"block_read_time", "block_read_time / block_read_ios if block_read_time > 9 else NaN"}},
         "too few reads"},

        {"nvme_write_latency", "nvme_io", "ms", "%8.3f",
         "Mean time of this host's writes in the block layer; iostat's w_await",
         {{"block_write_time",
           "block_write_time / block_write_ios if block_write_time > 9 else NaN"}},
         "too few writes"},

        {"nvme_queue_depth", "nvme_io", "requests", "%8.2f",
         "Mean number of this host's requests in the block layer; iostat's aqu-sz",
         {{"block_queue_time",
           "block_queue_time / 1e3 / duration_time if duration_time > 0.01 else NaN"}},
         "too short a time"},

        // A time that is longer than the run comes from a stale counter that has caught up.
        {"nvme_throttled_time", "nvme_health", "%", "%8.1f",
         "Share of the time in host-controlled thermal throttling. On Amazon's drives the share "
         "of the time over the limit that was exceeded longest",
         {{"ebs_volume_iops_exceeded_time",
           "min(100, max(max(ebs_volume_iops_exceeded_time, ebs_volume_throughput_exceeded_time),"
           " max(ebs_instance_iops_exceeded_time, ebs_instance_throughput_exceeded_time))"
           " / 1e4 / duration_time)"},
          {"ebs_instance_iops_exceeded_time",
           "min(100, max(ebs_instance_iops_exceeded_time, ebs_instance_throughput_exceeded_time)"
           " / 1e4 / duration_time)"},
          {"smart_thm_temp1_total_time",
           "min(100, 100 * (smart_thm_temp1_total_time + smart_thm_temp2_total_time)"
           " / duration_time) if duration_time > 9.5"
           " & smart_thm_temp1_total_time + smart_thm_temp2_total_time < duration_time + 2"
           " else NaN"}},
         "too short a time, or stale counts,"},

        {"nvme_throttle_starts", "nvme_health", "times", "%8.0f",
         "How often each drive began to throttle for heat. From the first log that it has: OCP or "
         "else Intel's or else SMART",
         {{"ocp_thermal_throttling_events", "ocp_thermal_throttling_events"},
          {"intel_throttle_count", "intel_throttle_count"},
          {"smart_thm_temp1_trans_count",
           "smart_thm_temp1_trans_count + smart_thm_temp2_trans_count"}}},

        {"nvme_temperature_headroom", "nvme_health", "C", "%8.1f",
         "Degrees left until each drive's warning temperature",
         {{"identify_warning_temperature", "identify_warning_temperature - smart_temperature"}}},

        {"nvme_wear_per_day", "nvme_health", "%/day", "%8.4f",
         "Share of each drive's life that a day of writing at this rate would use. From OCP's "
         "endurance estimate or else from the wear that the drive's past writes have caused",
         {{"ocp_endurance_estimate",
           "100 * ocp_physical_media_units_written / ocp_endurance_estimate * 86400 / duration_time"
           " if ocp_physical_media_units_written > 0 else NaN"},
          {"smart_percent_used",
           "smart_percent_used * smart_data_units_written"
           " / nvme@smart_data_units_written\\,lifetime@ * 86400 / duration_time"
           " if smart_data_units_written > 9 & smart_percent_used > 2 else NaN"}},
         "too little wear"},
    };
}
// clang-format on

// The word at the start of the text, which ends where perf's lexer ends an identifier.
std::string take_word(std::string_view& text) {
    std::string word;
    for (; !text.empty() && std::string_view(" (),").find(text[0]) == text.npos;
         text.remove_prefix(1)) {
        if (text[0] == '\\')
            text.remove_prefix(1);
        word += text[0];
    }
    text.remove_prefix(text.empty() ? 0 : 1);
    return word;
}

}  // namespace

std::span<const Metric> metrics() {
    static const std::vector<Metric> all = make_metrics();
    return all;
}

bool is_nvme_metric(std::string_view item) {
    return equal_ignoring_case(item.substr(0, 4), "nvme");
}

std::string expression_of(const Metric& metric) {
    std::string expression;
    for (const Source& source : std::span(metric.sources).first(metric.sources.size() - 1))
        expression += fmt::format("({}) if has_event({}) else ", source.formula, source.event);
    return expression + metric.sources.back().formula;
}

std::vector<Operand> operands_of(const Source& source) {
    constexpr std::string_view kBefore = "nvme@";
    constexpr std::string_view kAfter = ",lifetime@";
    std::vector<Operand> operands;
    for (std::string_view rest = source.formula; !rest.empty();) {
        const std::string id = take_word(rest);
        const bool lifetime = id.ends_with(kAfter);
        const Event* event = find_event(
            lifetime ? id.substr(kBefore.size(), id.size() - kBefore.size() - kAfter.size()) : id);
        if (event && std::ranges::count(operands, id, &Operand::id) == 0)
            operands.push_back({id, {.event = *event, .lifetime = lifetime}});
    }
    return operands;
}

}  // namespace perfx::nvme
