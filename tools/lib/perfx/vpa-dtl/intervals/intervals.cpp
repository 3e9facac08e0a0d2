// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/intervals/intervals.hpp"

#include <map>
#include <utility>

#include "perfx/base/error.hpp"

namespace perfx::dtl {
namespace {

constexpr std::uint64_t kNsPerMs = 1'000'000;

// Numbers the intervals. They begin at round times of day, or else at round times of perf's clock.
class Grid {
public:
    Grid(const Recording& recording, std::uint64_t length)
        : clock_(recording.clock()), length_(length) {
        if (const std::optional<WallClock> wall = recording.wall_clock(); wall && length != 0)
            shift_ = (wall->wall_time % length + length - wall->time % length) % length;
    }

    std::uint64_t index_of(std::uint64_t timebase) const {
        return length_ != 0 && timebase > clock_.boot_tb
                   ? (clock_.time_of(timebase) + shift_) / length_
                   : 0;
    }

    std::uint64_t begin_of(std::uint64_t index) const {
        if (index == 0)
            return 0;
        return length_ != 0 ? clock_.first_timebase_at(index * length_ - shift_) : UINT64_MAX;
    }

private:
    const Clock& clock_;
    std::uint64_t length_;
    std::uint64_t shift_ = 0;
};

class IntervalSink final : public Sink {
public:
    IntervalSink(const SinkSetup& setup, Remarks& remarks, std::unique_ptr<IntervalView> view)
        : recording_(setup.recording),
          streams_(setup.streams),
          resolver_(setup.resolver),
          remarks_(remarks),
          view_(std::move(view)),
          step_(recording_.clock().to_ticks(setup.request.view.interval_ms * kNsPerMs)),
          core_size_(setup.request.view.per_core ? setup.request.view.threads_per_core : 1),
          count_(setup.request.view.count),
          grid_(recording_, setup.request.view.interval_ms * kNsPerMs),
          windows_(setup),
          filter_(setup.request.view),
          span_(setup.recording),
          threshold_(setup, remarks) {}

    std::uint64_t step() const override { return step_; }

    void take(const Run& run) override {
        span_.note(run);
        processors_.resize(streams_.size());
        std::optional<std::uint16_t>& processor = processors_[run.cpu_index];
        // Most entries lie wholly in the same interval as the one before.
        Activity* current = nullptr;
        std::uint64_t begin = 0, end = 0;
        for (std::size_t i = 0; i < run.count; i++) {
            const Entry entry = run[i];
            const std::uint64_t now = entry.timebase();
            const std::uint16_t id = entry.processor_id();
            const bool moved = (std::exchange(processor, id).value_or(id) ^ id) >= core_size_;
            if (!filter_.takes_all() && !is_wanted(run, entry))
                continue;
            if (current == nullptr || now >= end) {
                const std::uint64_t index = grid_.index_of(now);
                current = &activity(index, run.cpu_index);
                begin = grid_.begin_of(std::max(index, next_));
                end = grid_.begin_of(index + 1);
            }
            if (windows_.cover_all() && now >= begin + entry.stolen())
                current->waits.add(
                    {1, entry.ready_to_enqueue(), entry.enqueue_to_dispatch(), 0, entry.stolen()});
            else
                spread(run.cpu_index, entry);
            if (windows_.cover_all() || windows_.contain(now)) {
                current->preemptions += entry.preempt_reason() != kPreemptCede ? 1 : 0;
                current->moves += moved ? 1 : 0;
                current->processor = id;
            }
        }
    }

    void take(const Gap& gap) override {
        if (windows_.ticks_in(gap.after, gap.before) != 0 || windows_.contain(gap.before))
            gaps_.emplace(gap.after, OpenGap{gap.cpu_index, gap.before, false});
    }

    void reach(std::uint64_t timebase) override {
        const std::optional<Interval> span = span_.get();
        if (!span)
            return;
        if (!recording_.is_growing())
            timebase = std::min(timebase, span->last);
        while (skip_unselected(*span) && grid_.begin_of(next_ + 1) <= timebase)
            show(*span, grid_.begin_of(next_ + 1));
    }

    bool wait(int fd, std::chrono::milliseconds limit) override {
        if (view_->is_interactive() && !view_->wait(fd, limit))
            stop();
        return view_->is_interactive();
    }

    void finish(const Diagnostics& /*diagnostics*/) override {
        if (const std::optional<Interval> span = span_.get()) {
            // What could not be read is a gap at the end, on each CPU.
            if (recording_.file_status.is_incomplete())
                for (std::size_t index = 0; index < streams_.size(); index++)
                    gaps_.emplace(span->last, OpenGap{index, span->last, false});
            while (skip_unselected(*span) && (grid_.begin_of(next_) < span->last || !open_.empty()))
                show(*span, std::min(grid_.begin_of(next_ + 1), span->last));
        }
        conclude();
    }

private:
    struct OpenGap {
        std::size_t cpu_index;
        std::uint64_t end;
        bool counted;
    };

    bool is_wanted(const Run& run, Entry entry) {
        const Waits waits = windows_.clip(entry);
        return waits.dispatches + waits.stolen() != 0 &&
               filter_.takes(resolver_, entry, run.running_task, waits.stolen());
    }

    // What belongs to an interval that has been shown goes to the next one to be shown.
    Activity& activity(std::uint64_t index, std::size_t cpu_index) {
        std::vector<Activity>& cpus = open_[std::max(index, next_)];
        cpus.resize(streams_.size());
        return cpus[cpu_index];
    }

