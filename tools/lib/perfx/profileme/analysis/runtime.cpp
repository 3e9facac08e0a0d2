// SPDX-License-Identifier: GPL-2.0
#include "perfx/profileme/analysis/runtime.hpp"

#include <algorithm>

namespace perfx::profileme {
namespace {

std::string_view file_name(const Function& function) {
    return std::string_view(function.image).substr(function.image.rfind('/') + 1);
}

}  // namespace

std::string_view software_division(const Function& function) {
    std::string_view name = function.name;
    const bool is_remainder = name.starts_with("__rem");
    if (!is_remainder && !name.starts_with("__div"))
        return "";
    name = name.substr(5, name.find('@') - 5);
    if (name != "l" && name != "lu" && name != "q" && name != "qu")
        return "";
    return is_remainder ? "%" : "/";
}

bool is_shared_library(const Function& function) {
    const std::string_view file = file_name(function);
    return function.mode == Mode::user &&
           (file.ends_with(".so") || file.find(".so.") != std::string_view::npos);
}

bool is_runtime_library(const Function& function) {
    constexpr std::string_view kPrefixes[] = {"libc.",      "libc-",       "libm.",
                                              "libm-",      "ld-",         "libgcc_s.",
                                              "libstdc++.", "libpthread.", "libpthread-"};
    return is_shared_library(function) && std::ranges::any_of(kPrefixes, [&](auto prefix) {
               return file_name(function).starts_with(prefix);
           });
}

}  // namespace perfx::profileme
