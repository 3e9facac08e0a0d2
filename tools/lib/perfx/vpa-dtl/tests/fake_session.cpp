// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/tests/reader.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace perfx::dtl::testing {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File memory_file() {
    File file(fdopen(memfd_create("recording", 0), "w+"), std::fclose);
    if (!file) {
        throw std::runtime_error("cannot create a file in memory");
    }
    return file;
}

Reader& reader_of(void* context) { return *static_cast<Reader*>(context); }

}  // namespace

Image make_image(const Layout& layout, const std::function<void(Encoder&)>& fill) {
    const File file = memory_file();
    Encoder encoder(layout, file.get());
    fill(encoder);
    Image image{{}, encoder.finish()};
    image.bytes.resize(lseek(fileno(file.get()), 0, SEEK_END));
    if (pread(fileno(file.get()), image.bytes.data(), image.bytes.size(), 0) < 0) {
        throw std::runtime_error("cannot read the recording back");
    }
    return image;
}

Reader::Reader(const Image& image) {
    const File memory = memory_file();
    std::fwrite(image.bytes.data(), 1, image.bytes.size(), memory.get());
    std::fflush(memory.get());
    vpa_dtl_file file = image.file;
    file.fd = fileno(memory.get());
    trace_ = vpa_dtl_trace__open(&file);
    if (trace_ == nullptr) {
        throw std::runtime_error("cannot open the trace");
    }
    request.out = open_memstream(&output_, &output_size_);
    request.evidence = VPA_DTL_EVIDENCE_SIGHTINGS;
    request.logged = 7;
    request.top = 10;
    request.width = VPA_DTL_MIN_WIDTH;
}

Reader::~Reader() {
    vpa_dtl_trace__close(trace_);
    std::fclose(request.out);
    std::free(output_);
}

vpa_dtl_host Reader::host() {
    vpa_dtl_host host{};
    host.context = this;
    host.is_mapped = [](void*, vpa_dtl_task task, std::uint64_t ip) {
        return ip >> 20 == static_cast<std::uint64_t>(task.tid);
    };
    host.comm = [](void* context, vpa_dtl_task task) {
        Reader& self = reader_of(context);
        self.name_ = self.comm.empty() ? "task" + std::to_string(task.tid) : self.comm;
        return self.name_.c_str();
    };
    host.locate = [](void* context, vpa_dtl_task, std::uint64_t ip, bool user_mode) {
        if (user_mode) {
            return vpa_dtl_place{};
        }
        const std::uint64_t start = ip & ~0xfffULL;
        Reader& self = reader_of(context);
        self.name_ = "f" + std::to_string((start - kernel_text) >> 12);
        return vpa_dtl_place{self.name_.c_str(), "vmlinux", start, start + 0x1000};
    };
    host.deliver = [](void* context, const vpa_dtl_sample* sample) {
        Reader& self = reader_of(context);
        self.delivered.push_back({sample->cpu,
                                  sample->time,
                                  sample->task.tid,
                                  {sample->entry, sample->entry + VPA_DTL_ENTRY_SIZE}});
        return self.delivery_result;
    };
    return host;
}

int Reader::start(vpa_dtl_output output) {
    const vpa_dtl_host callbacks = host();
    std::rewind(request.out);
    delivered.clear();
    request.output = output;
    return vpa_dtl_trace__start(trace_, &callbacks, &request);
}

std::string Reader::finish() {
    if (vpa_dtl_trace__finish(trace_, false) != 0) {
        throw std::runtime_error(vpa_dtl_trace__error(trace_));
    }
    std::fflush(request.out);
    return {output_, output_size_};
}

std::string Reader::warning() {
    const char* text = vpa_dtl_trace__warning(trace_);
    return text != nullptr ? text : "";
}

}  // namespace perfx::dtl::testing
