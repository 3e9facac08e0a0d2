// SPDX-License-Identifier: GPL-2.0
// The C interface. No exception leaves this file.
#include "perfx/nvme/nvme.h"

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <system_error>

#include "perfx/nvme/counting/cells.hpp"
#include "perfx/nvme/drive/libnvme_port.hpp"
#include "perfx/nvme/events/listing.hpp"
#include "perfx/nvme/events/metrics.hpp"
#include "perfx/nvme/events/text.hpp"

using namespace perfx::nvme;

struct perfx_nvme {
    Session session;
    std::set<unsigned> ocp_named{};
    ParseError error{};
};

namespace {

int fail(perfx_nvme* nvme, int error, const char* message) noexcept {
    try {
        nvme->error = {message};
    } catch (const std::bad_alloc&) {
        nvme->error.message.clear();
    }
    return -error;
}

template <typename Body>
int guarded(perfx_nvme* nvme, Body body) noexcept {
    try {
        return body();
    } catch (ParseError& error) {
        nvme->error = std::move(error);
        return -EINVAL;
    } catch (const std::bad_alloc&) {
        return fail(nvme, ENOMEM, "out of memory");
    } catch (const std::system_error&) {
        return fail(nvme, EAGAIN, "cannot start a thread to read an NVMe drive");
    } catch (const std::exception& error) {
        return fail(nvme, EINVAL, error.what());
    }
}

void require_libnvme() {
    if (!built_with_libnvme()) {
        throw ParseError{"NVMe events are unavailable: perf was built without libnvme",
                         "Install libnvme-dev or libnvme-devel, and build without NO_LIBNVME=1"};
    }
}

const char* c_string(const std::optional<std::string>& text) {
    return text ? text->c_str() : nullptr;
}

int add_rows(const std::vector<Row>& rows, const Request& request, perfx_nvme_row_t add,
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

perfx_nvme_count c_count(Count count) { return {count.value, count.nanoseconds}; }

}  // namespace

perfx_nvme* perfx_nvme_new(const char* sysfs, perfx_nvme_say_t say) try {
    return new perfx_nvme{Session(linux_host(sysfs), [say](Level level, const std::string& text) {
        say(level == Level::warning, text.c_str());
    })};
} catch (const std::bad_alloc&) {
    return nullptr;
}

void perfx_nvme_delete(perfx_nvme* nvme) { delete nvme; }

perfx_nvme_error perfx_nvme_last_error(const perfx_nvme* nvme) {
    const ParseError& error = nvme->error;
    return {error.message.c_str(), error.help.empty() ? nullptr : error.help.c_str(), error.term};
}

int perfx_nvme_parse(perfx_nvme* nvme, const char* head, const perfx_nvme_term* c_terms,
                     size_t nr_terms, perfx_nvme_row_t add, void* context) {
    return guarded(nvme, [&] {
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
        for (const Metric& metric : metrics()) {
            if (same_word(head, metric.name))
                throw ParseError{std::string(metric.name) + " is a metric",
                                 std::string("Use -M ") + metric.name};
        }
        const Request request = parse_request(head, terms);
        const auto rows = rows_for(request, nvme->session.controllers(), nvme->session.host());
        for (const Row& row : rows) {
            if (row.spec.event.log == Log::ocp)
                nvme->ocp_named.insert(row.drive);
        }
        return add_rows(rows, request, add, context);
    });
}

int perfx_nvme_parse_metrics(perfx_nvme* nvme, char* list, perfx_nvme_row_t add, void* context) {
    return guarded(nvme, [&] {
        std::vector<std::string> ours;
        std::string others;
        std::string copy = list;
        for (char* rest = copy.data(); const char* item = strsep(&rest, ",");) {
            if (is_nvme_metric(item))
                ours.emplace_back(item);
            else
                others += (others.empty() ? "" : ",") + std::string(item);
        }
        if (ours.empty())
            return 0;
        require_libnvme();
        list[others.copy(list, others.size())] = '\0';
        return add_rows(metric_rows(nvme->session, ours, nvme->ocp_named), {}, add, context);
    });
}

int perfx_nvme_list_events(perfx_nvme* nvme, const perfx_nvme_lister* lister) {
    return guarded(nvme, [&] {
        std::vector<const Event*> wanted;
        for (const Event& event : events()) {
            if (lister->wants_name(lister->context, event.name))
                wanted.push_back(&event);
        }
        if (wanted.empty())
            return 0;
        auto drives = listable_drives(nvme->session);
        std::erase_if(drives, [&](const Controller& drive) {
            return !lister->wants_pmu(lister->context, ("nvme_" + drive.name()).c_str());
        });
        for (const Listing& each : list_events(nvme->session, drives, wanted)) {
            const perfx_nvme_listing listing{each.event->name,        each.pmu.c_str(),
                                             each.event->description, each.long_description.c_str(),
                                             each.scale_unit.c_str(), each.encoding.c_str(),
                                             each.deprecated};
            lister->print(lister->context, &listing);
        }
        return 0;
    });
}

int perfx_nvme_list_metrics(perfx_nvme* nvme, const perfx_nvme_lister* lister) {
    return guarded(nvme, [&] {
        for (const Metric& metric : metrics()) {
            if (!lister->wants_name(lister->context, metric.name) ||
                listable_drives(nvme->session).empty())
                continue;
            const std::string unit = std::string("1") + metric.unit;
            const perfx_nvme_listing listing{metric.name, nullptr,      metric.description,
                                             nullptr,     unit.c_str(), metric.expression,
                                             false};
            lister->print(lister->context, &listing);
        }
        return 0;
    });
}

void perfx_nvme_set_interval(perfx_nvme* nvme, unsigned int milliseconds) {
    nvme->session.set_interval(std::chrono::milliseconds(milliseconds));
}

int perfx_nvme_add(perfx_nvme* nvme, const void* key, const perfx_nvme_attr* attr) {
    return guarded(nvme, [&] {
        require_libnvme();
        nvme->session.add(key, attr->drive, Spec::decode(attr->config, attr->config1));
        return 0;
    });
}

bool perfx_nvme_remove(perfx_nvme* nvme, const void* key) {
    return nvme->session.remove(key) && nvme->session.empty();
}

int perfx_nvme_open(perfx_nvme* nvme, bool alone) {
    return guarded(nvme, [&] {
        nvme->session.open(alone);
        return 0;
    });
}

int perfx_nvme_take_verdict(perfx_nvme* nvme, const void* key) {
    const auto verdict = nvme->session.take_verdict(key);
    return verdict ? fail(nvme, verdict->error, verdict->reason.c_str()) : -ENOENT;
}

void perfx_nvme_start(perfx_nvme* nvme) { nvme->session.start(); }

void perfx_nvme_set_enabled(perfx_nvme* nvme, const void* key, bool enabled) {
    nvme->session.set_enabled(key, enabled);
}

int perfx_nvme_settle(perfx_nvme* nvme) {
    return guarded(nvme, [&] {
        nvme->session.settle();
        return 0;
    });
}

void perfx_nvme_finish(perfx_nvme* nvme) { nvme->session.finish(); }

int perfx_nvme_sample(perfx_nvme* nvme, bool last, unsigned int* waited_milliseconds) {
    return guarded(nvme, [&] {
        *waited_milliseconds = nvme->session.sample(last) / std::chrono::milliseconds(1);
        return 0;
    });
}

perfx_nvme_count perfx_nvme_total(perfx_nvme* nvme, const void* key) {
    return c_count(nvme->session.total(key));
}

perfx_nvme_count perfx_nvme_summary(perfx_nvme* nvme, const void* key) {
    return c_count(nvme->session.summary(key));
}

void perfx_nvme_print_csv_field(FILE* output, const char* text, const char* separator) try {
    std::fputs(csv_field(text, separator).c_str(), output);
} catch (const std::bad_alloc&) {
    // The field stays empty.
}

bool perfx_nvme_metric_cell(const perfx_nvme_measure* own, const perfx_nvme_measure* previous,
                            perfx_nvme_style style, perfx_nvme_cell* result) try {
    const auto cell = metric_cell(*own, previous, style);
    if (cell) {
        *result = {cell->format, {}, cell->value};
        cell->title.copy(result->title, sizeof(result->title) - 1);
    }
    return cell.has_value();
} catch (const std::exception&) {
    return false;
}
