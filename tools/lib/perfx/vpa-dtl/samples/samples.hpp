// SPDX-License-Identifier: GPL-2.0
// The sink that passes each entry to the deliver() callback, as a sample and in time order.
#pragma once

#include <memory>

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

std::unique_ptr<Sink> make_sample_sink(const SinkSetup& setup,
                                       const perfx_dtl_callbacks& callbacks);

}  // namespace perfx::dtl
