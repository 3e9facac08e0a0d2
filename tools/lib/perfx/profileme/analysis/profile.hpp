// SPDX-License-Identifier: GPL-2.0
// A recording's samples, summed by instruction. Its size depends on the distinct PCs alone.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "perfx/profileme/analysis/tally.hpp"
#include "perfx/profileme/decode/record.hpp"

namespace perfx::profileme {

// One instruction of one file, wherever processes have mapped it. Without a file, `offset` is the
// PC, with bit 0 set in PALmode.
struct FileOffset {
    void* file = nullptr;
    std::uint64_t offset = 0;

    bool operator==(const FileOffset&) const = default;
};

struct Code {
    // Each is empty if unknown.
    std::string image;
    std::string symbol;
    // As objdump shows it.
    std::uint64_t address = 0;
    std::uint64_t symbol_offset = 0;
    std::optional<Instruction> instruction;
};

// Knows the address space of the sample that is being added.
class Locator {
public:
    virtual ~Locator() = default;
    virtual FileOffset locate(std::uint64_t pc, Mode mode) = 0;
    // Describes the instruction that locate() has just found. It is called once for each.
    virtual Code describe() = 0;
};

struct Function {
    Mode mode = Mode::user;
    std::string image;
    // The name is empty for the image's code without symbols, which counts as one function.
    std::string name;
    // In PALmode, the offset of the entry point.
    std::uint64_t start = 0;

    auto operator<=>(const Function&) const = default;
};

struct Site {
    FileOffset place;
    const Function* function = nullptr;
    std::uint64_t address = 0;
    std::uint64_t symbol_offset = 0;
    std::optional<Instruction> instruction;
};

// The driver keeps only the samples that pass all of these.
struct SampleFilters {
    bool retired = false;
    bool mispredict = false;
    bool trapped = false;
    bool exclude_user = false;
    bool exclude_kernel = false;

    // Whether every execution, and so nearly all the time, has its chance of a sample.
    [[nodiscard]] bool keep_executions() const { return !mispredict && !trapped; }
    [[nodiscard]] bool keep_all_outcomes() const { return keep_executions() && !retired; }
};

struct SampledEvent {
    std::string name;
    SampleFilters filters;
};

// The samples of one event with one counter input. No figure spans two sections.
struct Section {
    SampledEvent event;
    alpha_profileme_input input = ALPHA_PROFILEME_CYCLES;
    std::unordered_map<const Site*, Tally> tallies;
};

class Profile {
public:
    struct UnusualRecords {
        std::uint64_t unreadable = 0;
        std::uint64_t newer = 0;
    };

    // Returns the number by which add_sample() knows it.
    std::size_t add_event(SampledEvent event);
    void add_sample(std::size_t event, std::span<const std::byte> raw, std::uint64_t period,
                    Locator& locator);

    // In order of event and input.
    [[nodiscard]] std::vector<const Section*> sections() const;
    [[nodiscard]] const UnusualRecords& unusual_records() const { return unusual_records_; }
    // The sampled instruction at `address` of the same file as `site`, or null.
    [[nodiscard]] const Site* near(const Site& site, std::uint64_t address) const;

private:
    struct FileOffsetHash {
        std::size_t operator()(const FileOffset& place) const noexcept;
    };
    struct EventSections {
        SampledEvent event;
        std::array<std::unique_ptr<Section>, 4> by_input;
    };

    const Site& site_of(const alpha_profileme_sample& sample, Locator& locator);
    void name_palcode(Site& site);
    void note_running_palcode(std::uint64_t address);

    std::vector<EventSections> events_;
    std::set<Function> functions_;
    std::unordered_map<FileOffset, Site, FileOffsetHash> sites_;
    // The blocks of kPalBlockSize in which an instruction of PALcode has retired.
    std::set<std::uint64_t> pal_blocks_;
    UnusualRecords unusual_records_;
};

}  // namespace perfx::profileme
