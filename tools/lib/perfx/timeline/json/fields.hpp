// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <span>

#include "perfx/timeline/json/stream.hpp"
#include "perfx/timeline/model/canvas.hpp"

namespace perfx::timeline {

// Writes the fields of a tracepoint as members of an open object, each after a comma. A field that
// does not lie within `raw` is left out.
void write_fields(JsonStream& json, const Event& event, std::span<const std::uint8_t> raw);

}  // namespace perfx::timeline
