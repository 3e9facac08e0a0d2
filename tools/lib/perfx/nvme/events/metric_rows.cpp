// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/metric_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "perfx/nvme/events/metrics.hpp"
#include "perfx/nvme/events/names.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

// The search for the source of one metric on one drive.
struct Search {
    size_t source = 0;  // The index of the one to try next, or of the one found.
    bool done = false;
    std::string omission{};  // Why there is none.
};

using Searches = std::map<std::pair<unsigned, const Metric*>, Search>;

std::vector<const Metric*> metrics_named(const std::string& name) {
    std::vector<const Metric*> named;
    std::string help;
    std::string_view group;
    for (const Metric& metric : metrics()) {
        if (equal_ignoring_case(name, metric.name) || equal_ignoring_case(name, metric.group))
            named.push_back(&metric);
        if (std::exchange(group, metric.group) != metric.group)
            help += fmt::format("{}The group '{}' has:", help.empty() ? "" : "\n", group);
        help += fmt::format("\n  {}", metric.name);
    }
    if (named.empty())
        throw ParseError{"Cannot find metric or group `" + name + "'", help};
    return named;
}

// A metric that always gets rows takes its last source unseen: they then say what is missing.
void move_to(Search& search, const Metric& metric, size_t source) {
    const size_t last = metric.sources.size() - 1;
    search.source = std::min(source, last);
    search.done = metric.title_if_omitted ? source > last : source >= last;
    if (search.done && metric.title_if_omitted)
        search.omission = metric.why_no_source;
}

Searches begin_searches(Session& session, const std::vector<std::string>& items) {
    Searches searches;
    for (const std::string& item : items) {
        const size_t colon = item.find(':');
        const auto named = metrics_named(item.substr(0, colon));
        const std::string drives = colon == item.npos ? "" : item.substr(colon + 1);
        for (const Controller& drive : select_drives(session.controllers(), drives, session.host()))
            for (const Metric* metric : named)
                move_to(searches[{drive.number, metric}], *metric, 0);
    }
    return searches;
}

Log log_to_try(const Metric& metric, const Search& search) {
    return find_event(metric.sources[search.source].event)->log;
}

void advance(Search& search, const Metric& metric, const Reading& reading) {
    const bool lacking =
        std::ranges::any_of(operands_of(metric.sources[search.source]), [&](const Operand& each) {
            return each.spec.event.log == reading.page_id.log && reading.lacks(each.spec.event);
        });
    if (lacking) {
        move_to(search, metric, search.source + 1);
    } else if (reading.failure.fault == Fault::none) {
        search.done = true;
    } else {
        move_to(search, metric, metric.sources.size());
        if (metric.title_if_omitted)
            search.omission = reading.failure.reason;
    }
}

// Each round asks all drives at once. A drive is asked for a log once, and only if it is needed.
void run_searches(Session& session, Searches& searches, const std::set<unsigned>& ocp_named) {
    std::map<std::pair<unsigned, Log>, Reading> known;
    while (true) {
        std::map<unsigned, std::vector<PageRequest>> requests;
        for (auto& [key, search] : searches) {
            const auto [drive, metric] = key;
            while (!search.done && known.contains({drive, log_to_try(*metric, search)}))
                advance(search, *metric, known.at({drive, log_to_try(*metric, search)}));
            if (search.done)
                continue;
            const PageId page{log_to_try(*metric, search)};
            const bool named = page.log == Log::ocp && ocp_named.contains(drive);
            if (std::ranges::count(requests[drive], page, &PageRequest::page_id) == 0)
                requests[drive].push_back({page, named ? Purpose::count : Purpose::probe});
        }
        if (requests.empty())
            return;
        for (const auto& [drive, readings] : session.probe(requests))
            for (const Reading& reading : readings)
                known.insert({{drive, reading.page_id.log}, reading});
    }
}

// Metrics share the rows of their events, and no two are printed beside the same event.
Row& row_for(std::vector<Row>& rows, unsigned drive, const Spec& spec) {
    const std::string label = label_of(drive, spec);
    for (auto row = rows.rbegin(); row != rows.rend() && row->drive == drive; ++row)
        if (row->label == label)
            return *row;
    return rows.emplace_back(Row{drive, spec, label});
}

void add_rows(std::vector<Row>& rows, unsigned drive, const Metric& metric, const Source& source) {
    for (const Operand& operand : operands_of(source))
        if (operand.id != source.event)
            row_for(rows, drive, operand.spec);
    row_for(rows, drive, Spec{*find_event(source.event)}).metric =
        static_cast<unsigned>(&metric - metrics().data() + 1);
}

}  // namespace

std::vector<Row> metric_rows(Session& session, const std::vector<std::string>& items,
                             const std::set<unsigned>& ocp_named) {
    Searches searches = begin_searches(session, items);
    run_searches(session, searches, ocp_named);
    std::vector<Row> rows;
    std::vector<std::string> omissions;
    for (const auto& [key, search] : searches) {
        const auto [drive, metric] = key;
        if (search.omission.empty())
            add_rows(rows, drive, *metric, metric->sources[search.source]);
        else
            omissions.push_back(
                fmt::format("nvme{}: no {}: {}", drive, metric->title_if_omitted, search.omission));
    }
    if (rows.empty() && !omissions.empty())
        throw ParseError{omissions.front()};
    for (const std::string& omission : omissions)
        session.print_once(Level::note, omission);
    return rows;
}

}  // namespace perfx::nvme
