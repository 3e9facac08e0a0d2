// SPDX-License-Identifier: GPL-2.0
// A recording's samples, summed by instruction. Its size depends on the distinct PCs, and on the
// distinct callers and data of each, but not on the number of samples.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "perfx/profileme/analysis/accesses.hpp"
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
    // What holds the data at `address`. The profile sets its `pid`.
    virtual DataRegion locate_data(std::uint64_t address) = 0;
};

struct Thread {
    std::int32_t pid = 0;
    std::int32_t tid = 0;

    auto operator<=>(const Thread&) const = default;
};

// What a sample has besides its raw record.
struct SampleContext {
    std::uint64_t period = 1;
    // 0 if unknown.
    std::uint64_t data_address = 0;
    // Whether the kernel saw a load, store or prefetch there.
    bool is_access = false;
    // As PERF_SAMPLE_CALLCHAIN has it.
    std::span<const std::uint64_t> call_chain{};
    Thread thread{};
    std::string_view command{};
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

struct SourceLine {
    std::string path;
    unsigned number = 0;

    auto operator<=>(const SourceLine&) const = default;
};

using SourceFinder = std::function<std::optional<SourceLine>(const Site& site)>;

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
    bool operator==(const SampleFilters&) const = default;
};

struct SampledEvent {
    std::string name;
    SampleFilters filters;
    bool has_data_addresses = false;
    bool has_call_chains = false;
};

using SiteTallies = std::unordered_map<const Site*, Tally>;

struct ThreadTallies {
    // Its name at its last sample.
    std::string command;
    SiteTallies tallies;
};

// The samples of one event with one counter input. No figure spans two sections.
struct Section {
    SampledEvent event;
    alpha_profileme_input input = ALPHA_PROFILEME_CYCLES;
    SiteTallies tallies{};
    // For each access, the data that it touched. The region is null for samples without an address.
    std::unordered_map<const Site*, std::map<const DataRegion*, AccessTally>> accesses{};
    // For each instruction that wants_callers(), Tally::caused by call. Null is an unknown caller.
    std::unordered_map<const Site*, std::map<const Site*, Sum>> callers{};
    // These two are filled only on request: see Profile::Details.
    std::map<std::pair<const DataRegion*, std::uint64_t>, AccessTally> pages{};
    std::map<Thread, ThreadTallies> threads{};
};

// Whether a finding in this function should name the calls that lead to it.
bool wants_callers(const Function& function);

class Profile {
public:
    // Sums that take much memory, and that few reports need.
    struct Details {
        bool threads = false;
        // If set, the accesses of the functions that it accepts are summed by page.
        std::function<bool(const Function&)> pages{};
    };

    struct UnusualRecords {
        std::uint64_t unreadable = 0;
        std::uint64_t newer = 0;
    };

    void keep(Details details) { details_ = std::move(details); }
    // Returns the number by which add_sample() knows it.
    std::size_t add_event(SampledEvent event);
    void add_sample(std::size_t event, std::span<const std::byte> raw, const SampleContext& context,
                    Locator& locator);

    // In order of event and input.
    [[nodiscard]] std::vector<const Section*> sections() const;
    [[nodiscard]] const UnusualRecords& unusual_records() const { return unusual_records_; }
    [[nodiscard]] std::vector<const DataRegion*> data_regions() const;
    // The sampled instruction or call at `address` of the same file as `site`, or null.
    [[nodiscard]] const Site* near(const Site& site, std::uint64_t address) const;

private:
    struct FileOffsetHash {
        std::size_t operator()(const FileOffset& place) const noexcept;
    };
    struct EventSections {
        SampledEvent event;
        std::array<std::unique_ptr<Section>, 4> by_input;
    };

    const Site& site_at(std::uint64_t pc, Mode mode, Locator& locator);
    const Site* caller_of(const Site& site, std::uint64_t pc, std::span<const std::uint64_t> chain,
                          Locator& locator);
    void add_access(Section& section, const Site& site, const Tally& one,
                    const SampleContext& context, Locator& locator);
    void name_palcode(Site& site);
    void note_running_palcode(std::uint64_t address);

    Details details_;
    std::vector<EventSections> events_;
    std::set<DataRegion> data_regions_;
    std::set<Function> functions_;
    std::unordered_map<FileOffset, Site, FileOffsetHash> sites_;
    // The blocks of kPalBlockSize in which an instruction of PALcode has retired.
    std::set<std::uint64_t> pal_blocks_;
    UnusualRecords unusual_records_;
};

}  // namespace perfx::profileme
