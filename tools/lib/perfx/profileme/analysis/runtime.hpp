// SPDX-License-Identifier: GPL-2.0
// Code that a program calls but whose author cannot change it, known by its name.
#pragma once

#include <string_view>

#include "perfx/profileme/analysis/profile.hpp"

namespace perfx::profileme {

// An Alpha has no instruction to divide integers, so compilers call __divq and its kin. Returns the
// operator that `function` stands for, "/" or "%"; empty for any other function.
std::string_view software_division(const Function& function);

bool is_shared_library(const Function& function);

// Whether it is in the libraries of C and C++ themselves, or in the dynamic linker.
bool is_runtime_library(const Function& function);

}  // namespace perfx::profileme
