// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/summary/summary.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "perfx/vpa-dtl/summary/histogram.hpp"

namespace perfx::dtl {
namespace {

// Waits by reason code. The codes in use are small, and get an array. An array of all 256 codes for
// each CPU would take too much memory.
class ReasonTable {
public:
    Waits& operator[](std::uint8_t code) {
        if (code < usual_.size()) [[likely]]
            return usual_[code];
        return unusual_[code];
    }

    std::map<std::uint8_t, Waits> used() const {
        std::map<std::uint8_t, Waits> result = unusual_;
        for (std::size_t code = 0; code < usual_.size(); code++)
            if (usual_[code].dispatches != 0)
                result[code] = usual_[code];
        return result;
    }

private:
    std::array<Waits, 16> usual_;
    std::map<std::uint8_t, Waits> unusual_;
};

class ProcessorSet {
public:
    void add(std::uint16_t id) {
        if (id / 64U >= words_.size()) [[unlikely]]
            words_.resize(id / 64 + 1);
        words_[id / 64] |= 1ULL << id % 64;
    }

    void add(const ProcessorSet& other) {
        words_.resize(std::max(words_.size(), other.words_.size()));
        for (std::size_t i = 0; i < other.words_.size(); i++)
            words_[i] |= other.words_[i];
    }

    std::uint64_t size() const {
        std::uint64_t count = 0;
        for (const std::uint64_t word : words_)
            count += std::popcount(word);
        return count;
    }

private:
    std::vector<std::uint64_t> words_;
};

struct CpuTotals {
    ReasonTable by_preempt_reason, by_dispatch_reason;
    Histogram<std::uint32_t> histogram;
    ProcessorSet processors;
    std::uint64_t moves = 0;
    std::uint16_t processor = 0;
    // The timebases of the first and last dispatches, or 0 if there was none.
    std::uint64_t first = 0, last = 0;
    Loss wraps, full_polls;
};

struct Candidate {
    std::array<std::uint8_t, kSlotSize> bytes;
    std::size_t cpu_index;
    std::uint32_t task;
    Location location;

    Entry entry() const { return Entry(bytes.data()); }
};

// Of two dispatches with the same stolen time, the earlier one counts as worse.
bool is_worse(Entry a, std::size_t cpu_index_a, const Candidate& b) {
    return std::tuple(b.entry().stolen(), a.timebase(), cpu_index_a) <
           std::tuple(a.stolen(), b.entry().timebase(), b.cpu_index);
}

bool by_steal(const Candidate& a, const Candidate& b) {
    return is_worse(a.entry(), a.cpu_index, b);
}

template <typename Count>
void fill_percentiles(Summary::Figures& figures, const Histogram<Count>& histogram) {
    const Waits& waits = figures.waits;
    for (std::size_t i = 0; i < std::size(kPercentiles); i++) {
        const std::uint64_t rank = (waits.dispatches * kPercentiles[i].per_mille + 999) / 1000;
        figures.stolen_percentiles[i] = rank == waits.dispatches
                                            ? waits.max_stolen
                                            : std::min(histogram.value_at(rank), waits.max_stolen);
    }
}

// Estimates the entries lost in gaps of this total length. Each gap ends with a dispatch that was
// recorded, which is subtracted.
double entries_in(std::uint64_t ticks, double rate, std::uint64_t gaps) {
    return std::max(0.0, rate * static_cast<double>(ticks) - static_cast<double>(gaps));
}

void add(Loss& total, const Loss& part) {
    total.times += part.times;
    total.duration += part.duration;
    total.estimated_entries += part.estimated_entries;
}

void add(std::map<std::uint8_t, Waits>& total, const std::map<std::uint8_t, Waits>& part) {
    for (const auto& [code, waits] : part)
        total[code].add(waits);
}

template <typename Name>
auto most_preempted(const InternTable<Name>& names,
                    const std::vector<Summary::Preemptions>& tallies, std::size_t top) {
    std::vector<std::uint32_t> order;
    for (std::uint32_t index = 0; index < tallies.size(); index++)
        if (tallies[index].count != 0)
            order.push_back(index);
    std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
        return std::tie(tallies[b].count, tallies[b].stolen, names[a]) <
               std::tie(tallies[a].count, tallies[a].stolen, names[b]);
    });
    order.resize(std::min(order.size(), top));
    std::vector<std::pair<Name, Summary::Preemptions>> rows;
    rows.reserve(order.size());
    for (const std::uint32_t index : order)
        rows.emplace_back(names[index], tallies[index]);
    return rows;
}

// Percentages in --time may overlap, and a range may be too short to hold a tick.
std::vector<Interval> disjoint(const std::vector<Interval>& sorted) {
    std::vector<Interval> result;
    for (const Interval& interval : sorted)
        if (!result.empty() && interval.first <= result.back().last)
            result.back().last = std::max(result.back().last, interval.last);
        else if (interval.first <= interval.last)
            result.push_back(interval);
    return result;
}

