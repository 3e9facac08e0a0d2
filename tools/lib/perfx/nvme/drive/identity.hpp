// SPDX-License-Identifier: GPL-2.0
// Which drive a controller is. Its number does not say: a drive that returns may get another
// number, and another drive may get its old one.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "perfx/nvme/drive/failure.hpp"
#include "perfx/nvme/drive/host.hpp"

namespace perfx::nvme {

// A drive is known by its subsystem NQN, its serial and, on fabrics, its address. Controllers that
// share all three at one time, such as the two ports of a PCIe drive, are told apart by cntlid.
bool same_drive(const Controller& a, const Controller& b);

// Describes these controllers from their attributes, for Host::controllers().
std::vector<Controller> read_controllers(Host& host, std::vector<unsigned> numbers);

// Follows one drive from number to number. All access by number goes through read().
class Locator {
public:
    Locator(std::shared_ptr<Host> host, Controller controller)
        : host_(std::move(host)), controller_(std::move(controller)) {}

    // Returns function(number), from a call after which the number still was this drive's.
    // Throws Failure if the drive is gone.
    template <typename Function>
    auto read(Function function) {
        for (int tries = 0; tries < 2 && (!lost_ || search()); tries++) {
            auto result = function(controller_.number);
            lost_ = !is_in_place();
            if (!lost_)
                return result;
        }
        throw Failure{Fault::unavailable, kRemoved};
    }

    // Explains a failure by the controller's state, or returns `if_live` if that is no reason.
    std::string explain(const std::string& if_live);

    Host& host() const { return *host_; }
    // As it was last seen.
    const Controller& controller() const { return controller_; }

private:
    bool is_in_place() const;
    bool search();

    std::shared_ptr<Host> host_;
    Controller controller_;
    bool lost_ = false;
};

}  // namespace perfx::nvme
