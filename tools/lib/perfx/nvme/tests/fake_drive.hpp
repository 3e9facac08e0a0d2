// SPDX-License-Identifier: GPL-2.0
// A scripted NVMe controller. It is strict: an invalid command is rejected, and raises its error
// count. Its layouts come from the specifications, not from the library's tables.
//
// A script is a list of words. What the drive is:
//   serial=TEXT model=TEXT type=TEXT   %XX stands for a byte
//   endurance, fdp, fdp-off, ocp       it has that log; fdp-off has the feature switched off
//   foreign-c0                         log C0h is some vendor's own
//   zns                                namespace 2 is zoned
//   log00                              it lists its logs
//   per-namespace                      SMART takes an NSID, and adds it to the temperature
//   groups=A,B                         the endurance groups of namespaces 1 and 2
//   elpe=N                             the error log has N + 1 entries
//   unprivileged, no-cap               the node cannot be opened; logs cannot be read
//   hwmon                              the kernel offers its temperatures
//   zero-on-rae, overrun, whole-error-log   faults of drives in the field
//   traffic=FILE                       hosts have written as many bytes as FILE holds
// What it does, at the start, or with the prefix @N: or @N-M: when the Nth log read arrives:
//   LID.OFFSET.WIDTH=VALUE             sets a field; LID is in hex
//   LID.OFFSET.WIDTH+=VALUE            adds to it; without a prefix, at every read of that log
//   errno=N, status=N, blank           how this read ends
//   hang=MILLISECONDS                  the read takes this long, or until release()
//   remove                             the drive is unplugged
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "perfx/nvme/drive/host.hpp"

namespace perfx::nvme::testing {

class FakeDrive {
public:
    FakeDrive(unsigned number, const std::string& script);

    Completion execute(const Command& command, uint8_t* buffer);
    // Applies one word of a script now.
    void apply(const std::string& word);
    void release();
    void plug_in_as(unsigned number);

    Controller controller() const;
    std::vector<Namespace> namespaces() const;
    bool has(const std::string& word) const;
    bool removed() const;
    uint64_t field(uint8_t lid, size_t offset, size_t width) const;
    std::vector<Command> received() const;
    // Get Log Page commands for this log.
    size_t reads_of(uint8_t lid) const;
    unsigned rejections() const;

private:
    struct Trigger {
        unsigned first;
        unsigned last;
        std::string word;
    };

    void set_up();
    void act(const std::string& word);
    void store(uint8_t lid, size_t offset, size_t width, uint64_t value, bool add = false);
    bool is_valid(const Command& command) const;
    bool is_valid_log(const Command& command) const;
    Completion read_log(const Command& command, uint8_t* buffer,
                        std::unique_lock<std::mutex>& lock);
    void follow_traffic();

    mutable std::mutex mutex_;
    std::condition_variable released_;
    unsigned releases_ = 0;
    Controller controller_;
    std::map<std::string, std::string> traits_;
    std::vector<Trigger> triggers_;
    std::vector<std::string> steps_;
    uint16_t groups_[2] = {1, 1};
    // Identify Controller is kept as log FFh.
    std::map<uint8_t, std::vector<uint8_t>> logs_;
    std::vector<Command> received_;
    unsigned reads_ = 0;
    unsigned rejections_ = 0;
    bool removed_ = false;
    Completion ending_;
    bool blank_ = false;
    unsigned hang_ms_ = 0;
};

}  // namespace perfx::nvme::testing
