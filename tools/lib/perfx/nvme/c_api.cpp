// SPDX-License-Identifier: GPL-2.0
// The C interface, which nvme.h documents.
#include "perfx/nvme/nvme.h"

#include <cerrno>
#include <cstring>

#include "perfx/nvme/counting/cells.hpp"
#include "perfx/nvme/drive/libnvme_device.hpp"
#include "perfx/nvme/events/listing.hpp"
#include "perfx/nvme/events/metrics.hpp"
#include "perfx/nvme/events/text.hpp"

using namespace perfx::nvme;
using perfx::guarded;

struct perfx_nvme_session {
    Session impl;
    std::set<unsigned> ocp_named{};  // The drives on which the user named an OCP event.
};

namespace {

void require_libnvme() {
    if (!built_with_libnvme()) {
        throw ParseError{"NVMe events are unavailable: perf was built without libnvme",
                         "Install libnvme-dev or libnvme-devel, and build without NO_LIBNVME=1"};
    }
}

const char* c_string(const std::optional<std::string>& text) {
    return text ? text->c_str() : nullptr;
}

int add_rows(const std::vector<Row>& rows, const Request& request, perfx_nvme_row_fn add,
             void* context) {
    for (const Row& row : rows) {
        const Event& event = row.spec.event;
        const perfx_nvme_row c_row{
            .attr = {row.drive, event.config(), row.spec.config1(), row.metric},
            .label = c_string(row.label),
            .metric_id = c_string(request.metric_id),
            .unit = event.unit,
            .scale = static_cast<double>(event.scale),
            .cpu = request.cpu ? static_cast<int>(*request.cpu) : -1,
        };
        if (const int error = add(context, &c_row))
            return error;
    }
    return 0;
}

std::vector<Controller> listable_drives(Session& session) {
    std::vector<Controller> drives;
    if (built_with_libnvme())
        drives = session.controllers();
    std::erase_if(drives, [](const Controller& drive) { return drive.cntrltype == "discovery"; });
    return drives;
}

}  // namespace

perfx_nvme_session* perfx_nvme_session__new(const char* sysfs, perfx_nvme_message_fn print) {
    const auto handler = [print](Level level, const std::string& text) {
        print(level == Level::warning, text.c_str());
    };
    return guarded([&] { return new perfx_nvme_session{Session(linux_host(sysfs), handler)}; });
}

void perfx_nvme_session__delete(perfx_nvme_session* session) { delete session; }

perfx_nvme_error perfx_nvme_last_parse_error(void) {
    const auto* error = dynamic_cast<const ParseError*>(perfx::last_failure());
    return {perfx_last_error(), error && !error->help.empty() ? error->help.c_str() : nullptr,
            error ? error->term : -1};
}

int perfx_nvme_session__parse_event(perfx_nvme_session* session, const char* head,
                                    const perfx_nvme_term* c_terms, size_t nr_terms,
                                    perfx_nvme_row_fn add, void* context) {
    return guarded([&] {
        std::vector<Term> terms;
        for (const perfx_nvme_term& c_term : std::span(c_terms, nr_terms)) {
            Term& term = terms.emplace_back(Term{c_term.name});
            if (c_term.text)
                term.text = c_term.text;
            if (c_term.has_number)
                term.number = c_term.number;
        }
        if (!is_nvme_event(head, terms))
            return -ENOENT;
        require_libnvme();
        for (const Metric& metric : metrics())
            if (equal_ignoring_case(head, metric.name))
                throw ParseError{std::string(metric.name) + " is a metric",
                                 std::string("Use -M ") + metric.name};
        const Request request = parse_request(head, terms);
        const auto rows = rows_for(request, session->impl.controllers(), session->impl.host());
        for (const Row& row : rows)
            if (row.spec.event.log == Log::ocp)
                session->ocp_named.insert(row.drive);
        return add_rows(rows, request, add, context);
    });
}

int perfx_nvme_session__parse_metrics(perfx_nvme_session* session, char* list,
                                      perfx_nvme_row_fn add, void* context) {
    return guarded([&] {
        std::vector<std::string> ours;
        std::string others;
        std::string copy = list;
        for (char* rest = copy.data(); const char* item = strsep(&rest, ",");)
            if (is_nvme_metric(item))
                ours.emplace_back(item);
            else
                others += (others.empty() ? "" : ",") + std::string(item);
        if (ours.empty())
            return 0;
        require_libnvme();
        list[others.copy(list, others.size())] = '\0';
        return add_rows(metric_rows(session->impl, ours, session->ocp_named), {}, add, context);
    });
}

