// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/entry.hpp"

#include <array>
#include <charconv>
#include <initializer_list>

namespace perfx::dtl {
namespace {

using ReasonNames = std::array<std::string, 256>;

ReasonNames name_all_codes(std::initializer_list<const char*> known) {
    ReasonNames names;
    for (std::size_t code = 0; code < names.size(); code++) {
        names[code] =
            code < known.size() ? known.begin()[code] : "unknown(" + std::to_string(code) + ")";
    }
    return names;
}

}  // namespace

std::string_view dispatch_reason_name(std::uint8_t code) {
    static const ReasonNames names = name_all_codes(
        {"external_interrupt", "firmware_internal_event", "H_PROD", "decrementer_interrupt",
         "system_reset", "firmware_internal_event", "conferred_cycles", "time_slice",
         "virtual_memory_page_fault", "expropriated_adjunct", "priv_doorbell"});
    return names[code];
}

std::string_view preempt_reason_name(std::uint8_t code) {
    static const ReasonNames names =
        name_all_codes({"unused", "firmware_internal_event", "H_CEDE", "H_CONFER", "time_slice",
                        "migration_hibernation_page_fault", "virtual_memory_page_fault",
                        "H_CONFER_ADJUNCT", "hcall_adjunct", "HDEC_adjunct"});
    return names[code];
}

EntryLine::EntryLine(Entry entry, Style style) {
    char* out = buffer_;
    const auto add = [&](std::string_view text) { out += text.copy(out, text.size()); };
    const auto add_decimal = [&](std::uint64_t value) {
        out = std::to_chars(out, std::end(buffer_), value).ptr;
    };
    const auto add_hexadecimal = [&](std::uint64_t value) {
        out = std::to_chars(out, std::end(buffer_), value, 16).ptr;
    };

    if (style == Style::script) {
        add("timebase: ");
        add_decimal(entry.timebase());
        add(" ");
    }
    add("dispatch_reason:");
    add(dispatch_reason_name(entry.dispatch_reason()));
    add(", preempt_reason:");
    add(preempt_reason_name(entry.preempt_reason()));
    add(", enqueue_to_dispatch_time:");
    add_decimal(entry.enqueue_to_dispatch());
    add(", ready_to_enqueue_time:");
    add_decimal(entry.ready_to_enqueue());
    add(", waiting_to_ready_time:");
    add_decimal(entry.waiting_to_ready());
    if (style == Style::dump) {
        add(", timebase: ");
        add_decimal(entry.timebase());
    }
    add(", processor_id: ");
    add_decimal(entry.processor_id());
    add(", fault_addr:0x");
    add_hexadecimal(entry.fault_addr());
    add(", srr0:0x");
    add_hexadecimal(entry.srr0());
    add(", srr1:0x");
    add_hexadecimal(entry.srr1());
    // Two dispatch reasons share a name.
    add(", reason_codes:");
    add_decimal(entry.dispatch_reason());
    add("/");
    add_decimal(entry.preempt_reason());
    size_ = out - buffer_;
}

}  // namespace perfx::dtl