    void spread(std::size_t cpu_index, Entry entry) {
        const std::uint64_t now = entry.timebase();
        const std::uint64_t last = grid_.index_of(now);
        for (std::uint64_t index = grid_.index_of(now - std::min(now, entry.stolen()));
             index <= last; index++) {
            Waits part = windows_.clip(entry, grid_.begin_of(index), grid_.begin_of(index + 1));
            part.not_ready = 0;
            if (part.dispatches + part.stolen() == 0)
                continue;
            Activity& target = activity(index, cpu_index);
            target.waits.add(part);
            target.late += index < next_ ? part.stolen() : 0;
        }
    }

    // Moves on to the next interval that has selected time or anything to show. Returns false if
    // there is none.
    bool skip_unselected(Interval span) {
        const std::uint64_t from = std::max(span.first, grid_.begin_of(next_));
        std::uint64_t index = open_.empty() ? UINT64_MAX : open_.begin()->first;
        for (const Interval& range : windows_.ranges()) {
            const std::uint64_t first = std::max(range.first, from);
            if (first < range.last && first <= recording_.clock().max_timebase())
                index = std::min(index, grid_.index_of(first));
        }
        // Nothing beyond the trace so far may be skipped, or what still comes would be late.
        if (index != UINT64_MAX)
            next_ = std::max(next_, std::min(index, grid_.index_of(span.last)));
        return index != UINT64_MAX;
    }

    void mark_losses(std::vector<Activity>& cpus, Interval span) {
        for (auto each = gaps_.begin(); each != gaps_.end() && each->first <= span.last;) {
            OpenGap& gap = each->second;
            cpus[gap.cpu_index].has_loss = true;
            cpus[gap.cpu_index].gaps += std::exchange(gap.counted, true) ? 0 : 1;
            each = gap.end <= span.last ? gaps_.erase(each) : std::next(each);
        }
        for (std::size_t index = 0; index < cpus.size(); index++) {
            const Stream& stream = *streams_[index];
            cpus[index].stopped =
                recording_.has_stopped(stream) && stream.last_timebase < span.last;
        }
    }

    // Shows the next interval, as far as `end`.
    void show(Interval traced, std::uint64_t end) {
        const std::uint64_t begin = std::max(grid_.begin_of(next_), traced.first);
        const Interval span{begin, std::max(begin, end)};
        const std::uint64_t length = grid_.begin_of(next_ + 1) - grid_.begin_of(next_);
        auto found = open_.extract(next_);
        std::vector<Activity> cpus = found ? std::move(found.mapped()) : std::vector<Activity>();
        cpus.resize(streams_.size());
        next_++;

        IntervalReport report{windows_.part_of(span).value_or(span),
                              windows_.ticks_in(span.first, span.last),
                              {},
                              {}};
        const auto has_any = [](const Activity& cpu) {
            return cpu.waits.dispatches + cpu.waits.stolen() != 0;
        };
        if (cpus.empty() || (report.ticks == 0 && std::ranges::none_of(cpus, has_any)))
            return;
        mark_losses(cpus, span);
        add_rows(report, cpus);

        // A sliver at either end of the trace is too short for its share to raise an alert.
        if (report.ticks == length)
            threshold_.compare(report.total.activity.waits.stolen(), report.cpu_time(report.total),
                               report.span);
        whole_ = {shown_ == 0 ? report.span.first : whole_.first, report.span.last};
        stolen_ += report.total.activity.waits.stolen();
        cpu_time_ += report.cpu_time(report.total);
        if (!view_->show(report) || ++shown_ == count_)
            stop();
    }

    void add_rows(IntervalReport& report, const std::vector<Activity>& cpus) const {
        std::map<std::uint32_t, IntervalReport::Row> rows;
        for (std::size_t index = 0; index < cpus.size(); index++) {
            for (auto* row : {&rows[streams_[index]->cpu / core_size_], &report.total}) {
                row->cpu_count++;
                row->activity.add(cpus[index]);
            }
        }
        for (auto& [number, row] : rows) {
            row.number = number;
            report.rows.push_back(row);
        }
    }

    void conclude() {
        remarks_.text += filter_.describe_unknown();
        threshold_.compare(stolen_, cpu_time_, whole_);
        view_->finish();
        threshold_.finish(filter_);
    }

    [[noreturn]] void stop() {
        conclude();
        throw Error("", ECANCELED);
    }

    const Recording& recording_;
    const std::vector<const Stream*>& streams_;
    Resolver& resolver_;
    Remarks& remarks_;
    std::unique_ptr<IntervalView> view_;
    std::uint64_t step_;
    int core_size_;
    std::uint64_t count_;
    Grid grid_;
    Windows windows_;
    TaskFilter filter_;
    TraceSpan span_;
    Threshold threshold_;

    // The intervals that have something and are not shown yet, by index; and in each, the CPUs.
    std::map<std::uint64_t, std::vector<Activity>> open_;
    std::multimap<std::uint64_t, OpenGap> gaps_;
    std::vector<std::optional<std::uint16_t>> processors_;
    std::uint64_t next_ = 0;

    // The totals of all that has been shown.
    std::uint64_t shown_ = 0;
    Interval whole_{0, 0};
    std::uint64_t stolen_ = 0;
    double cpu_time_ = 0;
};

}  // namespace

void Activity::add(const Activity& other) {
    waits.add(other.waits);
    preemptions += other.preemptions;
    moves += other.moves;
    late += other.late;
    gaps += other.gaps;
    has_loss |= other.has_loss;
    stopped |= other.stopped;
    processor = processor ? processor : other.processor;
}

std::unique_ptr<Sink> make_interval_sink(const SinkSetup& setup, Remarks& remarks,
                                         std::unique_ptr<IntervalView> view) {
    return std::make_unique<IntervalSink>(setup, remarks, std::move(view));
}

}  // namespace perfx::dtl
