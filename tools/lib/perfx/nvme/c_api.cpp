// SPDX-License-Identifier: GPL-2.0
// The C interface, which nvme.h documents.
#include "perfx/nvme/nvme.h"

#include <cerrno>
#include <cstring>

#include "perfx/base/perf-data/clock.hpp"
#include "perfx/nvme/counting/cells.hpp"
#include "perfx/nvme/drive/libnvme_device.hpp"
#include "perfx/nvme/events/globs.hpp"
#include "perfx/nvme/events/listing.hpp"
#include "perfx/nvme/events/metric_rows.hpp"
#include "perfx/nvme/events/metrics.hpp"
#include "perfx/nvme/events/names.hpp"
#include "perfx/nvme/events/text.hpp"
#include "perfx/nvme/recording/recorder.hpp"

using namespace perfx::nvme;
using perfx::guarded;

struct perfx_nvme_session {
    Session impl;
    std::set<unsigned> ocp_named{};  // The drives on which the user named an OCP event.
    std::vector<Listing> listings{};
    bool lists_metrics = false;
    std::optional<Recorder> recorder{};
    std::optional<perfx::PerfClock> clock{};
};

namespace {

void require_libnvme() {
    if (!built_with_libnvme()) {
        throw ParseError{"NVMe events are unavailable: perf was built without libnvme",
                         "Install libnvme-dev or libnvme-devel, version 1 (libnvme 3 will not do), "
                         "and build without NO_LIBNVME=1"};
    }
}

const char* c_string(const std::optional<std::string>& text) {
    return text ? text->c_str() : nullptr;
}

int add_rows(const std::vector<Row>& rows, perfx_nvme_row_fn add, void* context) {
    for (const Row& row : rows) {
        const Event& event = row.spec.event;
        const perfx_nvme_row c_row{
            .attr = {row.drive, event.config(), row.spec.config1(), row.metric},
            .label = c_string(row.label),
            .metric_id = c_string(row.metric_id),
            .unit = event.unit,
            .scale = static_cast<double>(event.scale),
            .cpu = row.cpu ? static_cast<int>(*row.cpu) : -1,
            .interval_ms = row.interval_ms,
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
    std::erase_if(drives, [](const Controller& drive) { return drive.is_discovery(); });
    return drives;
}

int print_listing(const Listing& each, perfx_nvme_listing_fn print, void* context) {
    const perfx_nvme_listing listing{each.event->name,        each.pmu.c_str(),
                                     each.event->description, each.long_description.c_str(),
                                     each.scale_unit.c_str(), each.encoding.c_str(),
                                     each.deprecated};
    return print(context, &listing);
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
        const bool glob = has_event_glob(head, terms);
        if (!glob && !is_nvme_event(head, terms))
            return -ENOENT;
        require_libnvme();
        if (glob)
            return add_rows(glob_rows(session->impl, head, terms), add, context);
        for (const Metric& metric : metrics())
            if (equal_ignoring_case(head, metric.name))
                throw ParseError{std::string(metric.name) + " is a metric",
                                 std::string("Use -M ") + metric.name};
        const Request request = parse_request(head, terms);
        const auto rows = rows_for(request, session->impl.controllers(), session->impl.host());
        for (const Row& row : rows)
            if (row.spec.event.log == Log::ocp)
                session->ocp_named.insert(row.drive);
        return add_rows(rows, add, context);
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
        return add_rows(metric_rows(session->impl, ours, session->ocp_named), add, context);
    });
}

int perfx_nvme_session__prepare_list(perfx_nvme_session* session, const char* const* words,
                                     size_t nr_words, const char* pmu_glob,
                                     perfx_nvme_drive_fn found) {
    return guarded([&] {
        const Wanted wanted = wanted_by({words, words + nr_words});
        if (wanted.events.empty() && !wanted.metrics)
            return 0;
        auto drives = listable_drives(session->impl);
        session->lists_metrics = wanted.metrics && !drives.empty();
        std::erase_if(drives, [&](const Controller& drive) {
            return wanted.events.empty() ||
                   (pmu_glob && !matches_glob(pmu_glob, "nvme_" + drive.name()));
        });
        session->listings = list_events(session->impl, drives, wanted.events);
        for (const Controller& drive : drives)
            if (const int error = found(drive.number, static_cast<unsigned>(wanted.events.size())))
                return error;
        return 0;
    });
}

int perfx_nvme_session__list_events(perfx_nvme_session* session, unsigned int drive,
                                    perfx_nvme_listing_fn print, void* context) {
    for (const Listing& each : session->listings)
        if (const int error = each.drive == drive ? print_listing(each, print, context) : 0)
            return error;
    return 0;
}

int perfx_nvme_session__list_metrics(perfx_nvme_session* session, perfx_nvme_listing_fn print,
                                     void* context) {
    return guarded([&] {
        for (const Metric& metric : session->lists_metrics ? metrics() : std::span<Metric>()) {
            const std::string unit = std::string("1") + metric.unit;
            const std::string expression = expression_of(metric);
            const perfx_nvme_listing listing{metric.name, metric.group, metric.description,
                                             nullptr,     unit.c_str(), expression.c_str(),
                                             false};
            if (const int error = print(context, &listing))
                return error;
        }
        return 0;
    });
}

bool perfx_nvme_is_drive_word(const char* word) {
    return guarded([&] { return is_drive_word(word); }) == 1;
}

int perfx_nvme_session__list_drive(perfx_nvme_session* session, const char* name,
                                   perfx_nvme_listing_fn print, void* context) {
    return guarded([&] {
        require_libnvme();
        const auto drives =
            select_drives(listable_drives(session->impl), name, session->impl.host());
        for (const Listing& each : list_events(session->impl, drives, wanted_by({}).events))
            if (const int error = print_listing(each, print, context))
                return error;
        return 0;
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
    if (session->recorder)
        session->recorder->remove(key);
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

int perfx_nvme_session__start(perfx_nvme_session* session) {
    return guarded([&] { session->recorder ? session->recorder->start() : session->impl.start(); });
}

void perfx_nvme_session__set_enabled(perfx_nvme_session* session, const void* key, bool enabled) {
    if (session->recorder)
        session->recorder->set_enabled(key, enabled);
    else
        session->impl.set_enabled(key, enabled);
}

int perfx_nvme_session__apply_enabled(perfx_nvme_session* session) {
    return session->recorder ? 0 : guarded([&] { session->impl.apply_enabled(); });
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

int perfx_nvme_session__record(perfx_nvme_session* session, const void* key,
                               unsigned int interval_ms, int clock) {
    return guarded([&] {
        if (!session->clock)
            session->clock.emplace(clock < 0 ? std::nullopt : std::optional(clock));
        Recorder& recorder =
            session->recorder ? *session->recorder : session->recorder.emplace(session->impl);
        recorder.add(key, std::chrono::milliseconds(interval_ms));
        return recorder.descriptor();
    });
}

int perfx_nvme_session__take_readings(perfx_nvme_session* session, bool last,
                                      perfx_nvme_reading_fn write, void* context) {
    return guarded([&] {
        if (!session->recorder || !session->clock)
            return 0;
        const auto readings = last ? session->recorder->finish() : session->recorder->take();
        const auto now = readings.empty() ? perfx::PerfClock::Now() : session->clock->now();
        for (const Recorded& each : readings)
            if (const int error = write(context, each.key, now.convert(each.time), each.value))
                return error;
        return 0;
    });
}

int perfx_nvme_session__repeat_readings(perfx_nvme_session* session) {
    return guarded([&] {
        if (session->recorder)
            session->recorder->repeat();
    });
}

bool perfx_nvme_is_gauge(const perfx_nvme_attr* attr) {
    return guarded([&] { return Spec::decode(attr->config, attr->config1).is_gauge(); }) == 1;
}

bool perfx_nvme_metric_cell(const perfx_nvme_attr* attr, const perfx_nvme_evaluator* evaluator,
                            perfx_nvme_style style, perfx_nvme_cell* result) {
    const int found = guarded([&] {
        const auto cell = metric_cell(*attr, *evaluator, style);
        if (cell) {
            *result = {cell->format, {}, cell->value};
            cell->title.copy(result->title, sizeof(result->title) - 1);
        }
        return cell.has_value();
    });
    return found == 1;
}