class Summarizer final : public Sink {
public:
    Summarizer(const SinkSetup& setup, std::function<void(const Summary&)> done)
        : recording_(setup.recording),
          streams_(setup.streams),
          resolver_(setup.resolver),
          done_(std::move(done)),
          top_(setup.request.top),
          intervals_(disjoint(setup.intervals())),
          totals_(setup.streams.size()) {
        summary_.clock = recording_.clock();
        summary_.event_config = setup.request.event_config;
        summary_.has_switches = setup.request.tracking == PERFX_DTL_TRACKING_SWITCHES;
    }

    void take(const Run& run) override {
        std::size_t begin = 0;
        for (const Interval& interval : intervals_) {
            while (begin < run.count && run[begin].timebase() < interval.first)
                begin++;
            std::size_t end = run.count;
            while (end > begin && run[end - 1].timebase() > interval.last)
                end--;
            if (begin < end)
                count({run.cpu_index, run[begin].bytes(), end - begin, run.running_task});
            begin = end;
        }
    }

    void take(const Gap& gap) override {
        if (gap.cause == Gap::damage)
            return;
        Loss& loss = gap.cause == Gap::wrap ? totals_[gap.cpu_index].wraps
                                            : totals_[gap.cpu_index].full_polls;
        bool selected = false;
        for (const Interval& interval : intervals_) {
            if (gap.before >= interval.first && gap.after <= interval.last) {
                selected = true;
                const std::uint64_t ticks =
                    std::min(gap.before, interval.last) - std::max(gap.after, interval.first);
                loss.duration += ticks;
                loss.estimated_entries += entries_in(ticks, gap.rate, 1);
            }
        }
        loss.times += selected ? 1 : 0;
    }

    void finish(const Diagnostics& diagnostics) override {
        summary_.diagnostics = diagnostics;
        summary_.damage = describe_damage(recording_, diagnostics);
        const FileStatus& file_status = recording_.file_status;
        summary_.incomplete = file_status.cut_at || file_status.damaged_at || file_status.aborted ||
                              file_status.invalid_chunks != 0;
        add_up_cpus();
        list_worst();
        summary_.tasks = most_preempted(resolver_.tasks(), by_task_, top_);
        summary_.symbols = most_preempted(resolver_.symbols(), by_symbol_, top_);
        for (std::uint32_t task = 0; task < by_task_.size(); task++) {
            summary_.preemptions += by_task_[task].count;
            if (!resolver_.tasks()[task].known())
                summary_.preemptions_of_unknown_tasks += by_task_[task].count;
        }
        done_(summary_);
    }

private:
    static constexpr std::size_t kBatchSize = 256;

    void count(const Run& run) {
        CpuTotals& totals = totals_[run.cpu_index];
        if (totals.first == 0) {
            const std::uint64_t steal_start =
                summary_.clock.before(run[0].timebase(), run[0].stolen());
            first_steal_ = std::min(first_steal_, steal_start);
            totals.first = run[0].timebase();
            totals.processor = run[0].processor_id();
        }
        totals.last = run[run.count - 1].timebase();
        for (std::size_t done = 0; done < run.count; done += kBatchSize) {
            count_batch(totals, {run.cpu_index, run[done].bytes(),
                                 std::min(kBatchSize, run.count - done), run.running_task});
        }
    }

    // The branch predictor cannot guess whether an entry is a preemption. So the first loop lists
    // the preemptions without a branch, and the second one handles them.
    void count_batch(CpuTotals& totals, const Run& run) {
        std::uint8_t preempted[kBatchSize];
        std::size_t preemptions = 0;
        std::uint64_t moves = 0;
        std::uint16_t processor = totals.processor;
        for (std::size_t i = 0; i < run.count; i++) {
            const Entry entry = run[i];
            const Waits waits{1, entry.ready_to_enqueue(), entry.enqueue_to_dispatch(),
                              entry.waiting_to_ready(), entry.stolen()};
            const std::uint16_t previous = std::exchange(processor, entry.processor_id());
            preempted[preemptions] = i;
            preemptions += entry.preempt_reason() != kPreemptCede ? 1 : 0;
            moves += processor != previous ? 1 : 0;
            totals.by_preempt_reason[entry.preempt_reason()].add(waits);
            totals.by_dispatch_reason[entry.dispatch_reason()].add(waits);
            totals.histogram.add(waits.max_stolen);
            totals.processors.add(processor);
            if (waits.max_stolen >= worst_threshold_) [[unlikely]]
                consider_for_worst(run, entry);
        }
        totals.moves += moves;
        totals.processor = processor;
        for (std::size_t i = 0; i < preemptions; i++) {
            const Entry entry = run[preempted[i]];
            const Task task = resolver_.task_of(entry, run.running_task);
            tally(by_task_, resolver_.task_index(task), entry);
            tally(by_symbol_, resolver_.locate(task, entry).symbol, entry);
        }
    }

