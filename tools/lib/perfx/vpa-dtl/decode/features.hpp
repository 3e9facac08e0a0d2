// SPDX-License-Identifier: GPL-2.0
// A file's features follow its records, so a file that is cut short loses them first.
#pragma once

#include "perfx/base/perf-data/source.hpp"
#include "perfx/vpa-dtl/vpa-dtl.h"

namespace perfx::dtl {

// Finds the features that are lost, and decides what replaces them. Leaves `valid_end` 0.
perfx_dtl_recovery check_features(const Source& source, const perfx_dtl_file& file);

}  // namespace perfx::dtl
