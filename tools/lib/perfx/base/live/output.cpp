// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/live/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <system_error>

#include "perfx/base/error.hpp"
#include "perfx/base/live/signals.hpp"
#include "perfx/base/text/escape.hpp"

namespace perfx::live {
namespace {

namespace fs = std::filesystem;

void check(int error, std::string_view name) {
    if (error != 0) {
        throw Error(
            "cannot write " + text::printable(name) + ": " + std::generic_category().message(error),
            error);
    }
}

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

// Unlike fs::canonical(), this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
    std::error_code no_link;
    for (fs::path next; next = fs::read_symlink(path, no_link), !no_link;)
        path = path.parent_path() / next;
    return path;
}

}  // namespace

void print(std::string_view text) { check(write_all(STDOUT_FILENO, text), "to standard output"); }

void replace_file(const std::string& path, std::string_view content) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    check(exists || errno == ENOENT ? 0 : errno, path);
    if (exists && !S_ISREG(old.st_mode)) {
        const int fd = open(path.c_str(), O_WRONLY | O_CLOEXEC);
        check(fd < 0 ? errno : write_and_close(fd, content), path);
        return;
    }

    const fs::path target = follow_links(path);
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    const fs::path temporary = target.parent_path() / (".perf-" + std::to_string(getpid()) + "-" +
                                                       std::to_string(now) + ".tmp");
    // These signals would leave the temporary file behind.
    const BlockedSignals blocked{SIGHUP, SIGINT, SIGTERM};
    const int fd = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    check(fd < 0 ? errno : 0, path);
    if (exists) {
        // Only root can give a file away, and some filesystems have neither owners nor modes.
        [[maybe_unused]] const int refused = fchown(fd, old.st_uid, old.st_gid);
        fchmod(fd, old.st_mode & 0777);
    }
    int error = write_and_close(fd, content);
    if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0)
        error = errno;
    if (error != 0)
        unlink(temporary.c_str());
    check(error, path);
}

}  // namespace perfx::live
