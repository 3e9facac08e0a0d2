// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <system_error>

#include "perfx/base/error.hpp"
#include "perfx/base/live/signals.hpp"
#include "perfx/base/output-file.h"
#include "perfx/base/text/escape.hpp"

namespace fs = std::filesystem;

namespace perfx {

void write_text(std::FILE* out, std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), out) != text.size())
        check_write(errno, "the output");
}

void check_write(int error, std::string_view name) {
    if (error != 0) {
        throw Error(
            "cannot write " + text::printable(name) + ": " + std::generic_category().message(error),
            error);
    }
}

std::string follow_links(const std::string& path) {
    fs::path target = path;
    std::error_code no_link;
    for (fs::path next; next = fs::read_symlink(target, no_link), !no_link;)
        target = target.parent_path() / next;
    return target;
}

std::string temporary_name(const std::string& path) {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    return fs::path(path).parent_path() /
           (".perf-" + std::to_string(getpid()) + "-" + std::to_string(now) + ".tmp");
}

// Only root can give a file away, and some filesystems have neither owners nor modes.
void copy_permissions(int fd, const struct stat& old) {
    [[maybe_unused]] const int refused = fchown(fd, old.st_uid, old.st_gid);
    fchmod(fd, old.st_mode & 0777);
}

}  // namespace perfx

using perfx::guarded;

struct perfx_output_file {
public:
    explicit perfx_output_file(const char* path) : path_(path) {
        struct stat old{};
        const bool exists = stat(path, &old) == 0;
        check(exists || (errno == ENOENT && !path_.empty()));
        if (exists && !S_ISREG(old.st_mode)) {
            stream_ = open_stream(path_);
            return;
        }
        check(!exists || access(path, W_OK) == 0);
        target_ = perfx::follow_links(path_);
        if (const int fd = open_beside_target(); fd >= 0) {
            if (exists)
                perfx::copy_permissions(fd, old);
            stream_.reset(fdopen(fd, "w+"));
        } else if (exists && errno == EACCES) {
            // The file may be written, but not its folder.
            stream_.reset(std::tmpfile());
        }
        check(stream_ != nullptr);
    }

    ~perfx_output_file() {
        if (has_name_)
            unlink(temporary_.c_str());
    }

    std::FILE* stream() const { return stream_.get(); }

    void commit() {
        check(std::fflush(stream()) == 0);
        if (std::ferror(stream()) != 0)
            perfx::check_write(EIO, path_);
        if (target_.empty())
            return;
        const perfx::live::BlockedSignals blocked{SIGHUP, SIGINT, SIGTERM};
        const std::string unnamed = kDescriptors + std::to_string(fileno(stream()));
        has_name_ = has_name_ || linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(),
                                        AT_SYMLINK_FOLLOW) == 0;
        if (has_name_ && rename(temporary_.c_str(), target_.c_str()) == 0) {
            has_name_ = false;
        } else {
            // A file that is a mount point, or in a folder that is not ours, can only be
            // overwritten.
            check(errno != ENOSPC && errno != EDQUOT);
            overwrite_target();
        }
        target_.clear();
    }

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };
    using Stream = std::unique_ptr<std::FILE, Close>;

    static constexpr const char* kDescriptors = "/proc/self/fd/";

    void check(bool succeeded) const { perfx::check_write(succeeded ? 0 : errno, path_); }

    Stream open_stream(const std::string& path) const {
        Stream stream(std::fopen(path.c_str(), "we"));
        check(stream != nullptr);
        return stream;
    }

    // Where the filesystem allows it, the file has no name yet, so that a signal leaves nothing.
    int open_beside_target() {
        temporary_ = perfx::temporary_name(target_);
        const fs::path folder = fs::path(target_).parent_path() / ".";
        int fd = access(kDescriptors, F_OK) == 0
                     ? open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666)
                     : -1;
        if (fd < 0) {
            fd = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
            has_name_ = fd >= 0;
        }
        return fd;
    }

    void overwrite_target() {
        Stream target = open_stream(target_);
        char buffer[BUFSIZ];
        std::rewind(stream());
        while (const std::size_t size = std::fread(buffer, 1, sizeof(buffer), stream()))
            check(std::fwrite(buffer, 1, size, target.get()) == size);
        check(std::ferror(stream()) == 0 && std::fflush(target.get()) == 0);
        stream_ = std::move(target);
    }

    std::string path_;
    // The file to replace, or nothing once the stream writes to the output itself.
    std::string target_;
    std::string temporary_;
    bool has_name_ = false;
    Stream stream_;
};

int perfx_check_output(const char* output, const char* recording) {
    return guarded([&] {
        struct stat written{}, input{};
        const bool has_input = std::string_view(recording) == "-" ? fstat(STDIN_FILENO, &input) == 0
                                                                  : stat(recording, &input) == 0;
        if (has_input && output != nullptr && stat(output, &written) == 0 &&
            S_ISREG(written.st_mode) && input.st_dev == written.st_dev &&
            input.st_ino == written.st_ino) {
            throw perfx::Error(perfx::text::printable(output) +
                               " is the recording itself: choose another output file");
        }
    });
}

perfx_output_file* perfx_output_file__new(const char* path) {
    return guarded([&] { return new perfx_output_file(path); });
}

FILE* perfx_output_file__stream(perfx_output_file* file) { return file->stream(); }

int perfx_output_file__commit(perfx_output_file* file) {
    return guarded([&] { file->commit(); });
}

void perfx_output_file__delete(perfx_output_file* file) { delete file; }
