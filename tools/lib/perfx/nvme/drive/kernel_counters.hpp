// SPDX-License-Identifier: GPL-2.0
// The block layer's and the driver's counters for one controller, as pages of 64-bit totals.
//
// Only the folders below the controller are read. Under multipath those are its own paths, so I/O
// is counted once, and for the controller that carried it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "perfx/nvme/drive/identity.hpp"
#include "perfx/nvme/drive/reading.hpp"

namespace perfx::nvme {

class KernelCounters {
public:
    explicit KernelCounters(Locator& locator) : locator_(locator) {}

    // Fills in a reading of Log::block or Log::host. Throws Failure.
    void read(Reading& reading);

    bool in_use() const { return !totals_.empty(); }
    // Brings the totals of every page that has been read up to date.
    void refresh();

private:
    // A field that the kernel does not offer is empty.
    using Fields = std::vector<std::optional<uint64_t>>;
    // By a name that changes whenever the kernel starts that source's counters again from zero.
    using Sources = std::map<std::string, Fields>;

    // Totals outlive their sources, so they do not step back when a disk is removed.
    struct Totals {
        Sources last;
        Fields sums;
        bool lost_a_source = false;
        bool overlapped = false;  // There have been several sources at once.
    };

    const Totals& update(const PageId& page_id);
    Sources read_block(unsigned number, uint32_t nsid, bool& switched_off) const;
    Sources read_host(unsigned number) const;
    std::string source_name(unsigned number, const std::string& disk) const;

    Locator& locator_;
    std::map<std::pair<Log, uint32_t>, Totals> totals_;
};

}  // namespace perfx::nvme
