// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstdio>
#include <map>
#include <string>

#include "perfx/vpa-dtl/decode/diagnostics.hpp"

namespace perfx::dtl {

// The listing of perf report -D. Each packet is printed under the record in which it begins.
class Dump {
public:
    Dump(const Recording& recording, std::FILE* out);

    void print_chunk(std::uint32_t cpu, std::uint64_t offset, std::uint64_t size);
    // Prints what perf did not reach, in a file that is damaged or cut short.
    void finish();
    Diagnostics& diagnostics() { return diagnostics_; }

private:
    struct Queue {
        Decoder decoder;
        Packet packet;
    };

    void print_until(std::uint32_t cpu, Queue& queue, std::uint64_t base, std::uint64_t end);
    void print_line(std::uint64_t offset, std::string_view text);

    const Recording& recording_;
    std::FILE* out_;
    std::map<std::uint32_t, Queue> queues_;
    Diagnostics diagnostics_;
};

}  // namespace perfx::dtl
