// SPDX-License-Identifier: GPL-2.0
#include "perfx/sample-read/format/capabilities.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "perfx/sample-read/format/layout.hpp"

namespace perfx::sample_read {
namespace {

constexpr std::array kKnown{kPerThreadValues};
constexpr size_t kAlignment = 8;
constexpr size_t kLongestName = 63;
// A name is shown to the user, so it can hold nothing that a terminal would act on.
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789._-";

struct Head {
    u32 size;
    u32 nr;
};
static_assert(sizeof(Head) == PERFX_SAMPLE_READ_CAPS_HEAD);

[[noreturn]] void damaged(std::string_view how) {
    throw Error(fmt::format("the list of required capabilities {}", how));
}

Head read_head(std::string_view list, bool swapped) {
    Head head;
    if (list.size() < sizeof(head))
        damaged("is cut short");
    std::memcpy(&head, list.data(), sizeof(head));
    if (swapped)
        head = {__builtin_bswap32(head.size), __builtin_bswap32(head.nr)};
    if (head.size < sizeof(head) || head.size > PERFX_SAMPLE_READ_CAPS_MAX ||
        head.size % kAlignment != 0) {
        damaged(fmt::format("claims {} bytes, not a multiple of {} from {} to {}", head.size,
                            kAlignment, sizeof(head), PERFX_SAMPLE_READ_CAPS_MAX));
    }
    return head;
}

}  // namespace

std::string encode_capabilities(std::span<const std::string_view> names) {
    std::string list(sizeof(Head), '\0');
    for (const auto name : names)
        list.append(name).push_back('\0');
    list.resize((list.size() + kAlignment - 1) / kAlignment * kAlignment);
    const Head head{static_cast<u32>(list.size()), static_cast<u32>(names.size())};
    std::memcpy(list.data(), &head, sizeof(head));
    return list;
}

int capabilities_size(std::string_view head, bool swapped) {
    return static_cast<int>(read_head(head, swapped).size);
}

std::vector<std::string_view> decode_capabilities(std::string_view list, bool swapped) {
    const Head head = read_head(list, swapped);
    if (list.size() < head.size)
        damaged("is cut short");
    std::string_view rest = list.substr(sizeof(head), head.size - sizeof(head));
    std::vector<std::string_view> names;
    while (names.size() < head.nr) {
        const size_t length = rest.find('\0');
        if (length == 0 || length == std::string_view::npos)
            damaged(fmt::format("has only {} of its {} names", names.size(), head.nr));
        const auto name = rest.substr(0, length);
        if (length > kLongestName ||
            name.find_first_not_of(kNameCharacters) != std::string_view::npos) {
            damaged(fmt::format("has an entry {} that is no name", names.size() + 1));
        }
        names.push_back(name);
        rest.remove_prefix(length + 1);
    }
    if (rest.find_first_not_of('\0') != std::string_view::npos)
        damaged(fmt::format("has more than the {} name(s) that it claims", head.nr));
    return names;
}

void require_capabilities(std::span<const std::string_view> names) {
    std::vector<std::string_view> unknown;
    for (const auto name : names)
        if (std::ranges::find(kKnown, name) == kKnown.end())
            unknown.push_back(name);
    if (!unknown.empty()) {
        throw Error(fmt::format("reading it requires '{}', which only a newer perf has",
                                fmt::join(unknown, "' and '")));
    }
}

}  // namespace perfx::sample_read
