// SPDX-License-Identifier: GPL-2.0
// Plays perf's part for the C interface, on a recording in memory.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "perfx/vpa-dtl/tests/encoder.hpp"

namespace perfx::dtl::testing {

struct Image {
    std::string bytes;
    vpa_dtl_file file;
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
class Reader {
public:
    explicit Reader(const Image& image);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    vpa_dtl_trace* trace() { return trace_; }
    int start(vpa_dtl_output output);
    // Returns what was written.
    std::string finish();
    std::string run(vpa_dtl_output output) { return start(output) == 0 ? finish() : ""; }
    std::string warning();

    vpa_dtl_request request{};
    std::string comm;
    int delivery_result = 0;
    std::vector<Delivered> delivered;

private:
    vpa_dtl_host host();

    vpa_dtl_trace* trace_ = nullptr;
    std::string name_;
    char* output_ = nullptr;
    std::size_t output_size_ = 0;
};

}  // namespace perfx::dtl::testing
