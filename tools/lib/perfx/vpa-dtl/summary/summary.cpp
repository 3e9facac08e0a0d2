// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/summary/summary.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "perfx/base/error.hpp"
#include "perfx/base/text/escape.hpp"
#include "perfx/vpa-dtl/summary/cpu_totals.hpp"

namespace perfx::dtl {
namespace {

using Preemptions = Summary::Preemptions;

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

template <typename Name>
using Rows = std::vector<std::pair<Name, Preemptions>>;

// Rows that are equal in both figures keep their order.
template <typename Name>
void keep_top(Rows<Name>& rows, std::size_t top, bool by_stolen) {
    std::ranges::stable_sort(rows, std::greater(), [&](const auto& row) {
        const Preemptions& tally = row.second;
        return by_stolen ? std::pair(tally.stolen, tally.count)
                         : std::pair(tally.count, tally.stolen);
    });
    rows.resize(std::min(rows.size(), top));
}

// Returns the names that have a tally, in order.
template <typename Name>
Rows<Name> rows_of(const InternTable<Name>& names, const std::vector<Preemptions>& tallies) {
    Rows<Name> rows;
    for (std::uint32_t index = 0; index < tallies.size(); index++)
        if (tallies[index].count != 0)
            rows.emplace_back(names[index], tallies[index]);
    std::ranges::sort(rows, {}, [](const auto& row) -> const Name& { return row.first; });
    return rows;
}

class Summarizer final : public Sink {
public:
    Summarizer(const SinkSetup& setup, Remarks& remarks, std::function<void(const Summary&)> done)
        : recording_(setup.recording),
          streams_(setup.streams),
          resolver_(setup.resolver),
          remarks_(remarks),
          done_(std::move(done)),
          top_(setup.request.top),
          list_length_(setup.request.output == PERFX_DTL_OUTPUT_DIFF ? SIZE_MAX : top_),
          per_core_(setup.request.view.per_core),
          windows_(setup),
          filter_(setup.request.view),
          span_(setup.recording),
          threshold_(setup, remarks),
          totals_(setup.streams.size()) {
        const perfx_dtl_view& view = setup.request.view;
        summary_.clock = recording_.clock();
        summary_.wall_clock = recording_.wall_clock();
        summary_.host = view.host != nullptr ? view.host : "";
        summary_.threads_per_core = view.threads_per_core;
        summary_.event_config = setup.request.event_config;
        summary_.has_switches = setup.request.tracking == PERFX_DTL_TRACKING_SWITCHES;
        summary_.selects_tasks = !filter_.takes_all();
        summary_.lists_by_stolen = sorts_by_stolen(view);
    }

    void take(const Run& run) override {
        CpuTotals& totals = totals_of(run.cpu_index);
        span_.note(run);
        totals.processor = totals.processor.value_or(run[0].processor_id());
        if (!windows_.cover_all() || !filter_.takes_all()) {
            for (std::size_t i = 0; i < run.count; i++)
                count_selected(totals, run, run[i]);
            return;
        }
        totals.first = totals.first != 0 ? totals.first : run[0].timebase();
        totals.last = run[run.count - 1].timebase();
        for (std::size_t done = 0; done < run.count; done += kBatchSize) {
            count_batch(totals, {run.cpu_index, run[done].bytes(),
                                 std::min(kBatchSize, run.count - done), run.running_task});
        }
    }

    void take(const Gap& gap) override {
        if (gap.cause == Gap::damage)
            return;
        CpuTotals& totals = totals_of(gap.cpu_index);
        Loss& loss = gap.cause == Gap::wrap ? totals.wraps : totals.full_polls;
        bool selected = false;
        for (const Interval& range : windows_.ranges()) {
            if (gap.before >= range.first && gap.after <= range.last) {
                selected = true;
                const std::uint64_t ticks =
                    std::min(gap.before, range.last) - std::max(gap.after, range.first);
                loss.duration += ticks;
                loss.estimated_entries += entries_in(ticks, gap.rate, 1);
            }
        }
        loss.times += selected ? 1 : 0;
    }

