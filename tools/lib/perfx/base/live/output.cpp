// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/live/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "perfx/base/live/signals.hpp"
#include "perfx/base/output_file.hpp"

namespace perfx::live {
namespace {

// This and the next function return 0 or an errno.
int write_all(int fd, std::string_view text) {
    while (!text.empty()) {
        pollfd writable{fd, POLLOUT, 0};
        if (const ssize_t size = write(fd, text.data(), text.size()); size >= 0)
            text.remove_prefix(size);
        else if (errno == EAGAIN)
            poll(&writable, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int write_and_close(int fd, std::string_view text) {
    const int error = write_all(fd, text);
    return close(fd) != 0 && error == 0 ? errno : error;
}

}  // namespace

void print(std::string_view text) {
    check_write(write_all(STDOUT_FILENO, text), "to standard output");
}

void replace_file(const std::string& path, std::string_view content) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    check_write(exists || errno == ENOENT ? 0 : errno, path);
    if (exists && !S_ISREG(old.st_mode)) {
        const int fd = open(path.c_str(), O_WRONLY | O_CLOEXEC);
        check_write(fd < 0 ? errno : write_and_close(fd, content), path);
        return;
    }

    const std::string target = follow_links(path);
    const std::string temporary = temporary_name(target);
    // These signals would leave the temporary file behind.
    const BlockedSignals blocked{SIGHUP, SIGINT, SIGTERM};
    const int fd = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    check_write(fd < 0 ? errno : 0, path);
    if (exists)
        copy_permissions(fd, old);
    int error = write_and_close(fd, content);
    if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0)
        error = errno;
    if (error != 0)
        unlink(temporary.c_str());
    check_write(error, path);
}

}  // namespace perfx::live
