// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/globs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "perfx/nvme/events/listing.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

std::vector<const Event*> events_matching(const std::string& glob) {
    std::vector<const Event*> matching;
    for (const Event& event : events())
        if (matches_glob(glob, event.name))
            matching.push_back(&event);
    return matching;
}

// Where no drive is named, a glob must begin as an NVMe event does: '*' is not ours to take.
bool begins_as_an_event(const std::string& word) {
    constexpr size_t kShortestPrefix = 3;
    return is_glob(word) && !is_glob(word.substr(0, kShortestPrefix)) &&
           !events_matching(word).empty();
}

// The word that is the glob, or null.
std::string* find_glob(std::string& head, std::vector<Term>& terms) {
    if (begins_as_an_event(head))
        return &head;
    for (Term& term : terms) {
        std::string& word = term.name == "event" && term.text ? *term.text : term.name;
        if (begins_as_an_event(word) || (is_glob(word) && lower_case(head).starts_with("nvme")))
            return &word;
    }
    return nullptr;
}

}  // namespace

bool has_event_glob(const std::string& head, std::span<const Term> terms) {
    std::string head_copy = head;
    std::vector terms_copy(terms.begin(), terms.end());
    return find_glob(head_copy, terms_copy) != nullptr;
}

std::vector<Row> glob_rows(Session& session, const std::string& head, std::span<const Term> terms) {
    std::string head_copy = head;
    std::vector terms_copy(terms.begin(), terms.end());
    std::string& word = *find_glob(head_copy, terms_copy);
    const std::string glob = word;
    const auto matching = events_matching(glob);
    if (matching.empty())
        throw ParseError{"no nvme event matches '" + glob + "'",
                         "'perf list nvme' shows the events"};

    std::vector<Row> rows;
    for (const Event* event : matching) {
        word = event->name;
        const Request request = parse_request(head_copy, terms_copy);
        if (request.name || request.metric_id)
            throw ParseError{"name= and metric-id= take one event, not the glob '" + glob + "'"};
        for (Row& row : rows_for(request, session.controllers(), session.host())) {
            row.label = label_of(row.drive, row.spec);
            rows.push_back(row);
        }
    }

    auto drives = session.controllers();
    std::erase_if(drives, [&](const Controller& drive) {
        return std::ranges::count(rows, drive.number, &Row::drive) == 0;
    });
    std::set<std::pair<unsigned, uint64_t>> lacking;
    const PageId scope = rows.empty() ? PageId{} : rows.front().spec.page_id();
    for (const Listing& listing : list_events(session, drives, matching, scope)) {
        // Counting an OCP event asks for that log even if it is not advertised.
        if (listing.event->log == Log::ocp && listing.failure.fault == Fault::unavailable) {
            throw ParseError{fmt::format("cannot tell which events match '{}': nvme{}: {}", glob,
                                         listing.drive, listing.failure.reason)};
        }
        if (listing.deprecated)
            lacking.emplace(listing.drive, listing.event->config());
    }
    std::erase_if(rows, [&](const Row& row) {
        return lacking.contains({row.drive, row.spec.event.config()});
    });
    if (rows.empty()) {
        throw ParseError{"the drives advertise no event that matches '" + glob + "'",
                         "'perf list nvme' shows the events of each drive"};
    }
    return rows;
}

}  // namespace perfx::nvme
