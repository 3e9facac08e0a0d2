// SPDX-License-Identifier: GPL-2.0
// What the writers of files share. output-file.h has the C interface.
#pragma once

#include <sys/stat.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace perfx {

// Throws Error if the stream does not take all of `text`.
void write_text(std::FILE* out, std::string_view text);

// Throws Error, with the file's name, unless `error` is 0.
void check_write(int error, std::string_view name);

// Unlike realpath(), this also follows a link to a file that does not exist yet.
std::string follow_links(const std::string& path);

// An unused name in the folder of `path`. It ends in ".tmp".
std::string temporary_name(const std::string& path);

// Gives a new file the owner and the mode of the one that it replaces, as far as possible.
void copy_permissions(int fd, const struct stat& old);

}  // namespace perfx
