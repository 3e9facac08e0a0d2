// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/perf-data/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace perfx {
namespace {

[[noreturn]] void fail() {
    throw std::system_error(errno, std::generic_category(), "cannot read the recording");
}

}  // namespace

FileSource::FileSource(int fd) {
    struct stat status{};
    if (fstat(fd, &status) != 0)
        fail();
    size_ = status.st_size;
    fd_ = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (fd_ < 0)
        fail();
}

FileSource::~FileSource() { close(fd_); }

std::size_t FileSource::read(std::uint64_t offset, std::span<std::uint8_t> into) const {
    std::size_t done = 0;
    while (done < into.size() && offset + done < size_) {
        const ssize_t count = pread64(fd_, into.data() + done, into.size() - done,
                                      static_cast<off64_t>(offset + done));
        if (count == 0)
            break;
        if (count > 0)
            done += count;
        else if (errno != EINTR)
            fail();
    }
    return done;
}

}  // namespace perfx
