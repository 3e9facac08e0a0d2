// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/decode/dump.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>

#include "perfx/profileme/decode/record.hpp"

namespace perfx::profileme {
namespace {

int bit(uint64_t word, uint64_t mask) { return (word & mask) != 0; }

std::string pmpc_line(const alpha_profileme_sample& sample) {
    constexpr std::array kModes{"user", "kernel", "PAL"};
    const std::string_view trap = trap_name(sample);
    return fmt::format("ProfileMe PMPC:\t{:016x} {} trap {}{}\n", uint64_t{sample.pmpc},
                       kModes.at(static_cast<std::size_t>(mode_of(sample))),
                       trap.empty() ? "none" : trap,
                       alpha_profileme_mispredicted(&sample) ? " mispredicted" : "");
}

std::string i_stat_line(uint64_t reg) {
    return fmt::format(
        "ProfileMe I_STAT:\t{:016x} TRP {} MIS {} LSO {} TrapType {} ICM {} OVR {}\n", reg,
        bit(reg, ALPHA_I_STAT_TRP), bit(reg, ALPHA_I_STAT_MIS), bit(reg, ALPHA_I_STAT_LSO),
        ALPHA_I_STAT_TRAP_TYPE(reg), bit(reg, ALPHA_I_STAT_ICM), ALPHA_I_STAT_OVR(reg));
}

std::string pctr_ctl_line(uint64_t reg) {
    return fmt::format(
        "ProfileMe PCTR_CTL:\t{:016x} VAL {} TAK {} Stalled {} Killed {} SL0 {} SL1 {} "
        "PCTR0 {} PCTR1 {} ({})\n",
        reg, bit(reg, ALPHA_PCTR_CTL_VAL), bit(reg, ALPHA_PCTR_CTL_TAK),
        bit(reg, ALPHA_PCTR_CTL_PM_STALLED), bit(reg, ALPHA_PCTR_CTL_PM_KILLED_BM),
        bit(reg, ALPHA_PCTR_CTL_SL0), ALPHA_PCTR_CTL_SL1(reg), ALPHA_PCTR_CTL_PCTR0(reg),
        ALPHA_PCTR_CTL_PCTR1(reg), input_name(ALPHA_PCTR_CTL_SL1(reg)));
}

}  // namespace

std::string dump_record(std::span<const std::byte> raw) {
    const auto sample = parse_record(raw);
    if (!sample) {
        return fmt::format(
            "ProfileMe: these {} bytes are no record, which has at least {} and a version from 1\n",
            raw.size(), sizeof(alpha_profileme_sample));
    }
    return pmpc_line(*sample) + i_stat_line(sample->i_stat) + pctr_ctl_line(sample->pctr_ctl);
}

}  // namespace perfx::profileme