    void finish(const Diagnostics& diagnostics) override {
        summary_.diagnostics = diagnostics;
        summary_.damage = describe_damage(recording_, diagnostics);
        summary_.stops = describe_stops(recording_, streams_);
        summary_.incomplete = recording_.file_status.is_incomplete();
        summary_.has_lost_records = recording_.file_status.has_lost_records;
        summary_.stolen_from_unknown = filter_.stolen_from_unknown();
        choose_span();
        add_up_cpus();
        list_worst();
        list_preempted();
        remarks_.text += filter_.describe_unknown();
        threshold_.compare(summary_.total.waits.stolen(), summary_.cpu_time(summary_.total),
                           summary_.span);
        threshold_.finish(filter_);
        done_(summary_);
    }

private:
    static constexpr std::size_t kBatchSize = 256;

    CpuTotals& totals_of(std::size_t cpu_index) {
        if (cpu_index >= totals_.size()) [[unlikely]]
            totals_.resize(streams_.size());
        return totals_[cpu_index];
    }

    // Threads per core are a power of two, so processors of one core differ only in the low bits.
    unsigned core_size() const { return std::max(summary_.threads_per_core, 1U); }

    [[gnu::noinline]] Waits& waits_for(CpuTotals& totals, Entry entry) {
        const std::size_t row = rows_.find_or_add(reasons_of(entry));
        if (row == ReasonRows::kNone)
            return totals.by_reasons[reasons_of(entry)];
        totals.by_row.resize(std::max(totals.by_row.size(), row + 1));
        return totals.by_row[row];
    }

    // This is the plain way to count an entry, of which count_batch() is the fast one.
    void count_selected(CpuTotals& totals, const Run& run, Entry entry) {
        const unsigned moved = totals.processor.value_or(0) ^ entry.processor_id();
        totals.processor = entry.processor_id();
        const Waits waits = windows_.clip(entry);
        const bool touches = waits.dispatches + waits.stolen() != 0;
        if ((!touches && waits.not_ready == 0) ||
            !filter_.takes(resolver_, entry, run.running_task, waits.stolen())) {
            return;
        }
        waits_for(totals, entry).add(waits);
        if (!touches)
            return;
        if (waits.dispatches != 0) {
            totals.first = totals.first != 0 ? totals.first : entry.timebase();
            totals.last = entry.timebase();
            totals.moves += moved != 0 ? 1 : 0;
            totals.core_moves += moved >= core_size() ? 1 : 0;
            totals.processors.add(entry.processor_id());
        }
        totals.histogram.add(entry.stolen());
        if (entry.stolen() >= worst_threshold_)
            consider_for_worst(run, entry);
        if (entry.preempt_reason() != kPreemptCede)
            count_preemption(run, entry, waits.stolen());
    }

    // Each loop is small enough to keep its state in registers.
    void count_batch(CpuTotals& totals, const Run run) {
        count_waits(totals, run);
        count_moves(totals, run);

        // The branch predictor cannot guess whether an entry is a preemption, or of what mode. So
        // they are first listed without a branch.
        std::uint16_t in_kernel[kBatchSize], in_user[kBatchSize];
        std::size_t kernel_count = 0, user_count = 0;
        for (std::size_t i = 0; i < run.count; i++) {
            const std::size_t preempted = run[i].preempt_reason() != kPreemptCede ? 1 : 0;
            const std::size_t user = run[i].user_mode() ? preempted : 0;
            in_kernel[kernel_count] = in_user[user_count] = i;
            kernel_count += preempted - user;
            user_count += user;
        }
        count_kernel_preemptions(run, {in_kernel, kernel_count});
        for (const std::size_t i : std::span(in_user, user_count))
            count_preemption(run, run[i], run[i].stolen());
    }

    [[gnu::noinline]] void count_waits(CpuTotals& totals, const Run run) {
        std::span<Waits> by_row = totals.by_row;
        std::uint64_t threshold = worst_threshold_;
        const std::uint8_t* const end = run[run.count].bytes();
        for (const std::uint8_t* bytes = run.bytes; bytes != end; bytes += kSlotSize) {
            const Entry entry(bytes);
            const Waits waits = waits_of(entry);
            const std::size_t row = rows_.find(reasons_of(entry));
            totals.histogram.add(waits.max_stolen);
            if (row < by_row.size() && waits.max_stolen < threshold) [[likely]] {
                by_row[row].add(waits);
                continue;
            }
            count_unusual(totals, run, entry);
            by_row = totals.by_row;
            threshold = worst_threshold_;
        }
    }

