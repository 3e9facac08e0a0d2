// SPDX-License-Identifier: GPL-2.0
// Writes an invented recording to standard output, for tests and benchmarks.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <random>
#include <string>

#include "perfx/vpa-dtl/tests/encoder.hpp"

namespace {

using namespace perfx::dtl::testing;

constexpr std::uint64_t kKernelFunctions = 2000;
constexpr std::uint64_t kFunctionSize = 256;
constexpr std::uint64_t kUserText = 0x10000000;
constexpr std::uint64_t kPollPeriod = 5'120'000;

const std::map<std::string, std::string> kDefaults = {
    {"entries", "1000"},
    {"cpus", "4"},
    {"cpu-step", "1"},
    {"per-poll", "40"},
    {"uptime", "100000"},
    {"ring", "131072"},
    {"pipe", "0"},
    {"big-endian", "0"},
    {"polls", "1"},
    {"switches", "0"},
    {"every-code", "0"},
    {"comm", "worker"},
    {"truth", "/dev/null"},
    {"kallsyms", "/dev/null"},
    {"seed", "1"},
    {"config", "7"},
    // The Unix time of the start; the polls from one round to the next, if not as the rings fill;
    // and the CPUs that are threads of one process.
    {"wall", "0"},
    {"round", "0"},
    {"threads", "1"}};

class Generator {
public:
    explicit Generator(std::map<std::string, std::string> options)
        : options_(std::move(options)),
          layout_{.pipe = number("pipe") != 0,
                  .big_endian = number("big-endian") != 0,
                  .cpus = static_cast<std::uint32_t>((number("cpus") - 1) * number("cpu-step") + 1),
                  .ring_size = number("ring"),
                  .poll_records = number("polls") != 0,
                  .switch_events = number("switches") != 0,
                  .drain_at_wrap = true,
                  .config = number("config"),
                  .wall_time = number("wall") * 1'000'000'000,
                  .wall_timebase = Layout().boot_tb + number("uptime") * Layout().tb_freq},
          encoder_(layout_, stdout),
          every_code_(number("every-code") != 0),
          wants_truth_(options_["truth"] != kDefaults.at("truth")),
          threads_(number("threads")),
          truth_(options_["truth"]),
          random_(number("seed")) {}

    void run() {
        const std::uint64_t step = number("cpu-step");
        const std::uint64_t per_poll = number("per-poll");
        const std::uint64_t round = number("round");
        write_kallsyms();
        truth_ << "cpu,time_ns,dispatch_reason,preempt_reason,processor_id,enqueue_to_dispatch,"
                  "ready_to_enqueue,waiting_to_ready,timebase,fault_addr,srr0,srr1,tid\n";
        for (std::uint32_t cpu = 0; cpu < layout_.cpus; cpu += step)
            encoder_.add_task(worker(cpu), options_["comm"], kUserText, kUserText + 0x10000);
        std::uint64_t now = layout_.boot_tb + number("uptime") * layout_.tb_freq;
        for (std::uint64_t left = number("entries"), polls = 1; left != 0;
             now += kPollPeriod, polls++) {
            const bool ends_round = round == 0 || polls % round == 0;
            for (std::uint32_t cpu = 0; cpu < layout_.cpus && left != 0; cpu += step) {
                const std::uint64_t count = std::min(left, per_poll);
                run_cpu(cpu, now, count);
                left -= count;
                if (round != 0 ? ends_round : encoder_.undrained(cpu) >= layout_.ring_size / 2)
                    encoder_.drain(cpu);
            }
            if (ends_round)
                encoder_.end_round();
        }
        encoder_.finish();
    }

private:
    std::uint64_t number(const char* name) { return std::stoull(options_[name]); }
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
    perfx_dtl_task worker(std::uint32_t cpu) const {
        return {static_cast<std::int32_t>(1000 + cpu - cpu % threads_),
                static_cast<std::int32_t>(1000 + cpu)};
    }

    void write_kallsyms() {
        std::ofstream out(options_["kallsyms"]);
        out << fmt::format("{:x} T _text\n", kKernelText);
        for (std::uint64_t i = 1; i <= kKernelFunctions; i++)
            out << fmt::format("{:x} T function_{}\n", kKernelText + i * kFunctionSize, i);
    }

