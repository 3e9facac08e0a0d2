// SPDX-License-Identifier: GPL-2.0
// The C interface of the report, and the errors for recordings that it cannot report on.
#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <cstring>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/base/text/units.hpp"
#include "perfx/profileme/advice/event.hpp"
#include "perfx/profileme/analysis/analysis.hpp"
#include "perfx/profileme/profileme.h"

using namespace perfx::profileme;
using perfx::Error;
using perfx::guarded;
using perfx::text::printable;

struct perfx_profileme_report {
    struct KnownEvent {
        std::string name;
        bool is_profileme;
        bool is_hardware;
        bool lacks_periods;
        // The event's number in the profile, if its samples can be read.
        std::optional<std::size_t> number;
    };

    perfx_profileme_code_ops ops{};
    ReportOptions options;
    bool json = false;
    std::vector<KnownEvent> events;
    Profile profile;
};

namespace {

constexpr std::size_t kDefaultTop = 20;

std::string or_empty(const char* text) { return text ? text : ""; }

class CallbackLocator final : public Locator {
public:
    CallbackLocator(const perfx_profileme_code_ops& ops, void* sample)
        : ops_(ops), sample_(sample) {}

    FileOffset locate(std::uint64_t pc, Mode mode) override {
        std::uint64_t offset = 0;
        void* file = ops_.locate(sample_, pc, mode == Mode::kernel, &offset);
        return {file, file ? offset : pc};
    }

    Code describe() override {
        perfx_profileme_code code{};
        ops_.describe(sample_, &code);
        return {or_empty(code.image), or_empty(code.symbol), code.address, code.symbol_offset,
                code.has_word ? std::optional(Instruction::from_bytes(code.word)) : std::nullopt};
    }

private:
    const perfx_profileme_code_ops& ops_;
    void* sample_;
};

std::size_t top_of(const perfx_profileme_options& options) {
    if (!options.top)
        return options.json || options.symbols ? 0 : kDefaultTop;
    const std::string_view typed = options.top;
    std::size_t top = 0;
    const auto [end, error] = std::from_chars(typed.begin(), typed.end(), top);
    if (typed != "all" && (error != std::errc() || end != typed.end())) {
        throw Error(
            fmt::format("--top takes a number of rows, or 0 for all, not '{}'.", printable(typed)));
    }
    return top;
}

SampleFilters filters_of(const perf_event_attr& attr, const Event& event) {
    return {(event.filters & kRetired) != 0, (event.filters & kMispredict) != 0,
            (event.filters & kTrapped) != 0, attr.exclude_user != 0, attr.exclude_kernel != 0};
}

std::string name_of(const perfx_profileme_recording& recording) {
    return or_empty(recording.path) == "-" ? "The input" : printable(or_empty(recording.path));
}

void check(const perfx_profileme_report& report, const perfx_profileme_recording& recording) {
    std::vector<std::string> others, without_raw;
    for (const auto& event : report.events) {
        if (event.number)
            return;
        (event.is_profileme ? without_raw : others).push_back(printable(event.name));
    }
    const std::string name = name_of(recording), arch = or_empty(recording.arch);
    if (report.events.empty())
        throw Error(name + " holds no events.");
    if (arch.empty() && without_raw.empty()) {
        throw Error(name +
                    " does not say that an Alpha recorded it. Was perf record killed "
                    "before it could finish the file?");
    }
    if (arch != "alpha" && without_raw.empty()) {
        throw Error(
            fmt::format("{} was not recorded on an Alpha but on {}, so it has no ProfileMe "
                        "samples. 'perf report' reads it.",
                        name, printable(arch)));
    }
    if (!without_raw.empty()) {
        throw Error(fmt::format(
            "{} has no raw records for {}, and they hold what ProfileMe saw. Record with 'perf "
            "profileme record', or add -R to 'perf record'.",
            name, fmt::join(without_raw, ", ")));
    }
    throw Error(
        fmt::format("{} has no ProfileMe event, only {}. Record with 'perf profileme record'.",
                    name, fmt::join(others, ", ")));
}

void check_samples(const Profile& profile, const perfx_profileme_recording& recording) {
    if (!profile.sections().empty())
        return;
    if (const auto count = profile.unusual_records().unreadable) {
        throw Error(fmt::format(
            "{} has no readable ProfileMe record: in {}, it is shorter than {} bytes or has no "
            "version.",
            name_of(recording), perfx::text::counted(count, "sample", "samples"),
            sizeof(alpha_profileme_sample)));
    }
    if (recording.tasks_chosen) {
        throw Error(name_of(recording) +
                    " has no ProfileMe samples of the chosen commands or processes.");
    }
    throw Error(name_of(recording) +
                " has no ProfileMe samples. Record for longer, or at a higher rate.");
}

std::string render(const perfx_profileme_report& report,
                   const perfx_profileme_recording& recording) {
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
        throw Error(fmt::format("No sampled function matches '{}'.",
                                printable(report.options.symbols.text())));
    }
    for (const auto& event : report.events)
        if (event.is_profileme && !event.number)
            analysis.notes.push_back("Left out " + event.name + ", which has no raw records.");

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

perfx_profileme_report* perfx_profileme_report__new(const perfx_profileme_options* options,
                                                    const perfx_profileme_code_ops* ops) {
    return guarded([&] {
        auto report = std::make_unique<perfx_profileme_report>();
        report->ops = *ops;
        report->json = options->json;
        report->options = {options->by_instruction, SymbolFilter(or_empty(options->symbols)),
                           SortOrder(or_empty(options->sort)), top_of(*options)};
        return report.release();
    });
}

void perfx_profileme_report__delete(perfx_profileme_report* report) { delete report; }

int perfx_profileme_report__add_event(perfx_profileme_report* report, const char* name,
                                      const perf_event_attr* attr, bool is_profileme) {
    return guarded([&] {
        const auto event = event_of(*attr);
        std::optional<std::size_t> number;
        if (is_profileme && event && attr->sample_type & PERF_SAMPLE_RAW)
            number = report->profile.add_event({or_empty(name), filters_of(*attr, *event)});
        const bool lacks_periods = attr->freq && !(attr->sample_type & PERF_SAMPLE_PERIOD);
        report->events.push_back(
            {or_empty(name), is_profileme, event.has_value(), lacks_periods, number});
    });
}

int perfx_profileme_report__add_sample(perfx_profileme_report* report, size_t event,
                                       const void* raw, size_t size, uint64_t period,
                                       void* sample) {
    return guarded([&] {
        const auto& known = report->events.at(event);
        if (size && known.lacks_periods)
            throw Error("The samples have no periods: record without --no-period, or with -c.");
        if (const auto number = known.number) {
            CallbackLocator locator(report->ops, sample);
            report->profile.add_sample(*number, {static_cast<const std::byte*>(raw), size}, period,
                                       locator);
        }
    });
}

int perfx_profileme_report__check(perfx_profileme_report* report,
                                  const perfx_profileme_recording* recording) {
    return guarded([&] { check(*report, *recording); });
}

int perfx_profileme_report__print(perfx_profileme_report* report,
                                  const perfx_profileme_recording* recording, FILE* out) {
    return guarded([&] {
        const std::string text = render(*report, *recording);
        if (fwrite(text.data(), 1, text.size(), out) != text.size() || fflush(out)) {
            const int code = errno ? errno : EIO;
            throw Error(fmt::format("Cannot write the report: {}.", strerror(code)), code);
        }
    });
}
