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
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "perfx/nvme/tests/fake_drive.hpp"

namespace {

using perfx::nvme::Command;
using perfx::nvme::Opcode;
using perfx::nvme::testing::FakeDrive;

constexpr int kMaxDescriptors = 4096;
constexpr unsigned kMaxDrives = 256;

// The drives are never freed, because a thread may still hang in one when perf exits.
FakeDrive* drives[kMaxDrives];
std::atomic<FakeDrive*> by_descriptor[kMaxDescriptors];
int trace = -1;

void put(const std::filesystem::path& file, const std::string& text) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text << '\n';
}

void describe_in_sysfs(const std::filesystem::path& nvme, const FakeDrive& drive) {
    const auto controller = drive.controller();
    const auto folder = nvme / controller.name();
    put(folder / "serial", controller.serial + "  ");
    put(folder / "model", controller.model + "  ");
    put(folder / "cntlid", controller.cntlid);
    put(folder / "cntrltype", controller.cntrltype);
    put(folder / "state", "live");
    for (const auto& [nsid, zoned] : drive.namespaces()) {
        const auto disk = folder / (controller.name() + "n" + std::to_string(nsid));
        put(disk / "nsid", std::to_string(nsid));
        put(disk / "queue/zoned", zoned ? "host-managed" : "none");
    }
    if (drive.has("hwmon")) {
        const auto kelvin = static_cast<long>(drive.field(0x02, 1, 2));
        put(folder / "hwmon7/temp1_input", std::to_string(kelvin * 1000 - 273'150));
    }
}

[[gnu::constructor]] void plug_in() {
    const char* scripts = std::getenv("FAKE_NVME");
    const char* sysfs = std::getenv("SYSFS_PATH");
    if (!scripts || !sysfs)
        return;
    // A folder that is already there is kept, so that benchmarks do not measure its making.
    const auto nvme = std::filesystem::path(sysfs) / "class/nvme";
    const bool described = std::filesystem::exists(nvme);
    std::istringstream list(std::string(scripts) + ";");
    std::string script;
    for (unsigned number = 0; number < kMaxDrives && std::getline(list, script, ';'); number++) {
        drives[number] = new FakeDrive(number, script);
        if (!described)
            describe_in_sysfs(nvme, *drives[number]);
    }
    if (const char* path = std::getenv("FAKE_NVME_TRACE"))
        trace = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    // The workload gets no drives.
    unsetenv("LD_PRELOAD");
}

int failure(int error) {
    errno = error;
    return -1;
}

int open_file(const char* path, int flags, unsigned mode) {
    unsigned number = 0;
    if (std::sscanf(path, "/dev/nvme%u", &number) != 1)
        return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
    FakeDrive* drive = number < kMaxDrives ? drives[number] : nullptr;
    if (!drive || drive->removed())
        return failure(drive ? ENODEV : ENOENT);
    if (drive->has("unprivileged") || (flags & O_ACCMODE) != O_RDONLY)
        return failure(EACCES);
    const int fd = open_file("/dev/null", flags, 0);
    if (fd >= 0 && fd < kMaxDescriptors)
        by_descriptor[fd] = drive;
    return fd;
}

FakeDrive* drive_at(int fd) {
    return fd >= 0 && fd < kMaxDescriptors ? by_descriptor[fd].load() : nullptr;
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
    };
    if (trace >= 0) {
        dprintf(trace, "nvme%u opcode=%02x id=%02x nsid=%x rae=%d timeout=%u\n",
                drive.controller().number, raw.opcode, command.id, command.nsid, command.rae,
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
        by_descriptor[fd] = nullptr;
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
    if (static_cast<unsigned>(request) == NVME_IOCTL_ADMIN_CMD)
        return execute(*drive, *static_cast<nvme_passthru_cmd*>(argument));
    dprintf(trace, "rejected ioctl %lx\n", request);
    return failure(ENOTTY);
}

DIR* opendir(const char* path) {
    static const auto real = reinterpret_cast<DIR* (*)(const char*)>(dlsym(RTLD_NEXT, "opendir"));
    if (trace >= 0 && std::strstr(path, "/class/nvme"))
        dprintf(trace, "look %s\n", path);
    return real(path);
}

}  // extern "C"