    // Half end an idle period. Of the others, a fifth stop user code, and the rest stop kernel
    // functions, some far more often than others.
    Fields invent(std::uint64_t timebase, std::uint64_t room) {
        Fields fields{.processor_id = static_cast<std::uint16_t>(8 * below(4)),
                      .timebase = timebase};
        fields.enqueue_to_dispatch = below(room / 4 + 1) >> below(8);
        if (below(2) == 0) {
            fields.preempt_reason = 2;
            fields.dispatch_reason = below(2) == 0 ? 3 : 10;
            fields.waiting_to_ready = below(room / 2 + 1);
            fields.srr0 = kKernelText + kFunctionSize + 24;
        } else {
            const bool user = below(5) == 0;
            fields.preempt_reason = below(10) == 0 ? 3 : 4;
            fields.ready_to_enqueue = below(room / 4 + 1);
            fields.srr0 =
                user ? kUserText + 4 * below(64)
                     : kKernelText +
                           (2 + (below(kKernelFunctions - 2) >> below(11))) * kFunctionSize +
                           4 * below(kFunctionSize / 4);
            fields.srr1 = user ? kUserMsr : fields.srr1;
        }
        if (every_code_) {
            fields.dispatch_reason = code_++;
            fields.preempt_reason = ~fields.dispatch_reason;
            fields.fault_addr = random_();
        }
        return fields;
    }

    // One period between polls. With switches, the idle task has the CPU for each H_CEDE.
    void run_cpu(std::uint32_t cpu, std::uint64_t begin, std::uint64_t count) {
        const std::uint64_t room = kPollPeriod / count / 2;
        perfx_dtl_task task = worker(cpu);
        const auto switch_to = [&](perfx_dtl_task next, std::uint64_t timebase) {
            if (layout_.switch_events && next.tid != task.tid)
                encoder_.switch_task(cpu, encoder_.time_of(timebase), task, next);
            task = next;
        };
        entries_.clear();
        for (std::uint64_t i = 0; i < count; i++) {
            const Fields& fields =
                entries_.emplace_back(invent(begin + (2 * i + 1) * room + below(room), room));
            switch_to(fields.preempt_reason == 2 ? perfx_dtl_task{0, 0} : worker(cpu),
                      begin + 2 * i * room + 1);
            if (wants_truth_)
                write_truth(cpu, fields, task);
        }
        switch_to(worker(cpu), begin + kPollPeriod);
        encoder_.poll(cpu, encoder_.time_of(begin + kPollPeriod), entries_, task);
    }

    void write_truth(std::uint32_t cpu, const Fields& f, perfx_dtl_task task) {
        truth_ << fmt::format("{},{},{},{},{},{},{},{},{},{:#x},{:#x},{:#x},{}\n", cpu,
                              encoder_.time_of(f.timebase), f.dispatch_reason, f.preempt_reason,
                              f.processor_id, f.enqueue_to_dispatch, f.ready_to_enqueue,
                              f.waiting_to_ready, f.timebase, f.fault_addr, f.srr0, f.srr1,
                              task.tid);
    }

    std::map<std::string, std::string> options_;
    Layout layout_;
    Encoder encoder_;
    bool every_code_;
    bool wants_truth_;
    std::uint32_t threads_;
    std::ofstream truth_;
    std::mt19937_64 random_;
    std::uint8_t code_ = 0;
    std::vector<Fields> entries_;
};

}  // namespace

int main(int argc, char** argv) try {
    std::map<std::string, std::string> options = kDefaults;
    for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos || !options.contains(word.substr(0, equals))) {
            fmt::print(stderr, "usage: generate [NAME=VALUE...] >FILE; the defaults are:\n");
            for (const auto& [name, value] : kDefaults)
                fmt::print(stderr, "  {}={}\n", name, value);
            return 2;
        }
        options[word.substr(0, equals)] = word.substr(equals + 1);
    }
    Generator(options).run();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "generate: %s\n", error.what());
    return 1;
}
