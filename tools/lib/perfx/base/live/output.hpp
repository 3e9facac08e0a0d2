// SPDX-License-Identifier: GPL-2.0
// Output that another program reads while we run. Failures throw Error, with the file's name.
#pragma once

#include <string>
#include <string_view>

namespace perfx::live {

// Writes all of `text` to standard output, without a buffer.
void print(std::string_view text);

// Gives the file this content in one step: a reader finds the old content or the new, and a failure
// leaves the old. The temporary file is in the same folder, and its name ends in ".tmp". An old
// file's permissions are kept, and a symbolic link is followed. A device or a pipe cannot be
// replaced, and is written to. Nothing is synced, so a crash of the machine may lose the content.
void replace_file(const std::string& path, std::string_view content);

}  // namespace perfx::live
