// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/identity.hpp"

#include <algorithm>

#include "perfx/base/error.hpp"
#include "perfx/nvme/events/text.hpp"

namespace perfx::nvme {
namespace {

std::string text_of(Host& host, unsigned number, const char* name) {
    return host.attribute(number, name).value_or("");
}

// A fabrics address is a list of KEY=VALUE; a PCI address is no part of the identity. TCP appends
// the local address, but only while it is connected.
std::string fabrics_address(Host& host, unsigned number) {
    const std::string address = text_of(host, number, "address");
    return address.find('=') == address.npos ? "" : address.substr(0, address.find(",src_addr="));
}

bool same_names(const Controller& a, const Controller& b) {
    return a.serial == b.serial && a.subsysnqn == b.subsysnqn && a.address == b.address;
}

bool has_twin(const Controller& controller, const std::string& cntlid) {
    return std::ranges::count(controller.twins, cntlid) != 0;
}

}  // namespace

bool same_drive(const Controller& a, const Controller& b) {
    if (!same_names(a, b))
        return false;
    if (a.number == b.number && a.cntlid == b.cntlid)
        return true;
    const bool nameless = a.serial.empty() && a.subsysnqn.empty();
    return !nameless && !has_twin(a, b.cntlid) && !has_twin(b, a.cntlid);
}

std::vector<Controller> read_controllers(Host& host, std::vector<unsigned> numbers) {
    std::ranges::sort(numbers);
    std::vector<Controller> found;
    for (const unsigned number : numbers) {
        Controller controller{.number = number,
                              .serial = text_of(host, number, "serial"),
                              .model = text_of(host, number, "model"),
                              .cntlid = text_of(host, number, "cntlid"),
                              .cntrltype = text_of(host, number, "cntrltype"),
                              .firmware = text_of(host, number, "firmware_rev"),
                              .subsysnqn = text_of(host, number, "subsysnqn"),
                              .address = fabrics_address(host, number)};
        // This is what the kernel prints until it has identified a new controller.
        if (controller.serial == "(efault)")
            continue;
        for (Controller& other : found) {
            if (same_names(controller, other)) {
                controller.twins.push_back(other.cntlid);
                other.twins.push_back(controller.cntlid);
            }
        }
        found.push_back(std::move(controller));
    }
    return found;
}

// This runs at each reading from sysfs, so it leaves out what cannot change the answer.
bool Locator::is_in_place() const {
    Controller there = controller_;
    there.serial = text_of(*host_, there.number, "serial");
    there.subsysnqn = text_of(*host_, there.number, "subsysnqn");
    if (!there.address.empty())
        there.address = fabrics_address(*host_, there.number);
    if (!there.twins.empty())
        there.cntlid = text_of(*host_, there.number, "cntlid");
    return same_drive(controller_, there);
}

bool Locator::search() {
    for (Controller& candidate : host_->controllers()) {
        if (same_drive(controller_, candidate)) {
            // A twin that is away now may be back the next time.
            for (const std::string& twin : controller_.twins)
                if (!has_twin(candidate, twin))
                    candidate.twins.push_back(twin);
            controller_ = std::move(candidate);
            return true;
        }
    }
    return false;
}

std::string Locator::explain(const std::string& if_live) {
    try {
        const std::string state = read([this](unsigned number) { return host_->state(number); });
        if (state.empty() || state.starts_with("deleting"))
            return kRemoved;
        return state == "live" ? if_live : "the controller is " + sanitize_text(state);
    } catch (const Failure& failure) {
        return failure.reason;
    } catch (const Error&) {
        return if_live;
    }
}

}  // namespace perfx::nvme
