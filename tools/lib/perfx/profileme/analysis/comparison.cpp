// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "perfx/profileme/analysis/breakdown.hpp"
#include "perfx/profileme/report/wording.hpp"

namespace perfx::profileme {
namespace {

// The two totals have a quarter of the risk each. The rest is for four columns: the cycles and the
// counts, of causes and of functions. Each column divides its part among its rows.
constexpr double kRiskOfTotal = kRiskOfComparison / 4, kRiskOfColumn = kRiskOfComparison / 8;

class Comparer {
public:
    Comparer(const Tally& before, const Tally& after)
        : period_ratio_(after.fetched.sample_weight() / before.fetched.sample_weight()) {}

    // A side may have missed the rare long delays that the other saw, or have no sample at all. So
    // its samples are taken to be as heavy as the other's, for its own period.
    [[nodiscard]] Change change(const Sum& before, const Sum& after, double risk) const {
        const double weight =
            std::max(before.sample_weight(), after.sample_weight() / period_ratio_);
        return {before, after, 1 / highest_ratio(before, after, weight, risk / 2),
                highest_ratio(after, before, weight * period_ratio_, risk / 2)};
    }

private:
    double period_ratio_;
};

bool differs(const ComparedRow& row) {
    return !row.cycles.is_noise() || (row.count && !row.count->is_noise());
}

std::set<std::string> images_of(const std::vector<Row>& rows) {
    std::set<std::string> images;
    for (const Row& row : rows)
        images.insert(image_name(*row.function));
    return images;
}

// A compiler names its copies of a function "f.isra.0" or "f.part.1", and differently each time.
std::string source_name(const Function& function) {
    std::size_t end = std::string::npos;
    for (const char* suffix : {".isra.", ".part.", ".constprop.", ".cold", ".lto_priv.", "@"})
        end = std::min(end, function.name.find(suffix));
    return function.name.substr(0, end);
}

struct Pair {
    const Function* function = nullptr;
    std::array<Tally, 2> sides;
};

// A rebuilt program often has another name, so an image that one side lacks matches any such image.
std::vector<Pair> paired_functions(const Section& before, const Section& after) {
    const std::array rows{function_rows(before, SymbolFilter()),
                          function_rows(after, SymbolFilter())};
    const std::array images{images_of(rows[0]), images_of(rows[1])};
    std::map<std::tuple<Mode, std::string, std::string>, Pair> pairs;
    for (const std::size_t side : {1U, 0U}) {
        for (const Row& row : rows[side]) {
            const Function& function = *row.function;
            const std::string image = image_name(function);
            Pair& pair = pairs[{function.mode, images[1 - side].contains(image) ? image : "",
                                source_name(function)}];
            if (!pair.function || (side == 1 && function < *pair.function))
                pair.function = &function;
            pair.sides[side] += row.tally;
        }
    }
    std::vector<Pair> list;
    for (auto& [key, pair] : pairs)
        list.push_back(std::move(pair));
    return list;
}

std::vector<ComparedRow> compared_causes(const ComparedSide& before, const ComparedSide& after,
                                         const Comparer& comparer) {
    std::vector<std::array<TimeByCause, 2>> pairs;
    for (const std::size_t side : {0U, 1U}) {
        const ComparedSide& one = side ? after : before;
        for (const TimeByCause& cause : time_by_cause(one.section, one.profile)) {
            auto pair = std::ranges::find(pairs, cause.key, [](auto& both) { return both[0].key; });
            if (pair == pairs.end())
                pair = pairs.insert(pair, {TimeByCause{cause.key, cause.name}});
            (*pair)[side] = cause;
        }
    }
    const double risk = kRiskOfColumn / static_cast<double>(pairs.size());
    std::vector<ComparedRow> rows;
    for (const auto& [was, is] : pairs) {
        rows.push_back({was.key, std::string(was.name), nullptr,
                        comparer.change(was.cycles, is.cycles, risk), std::nullopt});
        if (was.traps && is.traps)
            rows.back().count = comparer.change(*was.traps, *is.traps, risk);
    }
    return rows;
}

void rank(std::vector<ComparedRow>& rows) {
    std::ranges::stable_sort(rows, std::greater(), [](const ComparedRow& row) {
        const double before = row.cycles.before.total, after = row.cycles.after.total;
        return std::pair(differs(row), differs(row) ? std::abs(after - before) : after + before);
    });
}

}  // namespace

Comparison compare(const ComparedSide& before, const ComparedSide& after,
                   const SymbolFilter& filter, std::size_t top) {
    const Tally was = sum_of(before.section), is = sum_of(after.section);
    const Comparer comparer(was, is);
    Comparison result;
    result.whole.cycles = comparer.change(was.caused, is.caused, kRiskOfTotal);
    result.whole.count = comparer.change(was.executed, is.executed, kRiskOfTotal);
    result.causes = compared_causes(before, after, comparer);

    // A function's part of the risk is its share of the samples, however many functions there are.
    const auto samples = static_cast<double>(was.fetched.samples + is.fetched.samples);
    for (const auto& [function, sides] : paired_functions(before.section, after.section)) {
        if (!filter.matches(*function))
            continue;
        const double risk =
            kRiskOfColumn *
            static_cast<double>(sides[0].fetched.samples + sides[1].fetched.samples) / samples;
        result.functions.push_back(
            {"", function->name.empty() ? "[unknown]" : source_name(*function), function,
             comparer.change(sides[0].caused, sides[1].caused, risk),
             comparer.change(sides[0].executed, sides[1].executed, risk)});
    }
    result.differs = differs(result.whole) || std::ranges::any_of(result.causes, differs) ||
                     std::ranges::any_of(result.functions, differs);
    rank(result.causes);
    rank(result.functions);
    result.function_count = result.functions.size();
    if (top && top < result.functions.size())
        result.functions.resize(top);
    return result;
}

}  // namespace perfx::profileme
