// SPDX-License-Identifier: GPL-2.0
// Calls the C interface as perf's session does, on a recording in memory.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "perfx/vpa-dtl/tests/encoder.hpp"

namespace perfx::dtl::testing {

struct Image {
    std::string bytes;
    perfx_dtl_file file;
};

Image make_image(const Layout& layout, const std::function<void(Encoder&)>& fill);

struct Delivered {
    std::uint32_t cpu;
    std::uint64_t time;
    std::int32_t tid;
    std::string entry;

    bool operator==(const Delivered&) const = default;
};

// Task N is called "taskN" unless `comm` is set, and has code at N MiB. The kernel has a function
// "fN" in its Nth page.
class FakeSession {
public:
    // If the image's file is growing, it has only what precedes the records until grow().
    explicit FakeSession(const Image& image);
    FakeSession(const FakeSession&) = delete;
    FakeSession& operator=(const FakeSession&) = delete;
    ~FakeSession();

    perfx_dtl_trace* trace() { return trace_; }
    int start(perfx_dtl_output output);
    // Adds the next bytes of the image, or ends it if none are left. Returns 0 or an error.
    int grow(std::size_t size);
    // Returns what was written.
    std::string finish();
    std::string run(perfx_dtl_output output) { return start(output) == 0 ? finish() : ""; }
    std::string warning();

    perfx_dtl_request request{};
    std::string comm;
    int delivery_result = 0;
    std::vector<Delivered> delivered;

private:
    perfx_dtl_callbacks make_callbacks();
    void write_next(std::size_t size);

    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
    std::string unwritten_;
    perfx_dtl_trace* trace_ = nullptr;
    std::string name_;
    char* output_ = nullptr;
    std::size_t output_size_ = 0;
};

}  // namespace perfx::dtl::testing
