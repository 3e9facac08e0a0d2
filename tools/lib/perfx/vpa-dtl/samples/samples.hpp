// SPDX-License-Identifier: GPL-2.0
// Each entry as a sample, handed to the host in time order.
#pragma once

#include <memory>

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

// Thrown to carry a non-zero result of the host's deliver() out to the caller.
struct Stopped {
    int result;
};

std::unique_ptr<Sink> make_sample_sink(const SinkSetup& setup, const vpa_dtl_host& host);

}  // namespace perfx::dtl
