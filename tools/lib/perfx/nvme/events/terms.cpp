// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/events/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "perfx/nvme/drive/host.hpp"
#include "perfx/nvme/events/text.hpp"

extern "C" {
#include "perf/util/levenshtein.h"
}

namespace perfx::nvme {
namespace {

constexpr const char* kTermsHelp =
    "valid terms: an event's name, event=, config=, lifetime, nsid=, endgid=, serial=, name=, "
    "metric-id=, cpu=, interval=";
constexpr uint64_t kLongestIntervalMs = 24 * 60 * 60 * 1000ULL;

// The event with the nearest name, if at most two edits away. Swapping two letters counts as two.
const Event* nearest_event(std::string_view word) {
    const Event* nearest = nullptr;
    const std::string lowered = lower_case(word);
    int least = 3;
    for (const Event& event : events()) {
        const int distance = levenshtein(lowered.c_str(), event.name, 2, 1, 1, 1);
        if (distance < least) {
            least = distance;
            nearest = &event;
        }
    }
    return nearest;
}

std::string help_for(std::string_view word, const char* otherwise) {
    const Event* event = nearest_event(word);
    return event ? std::string("Did you mean '") + event->name + "'?" : otherwise;
}

bool is_flag(const Term& term) { return !term.text && !term.number; }

// perf's lexer drops the first slash of /dev/nvme0/EVENT/, and takes nvme0 for a term.
bool is_device_path(std::string_view head, std::span<const Term> terms) {
    return head == "dev" && terms.size() == 1 &&
           (terms[0].name.starts_with("nvme") || terms[0].name == "disk");
}

class Parser {
public:
    Request parse(std::string_view head, std::span<const Term> terms) {
        if (is_device_path(head, terms)) {
            throw ParseError{"a path cannot name a drive here, as '/' begins an event's terms",
                             "Write its last part alone, as in nvme0n1/smart_temperature/"};
        }
        if (const Event* event = find_event(head))
            event_ = *event;
        else if (nearest_event(head))
            throw ParseError{"unknown nvme event '" + std::string(head) + "'", help_for(head, "")};
        else
            request_.drives = head;

        for (const Term& term : terms) {
            index_++;
            apply(term);
        }
        if (!event_) {
            throw ParseError{"missing nvme event or config term",
                             "For example: nvme0/smart_temperature/"};
        }
        request_.spec.event = *event_;
        check_scope(terms);
        return request_;
    }

private:
    void apply(const Term& term) {
        Spec& spec = request_.spec;
        const std::string& name = term.name;
        if (name == "event" || name == "config" || find_event(name))
            set_event(term);
        else if (name == "lifetime")
            spec.lifetime = is_flag(term) || number(term, 0, 1) == 1;
        else if (name == "nsid")
            spec.nsid = static_cast<uint32_t>(number(term, 1, kAllNamespaces) % kAllNamespaces);
        else if (name == "endgid")
            spec.endgid = static_cast<uint16_t>(number(term, 1, UINT16_MAX));
        else if (name == "cpu")
            request_.cpu = static_cast<unsigned>(number(term, 0, INT32_MAX));
        else if (name == "interval")
            request_.interval_ms = static_cast<unsigned>(number(term, 1, kLongestIntervalMs));
        else if (name == "period" || name == "freq")
            unexpected(term, "", "interval=MS sets how often perf record reads a drive");
        else if (name == "serial")
            request_.serial = text(term);
        else if (name == "name")
            request_.name = text(term);
        else if (name == "metric-id")
            request_.metric_id = text(term);
        else
            unexpected(term, "", help_for(name, kTermsHelp));
        if (!seen_.insert(name).second)
            unexpected(term, ": it is given twice");
    }

    void set_event(const Term& term) {
        if (event_)
            unexpected(term, ": the event is already named", "Name one event between the slashes");
        if (const Event* event = find_event(term.name)) {
            if (!is_flag(term))
                unexpected(term, ": an event's name takes no value");
            event_ = *event;
        } else if (term.name == "event" && !term.number) {
            const std::string name = text(term);
            const Event* named = find_event(name);
            if (!named) {
                fail("unexpected nvme event term 'event=" + name + "': no such event",
                     help_for(name, "'perf list nvme' shows the events"));
            }
            event_ = *named;
        } else {
            set_config(number(term, 0, UINT64_MAX));
        }
    }

    void set_config(uint64_t config) {
        try {
            event_ = event_from_config(config);
        } catch (const std::invalid_argument& error) {
            fail(fmt::format("invalid nvme config {:#x}: {}", config, error.what()),
                 "config is log << 24 | width << 16 | offset; see 'man perf-nvme'");
        }
    }

    void check_scope(std::span<const Term> terms) {
        const Spec& spec = request_.spec;
        const LogInfo& log = info(spec.event.log);
        index_ = -1;
        for (const Term& term : terms) {
            index_++;
            const std::string of_log = std::string(": the ") + log.title + " log is not kept per ";
            if (term.name == "nsid" && spec.nsid != 0 && !log.takes_nsid)
                unexpected(term, of_log + "namespace");
            if (term.name == "endgid" && !log.takes_endgid)
                unexpected(term, of_log + "endurance group");
            if (term.name == "endgid" && spec.nsid != 0)
                unexpected(term, ": nsid= already chooses the namespace's endurance group");
        }
    }

    uint64_t number(const Term& term, uint64_t least, uint64_t most) const {
        if (!term.number || *term.number < least || *term.number > most) {
            const auto range = most == UINT64_MAX ? "" : fmt::format(" from {} to {}", least, most);
            fail("nvme event term '" + term.name + "' takes a number" + range);
        }
        return term.number.value_or(0);
    }

    std::string text(const Term& term) const {
        if (is_flag(term))
            fail("nvme event term '" + term.name + "' needs a value");
        return term.text.value_or(std::to_string(term.number.value_or(0)));
    }

    [[noreturn]] void unexpected(const Term& term, const std::string& why,
                                 const std::string& help = "") const {
        fail("unexpected nvme event term '" + term.name + "'" + why, help);
    }

    [[noreturn]] void fail(const std::string& message, const std::string& help = "") const {
        throw ParseError{message, help, index_};
    }

    Request request_;
    std::optional<Event> event_;
    std::set<std::string> seen_;
    int index_ = -1;
};

}  // namespace

std::string Request::canonical_terms() const {
    std::string terms = spec.event.term();
    if (spec.lifetime)
        terms += ",lifetime";
    if (spec.nsid != 0)
        terms += ",nsid=" + std::to_string(spec.nsid);
    if (spec.endgid != 0)
        terms += ",endgid=" + std::to_string(spec.endgid);
    return terms;
}

bool is_nvme_event(std::string_view head, std::span<const Term> terms) {
    return equal_ignoring_case(head.substr(0, 4), "nvme") || nearest_event(head) ||
           is_device_path(head, terms) || std::ranges::any_of(terms, [](const Term& term) {
               return nearest_event(term.name == "event" ? term.text.value_or("") : term.name);
           });
}

Request parse_request(std::string_view head, std::span<const Term> terms) {
    return Parser().parse(head, terms);
}

}  // namespace perfx::nvme
