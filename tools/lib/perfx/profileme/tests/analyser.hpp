// SPDX-License-Identifier: GPL-2.0
// A profile that tests fill sample by sample.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "perfx/profileme/analysis/rows.hpp"

namespace perfx::profileme {

// From GNU as.
constexpr std::uint32_t kLdqT0 = 0xa4300008, kAddqT0 = 0x40203401, kAddqT1 = 0x40403402;
constexpr std::uint32_t kCmovne = 0x442204c3, kBeqOverOne = 0xe4200001, kJsr = 0x6b5b4000;
constexpr std::uint32_t kUnop = 0x2ffe0000, kDivt = 0x58221463, kMulqT0 = 0x4c220401;

// HRM 5.2.16 and 5.2.22.
constexpr std::uint64_t kMis = 1ULL << 40, kTrp = 1ULL << 39, kLso = 1ULL << 38, kIcm = 1ULL << 33;
constexpr std::uint64_t kStalled = 1 << 27, kKilledBm = 1 << 26, kVal = 2;
constexpr std::uint64_t trap_type(std::uint64_t type) { return kTrp | type << 34; }

constexpr std::uint64_t kKernel = 0xfffffc0000300000, kFunctionSize = 0x100, kPalDtbMiss = 0x8301;
constexpr std::uint64_t kLibrary = 0x20000000000;

struct SampleState {
    std::uint64_t delay = 0;
    std::uint64_t i_stat = 0;
    std::uint64_t flags = kVal;
    std::uint64_t period = 1000;
    // PCTR0, the cycles in the window.
    std::uint64_t window = 0;
    std::uint64_t address = 0;
    std::vector<std::uint64_t> chain{};
    std::int32_t tid = 1;
};

// One user function "f" at address 0, and functions of kFunctionSize bytes in libc and the kernel.
class Analyser : public testing::Test, Locator {
protected:
    void add(std::uint64_t pmpc, int times, const SampleState& seen = {}) {
        std::array<std::byte, 29> buffer{};
        const auto raw = std::span(buffer).subspan(1);  // Misaligned.
        const std::uint64_t fields[] = {pmpc, seen.i_stat,
                                        seen.flags | 0x14 | seen.delay << 6 | seen.window << 28};
        raw[0] = std::byte{1};
        for (unsigned i = 0; i < 24; i++)
            raw[4 + i] = static_cast<std::byte>(fields[i / 8] >> i % 8 * 8);
        for (; times; times--)
            profile.add_sample(
                event, raw, {seen.period, seen.address, false, seen.chain, {1, seen.tid}, "prog"},
                *this);
    }

    const Section& section() const { return *profile.sections().at(0); }

    std::optional<Figure> figure(std::string_view key, std::optional<std::uint64_t> pc = {}) const {
        const auto rows = pc ? instruction_rows(section(), SymbolFilter())
                             : function_rows(section(), SymbolFilter("f"));
        for (const Row& row : rows) {
            for (const Metric* metric : metrics_of(section()))
                if (metric->key == key && (!pc || row.site->address == pc))
                    return metric->of(row, sum_of(section()));
        }
        throw std::out_of_range("no such figure");
    }

    Figure known(std::string_view key, std::optional<std::uint64_t> pc = {}) const {
        return figure(key, pc).value_or(Figure{NAN, {}, 0});
    }

    std::vector<std::uint64_t> sorted(std::string_view keys) const {
        auto rows = instruction_rows(section(), SymbolFilter());
        SortOrder(keys).sort(rows, section(), sum_of(section()));
        std::vector<std::uint64_t> addresses(rows.size());
        std::transform(rows.begin(), rows.end(), addresses.begin(),
                       [](const Row& row) { return row.site->address; });
        return addresses;
    }

    std::vector<std::uint32_t> code;
    std::string name = "f";
    std::vector<std::string> kernel_names{"do_entUnaUser"};
    std::vector<std::string> library_names;
    // The last that holds an address is the one that a sample sees.
    std::vector<DataRegion> regions;
    Profile profile;
    std::size_t event = profile.add_event({"event", {}});

private:
    FileOffset locate(std::uint64_t pc, Mode /*mode*/) override { return {this, pc_ = pc}; }
    Code describe() override {
        if (pc_ >= kKernel) {
            return {"vmlinux",
                    kernel_names.at((pc_ - kKernel) / kFunctionSize),
                    pc_,
                    pc_ % kFunctionSize,
                    {}};
        }
        if (pc_ >= kLibrary) {
            return {"/lib/libc.so.6.1",
                    library_names.at((pc_ - kLibrary) / kFunctionSize),
                    pc_,
                    pc_ % kFunctionSize,
                    {}};
        }
        return {"prog", name, pc_, pc_,
                pc_ / 4 < code.size() ? std::optional(Instruction(code[pc_ / 4])) : std::nullopt};
    }
    DataRegion locate_data(std::uint64_t address) override {
        DataRegion found;
        for (const DataRegion& region : regions)
            if (region.start <= address && address < region.end)
                found = region;
        return found;
    }

    std::uint64_t pc_ = 0;
};

}  // namespace perfx::profileme
