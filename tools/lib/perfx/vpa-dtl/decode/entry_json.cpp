// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/entry-json.h"

#include <fmt/format.h>

#include "perfx/base/error.hpp"
#include "perfx/vpa-dtl/decode/entry.hpp"

using namespace perfx::dtl;

// Values of 64 bits are strings, as the converter's addresses are, so that no reader rounds them.
void perfx_dtl_entry__fprintf_json(const void* bytes, size_t size, const char* before, FILE* out) {
    if (!bytes || size < kSlotSize)
        return;
    const Entry entry(static_cast<const std::uint8_t*>(bytes));
    perfx::guarded([&] {
        fmt::print(out,
                   R"({0}"dispatch_reason": "{1}"{0}"preempt_reason": "{2}")"
                   R"({0}"enqueue_to_dispatch_time": {3}{0}"ready_to_enqueue_time": {4})"
                   R"({0}"waiting_to_ready_time": {5}{0}"processor_id": {6}{0}"timebase": "{7}")"
                   R"({0}"fault_addr": "{8:#x}"{0}"srr0": "{9:#x}"{0}"srr1": "{10:#x}")",
                   before, dispatch_reason_name(entry.dispatch_reason()),
                   preempt_reason_name(entry.preempt_reason()), entry.enqueue_to_dispatch(),
                   entry.ready_to_enqueue(), entry.waiting_to_ready(), entry.processor_id(),
                   entry.timebase(), entry.fault_addr(), entry.srr0(), entry.srr1());
    });
}
