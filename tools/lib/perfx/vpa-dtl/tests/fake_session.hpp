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
    explicit FakeSession(const Image& image);
    FakeSession(const FakeSession&) = delete;
    FakeSession& operator=(const FakeSession&) = delete;
    ~FakeSession();

    perfx_dtl_trace* trace() { return trace_; }
    int start(perfx_dtl_output output);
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

    perfx_dtl_trace* trace_ = nullptr;
    std::string name_;
    char* output_ = nullptr;
    std::size_t output_size_ = 0;
};

}  // namespace perfx::dtl::testing
