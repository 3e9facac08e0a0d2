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
#include "perfx/profileme/report/diff_layout.hpp"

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

using OwnedText = std::unique_ptr<char, void (*)(void*)>;

DataKind kind_of_mapping(std::string_view name) {
    if (name == "[heap]")
        return DataKind::heap;
    if (name.starts_with("[stack"))
        return DataKind::stack;
    return name == "//anon" || name.starts_with("[anon") || name.starts_with("/dev/zero") ||
                   name.starts_with("/anon_hugepage")
               ? DataKind::anonymous
               : DataKind::file;
}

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

    DataRegion locate_data(std::uint64_t address) override {
        const bool is_kernel = address >= ALPHA_PMPC_KERNEL_START;
        perfx_profileme_data data{};
        ops_.locate_data(sample_, address, is_kernel, &data);
        if (data.symbol)
            return {DataKind::symbol, data.symbol, or_empty(data.mapping), 0, data.start, data.end};
        if (is_kernel || !data.mapping)
            return {is_kernel ? DataKind::kernel : DataKind::unmapped, "", ""};
        const DataKind kind = kind_of_mapping(data.mapping);
        return {kind, "", kind == DataKind::file ? data.mapping : "", 0, data.start, data.end};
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

ReportOptions options_of(const perfx_profileme_options& typed) {
    const Grouping implied = typed.by_instruction ? Grouping::instruction : Grouping::function;
    ReportOptions options{typed.group_by ? grouping_named(typed.group_by) : implied, typed.data,
                          SymbolFilter(or_empty(typed.symbols)), SortOrder(or_empty(typed.sort)),
                          top_of(typed)};
    if ((typed.by_instruction && options.grouping != implied) ||
        (typed.data && (typed.by_instruction || typed.group_by))) {
        throw Error("--pc, --group-by and --data each choose the rows: give one of them.");
    }
    const auto& keys = options.order.keys();
    if (typed.data && !keys.empty() &&
        (keys.size() > 1 || (keys[0] != "time" && keys[0] != "dtb" && keys[0] != "samples"))) {
        throw Error("--data sorts by one of time, dtb and samples.");
    }
    return options;
}

SampleContext context_of(const perfx_profileme_sample& sample) {
    constexpr std::uint64_t kAccess = PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE | PERF_MEM_OP_PFETCH;
    return {sample.period,
            sample.addr,
            (sample.data_src >> PERF_MEM_OP_SHIFT & kAccess) != 0,
            {sample.chain, sample.chain_length},
            {sample.pid, sample.tid},
            sample.comm ? sample.comm : ""};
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

void check_addresses(const Profile& profile, const perfx_profileme_recording& recording) {
    if (!profile.data_regions().empty())
        return;
    const bool were_asked_for = std::ranges::any_of(profile.sections(), [](const Section* section) {
        return section->event.has_data_addresses;
    });
    throw Error(name_of(recording) +
                (were_asked_for
                     ? " has no sample with a data address. Record for longer, on a kernel whose "
                       "ProfileMe driver works them out: upstream's does not."
                     : " has no data addresses. Record it again with this version of 'perf "
                       "profileme record', on a kernel whose ProfileMe driver works them out."));
}

std::vector<SourceLine> inlined_calls(const perfx_profileme_code_ops& ops, const Site& site) {
    constexpr unsigned kDeepest = 32;
    std::vector<SourceLine> calls;
    for (unsigned depth = 0; depth < kDeepest; depth++) {
        const OwnedText call(ops.inlined_at(site.place.file, site.address, depth), std::free);
        const char* colon = call ? strrchr(call.get(), ':') : nullptr;
        unsigned line = 0;
        if (colon)
            std::from_chars(colon + 1, colon + strlen(colon), line);
        if (!line)
            break;
        calls.push_back({std::string(call.get(), colon - call.get()), line});
    }
    return calls;
}

RecordingInfo info_of(const perfx_profileme_report& report,
                      const perfx_profileme_recording& recording) {
    const auto hardware = std::count_if(report.events.begin(), report.events.end(),
                                        [](const auto& event) { return event.is_hardware; });
    const Grouping grouping = report.options.grouping;
    const bool can_find = recording.can_find_source;
    const auto& ops = report.ops;
    return {recording.lost,
            or_empty(recording.throttling),
            hardware > 1,
            can_find || (grouping != Grouping::instruction && grouping != Grouping::line),
            [&ops, can_find](const Site& site) {
                unsigned line = 0;
                const OwnedText path(site.instruction && can_find
                                         ? ops.source(site.place.file, site.address, &line)
                                         : nullptr,
                                     std::free);
                return path && line ? std::optional(SourceLine{path.get(), line}) : std::nullopt;
            },
            [&ops, can_find](const Site& site) {
                return site.instruction && can_find ? inlined_calls(ops, site)
                                                    : std::vector<SourceLine>();
            }};
}

std::string render(const perfx_profileme_report& report,
                   const perfx_profileme_recording& recording) {
    check(report, recording);
    check_samples(report.profile, recording);
    if (report.options.data)
        check_addresses(report.profile, recording);

    const RecordingInfo info = info_of(report, recording);
    Analysis analysis = analyse(report.profile, info, report.options);
    if (analysis.sections.empty()) {
        throw Error(fmt::format("No sampled function{} matches '{}'.",
                                report.options.data ? " with a load or store" : "",
                                printable(report.options.symbols.text())));
    }
    for (const auto& event : report.events)
        if (event.is_profileme && !event.number)
            analysis.notes.push_back("Left out " + event.name + ", which has no raw records.");

    return report.json ? report_json(analysis, info.find_source)
                       : report_text(analysis, info.find_source);
}

DiffSide side_of(const perfx_profileme_report& report, const perfx_profileme_recording& recording) {
    check(report, recording);
    check_samples(report.profile, recording);
    for (const Section* section : report.profile.sections()) {
        if (has_time(*section)) {
            return {{report.profile, *section},
                    or_empty(recording.path),
                    recording_notes(report.profile, info_of(report, recording))};
        }
    }
    throw Error(name_of(recording) +
                " has no event that measures time. Record with 'perf profileme record'.");
}

std::string render_diff(const perfx_profileme_report& report, const DiffSide& before,
                        const DiffSide& after) {
    if (before.section.event.filters != after.section.event.filters) {
        throw Error(fmt::format(
            "{} and {} cannot be compared, since their events, {} and {}, kept different samples. "
            "Record both with the same command, as the same user.",
            printable(before.path), printable(after.path), printable(before.section.event.name),
            printable(after.section.event.name)));
    }
    const Comparison comparison =
        compare(before, after, report.options.symbols, report.options.top);
    if (comparison.functions.empty()) {
        throw Error(fmt::format("No sampled function matches '{}'.",
                                printable(report.options.symbols.text())));
    }
    return report.json ? diff_json(comparison, before, after)
                       : diff_text(comparison, before, after);
}

void write(const std::string& text, FILE* out) {
    if (fwrite(text.data(), 1, text.size(), out) != text.size() || fflush(out)) {
        const int code = errno ? errno : EIO;
        throw Error(fmt::format("Cannot write the report: {}.", strerror(code)), code);
    }
}

}  // namespace

perfx_profileme_report* perfx_profileme_report__new(const perfx_profileme_options* options,
                                                    const perfx_profileme_code_ops* ops) {
    return guarded([&] {
        auto report = std::make_unique<perfx_profileme_report>();
        report->ops = *ops;
        report->json = options->json;
        report->options = options_of(*options);
        Profile::Details details{report->options.grouping == Grouping::thread};
        if (options->data) {
            details.pages = [&symbols = report->options.symbols](const Function& function) {
                return symbols.matches(function);
            };
        }
        report->profile.keep(std::move(details));
        return report.release();
    });
}

void perfx_profileme_report__delete(perfx_profileme_report* report) { delete report; }

int perfx_profileme_report__add_event(perfx_profileme_report* report, const char* name,
                                      const perf_event_attr* attr, bool is_profileme) {
    return guarded([&] {
        const auto event = event_of(*attr);
        std::optional<std::size_t> number;
        if (is_profileme && event && attr->sample_type & PERF_SAMPLE_RAW) {
            number = report->profile.add_event({or_empty(name), filters_of(*attr, *event),
                                                (attr->sample_type & PERF_SAMPLE_ADDR) != 0,
                                                (attr->sample_type & PERF_SAMPLE_CALLCHAIN) != 0});
        }
        const bool lacks_periods = attr->freq && !(attr->sample_type & PERF_SAMPLE_PERIOD);
        report->events.push_back(
            {or_empty(name), is_profileme, event.has_value(), lacks_periods, number});
    });
}

int perfx_profileme_report__add_sample(perfx_profileme_report* report, size_t event,
                                       const perfx_profileme_sample* sample) {
    return guarded([&] {
        const auto& known = report->events.at(event);
        if (sample->raw_size && known.lacks_periods)
            throw Error("The samples have no periods: record without --no-period, or with -c.");
        if (const auto number = known.number) {
            if (perfx_profileme_time_is_marked(sample->raw, sample->raw_size)) {
                throw Error(
                    "This recording came from 'perf inject --by-time', which keeps only time. Give "
                    "the original, or use 'perf report'.");
            }
            CallbackLocator locator(report->ops, sample->context);
            report->profile.add_sample(
                *number, {static_cast<const std::byte*>(sample->raw), sample->raw_size},
                context_of(*sample), locator);
        }
    });
}

int perfx_profileme_report__check(perfx_profileme_report* report,
                                  const perfx_profileme_recording* recording) {
    return guarded([&] { check(*report, *recording); });
}

int perfx_profileme_report__print(perfx_profileme_report* report,
                                  const perfx_profileme_recording* recording, FILE* out) {
    return guarded([&] { write(render(*report, *recording), out); });
}

int perfx_profileme_report__print_diff(perfx_profileme_report* const reports[2],
                                       const perfx_profileme_recording recordings[2], FILE* out) {
    return guarded([&] {
        const DiffSide before = side_of(*reports[0], recordings[0]);
        write(render_diff(*reports[1], before, side_of(*reports[1], recordings[1])), out);
    });
}
