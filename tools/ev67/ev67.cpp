// SPDX-License-Identifier: GPL-2.0
#include "ev67.h"

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <vector>

#include "processor.hpp"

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

private:
    ev67_host host_;
};

struct Machine {
    ev67::Options options;
    std::ofstream truth_file;
    std::vector<const ev67::Processor*> processors;
    std::string error;

    const char* fail(std::string message) { return (error = std::move(message)).c_str(); }
    const char* truth_file_error() {
        return truth_file ? nullptr
                          : fail("cannot write " + options.truth + ": " + std::strerror(errno));
    }
};

// Never destroyed: one processor may end the program while the others still run.
Machine& machine() {
    static auto* const the_machine = new Machine;
    return *the_machine;
}

}  // namespace

struct ev67_cpu {
    explicit ev67_cpu(const ev67_host& callbacks)
        : host(callbacks), processor(host, machine().options, machine().processors.size()) {}

    CHost host;
    ev67::Processor processor;
};

const char* ev67_configure(const char* settings) {
    auto parsed = ev67::parse_options(settings);
    if (auto* message = std::get_if<std::string>(&parsed)) {
        return machine().fail(*message);
    }
    machine().options = *std::get_if<ev67::Options>(&parsed);
    if (!machine().options.truth.empty()) {
        machine().truth_file.open(machine().options.truth);
    }
    return machine().truth_file_error();
}

const char* ev67_finish() {
    if (!machine().truth_file.is_open()) {
        return nullptr;
    }
    ev67::Truth all;
    for (const auto* processor : machine().processors) {
        all.merge(processor->truth());
    }
    all.write(machine().truth_file);
    machine().truth_file.close();
    return machine().truth_file_error();
}

ev67_cpu* ev67_create(const ev67_host* host) {
    auto* cpu = new ev67_cpu(*host);
    machine().processors.push_back(&cpu->processor);
    return cpu;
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

bool ev67_step(ev67_cpu* model, uint64_t pc, uint64_t decoded, uint64_t address) {
    model->processor.pipeline().step(pc, std::bit_cast<ev67::Instruction>(decoded), address);
    return model->processor.interrupt_pending();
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
    model->processor.pipeline().flush_tlbs(address_space);
}

void ev67_invalidate_page(ev67_cpu* model, uint64_t address) {
    model->processor.pipeline().invalidate_page(address);
}
