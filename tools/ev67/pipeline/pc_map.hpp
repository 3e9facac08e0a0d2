// SPDX-License-Identifier: GPL-2.0
// A map by PC that is quick enough to be asked for every instruction.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace ev67 {

template <typename Value>
class PcMap {
public:
    PcMap() = default;
    // The map cannot be copied, because it caches pointers to its own values.
    PcMap(const PcMap&) = delete;
    PcMap& operator=(const PcMap&) = delete;

    Value& operator[](uint64_t pc) {
        Shortcut& shortcut = shortcuts_[pc / 4 % kShortcuts];
        if (shortcut.pc != pc) [[unlikely]]
            shortcut = {pc, &values_[pc]};
        return *shortcut.value;
    }
    auto begin() const { return values_.begin(); }
    auto end() const { return values_.end(); }

private:
    static constexpr size_t kShortcuts = 1 << 16;
    struct Shortcut {
        uint64_t pc = ~uint64_t{0};
        Value* value = nullptr;
    };

    std::unordered_map<uint64_t, Value> values_;
    std::vector<Shortcut> shortcuts_{kShortcuts};
};

}  // namespace ev67
