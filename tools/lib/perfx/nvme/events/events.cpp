// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/events.hpp"

#include <fmt/format.h>

#include <bit>
#include <stdexcept>
#include <string>

#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

using enum Log;
using enum Kind;
using enum Absent;

constexpr uint32_t kDataUnit = 512'000;
constexpr uint32_t kGigabyte = 1'000'000'000;
constexpr uint32_t kMinute = 60;
constexpr uint32_t kSector = 512;
constexpr uint32_t kIntelUnit = 32 << 20;
constexpr unsigned kEndgidShift = 32;
constexpr unsigned kLifetimeShift = 48;

// clang-format off
constexpr LogInfo kLogs[] = {
    // title                     lid   size  nsid=  endgid= from the kernel
    {"SMART",                    0x02, 512,  true,  false},
    {"Endurance Group",          0x09, 512,  true,  true},
    {"FDP Statistics",           0x22, 64,   true,  true},
    {"Error Information",        0x01, 64,   false, false},
    {"Changed Zone List",        0xbf, 4096, true,  false},
    {"OCP SMART",                0xc0, 512,  false, false},
    {"Identify Controller",      0,    4096, false, false},
    {"Amazon statistics",        0xd0, 4096, false, false},
    {"Intel SMART",              0xca, 512,  false, false},
    {"block layer",              0,    136,  true,  false,  true},
    {"driver diagnostics",       0,    32,   false, false,  true},
};

