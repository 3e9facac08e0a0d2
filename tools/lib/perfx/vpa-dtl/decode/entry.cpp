// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/decode/entry.hpp"

#include <fmt/compile.h>

#include <array>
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

// The formats are compiled, since perf script prints this line for every entry.
EntryLine::EntryLine(Entry entry, Style style) {
    char* out = buffer_;
    if (style == Style::script)
        out = fmt::format_to(out, FMT_COMPILE("timebase: {} "), entry.timebase());
    out = fmt::format_to(
        out,
        FMT_COMPILE("dispatch_reason:{}, preempt_reason:{}, enqueue_to_dispatch_time:{}, "
                    "ready_to_enqueue_time:{}, waiting_to_ready_time:{}"),
        dispatch_reason_name(entry.dispatch_reason()), preempt_reason_name(entry.preempt_reason()),
        entry.enqueue_to_dispatch(), entry.ready_to_enqueue(), entry.waiting_to_ready());
    if (style == Style::dump)
        out = fmt::format_to(out, FMT_COMPILE(", timebase: {}"), entry.timebase());
    // The codes are printed too, because two dispatch reasons share a name.
    out =
        fmt::format_to(out,
                       FMT_COMPILE(", processor_id: {}, fault_addr:{:#x}, srr0:{:#x}, srr1:{:#x}, "
                                   "reason_codes:{}/{}"),
                       entry.processor_id(), entry.fault_addr(), entry.srr0(), entry.srr1(),
                       entry.dispatch_reason(), entry.preempt_reason());
    size_ = out - buffer_;
}

}  // namespace perfx::dtl
