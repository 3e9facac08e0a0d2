// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/tests/rig.hpp"

#include <cstdlib>
#include <sstream>

#include "perfx/nvme/events/rows.hpp"

namespace perfx::nvme::testing {

std::pair<std::string, std::vector<Term>> split_event(const std::string& text) {
    std::istringstream parts(text);
    std::string head;
    std::string list;
    std::getline(parts, head, '/');
    std::getline(parts, list, '/');
    std::vector<Term> terms;
    std::istringstream items(list);
    for (std::string item; std::getline(items, item, ',');) {
        const size_t equals = item.find('=');
        Term& term = terms.emplace_back(Term{item.substr(0, equals)});
        if (equals == item.npos)
            continue;
        const std::string value = item.substr(equals + 1);
        char* end = nullptr;
        const uint64_t number =
            std::strtoull(value.c_str(), &end, value.starts_with("0x") ? 16 : 10);
        if (!value.empty() && *end == '\0')
            term.number = number;
        else
            term.text = value;
    }
    return {head, terms};
}

Request request_for(const std::string& text) {
    const auto [head, terms] = split_event(text);
    return parse_request(head, terms);
}

Rig::Rig(const std::vector<std::string>& scripts, Patience patience)
    : host(std::make_shared<FakeHost>(scripts)),
      session(
          host,
          [this](Level level, const std::string& text) {
              (level == Level::warning ? warnings : notes).push_back(text);
          },
          patience) {
    session.set_interval(std::chrono::hours(1));
}

Rig::~Rig() {
    for (FakeDrive& each : host->drives)
        each.release();
}

std::vector<int> Rig::open(const std::vector<std::string>& events, bool alone) {
    for (const Count& row : rows_)
        session.remove(&row);
    rows_.clear();
    for (const std::string& event : events) {
        for (const Row& row : rows_for(request_for(event), session.controllers(), *host))
            session.add(&rows_.emplace_back(), row.drive, row.spec);
    }
    session.open(alone);
    std::vector<int> errors;
    for (const Count& row : rows_) {
        const Verdict verdict = session.take_verdict(&row).value_or(Verdict{-1, "no verdict"});
        errors.push_back(verdict.error);
        if (verdict.error != 0)
            refusals.push_back(verdict.reason);
    }
    return errors;
}

std::vector<int> Rig::start(const std::vector<std::string>& events, bool alone) {
    auto errors = open(events, alone);
    session.start();
    return errors;
}

void Rig::enable(bool enabled) {
    for (const Count& row : rows_)
        session.set_enabled(&row, enabled);
    session.settle();
}

Printed Rig::interval() {
    session.sample();
    Printed printed;
    for (Count& last : rows_) {
        const Count total = session.total(&last);
        printed.emplace_back();
        if (total.nanoseconds != last.nanoseconds)
            printed.back() = total.value - last.value;
        last = total;
    }
    return printed;
}

Printed Rig::intervals(size_t count) {
    Printed printed;
    while (printed.size() < count)
        printed.push_back(interval().at(0));
    return printed;
}

}  // namespace perfx::nvme::testing
