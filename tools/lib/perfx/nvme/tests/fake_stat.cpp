// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/tests/fake_stat.hpp"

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

FakeStat::FakeStat(const std::vector<std::string>& scripts, Timeouts timeouts)
    : host(std::make_shared<FakeHost>(scripts)),
      session(
          host,
          [this](Level level, const std::string& text) {
              (level == Level::warning ? warnings : notes).push_back(text);
          },
          timeouts) {
    session.set_interval(std::chrono::hours(1));
}

FakeStat::~FakeStat() {
    for (FakeDrive& each : host->drives)
        each.release();
}

std::vector<int> FakeStat::open(const std::vector<std::string>& events, bool only_nvme) {
    for (const Count& row : rows_)
        session.remove(&row);
    rows_.clear();
    for (const std::string& event : events)
        for (const Row& row : rows_for(request_for(event), session.controllers(), *host))
            session.add(&rows_.emplace_back(), row.drive, row.spec);
    session.open(only_nvme);
    std::vector<int> errors;
    for (const Count& row : rows_) {
        const OpenResult open_result =
            session.take_open_result(&row).value_or(OpenResult{-1, "no verdict"});
        errors.push_back(open_result.error);
        if (open_result.error != 0)
            open_errors.push_back(open_result.reason);
    }
    return errors;
}

std::vector<int> FakeStat::start(const std::vector<std::string>& events, bool only_nvme) {
    auto errors = open(events, only_nvme);
    session.start();
    return errors;
}

void FakeStat::enable(bool enabled, size_t first_row) {
    for (size_t row = first_row; row < rows_.size(); row++)
        session.set_enabled(&rows_[row], enabled);
    session.apply_enabled();
}

Printed FakeStat::interval() {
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

Printed FakeStat::intervals(size_t count) {
    Printed printed;
    while (printed.size() < count)
        printed.push_back(interval().at(0));
    return printed;
}

}  // namespace perfx::nvme::testing
