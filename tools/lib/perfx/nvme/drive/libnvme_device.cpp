// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/libnvme_device.hpp"

#include <cerrno>

#ifdef HAVE_LIBNVME_SUPPORT
#include <dlfcn.h>
#include <fcntl.h>
#include <libnvme.h>
#include <unistd.h>

namespace perfx::nvme {
namespace {

// libnvme brings libcrypto and json-c with it, which would slow the start of every perf command,
// so it is loaded when a drive is first opened. These three calls are one ioctl each in every
// release from 1.3 to 1.16, unlike nvme_get_log_page() and the helpers built on it.
struct Libnvme {
    decltype(&nvme_get_log) get_log = nullptr;
    decltype(&nvme_identify) identify = nullptr;
    decltype(&nvme_get_features) get_features = nullptr;

    Libnvme() {
        if (!dlopen("libnvme.so.1", RTLD_LAZY | RTLD_GLOBAL))
            return;
        bind(get_log, "nvme_get_log");
        bind(identify, "nvme_identify");
        bind(get_features, "nvme_get_features");
    }

    bool loaded() const { return get_log && identify && get_features; }

    // RTLD_DEFAULT finds the same symbol as ordinary linking would.
    template <typename Function>
    static void bind(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
    }
};

const Libnvme& libnvme() {
    static const Libnvme library;
    return library;
}

// Every timeout is left at the kernel's default: one that expires resets the controller.
class LibnvmeDevice final : public Device {
public:
    explicit LibnvmeDevice(int fd) : fd_(fd) {}
    LibnvmeDevice(const LibnvmeDevice&) = delete;
    LibnvmeDevice& operator=(const LibnvmeDevice&) = delete;
    ~LibnvmeDevice() override { close(fd_); }

    Completion submit(const Command& command, uint8_t* buffer) override {
        Completion completion;
        errno = 0;
        const int status = call(command, buffer, &completion.result);
        if (status < 0)
            completion.error = errno != 0 ? errno : EIO;
        else
            completion.status = static_cast<uint16_t>(status);
        return completion;
    }

private:
    template <typename Args>
    Args args_for(const Command& command, uint32_t* result) const {
        Args args{};
        args.args_size = sizeof(args);
        args.fd = fd_;
        args.nsid = command.nsid;
        args.result = result;
        return args;
    }

    int call(const Command& command, uint8_t* buffer, uint32_t* result) const {
        switch (command.opcode) {
            case Opcode::get_log_page: {
                auto args = args_for<nvme_get_log_args>(command, result);
                args.lid = static_cast<nvme_cmd_get_log_lid>(command.id);
                args.csi = static_cast<nvme_csi>(command.csi);
                args.lsi = command.endgid;
                args.rae = command.rae;
                args.uuidx = command.uuid_index;
                args.log = buffer;
                args.len = command.length;
                return libnvme().get_log(&args);
            }
            case Opcode::identify: {
                auto args = args_for<nvme_identify_args>(command, result);
                args.cns = static_cast<nvme_identify_cns>(command.id);
                args.data = buffer;
                return libnvme().identify(&args);
            }
            case Opcode::get_features: {
                auto args = args_for<nvme_get_features_args>(command, result);
                args.fid = command.id;
                args.cdw11 = command.endgid;
                return libnvme().get_features(&args);
            }
        }
        return -1;
    }

    int fd_;
};

}  // namespace

bool built_with_libnvme() { return true; }

bool load_libnvme() { return libnvme().loaded(); }

int open_libnvme_device(const std::string& node, std::unique_ptr<Device>& device) {
    const int fd = open(node.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    auto opened = std::make_unique<LibnvmeDevice>(fd);
    if (!load_libnvme())
        return ELIBACC;
    device = std::move(opened);
    return 0;
}

}  // namespace perfx::nvme

#else

bool perfx::nvme::built_with_libnvme() { return false; }

bool perfx::nvme::load_libnvme() { return false; }

int perfx::nvme::open_libnvme_device(const std::string&, std::unique_ptr<Device>&) {
    return ELIBACC;
}

#endif
