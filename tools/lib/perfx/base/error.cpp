// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/error.hpp"

#include <system_error>

namespace perfx {
namespace {

// Holding the exception itself needs no memory, which may be what has run out.
thread_local std::exception_ptr last_exception;
thread_local const std::exception* last_cause;

}  // namespace

int record_failure() noexcept {
    last_exception = std::current_exception();
    try {
        throw;
    } catch (const std::exception& cause) {
        last_cause = &cause;
    }
    if (const auto* error = dynamic_cast<const Error*>(last_cause))
        return -error->code();
    if (const auto* error = dynamic_cast<const std::system_error*>(last_cause))
        return error->code().value() != 0 ? -error->code().value() : -EIO;
    return dynamic_cast<const std::bad_alloc*>(last_cause) ? -ENOMEM : -EINVAL;
}

const std::exception* last_failure() noexcept { return last_cause; }

}  // namespace perfx

const char* perfx_last_error(void) {
    const std::exception* cause = perfx::last_failure();
    if (dynamic_cast<const std::bad_alloc*>(cause))
        return "out of memory";
    return cause ? cause->what() : "";
}
