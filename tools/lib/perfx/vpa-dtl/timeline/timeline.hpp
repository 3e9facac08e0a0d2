// SPDX-License-Identifier: GPL-2.0
// Cuts each virtual CPU's time into slices for a timeline. An entry describes the time since the
// previous dispatch: the CPU ran, stopped, became ready, regained entitlement, and got a physical
// processor.
#pragma once

#include <memory>

#include "perfx/vpa-dtl/samples/sink.hpp"

namespace perfx::dtl {

// These draw a timeline of their own. They throw std::runtime_error if there is nothing to show.
std::unique_ptr<Sink> make_svg_timeline(const SinkSetup& setup);
std::unique_ptr<Sink> make_json_timeline(const SinkSetup& setup);

// This draws on the request's timeline, which the caller starts next, and finishes.
std::unique_ptr<Sink> join_timeline(const SinkSetup& setup);

}  // namespace perfx::dtl