    static void tally(std::vector<Summary::Preemptions>& tallies, std::uint32_t index,
                      Entry entry) {
        if (index >= tallies.size()) [[unlikely]]
            tallies.resize(index + 1);
        const std::uint64_t stolen = entry.stolen();
        const bool confer = entry.preempt_reason() == kPreemptConfer;
        Summary::Preemptions& row = tallies[index];
        row = {row.count + 1, row.stolen + stolen, row.confers + (confer ? 1 : 0)};
    }

    // `worst_` is a heap whose front has the least stolen time.
    [[gnu::noinline]] void consider_for_worst(const Run& run, Entry entry) {
        if (worst_.size() == top_) {
            if (top_ == 0 || !is_worse(entry, run.cpu_index, worst_.front()))
                return;
            std::pop_heap(worst_.begin(), worst_.end(), by_steal);
            worst_.pop_back();
        }
        const Task task = resolver_.task_of(entry, run.running_task);
        worst_.push_back(
            {{}, run.cpu_index, resolver_.task_index(task), resolver_.locate(task, entry)});
        std::copy_n(entry.bytes(), kSlotSize, worst_.back().bytes.begin());
        std::push_heap(worst_.begin(), worst_.end(), by_steal);
        if (worst_.size() == top_)
            worst_threshold_ = worst_.front().entry().stolen();
    }

    void list_worst() {
        std::sort(worst_.begin(), worst_.end(), by_steal);
        for (const Candidate& each : worst_) {
            summary_.worst.push_back({each.bytes, streams_[each.cpu_index]->cpu,
                                      resolver_.tasks()[each.task],
                                      resolver_.symbols()[each.location.symbol],
                                      resolver_.describe(each.location, each.entry().srr0())});
        }
    }

    static Summary::Figures figures_of(const CpuTotals& totals) {
        Summary::Figures figures;
        figures.by_preempt_reason = totals.by_preempt_reason.used();
        figures.by_dispatch_reason = totals.by_dispatch_reason.used();
        for (const auto& [code, waits] : figures.by_preempt_reason)
            figures.waits.add(waits);
        fill_percentiles(figures, totals.histogram);
        figures.moves = totals.moves;
        figures.processors = totals.processors.size();
        figures.wraps = totals.wraps;
        figures.full_polls = totals.full_polls;

        const std::uint64_t unseen = totals.wraps.duration + totals.full_polls.duration;
        const std::uint64_t seen =
            totals.last - totals.first - std::min(totals.last - totals.first, unseen);
        const double rate =
            seen != 0 ? static_cast<double>(figures.waits.dispatches) / static_cast<double>(seen)
                      : 0;
        figures.wraps.estimated_entries =
            entries_in(totals.wraps.duration, rate, totals.wraps.times);
        return figures;
    }

    void add_up_cpus() {
        Summary::Figures& total = summary_.total;
        Histogram<std::uint64_t> histogram;
        ProcessorSet processors;
        std::uint64_t last = 0;
        for (std::size_t index = 0; index < totals_.size(); index++) {
            const CpuTotals& totals = totals_[index];
            Summary::Figures& figures = summary_.cpus.emplace_back(figures_of(totals));
            figures.cpu = streams_[index]->cpu;
            total.waits.add(figures.waits);
            total.moves += figures.moves;
            add(total.by_preempt_reason, figures.by_preempt_reason);
            add(total.by_dispatch_reason, figures.by_dispatch_reason);
            add(total.wraps, figures.wraps);
            add(total.full_polls, figures.full_polls);
            histogram.add(totals.histogram);
            processors.add(totals.processors);
            last = std::max(last, totals.last);
        }
        fill_percentiles(total, histogram);
        total.processors = processors.size();
        const std::uint64_t boot = summary_.clock.boot_tb;
        summary_.span = last != 0 ? Interval{first_steal_, last} : Interval{boot, boot};
        for (std::size_t i = 1; i < intervals_.size(); i++) {
            const std::uint64_t from = std::max(intervals_[i - 1].last, summary_.span.first);
            const std::uint64_t to = std::min(intervals_[i].first, summary_.span.last);
            summary_.unselected += to > from ? to - from : 0;
        }
        totals_ = std::vector<CpuTotals>();
    }

    const Recording& recording_;
    const std::vector<const Stream*>& streams_;
    Resolver& resolver_;
    std::function<void(const Summary&)> done_;
    std::size_t top_;
    std::vector<Interval> intervals_;

    std::vector<CpuTotals> totals_;
    std::uint64_t first_steal_ = UINT64_MAX;
    std::vector<Summary::Preemptions> by_task_, by_symbol_;
    std::vector<Candidate> worst_;
    std::uint64_t worst_threshold_ = 0;
    Summary summary_;
};

}  // namespace

std::unique_ptr<Sink> make_summarizer(const SinkSetup& setup,
                                      std::function<void(const Summary&)> done) {
    return std::make_unique<Summarizer>(setup, std::move(done));
}

}  // namespace perfx::dtl
