// SPDX-License-Identifier: GPL-2.0
// The C interface of the report, and its refusals.
#include "perfx/profileme/report.h"

#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <stdexcept>

#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/profileme/advice/event.hpp"
#include "perfx/profileme/analysis/analysis.hpp"
#include "perfx/profileme/decode/disassembler.hpp"

using namespace perfx::profileme;
using perfx::text::printable;

struct perfx_pm_report {
    struct KnownEvent {
        std::string name;
        bool is_profileme;
        bool is_hardware;
        // In the profile, if its samples can be read.
        std::optional<std::size_t> number;
    };

    perfx_pm_code_ops ops{};
    ReportOptions options;
    bool json = false;
    std::vector<KnownEvent> events;
    Profile profile;
};

namespace {

constexpr std::size_t default_top = 20;

thread_local std::string last_error;

template <typename Action>
int guarded(const Action& action) noexcept {
    try {
        action();
        return 0;
    } catch (const std::bad_alloc&) {
        last_error = "Out of memory.";
    } catch (const std::exception& error) {
        last_error = error.what();
    }
    return -1;
}

std::string or_empty(const char* text) { return text ? text : ""; }

Instruction instruction_in(const unsigned char bytes[4]) {
    return Instruction(bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24);
}

class HostLocator final : public Locator {
public:
    HostLocator(const perfx_pm_code_ops& ops, void* sample) : ops_(ops), sample_(sample) {}

    Place locate(std::uint64_t pc, Mode mode) override {
        std::uint64_t offset = 0;
        void* file = ops_.locate(sample_, pc, mode == Mode::Kernel, &offset);
        return {file, file ? offset : pc};
    }

    Code describe() override {
        perfx_pm_code code{};
        ops_.describe(sample_, &code);
        return {or_empty(code.image), or_empty(code.symbol), code.address, code.symbol_offset,
                code.has_word ? std::optional(instruction_in(code.word)) : std::nullopt};
    }

private:
    const perfx_pm_code_ops& ops_;
    void* sample_;
};

std::size_t top_of(const perfx_pm_options& options) {
    if (!options.top) {
        return options.json || options.symbols ? 0 : default_top;
    }
    const std::string_view typed = options.top;
    std::size_t top = 0;
    const auto [end, error] = std::from_chars(typed.begin(), typed.end(), top);
    if (typed != "all" && (error != std::errc() || end != typed.end())) {
        throw std::invalid_argument(
            fmt::format("--top takes a number of rows, or 0 for all, not '{}'.", printable(typed)));
    }
    return top;
}

SampleFilters filters_of(const perf_event_attr& attr, const Event& event) {
    return {(event.filters & kRetired) != 0, (event.filters & kMispredict) != 0,
            (event.filters & kTrapped) != 0, attr.exclude_user != 0, attr.exclude_kernel != 0};
}

std::string name_of(const perfx_pm_recording& recording) {
    return or_empty(recording.path) == "-" ? "The input" : printable(or_empty(recording.path));
}

void check(const perfx_pm_report& report, const perfx_pm_recording& recording) {
    std::vector<std::string> others, without_raw;
    for (const auto& event : report.events) {
        if (event.number) {
            return;
        }
        (event.is_profileme ? without_raw : others).push_back(printable(event.name));
    }
    const std::string name = name_of(recording), arch = or_empty(recording.arch);
    if (report.events.empty()) {
        throw std::runtime_error(name + " holds no events.");
    }
    if (arch.empty() && without_raw.empty()) {
        throw std::runtime_error(name +
                                 " does not say that an Alpha recorded it. Was perf record killed "
                                 "before it could finish the file?");
    }
    if (arch != "alpha" && without_raw.empty()) {
        throw std::runtime_error(
            fmt::format("{} was not recorded on an Alpha but on {}, so it has no ProfileMe "
                        "samples. 'perf report' reads it.",
                        name, printable(arch)));
    }
    if (!without_raw.empty()) {
        throw std::runtime_error(fmt::format(
            "{} has no raw records for {}, and they hold what ProfileMe saw. Record with 'perf "
            "profileme record', or add -R to 'perf record'.",
            name, fmt::join(without_raw, ", ")));
    }
    throw std::runtime_error(
        fmt::format("{} has no ProfileMe event, only {}. Record with 'perf profileme record'.",
                    name, fmt::join(others, ", ")));
}

void check_samples(const Profile& profile, const perfx_pm_recording& recording) {
    if (!profile.sections().empty()) {
        return;
    }
    if (const auto count = profile.oddities().unreadable) {
        throw std::runtime_error(fmt::format(
            "{} has no readable ProfileMe record: in {}, it is shorter than {} bytes or has no "
            "version.",
            name_of(recording), perfx::text::counted(count, "sample", "samples"),
            sizeof(alpha_profileme_sample)));
    }
    if (recording.tasks_chosen) {
        throw std::runtime_error(name_of(recording) +
                                 " has no ProfileMe samples of the chosen commands or processes.");
    }
    throw std::runtime_error(name_of(recording) +
                             " has no ProfileMe samples. Record for longer, or at a higher rate.");
}

std::string render(const perfx_pm_report& report, const perfx_pm_recording& recording) {
    check(report, recording);
    check_samples(report.profile, recording);

    const auto hardware = std::count_if(report.events.begin(), report.events.end(),
                                        [](const auto& event) { return event.is_hardware; });
    const bool misses_source = report.options.by_instruction && !recording.can_find_source;
    Analysis analysis =
        analyse(report.profile,
                {recording.lost, or_empty(recording.throttling), hardware > 1, !misses_source},
                report.options);
    if (analysis.sections.empty()) {
        throw std::runtime_error(fmt::format("No sampled function matches '{}'.",
                                             printable(report.options.symbols.text())));
    }
    for (const auto& event : report.events) {
        if (event.is_profileme && !event.number) {
            analysis.notes.push_back("Left out " + event.name + ", which has no raw records.");
        }
    }

    const SourceFinder find_source = [&](const Site& site) -> std::optional<SourceLine> {
        unsigned line = 0;
        const std::unique_ptr<char, void (*)(void*)> path(
            site.instruction && recording.can_find_source
                ? report.ops.source(site.place.file, site.address, &line)
                : nullptr,
            std::free);
        return path && line ? std::optional(SourceLine{path.get(), line}) : std::nullopt;
    };
    return report.json ? report_json(analysis, find_source) : report_text(analysis, find_source);
}

}  // namespace

