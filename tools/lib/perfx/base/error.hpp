// SPDX-License-Identifier: GPL-2.0
// The boundary between C++ exceptions and the error codes of error.h.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "perfx/base/error.h"

namespace perfx {

// A failure with a message for the user, and the errno that a C caller gets.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, int code = EINVAL)
        : std::runtime_error(message), code_(code) {}

    int code() const { return code_; }

private:
    int code_;
};

// Keeps the exception that is being handled as the last failure, and returns its negative errno.
int record_failure() noexcept;

// This thread's last failure, or null. It is valid until the next one.
const std::exception* last_failure() noexcept;

// Runs the body of a C function. Returns the body's int or pointer, or 0 if it returns nothing.
// If it throws, returns a negative errno, or null in place of a pointer.
template <typename Body>
auto guarded(Body body) noexcept {
    using Result = std::invoke_result_t<Body>;
    if constexpr (std::is_pointer_v<Result>) {
        Result result = nullptr;
        guarded([&] { result = body(); });
        return result;
    } else {
        try {
            if constexpr (std::is_void_v<Result>) {
                body();
                return 0;
            } else {
                return int{body()};
            }
        } catch (const std::exception&) {
            return record_failure();
        }
    }
}

}  // namespace perfx
