// SPDX-License-Identifier: GPL-2.0
#include "ev67/ev67.h"

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <vector>

#include "ev67/pipeline/pal_layout.hpp"
#include "ev67/pipeline/right_path.hpp"
#include "ev67/processor.hpp"

namespace {

static_assert(EV67_PAL_BASE == ev67::kPalBase);

class CHost final : public ev67::Host {
public:
    explicit CHost(const ev67_host& host) : host_(host) {}

    const uint8_t* code_page(uint64_t pc) override {
        return static_cast<const uint8_t*>(host_.code_page(host_.cpu, pc));
    }
    uint64_t chip_pal_pc(uint64_t pc) override { return host_.chip_pal_pc(host_.cpu, pc); }
    void restriction_broken(const std::string& message) override {
        host_.restriction_broken(host_.cpu, message.c_str());
    }
    void interrupt_due(void* return_address) const {
        host_.interrupt_due(host_.cpu, reinterpret_cast<uintptr_t>(return_address));
    }

private:
    ev67_host host_;
};

}  // namespace

struct ev67_cpu {
    ev67_cpu(const ev67_host& callbacks, const ev67::Options& options, unsigned index)
        : host(callbacks), processor(host, options, index) {}

    CHost host;
    ev67::Processor processor;
};

namespace {

struct Machine {
    ev67::Options options;
    std::ofstream truth_file;
    std::ofstream interrupts_file;
    std::ofstream samples_file;
    std::vector<std::unique_ptr<ev67_cpu>> cpus;
    std::string error;

    void check(const std::ofstream& file, const std::string& name) {
        if (!file && error.empty())
            error = "cannot write " + name + ": " + std::strerror(errno);
    }
    // Files are opened at the start, so that a bad name is reported before the run.
    void open(std::ofstream& file, const std::string& name) {
        if (!name.empty()) {
            file.open(name);
            check(file, name);
        }
    }
    void close(std::ofstream& file, const std::string& name) {
        file.close();
        check(file, name);
    }
    const char* result() const { return error.empty() ? nullptr : error.c_str(); }
};

// Never destroyed: one processor may end the program while the others still run.
Machine& machine() {
    static auto* const the_machine = new Machine;
    return *the_machine;
}

template <ev67::Kind kPrevious, bool kIsAccess>
void step_after(ev67_cpu* model, uint64_t pc, uint64_t decoded, uint64_t address) {
    model->processor.pipeline().step_after<kPrevious, kIsAccess>(
        pc, std::bit_cast<ev67::Instruction>(decoded), address);
    if (model->processor.interrupt_pending()) [[unlikely]]
        model->host.interrupt_due(__builtin_return_address(0));
}

template <bool kIsAccess>
ev67_step_fn* choose_step(ev67::Kind previous) {
    using enum ev67::Kind;
    switch (previous) {
        case operate:
            return step_after<operate, kIsAccess>;
        case conditional_move:
            return step_after<conditional_move, kIsAccess>;
        case nop:
            return step_after<nop, kIsAccess>;
        case load:
            return step_after<load, kIsAccess>;
        case store:
            return step_after<store, kIsAccess>;
        default:
            return ev67_step;
    }
}

}  // namespace

const char* ev67_configure(const char* settings) {
    Machine& m = machine() = {};
    auto parsed = ev67::parse_options(settings);
    if (auto* options = std::get_if<ev67::Options>(&parsed)) {
        m.options = *options;
        m.open(m.truth_file, m.options.truth);
        m.open(m.interrupts_file, m.options.interrupts);
        m.open(m.samples_file, m.options.samples);
    } else {
        m.error = std::get<std::string>(parsed);
    }
    return m.result();
}

const char* ev67_finish() {
    Machine& m = machine();
    if (m.truth_file.is_open()) {
        ev67::Truth all;
        for (const auto& cpu : m.cpus)
            all.merge(cpu->processor.truth());
        all.write(m.truth_file);
        m.close(m.truth_file, m.options.truth);
    }
    if (m.interrupts_file.is_open()) {
        ev67::InterruptLog::write_header(m.interrupts_file);
        for (unsigned index = 0; index < m.cpus.size(); index++)
            m.cpus[index]->processor.interrupt_log().write_row(m.interrupts_file, index);
        m.close(m.interrupts_file, m.options.interrupts);
    }
    if (m.samples_file.is_open()) {
        ev67::SampleLog::write_header(m.samples_file);
        for (unsigned index = 0; index < m.cpus.size(); index++)
            m.cpus[index]->processor.sample_log().write_rows(m.samples_file, index);
        m.close(m.samples_file, m.options.samples);
    }
    return m.result();
}

ev67_cpu* ev67_create(const ev67_host* host) {
    Machine& m = machine();
    return m.cpus.emplace_back(std::make_unique<ev67_cpu>(*host, m.options, m.cpus.size())).get();
}

uint64_t ev67_pal_flow_pc(uint64_t entry, uint64_t offset) {
    return ev67::pal_flow_pc(entry, offset);
}

uint64_t ev67_wrperfmon(ev67_cpu* model, uint64_t function, uint64_t argument) {
    return model->processor.wrperfmon(function, argument);
}

bool ev67_counting(const ev67_cpu* model) { return model->processor.counting(); }

bool ev67_interrupt_pending(const ev67_cpu* model) { return model->processor.interrupt_pending(); }

uint64_t ev67_decode(uint32_t word) { return std::bit_cast<uint64_t>(ev67::decode(word)); }

bool ev67_accesses_memory(uint64_t decoded) {
    return std::bit_cast<ev67::Instruction>(decoded).accesses_memory();
}

void ev67_step(ev67_cpu* model, uint64_t pc, uint64_t decoded, uint64_t address) {
    model->processor.pipeline().step(pc, std::bit_cast<ev67::Instruction>(decoded), address);
    if (model->processor.interrupt_pending()) [[unlikely]]
        model->host.interrupt_due(__builtin_return_address(0));
}

ev67_step_fn* ev67_step_after(uint64_t previous, uint64_t decoded) {
    const ev67::Kind kind = std::bit_cast<ev67::Instruction>(previous).kind;
    return ev67_accesses_memory(decoded) ? choose_step<true>(kind) : choose_step<false>(kind);
}

void ev67_abandon_step(ev67_cpu* model) { model->processor.pipeline().abandon_step(); }

void ev67_trap(ev67_cpu* model, enum ev67_trap_type trap) {
    model->processor.pipeline().trap(static_cast<ev67::Trap>(trap));
}

void ev67_fetch_fault(ev67_cpu* model, uint64_t pc) { model->processor.pipeline().redirect(pc); }

void ev67_other_interrupt(ev67_cpu* model, uint64_t pc) { model->processor.other_interrupt(pc); }

unsigned int ev67_take_interrupt(ev67_cpu* model, uint64_t pc) {
    return model->processor.take_interrupt(pc);
}

void ev67_flush_tlbs(ev67_cpu* model, uint64_t address_space) {
    model->processor.flush_tlbs(address_space);
}

void ev67_invalidate_page(ev67_cpu* model, uint64_t address) {
    model->processor.pipeline().invalidate_page(address);
}