const char* perfx_pm_report_error() { return last_error.c_str(); }

perfx_pm_report* perfx_pm_report_new(const perfx_pm_options* options,
                                     const perfx_pm_code_ops* ops) {
    std::unique_ptr<perfx_pm_report> report;
    const int status = guarded([&] {
        report = std::make_unique<perfx_pm_report>();
        report->ops = *ops;
        report->json = options->json;
        report->options = {options->by_instruction, SymbolFilter(or_empty(options->symbols)),
                           SortOrder(or_empty(options->sort)), top_of(*options)};
    });
    return status ? nullptr : report.release();
}

void perfx_pm_report_delete(perfx_pm_report* report) { delete report; }

int perfx_pm_report_event(perfx_pm_report* report, const char* name, const perf_event_attr* attr,
                          bool is_profileme) {
    return guarded([&] {
        const auto event = event_of(*attr);
        std::optional<std::size_t> number;
        if (is_profileme && event && attr->sample_type & PERF_SAMPLE_RAW) {
            number = report->profile.add_event({or_empty(name), filters_of(*attr, *event)});
        }
        report->events.push_back({or_empty(name), is_profileme, event.has_value(), number});
    });
}

int perfx_pm_report_sample(perfx_pm_report* report, size_t event, const void* raw, size_t size,
                           uint64_t period, void* sample) {
    return guarded([&] {
        if (const auto number = report->events.at(event).number) {
            HostLocator locator(report->ops, sample);
            report->profile.add_sample(*number, {static_cast<const std::byte*>(raw), size}, period,
                                       locator);
        }
    });
}

int perfx_pm_report_check(perfx_pm_report* report, const perfx_pm_recording* recording) {
    return guarded([&] { check(*report, *recording); });
}

int perfx_pm_report_print(perfx_pm_report* report, const perfx_pm_recording* recording, FILE* out) {
    return guarded([&] {
        const std::string text = render(*report, *recording);
        if (fwrite(text.data(), 1, text.size(), out) != text.size() || fflush(out)) {
            throw std::runtime_error(fmt::format("Cannot write the report: {}.", strerror(errno)));
        }
    });
}

void perfx_alpha_disassemble(const unsigned char word[4], uint64_t address, char* text,
                             size_t size) {
    std::string assembly;
    guarded([&] { assembly = disassemble(instruction_in(word), address); });
    snprintf(text, size, "%s", assembly.c_str());
}
