// SPDX-License-Identifier: GPL-2.0
#include "perfx/vpa-dtl/tests/fake_session.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "perfx/base/error.h"
#include "perfx/timeline/timeline.h"

namespace perfx::dtl::testing {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File memory_file() {
    File file(fdopen(memfd_create("recording", 0), "w+"), std::fclose);
    if (!file)
        throw std::runtime_error("cannot create a file in memory");
    return file;
}

FakeSession& session_of(void* context) { return *static_cast<FakeSession*>(context); }

}  // namespace

Image make_image(const Layout& layout, const std::function<void(Encoder&)>& fill) {
    const File file = memory_file();
    Encoder encoder(layout, file.get());
    fill(encoder);
    Image image{{}, encoder.finish()};
    image.bytes.resize(lseek(fileno(file.get()), 0, SEEK_END));
    if (pread(fileno(file.get()), image.bytes.data(), image.bytes.size(), 0) < 0)
        throw std::runtime_error("cannot read the recording back");
    return image;
}

FakeSession::FakeSession(const Image& image) : file_(memory_file()), unwritten_(image.bytes) {
    write_next(image.file.is_growing ? image.file.begin : image.bytes.size());
    perfx_dtl_file file = image.file;
    file.fd = fileno(file_.get());
    trace_ = perfx_dtl_trace__new(&file);
    if (trace_ == nullptr)
        throw std::runtime_error("cannot open the trace");
    request.out = open_memstream(&output_, &output_size_);
    request.tracking = PERFX_DTL_TRACKING_SAMPLED;
    request.event_config = 7;
    request.top = 10;
    request.width = PERFX_TIMELINE_MIN_WIDTH;
}

FakeSession::~FakeSession() {
    perfx_dtl_trace__delete(trace_);
    std::fclose(request.out);
    std::free(output_);
}

perfx_dtl_callbacks FakeSession::make_callbacks() {
    perfx_dtl_callbacks callbacks{};
    callbacks.context = this;
    callbacks.is_mapped = [](void*, perfx_dtl_task task, std::uint64_t ip) {
        return ip >> 20 == static_cast<std::uint64_t>(task.tid);
    };
    callbacks.comm = [](void* context, perfx_dtl_task task) {
        FakeSession& self = session_of(context);
        self.name_ = self.comm.empty() ? "task" + std::to_string(task.tid) : self.comm;
        return self.name_.c_str();
    };
    callbacks.locate = [](void* context, perfx_dtl_task, std::uint64_t ip, bool user_mode) {
        if (user_mode)
            return perfx_dtl_symbol{};
        const std::uint64_t start = ip & ~0xfffULL;
        FakeSession& self = session_of(context);
        self.name_ = "f" + std::to_string((start - kKernelText) >> 12);
        return perfx_dtl_symbol{self.name_.c_str(), "vmlinux", start, start + 0x1000};
    };
    callbacks.deliver = [](void* context, const perfx_dtl_sample* sample) {
        FakeSession& self = session_of(context);
        self.delivered.push_back({sample->cpu,
                                  sample->time,
                                  sample->task.tid,
                                  {sample->entry, sample->entry + PERFX_DTL_ENTRY_SIZE}});
        return self.delivery_result;
    };
    return callbacks;
}

int FakeSession::start(perfx_dtl_output output) {
    const perfx_dtl_callbacks callbacks = make_callbacks();
    std::rewind(request.out);
    delivered.clear();
    request.output = output;
    return perfx_dtl_trace__start(trace_, &callbacks, &request);
}

void FakeSession::write_next(std::size_t size) {
    std::fwrite(unwritten_.data(), 1, std::min(size, unwritten_.size()), file_.get());
    std::fflush(file_.get());
    unwritten_.erase(0, size);
}

int FakeSession::grow(std::size_t size) {
    const bool ended = unwritten_.empty();
    write_next(size);
    return perfx_dtl_trace__grow(trace_, ended);
}

std::string FakeSession::finish() {
    if (perfx_dtl_trace__finish(trace_, false) != 0)
        throw std::runtime_error(perfx_last_error());
    std::fflush(request.out);
    return {output_, output_size_};
}

std::string FakeSession::warning() {
    const char* text = perfx_dtl_trace__warning(trace_);
    return text != nullptr ? text : "";
}

}  // namespace perfx::dtl::testing
