// SPDX-License-Identifier: GPL-2.0
// With LD_PRELOAD, puts fake drives behind /dev/nvmeN, for an unchanged perf and the real libnvme.
//   FAKE_NVME        the drives' scripts (see fake_drive.hpp), separated by ';'
//   SYSFS_PATH       a folder that perf takes for /sys; class/nvme is written there
//   FAKE_NVME_TRACE  a file that gets a line for each command and each look for drives
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/nvme_ioctl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "perfx/nvme/tests/preload/sysfs.hpp"

namespace {

using perfx::nvme::Command;
using perfx::nvme::Opcode;
using perfx::nvme::testing::FakeDrive;
using perfx::nvme::testing::Sysfs;

constexpr int kMaxDescriptors = 4096;

struct Descriptor {
    std::atomic<FakeDrive*> drive;
    std::atomic<unsigned> connection;
};

// This is never freed, because a thread may still hang in a drive when perf exits.
Sysfs* sysfs;
Descriptor descriptors[kMaxDescriptors];
int trace = -1;

[[gnu::constructor]] void plug_in() {
    const char* scripts = std::getenv("FAKE_NVME");
    const char* root = std::getenv("SYSFS_PATH");
    if (!scripts || !root)
        return;
    sysfs = new Sysfs(root, scripts);
    if (const char* path = std::getenv("FAKE_NVME_TRACE"))
        trace = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    // The workload gets no drives.
    unsetenv("LD_PRELOAD");
}

int failure(int error) {
    errno = error;
    return -1;
}

int open_text(const std::string& text) {
    const int fd = memfd_create("attribute", MFD_CLOEXEC);
    if (fd >= 0 && pwrite(fd, text.data(), text.size(), 0) < 0)
        std::abort();
    return fd;
}

int open_file(const char* path, int flags, unsigned mode) {
    unsigned number = 0;
    if (std::sscanf(path, "/dev/nvme%u", &number) != 1) {
        if (const auto text = sysfs ? sysfs->before_access(path) : std::nullopt)
            return open_text(*text);
        return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
    }
    FakeDrive* drive = sysfs ? sysfs->find(number) : nullptr;
    if (!drive)
        return failure(ENOENT);
    if (drive->has("unprivileged") || (flags & O_ACCMODE) != O_RDONLY)
        return failure(EACCES);
    const int fd = open_file("/dev/null", flags, 0);
    if (fd >= 0 && fd < kMaxDescriptors) {
        descriptors[fd].connection = drive->connection();
        descriptors[fd].drive = drive;
    }
    return fd;
}

FakeDrive* drive_at(int fd) {
    return fd >= 0 && fd < kMaxDescriptors ? descriptors[fd].drive.load() : nullptr;
}

int execute(FakeDrive& drive, nvme_passthru_cmd& raw) {
    const auto opcode = static_cast<Opcode>(raw.opcode);
    const bool is_log = opcode == Opcode::get_log_page;
    const Command command{
        .opcode = opcode,
        .id = static_cast<uint8_t>(raw.cdw10),
        .nsid = raw.nsid,
        .length = is_log ? 4 * ((raw.cdw10 >> 16) + 1) : raw.data_len,
        .endgid = static_cast<uint16_t>(is_log ? raw.cdw11 >> 16 : raw.cdw11),
        .csi = static_cast<uint8_t>(raw.cdw14 >> 24),
        .rae = is_log && (raw.cdw10 >> 15 & 1) != 0,
        .uuid_index = static_cast<uint8_t>(raw.cdw14 & 0x7f),
    };
    if (trace >= 0) {
        dprintf(trace, "nvme%u opcode=%02x id=%02x nsid=%x rae=%d timeout=%u\n",
                drive.controller_number(), raw.opcode, command.id, command.nsid, command.rae,
                raw.timeout_ms);
    }
    const unsigned rejections = drive.rejections();
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel's interface has it so.
    const auto completion = drive.execute(command, reinterpret_cast<uint8_t*>(raw.addr));
    if (trace >= 0 && drive.rejections() != rejections)
        dprintf(trace, "rejected\n");
    raw.result = completion.result;
    return completion.error != 0 ? failure(completion.error) : completion.status;
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const unsigned mode = va_arg(arguments, unsigned);
    va_end(arguments);
    return open_file(path, flags, mode);
}

[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

int close(int fd) {
    if (drive_at(fd))
        descriptors[fd].drive = nullptr;
    return static_cast<int>(syscall(SYS_close, fd));
}

int ioctl(int fd, unsigned long request, ...) noexcept {
    va_list arguments;
    va_start(arguments, request);
    void* argument = va_arg(arguments, void*);
    va_end(arguments);
    FakeDrive* drive = drive_at(fd);
    if (!drive)
        return static_cast<int>(syscall(SYS_ioctl, fd, request, argument));
    if (descriptors[fd].connection != drive->connection())
        return failure(ENODEV);
    if (static_cast<unsigned>(request) == NVME_IOCTL_ADMIN_CMD)
        return execute(*drive, *static_cast<nvme_passthru_cmd*>(argument));
    dprintf(trace, "rejected ioctl %lx\n", request);
    return failure(ENOTTY);
}

DIR* opendir(const char* path) {
    static const auto real = reinterpret_cast<DIR* (*)(const char*)>(dlsym(RTLD_NEXT, "opendir"));
    if (trace >= 0 && std::strstr(path, "/class/nvme"))
        dprintf(trace, "look %s\n", path);
    if (sysfs)
        sysfs->before_access(path);
    return real(path);
}

}  // extern "C"