// Descriptions have no commas, as perf list drops the space after one.
constexpr Event kEvents[] = {
    {"smart_critical_warning", smart, 0, 1, gauge,
     "Critical warning bits: 1 spare low; 2 temperature; 4 reliability; 8 read-only; "
     "16 volatile backup failed; 32 persistent memory read-only"},
    {"smart_temperature", smart, 1, 2, gauge, "Composite temperature", "K", 1, if_zero},
    {"smart_avail_spare", smart, 3, 1, gauge, "Spare capacity left in percent"},
    {"smart_spare_thresh", smart, 4, 1, gauge, "Spare percentage below which the drive warns"},
    {"smart_percent_used", smart, 5, 1, gauge, "Estimated life used in percent; may pass 100"},
    {"smart_endu_grp_crit_warn_sumry", smart, 6, 1, gauge,
     "Critical warning bits of all endurance groups"},
    {"smart_data_units_read", smart, 32, 16, counter,
     "Data read by hosts in steps of 512000 bytes", "B", kDataUnit, if_zero_despite_reads},
    {"smart_data_units_written", smart, 48, 16, counter,
     "Data written by hosts in steps of 512000 bytes", "B", kDataUnit, if_zero_despite_writes},
    {"smart_host_read_commands", smart, 64, 16, counter, "Read commands completed"},
    {"smart_host_write_commands", smart, 80, 16, counter, "Write commands completed"},
    {"smart_ctrl_busy_time", smart, 96, 16, counter,
     "Time with I/O outstanding in steps of a minute", "s", kMinute},
    {"smart_power_cycles", smart, 112, 16, counter, "Power cycles"},
    {"smart_power_on_hours", smart, 128, 16, counter, "Time powered on", "h"},
    {"smart_unsafe_shutdowns", smart, 144, 16, counter, "Losses of power without notice"},
    {"smart_media_errors", smart, 160, 16, counter, "Unrecovered data integrity errors"},
    {"smart_num_err_log_entries", smart, 176, 16, counter, "Entries made in the error log"},
    {"smart_warning_temp_time", smart, 192, 4, counter,
     "Time above the warning temperature in steps of a minute", "s", kMinute,
     without_warning_temperature},
    {"smart_crit_comp_time", smart, 196, 4, counter,
     "Time above the critical temperature in steps of a minute", "s", kMinute,
     without_critical_temperature},
    {"smart_temp_sensor1", smart, 200, 2, gauge, "Temperature sensor 1", "K", 1, if_zero},
    {"smart_temp_sensor2", smart, 202, 2, gauge, "Temperature sensor 2", "K", 1, if_zero},
    {"smart_temp_sensor3", smart, 204, 2, gauge, "Temperature sensor 3", "K", 1, if_zero},
    {"smart_temp_sensor4", smart, 206, 2, gauge, "Temperature sensor 4", "K", 1, if_zero},
    {"smart_temp_sensor5", smart, 208, 2, gauge, "Temperature sensor 5", "K", 1, if_zero},
    {"smart_temp_sensor6", smart, 210, 2, gauge, "Temperature sensor 6", "K", 1, if_zero},
    {"smart_temp_sensor7", smart, 212, 2, gauge, "Temperature sensor 7", "K", 1, if_zero},
    {"smart_temp_sensor8", smart, 214, 2, gauge, "Temperature sensor 8", "K", 1, if_zero},
    {"smart_thm_temp1_trans_count", smart, 216, 4, counter, "Starts of light thermal throttling",
     "", 1, without_light_throttling},
    {"smart_thm_temp2_trans_count", smart, 220, 4, counter, "Starts of heavy thermal throttling",
     "", 1, without_heavy_throttling},
    {"smart_thm_temp1_total_time", smart, 224, 4, counter, "Time in light thermal throttling",
     "s", 1, without_light_throttling},
    {"smart_thm_temp2_total_time", smart, 228, 4, counter, "Time in heavy thermal throttling",
     "s", 1, without_heavy_throttling},
    {"smart_energy_consumed", smart, 232, 8, counter, "Energy used", "Wh", 1,
     unimplemented_if_zero},
    {"smart_power", smart, 240, 4, gauge, "Mean power over the last second", "mW", 1,
     unimplemented_if_zero, 0, Encoding::power},

    {"endurance_percent_used", endurance, 5, 1, gauge,
     "Estimated life of the endurance group used in percent"},
    {"endurance_data_units_read", endurance, 48, 16, counter,
     "Data read from the endurance group in steps of 1 GB", "B", kGigabyte, if_zero_despite_reads},
    {"endurance_data_units_written", endurance, 64, 16, counter,
     "Data written to the endurance group by hosts in steps of 1 GB", "B", kGigabyte,
     if_zero_despite_writes},
    {"endurance_media_units_written", endurance, 80, 16, counter,
     "Data written to the group's media (garbage collection included) in steps of 1 GB", "B",
     kGigabyte, if_zero_despite_writes},
    {"endurance_host_read_cmds", endurance, 96, 16, counter,
     "Read commands completed by the endurance group"},
    {"endurance_host_write_cmds", endurance, 112, 16, counter,
     "Write commands completed by the endurance group"},
    {"endurance_num_err_info_log_entries", endurance, 144, 16, counter,
     "Entries made in the error log for the endurance group"},

    {"fdp_hbmw", fdp, 0, 16, counter, "Host bytes written with metadata", "B"},
    {"fdp_mbmw", fdp, 16, 16, counter, "Media bytes written with metadata", "B"},
    {"fdp_mbe", fdp, 32, 16, counter, "Media bytes erased", "B"},

    {"error_count", error, 0, 8, counter,
     "Errors by the serial number of the error log's newest entry"},

    {"zns_nrzid", zns, 0, 2, gauge, "Zones in the changed zone list", "", 1, if_all_ones},

    {"ocp_physical_media_units_written", ocp, 0, 16, counter,
     "Bytes written to the media (system areas included)", "B"},
    {"ocp_physical_media_units_read", ocp, 16, 16, counter,
     "Bytes read from the media (system areas included)", "B"},
    {"ocp_bad_user_nand_blocks", ocp, 32, 6, counter, "User blocks retired"},
    {"ocp_bad_user_nand_normalized", ocp, 38, 2, gauge,
     "Spare user blocks left (100 when new)", "", 1, if_all_ones},
    {"ocp_bad_system_nand_blocks", ocp, 40, 6, counter, "System blocks retired", "", 1,
     if_all_ones},
    {"ocp_bad_system_nand_normalized", ocp, 46, 2, gauge,
     "Spare system blocks left (100 when new)", "", 1, if_all_ones},
    {"ocp_xor_recovery_count", ocp, 48, 8, counter, "Recoveries of data by XOR"},
    {"ocp_uncorrectable_read_errors", ocp, 56, 8, counter, "Reads that could not be corrected"},
    {"ocp_soft_ecc_errors", ocp, 64, 8, counter, "Reads that needed more than first-level ECC"},
    {"ocp_end_to_end_detected_errors", ocp, 72, 4, counter, "End-to-end errors detected"},
    {"ocp_end_to_end_corrected_errors", ocp, 76, 4, counter, "End-to-end errors corrected"},
    {"ocp_system_data_percent_used", ocp, 80, 1, gauge, "Life of the system area used in percent"},
    {"ocp_refresh_count", ocp, 81, 7, counter, "Blocks rewritten to keep their data"},
    {"ocp_max_user_data_erase_count", ocp, 88, 4, gauge, "Highest erase count of a user block"},
    {"ocp_min_user_data_erase_count", ocp, 92, 4, gauge, "Lowest erase count of a user block"},
    {"ocp_thermal_throttling_events", ocp, 96, 1, counter,
     "Starts of thermal throttling; the drive stops counting at 255"},
    {"ocp_thermal_throttling_status", ocp, 97, 1, gauge, "Present level of throttling from 0 to 3"},
    {"ocp_pcie_correctable_errors", ocp, 104, 8, counter, "Correctable PCIe errors"},
    {"ocp_incomplete_shutdowns", ocp, 112, 4, counter, "Shutdowns that left data unwritten"},
    {"ocp_percent_free_blocks", ocp, 120, 1, gauge, "Free blocks in percent"},
    {"ocp_capacitor_health", ocp, 128, 2, gauge,
     "Margin of the power-loss capacitor in percent; may pass 100", "", 1, if_all_ones},
    {"ocp_unaligned_io", ocp, 136, 8, counter, "Unaligned writes; restarts at power-on"},
    {"ocp_total_nuse", ocp, 152, 8, gauge, "Logical blocks in use in all namespaces"},
    {"ocp_plp_start_count", ocp, 160, 16, counter, "Starts of power-loss protection"},
    {"ocp_endurance_estimate", ocp, 176, 16, gauge,
     "Bytes that can be written in the drive's life", "B", 1, if_zero, 0,
     Encoding::bytes_or_gigabytes},
    {"ocp_pcie_link_retraining_count", ocp, 192, 8, counter, "Retrainings of the PCIe link", "", 1,
     never, 2},
    {"ocp_power_state_change_count", ocp, 200, 8, counter, "Changes of power state", "", 1,
     never, 2},
    {"ocp_max_temperature", ocp, 222, 1, gauge, "Highest temperature ever in Celsius", "C", 1,
     if_zero, 5},
    {"ocp_avg_user_data_erase_count", ocp, 224, 8, gauge, "Mean erase count of the user blocks",
     "", 1, never, 5},
    {"ocp_max_avg_power", ocp, 262, 2, gauge, "Highest average power", "W", 1, if_zero, 5},
    {"ocp_energy_consumed", ocp, 264, 6, counter, "Energy used", "kWh", 1, never, 5},

    {"identify_warning_temperature", identify, 266, 2, gauge,
     "Composite temperature at which the drive is too hot", "K", 1, unimplemented_if_zero},
    {"identify_critical_temperature", identify, 268, 2, gauge,
     "Composite temperature at which the drive may fail or shut down", "K", 1,
     unimplemented_if_zero},

    {"ebs_read_ops", ebs, 8, 8, counter, "Reads completed"},
    {"ebs_write_ops", ebs, 16, 8, counter, "Writes completed"},
    {"ebs_read_bytes", ebs, 24, 8, counter, "Bytes read", "B"},
    {"ebs_write_bytes", ebs, 32, 8, counter, "Bytes written", "B"},
    {"ebs_read_time", ebs, 40, 8, counter, "Summed latency of the reads completed", "us"},
    {"ebs_write_time", ebs, 48, 8, counter, "Summed latency of the writes completed", "us"},
    {"ebs_volume_iops_exceeded_time", ebs, 56, 8, counter,
     "Time with demand above the volume's IOPS limit", "us", 1, on_instance_store},
    {"ebs_volume_throughput_exceeded_time", ebs, 64, 8, counter,
     "Time with demand above the volume's throughput limit", "us", 1, on_instance_store},
    {"ebs_instance_iops_exceeded_time", ebs, 72, 8, counter,
     "Time with demand above the instance's IOPS limit", "us"},
    {"ebs_instance_throughput_exceeded_time", ebs, 80, 8, counter,
     "Time with demand above the instance's throughput limit", "us"},
    {"ebs_queue_length", ebs, 88, 8, gauge, "Operations waiting to complete"},

    {"intel_nand_bytes_written", intel, 137, 6, counter,
     "Data written to the media in steps of 32 MiB", "B", kIntelUnit, unimplemented_if_zero, 0,
     Encoding::integer, 0xf4},
    {"intel_host_bytes_written", intel, 149, 6, counter,
     "Data written by hosts in steps of 32 MiB", "B", kIntelUnit, unimplemented_if_zero, 0,
     Encoding::integer, 0xf5},
    {"intel_throttle_percent", intel, 101, 1, gauge, "Present thermal throttling in percent",
     "", 1, never, 0, Encoding::integer, 0xea},
    {"intel_throttle_count", intel, 102, 4, counter, "Starts of thermal throttling",
     "", 1, never, 0, Encoding::integer, 0xea},

    // Field N of a disk's stat file is at 8 * (N - 1).
    {"block_read_ios", block, 0, 8, counter, "Reads completed for this host"},
    {"block_read_bytes", block, 16, 8, counter, "Bytes read by this host", "B", kSector},
    {"block_read_time", block, 24, 8, counter, "Summed latency of this host's reads", "ms"},
    {"block_write_ios", block, 32, 8, counter, "Writes completed for this host"},
    {"block_write_bytes", block, 48, 8, counter, "Bytes written by this host", "B", kSector},
    {"block_write_time", block, 56, 8, counter, "Summed latency of this host's writes", "ms"},
    {"block_in_flight", block, 64, 8, gauge, "Requests of this host that are in flight"},
    {"block_busy_time", block, 72, 8, counter,
     "Time with any request in flight; needs nsid= if there are several namespaces", "ms", 1,
     unimplemented_if_all_ones},
    {"block_queue_time", block, 80, 8, counter, "Summed latency of all this host's requests", "ms"},
    {"block_discard_ios", block, 88, 8, counter, "Discards completed for this host", "", 1,
     unimplemented_if_all_ones},
    {"block_discard_time", block, 112, 8, counter, "Summed latency of this host's discards", "ms",
     1, unimplemented_if_all_ones},
    {"block_flush_ios", block, 120, 8, counter, "Flushes completed for this host", "", 1,
     unimplemented_if_all_ones},
    {"block_flush_time", block, 128, 8, counter, "Summed latency of this host's flushes", "ms", 1,
     unimplemented_if_all_ones},

    {"host_reset_count", host, 0, 8, counter, "Resets of the controller by this host", "", 1,
     unimplemented_if_all_ones},
    {"host_reconnect_count", host, 8, 8, counter, "Attempts to reconnect to a fabrics controller",
     "", 1, unimplemented_if_all_ones},
    {"host_command_errors", host, 16, 8, counter, "I/O commands that failed", "", 1,
     unimplemented_if_all_ones},
    {"host_command_retries", host, 24, 8, counter, "Retries of I/O commands", "", 1,
     unimplemented_if_all_ones},
};
// clang-format on

}  // namespace