int perfx_nvme_session__list_events(perfx_nvme_session* session, const perfx_nvme_lister* lister) {
    return guarded([&] {
        std::vector<const Event*> wanted;
        for (const Event& event : events())
            if (lister->wants_name(lister->context, event.name))
                wanted.push_back(&event);
        if (wanted.empty())
            return;
        auto drives = listable_drives(session->impl);
        std::erase_if(drives, [&](const Controller& drive) {
            return !lister->wants_pmu(lister->context, ("nvme_" + drive.name()).c_str());
        });
        for (const Listing& each : list_events(session->impl, drives, wanted)) {
            const perfx_nvme_listing listing{each.event->name,        each.pmu.c_str(),
                                             each.event->description, each.long_description.c_str(),
                                             each.scale_unit.c_str(), each.encoding.c_str(),
                                             each.deprecated};
            lister->print(lister->context, &listing);
        }
    });
}

int perfx_nvme_session__list_metrics(perfx_nvme_session* session, const perfx_nvme_lister* lister) {
    return guarded([&] {
        for (const Metric& metric : metrics()) {
            if (!lister->wants_name(lister->context, metric.name) ||
                listable_drives(session->impl).empty())
                continue;
            const std::string unit = std::string("1") + metric.unit;
            const perfx_nvme_listing listing{metric.name, nullptr,      metric.description,
                                             nullptr,     unit.c_str(), metric.expression,
                                             false};
            lister->print(lister->context, &listing);
        }
    });
}

void perfx_nvme_session__set_interval(perfx_nvme_session* session, unsigned int ms) {
    session->impl.set_interval(std::chrono::milliseconds(ms));
}

int perfx_nvme_session__add(perfx_nvme_session* session, const void* key,
                            const perfx_nvme_attr* attr) {
    return guarded([&] {
        require_libnvme();
        session->impl.add(key, attr->drive, Spec::decode(attr->config, attr->config1));
    });
}

bool perfx_nvme_session__remove(perfx_nvme_session* session, const void* key) {
    return session->impl.remove(key) && session->impl.empty();
}

int perfx_nvme_session__open(perfx_nvme_session* session, bool only_nvme) {
    return guarded([&] { session->impl.open(only_nvme); });
}

int perfx_nvme_session__take_open_result(perfx_nvme_session* session, const void* key) {
    return guarded([&] {
        const auto result = session->impl.take_open_result(key);
        if (result && result->error != 0)
            throw perfx::Error(result->reason, result->error);
        return result ? 0 : -ENOENT;
    });
}

void perfx_nvme_session__start(perfx_nvme_session* session) { session->impl.start(); }

void perfx_nvme_session__set_enabled(perfx_nvme_session* session, const void* key, bool enabled) {
    session->impl.set_enabled(key, enabled);
}

int perfx_nvme_session__apply_enabled(perfx_nvme_session* session) {
    return guarded([&] { session->impl.apply_enabled(); });
}

void perfx_nvme_session__finish(perfx_nvme_session* session) { session->impl.finish(); }

int perfx_nvme_session__sample(perfx_nvme_session* session, bool last, unsigned int* waited_ms) {
    return guarded([&] { *waited_ms = session->impl.sample(last) / std::chrono::milliseconds(1); });
}

perfx_nvme_count perfx_nvme_session__total(perfx_nvme_session* session, const void* key) {
    const Count total = session->impl.total(key);
    return {total.value, total.nanoseconds};
}

uint64_t perfx_nvme_session__summary(perfx_nvme_session* session, const void* key) {
    return session->impl.summary(key).value;
}

void perfx_nvme_print_csv_field(FILE* output, const char* text, const char* separator) {
    guarded([&] { std::fputs(csv_field(text, separator).c_str(), output); });
}

bool perfx_nvme_metric_cell(const perfx_nvme_measure* own, const perfx_nvme_measure* previous,
                            perfx_nvme_style style, perfx_nvme_cell* result) {
    const int found = guarded([&] {
        const auto cell = metric_cell(*own, previous, style);
        if (cell) {
            *result = {cell->format, {}, cell->value};
            cell->title.copy(result->title, sizeof(result->title) - 1);
        }
        return cell.has_value();
    });
    return found == 1;
}
