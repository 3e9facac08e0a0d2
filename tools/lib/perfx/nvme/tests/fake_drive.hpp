// SPDX-License-Identifier: GPL-2.0
// A scripted NVMe controller. It is strict: an invalid command is rejected, and raises its error
// count. Its layouts come from the specifications, not from the library's tables.
//
// A script is a list of words. What the drive is:
//   serial=TEXT model=TEXT firmware=TEXT type=TEXT nqn=TEXT   %XX stands for any byte
//   number=N cntlid=N                  it is nvmeN; by default each drive has its own NQN
//   address=TEXT                       it is on fabrics, as in address=traddr=10.0.0.1,trsvcid=4420
//   pci=VVVV:DDDD                      its PCI vendor and device
//   endurance, fdp, fdp-off, ocp       it has that log; fdp-off has the feature switched off
//   foreign-c0                         log C0h is some vendor's own
//   ebs, instance-store                it is Amazon's, with log D0h; on EBS, SMART is all zeros
//   intel                              it is a P4510, with log CAh. The raw values of F4h (NAND
//                                      writes) and F5h (host writes) are ca.137.6 and ca.149.6;
//                                      throttling is ca.101.1 (percent) and ca.102.4 (count)
//   uuids                              it has a UUID list, and C0h and CAh need their index in it
//   zns                                namespace 2 is zoned
//   log00                              it lists its logs
//   thermal                            it warns at 343 K, is critical at 358 K, and has
//                                      host-controlled thermal management; Identify is log ff
//   tmt=N                              the value of that feature; both limits are set by default
//   per-namespace                      SMART takes an NSID, and adds it to the temperature
//   groups=A,B                         the endurance groups of namespaces 1 and 2
//   elpe=N                             the error log has N + 1 entries
//   unprivileged, no-cap               the node cannot be opened; logs cannot be read
//   hwmon                              the kernel offers its temperatures
//   block, block=2                     namespace 1 has a stat file in sysfs; both have
//   diag                               it has the error and reset counters of Linux 7.2
//   subsys=S, multipath                its disks are nvmeSn1 and nvmeSn2; or nvmeScNn1 and so on
//   zero-on-rae, overrun, whole-error-log   faults of drives in the field
//   traffic=FILE                       hosts have written as many bytes as FILE holds
//   present=FILE                       it is plugged in only while FILE exists
// What it does: at the start, or with the prefix @N: or @N-M: when the Nth log read arrives, or
// with @sN: or @sN-M: when namespace 1's stat file is read for the Nth time:
//   LID.OFFSET.WIDTH=VALUE             sets a field; LID is in hex
//   stat.N=VALUE, stat2.N=VALUE        sets field N, from 1, of namespace 1's or 2's stat file;
//                                      the file shows times modulo 2^32, as the kernel's does
//   diag.NAME=VALUE                    NAME is resets, reconnects, errors or retries
//   FIELD+=VALUE                       adds to any of those; without a prefix, each time it is read
//   iostats=0, iostats=1               the block layer's switch
//   errno=N, status=N, blank           how this read ends
//   hang=MILLISECONDS                  the read takes this long, or until release()
//   remove                             the drive is unplugged
//   return=N                           it is unplugged and is back as nvmeN; see plug_in_as()
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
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
    // Old descriptors are dead, the kernel's counters restart, and on fabrics the cntlid changes.
    void plug_in_as(unsigned number);
    // This changes each time that the drive is plugged in.
    unsigned connection() const;

    // The files below its folder in sysfs, but for hwmon's.
    std::map<std::string, std::string> files() const;
    // Reads one of them, which may advance the script.
    std::optional<std::string> read_file(const std::string& path);
    // What hwmon shows for a sensor or limit, if the drive has it.
    std::optional<long> millicelsius(unsigned sensor) const;

    Controller controller() const;
    unsigned controller_number() const;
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
        bool on_stat;
    };

    void set_up();
    void set_up_vendor();
    void act(const std::string& word);
    void advance(const std::string& fields);
    void fire(bool on_stat, unsigned count);
    void reconnect(unsigned number);
    bool is_absent() const;
    std::string disk(uint32_t nsid) const;
    std::string stat_text(const std::string& name) const;
    uint64_t kernel_count(const std::string& name) const;
    uint8_t uuid_index_of(uint8_t lid) const;
    void identify(const Command& command, uint8_t* buffer) const;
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
    // The kernel's counters, by their names in scripts.
    std::map<std::string, uint64_t> kernel_;
    bool iostats_ = true;
    unsigned connection_ = 0;
    unsigned stat_reads_ = 0;
    unsigned reads_ = 0;
    unsigned rejections_ = 0;
    bool removed_ = false;
    Completion ending_;
    bool blank_ = false;
    unsigned hang_ms_ = 0;
};

}  // namespace perfx::nvme::testing
