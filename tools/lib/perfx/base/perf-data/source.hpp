// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace perfx {

// The bytes of a recording. They are read as needed and never mapped, so that memory does not grow
// with the file and a file that shrinks is no bus error.
class Source {
public:
    virtual ~Source() = default;
    virtual std::uint64_t size() const = 0;
    // Returns fewer bytes than asked for only at the end. Throws std::system_error.
    virtual std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) const = 0;
};

class FileSource final : public Source {
public:
    // Duplicates `fd`, and leaves its position alone.
    explicit FileSource(int fd);
    FileSource(const FileSource&) = delete;
    FileSource& operator=(const FileSource&) = delete;
    ~FileSource() override;

    std::uint64_t size() const override { return size_; }
    std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) const override;

private:
    int fd_ = -1;
    std::uint64_t size_ = 0;
};

}  // namespace perfx