    [[gnu::noinline]] void count_unusual(CpuTotals& totals, const Run& run, Entry entry) {
        waits_for(totals, entry).add(waits_of(entry));
        if (entry.stolen() >= worst_threshold_)
            consider_for_worst(run, entry);
    }

    [[gnu::noinline]] void count_moves(CpuTotals& totals, const Run run) {
        std::uint32_t moves = 0, core_moves = 0;
        std::uint32_t processor = totals.processor.value_or(0);
        const std::uint32_t core_bits = 0xffff & -core_size();
        for (std::size_t i = 0; i < run.count; i++) {
            const std::uint32_t previous = std::exchange(processor, run[i].processor_id());
            const std::uint32_t moved = previous ^ processor;
            // This carry is 1 unless the number is 0. A comparison would become a branch.
            moves += (moved + 0xffff) >> 16;
            core_moves += ((moved & core_bits) + 0xffff) >> 16;
            if (!totals.processors.contains(processor)) [[unlikely]]
                totals.processors.add(processor);
        }
        totals.moves += moves;
        totals.core_moves += core_moves;
        totals.processor = processor;
    }

    // In the kernel, all preemptions of a run have the same task, be it the unknown one.
    [[gnu::noinline]] void count_kernel_preemptions(const Run run,
                                                    std::span<const std::uint16_t> indexes) {
        if (indexes.empty())
            return;
        const Task task = resolver_.task_of(run[indexes[0]], run.running_task);
        // These lookups do not depend on each other, so their cache misses overlap.
        std::uint32_t symbols[kBatchSize];
        std::uint32_t highest = 0;
        for (std::size_t i = 0; i < indexes.size(); i++) {
            symbols[i] = resolver_.kernel_symbol(task, run[indexes[i]]);
            highest = std::max(highest, symbols[i]);
        }
        tally(by_symbol_, highest);
        Preemptions sum;
        for (std::size_t i = 0; i < indexes.size(); i++) {
            const Entry entry = run[indexes[i]];
            const Preemptions one = preemption(entry, entry.stolen());
            sum.add(one);
            by_symbol_[symbols[i]].add(one);
        }
        tally(by_task_, resolver_.task_index(task)).add(sum);
    }

    void count_preemption(const Run& run, Entry entry, std::uint64_t stolen) {
        const Task task = resolver_.task_of(entry, run.running_task);
        const Preemptions one = preemption(entry, stolen);
        tally(by_task_, resolver_.task_index(task)).add(one);
        tally(by_symbol_, resolver_.locate(task, entry).symbol).add(one);
    }

    static Preemptions preemption(Entry entry, std::uint64_t stolen) {
        return {1, stolen, entry.preempt_reason() == kPreemptConfer ? 1U : 0U};
    }

    static Preemptions& tally(std::vector<Preemptions>& tallies, std::uint32_t index) {
        if (index >= tallies.size()) [[unlikely]]
            tallies.resize(index + 1);
        return tallies[index];
    }