const LogInfo& info(Log log) { return kLogs[static_cast<uint8_t>(log)]; }

std::span<const Event> events() { return kEvents; }

std::string Event::term() const { return name ? name : fmt::format("config={:#x}", config()); }

std::optional<unsigned> Event::sensor() const {
    if (log != smart || std::string_view(unit) != "K")
        return std::nullopt;
    return offset == 1 ? 0 : (offset - 200) / 2 + 1;
}

const Event* find_event(std::string_view name) {
    for (const Event& event : kEvents)
        if (equal_ignoring_case(event.name, name))
            return &event;
    return nullptr;
}

Event event_from_config(uint64_t config) {
    for (const Event& event : kEvents)
        if (event.config() == config)
            return event;
    if (config >> 24 > static_cast<uint8_t>(ocp)) {
        throw std::invalid_argument(
            "its log index, from bit 24 up, must be 0 to 5 for a field that has no name");
    }
    const Event raw{.name = nullptr,
                    .log = static_cast<Log>(config >> 24),
                    .offset = static_cast<uint16_t>(config),
                    .width = static_cast<uint8_t>(config >> 16),
                    .kind = counter,
                    .description = ""};
    if (!std::has_single_bit(raw.width) || raw.width > 16)
        throw std::invalid_argument("its width, in bits 16-23, must be 1, 2, 4, 8 or 16");
    const LogInfo& log = info(raw.log);
    if (raw.offset + raw.width > log.size) {
        throw std::invalid_argument(
            fmt::format("the field ends outside the {} bytes of the {} log", log.size, log.title));
    }
    return raw;
}

Spec Spec::decode(uint64_t config, uint64_t config1) {
    return {.event = event_from_config(config),
            .nsid = static_cast<uint32_t>(config1),
            .endgid = static_cast<uint16_t>(config1 >> kEndgidShift),
            .lifetime = (config1 >> kLifetimeShift & 1) != 0};
}

uint64_t Spec::config1() const {
    return nsid | uint64_t{endgid} << kEndgidShift | uint64_t{lifetime} << kLifetimeShift;
}

}  // namespace perfx::nvme
