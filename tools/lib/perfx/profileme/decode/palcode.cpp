// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/decode/palcode.hpp"

#include <fmt/format.h>

#include <map>
#include <string_view>

namespace perfx::profileme {
namespace {

constexpr std::uint64_t kFirstTrap = 0x100, kTrapSize = 0x80;
// 64 privileged calls, then 64 from function 0x80 on (HRM 6.8.1).
constexpr std::uint64_t kFirstCall = 0x2000, kCallSize = 0x40, kCallsOfAKind = 64;

// clang-format off
constexpr std::string_view kTraps[] = {
    "DTB double miss (3 levels)", "DTB double miss (4 levels)", "FP disabled", "unaligned access",
    "DTB miss", "Dstream fault", "illegal opcode", "Istream violation", "machine check",
    "ITB miss", "arithmetic trap", "interrupt", "MT_FPCR", "reset"};

std::string call_name(std::uint64_t function) {
    static const std::map<std::uint64_t, std::string_view> names = {
        {0x00, "halt"}, {0x01, "cflush"}, {0x02, "draina"}, {0x09, "cserve"}, {0x0d, "wripir"},
        {0x10, "rdmces"}, {0x11, "wrmces"}, {0x2b, "wrfen"}, {0x2d, "wrvptptr"}, {0x30, "swpctx"},
        {0x31, "wrval"}, {0x32, "rdval"}, {0x33, "tbi"}, {0x34, "wrent"}, {0x35, "swpipl"},
        {0x36, "rdps"}, {0x37, "wrkgp"}, {0x38, "wrusp"}, {0x39, "wrperfmon"}, {0x3a, "rdusp"},
        {0x3c, "whami"}, {0x3d, "retsys"}, {0x3e, "wtint"}, {0x3f, "rti"}, {0x80, "bpt"},
        {0x81, "bugchk"}, {0x83, "callsys"}, {0x86, "imb"}, {0x9e, "rduniq"}, {0x9f, "wruniq"},
        {0xaa, "gentrap"}};
    // clang-format on
    const auto found = names.find(function);
    return found == names.end() ? fmt::format("{:#x}", function) : std::string(found->second);
}

}  // namespace

PalFlow pal_flow_at(std::uint64_t address, bool in_later_block) {
    const std::uint64_t offset = address % kPalBlockSize + (in_later_block ? kPalBlockSize : 0);
    if (const auto trap = (offset - kFirstTrap) / kTrapSize; trap < std::size(kTraps)) {
        return {"PAL " + std::string(kTraps[trap]), offset - offset % kTrapSize,
                offset % kTrapSize};
    }
    if (const auto call = (offset - kFirstCall) / kCallSize; call < 2 * kCallsOfAKind) {
        return {"PAL " + call_name(call < kCallsOfAKind ? call : call + kCallsOfAKind),
                offset - offset % kCallSize, offset % kCallSize};
    }
    return {"PAL other", pal_entry::kShared, offset};
}

}  // namespace perfx::profileme
