// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/decode/record.hpp"

#include <array>
#include <cstdint>

namespace perfx::profileme {
namespace {

template <typename Word>
Word little_endian(std::span<const std::byte> raw, std::size_t offset) {
    Word word = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sizeof(Word); i++)
        word |= std::to_integer<Word>(raw[offset + i]) << 8 * i;
    return word;
}

// HRM 5.2.16.
constexpr std::string_view kOther = "other (see PMPC)";
constexpr std::array<std::string_view, 16> kTrapNames{
    "replay",
    kOther,
    "DTB double miss (3 level)",
    "DTB double miss (4 level)",
    "FP disabled",
    "unaligned",
    "DTB single miss",
    "Dstream fault",
    "OPCDEC",
    kOther,
    "machine check",
    kOther,
    "arithmetic",
    kOther,
    "MT_FPCR",
    "reset",
};

}  // namespace

std::optional<alpha_profileme_sample> parse_record(std::span<const std::byte> raw) {
    using Sample = alpha_profileme_sample;
    if (raw.size() < sizeof(Sample))
        return std::nullopt;
    const Sample sample{
        .version = little_endian<uint32_t>(raw, offsetof(Sample, version)),
        .pmpc = little_endian<uint64_t>(raw, offsetof(Sample, pmpc)),
        .i_stat = little_endian<uint64_t>(raw, offsetof(Sample, i_stat)),
        .pctr_ctl = little_endian<uint64_t>(raw, offsetof(Sample, pctr_ctl)),
    };
    if (sample.version < ALPHA_PROFILEME_SAMPLE_VERSION)
        return std::nullopt;
    return sample;
}

Mode mode_of(const alpha_profileme_sample& sample) {
    if (sample.pmpc & ALPHA_PMPC_PAL)
        return Mode::pal;
    return sample.pmpc < ALPHA_PMPC_KERNEL_START ? Mode::user : Mode::kernel;
}

std::string_view trap_name(const alpha_profileme_sample& sample) {
    switch (sample.pmpc & ALPHA_PMPC_VECTOR) {
        case ALPHA_PMPC_VECTOR_IACV:
            return "Istream access violation";
        case ALPHA_PMPC_VECTOR_ITB_MISS:
            return "ITB miss";
        case ALPHA_PMPC_VECTOR_INTERRUPT:
            return "interrupt";
        default:
            const int type = alpha_profileme_trap_type(&sample);
            return type < 0 ? "" : kTrapNames.at(type);
    }
}

std::string_view input_name(unsigned input) {
    constexpr std::array<std::string_view, 4> kNames{"cycles", "retire delay", "bcache misses",
                                                     "mbox replays"};
    return kNames.at(input);
}

}  // namespace perfx::profileme