    // `worst_` is a heap whose front has the least stolen time.
    [[gnu::noinline]] void consider_for_worst(const Run& run, Entry entry) {
        if (worst_.size() == top_) {
            if (top_ == 0)
                worst_threshold_ = UINT64_MAX;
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

    void list_preempted() {
        summary_.tasks = rows_of(resolver_.tasks(), by_task_);
        for (const auto& [task, figures] : summary_.tasks) {
            summary_.preemptions += figures.count;
            summary_.preemptions_of_unknown_tasks += task.known() ? 0 : figures.count;
            summary_.stolen_from_unknown += task.known() ? 0 : figures.stolen;
        }
        keep_top(summary_.tasks, SIZE_MAX, /*by_stolen=*/true);
        list_processes();
        keep_top(summary_.tasks, list_length_, summary_.lists_by_stolen);
        summary_.symbols = rows_of(resolver_.symbols(), by_symbol_);
        keep_top(summary_.symbols, list_length_, summary_.lists_by_stolen);
    }

    // A process is called as its main thread was for most of the stolen time. If that thread was
    // never preempted, it is called as that thread was at the end.
    void list_processes() {
        struct Found {
            Preemptions figures;
            std::set<std::int32_t> threads;
            std::optional<std::string> main_comm, any_comm;
        };
        std::map<std::int32_t, Found> found;
        for (const auto& [task, figures] : summary_.tasks) {
            const std::int32_t pid = task.pid != -1 ? task.pid : task.tid;
            Found& process = found[pid];
            process.figures.add(figures);
            process.threads.insert(task.tid);
            auto& comm = task.tid == pid ? process.main_comm : process.any_comm;
            comm = comm.value_or(task.label());
        }
        for (auto& [pid, process] : found) {
            if (!process.main_comm) {
                // perf calls a thread that it does not know ":" and its number.
                const std::string& comm = resolver_.tasks()[resolver_.task_index({pid, pid})].comm;
                process.main_comm = comm.empty() || comm[0] == ':' ? process.any_comm : comm;
            }
            summary_.processes.push_back(
                {{pid, process.main_comm.value_or(""), process.threads.size()}, process.figures});
        }
        keep_top(summary_.processes, top_, /*by_stolen=*/true);
    }

    void choose_span() {
        summary_.traced = span_.get();
        const std::uint64_t boot = summary_.clock.boot_tb;
        const Interval traced = summary_.traced.value_or(Interval{boot, boot});
        summary_.span = windows_.part_of(traced).value_or(Interval{boot, boot});
        summary_.span_ticks = windows_.ticks_in(traced.first, traced.last);
    }

    void add_up_cpus() {
        totals_.resize(streams_.size());
        std::map<std::uint32_t, std::vector<std::size_t>> cpus, cores;
        std::vector<std::size_t> all;
        for (std::size_t index = 0; index < streams_.size(); index++) {
            cpus[streams_[index]->cpu].push_back(index);
            if (per_core_)
                cores[streams_[index]->cpu / core_size()].push_back(index);
            all.push_back(index);
        }
        const auto add_up = [&](std::optional<std::uint32_t> number, const auto& indexes) {
            FiguresBuilder builder(rows_, summary_.threads_per_core);
            for (const std::size_t index : indexes)
                builder.add(totals_[index]);
            Summary::Figures figures = builder.finish();
            figures.number = number;
            return figures;
        };
        for (const auto& [cpu, indexes] : cpus)
            summary_.cpus.push_back(add_up(cpu, indexes));
        for (const auto& [core, indexes] : cores)
            summary_.cores.push_back(add_up(core, indexes));
        summary_.total = add_up(std::nullopt, all);
        totals_ = std::vector<CpuTotals>();
    }

    const Recording& recording_;
    const std::vector<const Stream*>& streams_;
    Resolver& resolver_;
    Remarks& remarks_;
    std::function<void(const Summary&)> done_;
    std::size_t top_;
    // In a comparison, any task or symbol may be the one that has changed the most.
    std::size_t list_length_;
    bool per_core_;
    Windows windows_;
    TaskFilter filter_;
    TraceSpan span_;
    Threshold threshold_;

    ReasonRows rows_;
    std::vector<CpuTotals> totals_;
    std::vector<Preemptions> by_task_, by_symbol_;
    std::vector<Candidate> worst_;
    std::uint64_t worst_threshold_ = 0;
    Summary summary_;
};

}  // namespace

bool sorts_by_stolen(const perfx_dtl_view& view) {
    const std::string key = view.sort != nullptr ? view.sort : "preempted";
    if (key != "stolen" && key != "steal" && key != "preempted" && key != "preemptions")
        throw Error("--sort takes stolen or preempted; not '" + text::printable(key) + "'");
    return key.starts_with("s");
}

std::unique_ptr<Sink> make_summarizer(const SinkSetup& setup, Remarks& remarks,
                                      std::function<void(const Summary&)> done) {
    return std::make_unique<Summarizer>(setup, remarks, std::move(done));
}

}  // namespace perfx::dtl
