// SPDX-License-Identifier: GPL-2.0
// An emulator that executes nothing: it holds code for wrong paths, and keeps complaints.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "ev67/host.hpp"
#include "ev67/options.hpp"

namespace ev67::testing {

constexpr uint64_t kText = 0x120000000, kData = 0x200000000;
constexpr uint64_t kKernel = 0xfffffc0000400000;
constexpr uint64_t kEmulatorPal = 0xfffffc0000000001;

class FakeHost final : public Host {
public:
    void put(uint64_t pc, const std::vector<uint32_t>& words) {
        for (const uint32_t word : words) {
            pages_[pc / 8192][pc % 8192 / 4] = word;
            pc += 4;
        }
    }

    const uint8_t* code_page(uint64_t pc) override {
        const auto page = pages_.find(pc / 8192);
        return page == pages_.end() ? nullptr
                                    : reinterpret_cast<const uint8_t*>(page->second.data());
    }
    uint64_t chip_pal_pc(uint64_t pc) override { return 0x8681 + (pc - kEmulatorPal); }
    void restriction_broken(const std::string& message) override { complaints.push_back(message); }

    std::vector<std::string> complaints;

private:
    std::map<uint64_t, std::array<uint32_t, 2048>> pages_;
};

inline Options options_of(std::string_view settings) {
    return std::get<Options>(parse_options(settings));
}

}  // namespace ev67::testing
