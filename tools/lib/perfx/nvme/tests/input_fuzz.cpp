// SPDX-License-Identifier: GPL-2.0
// Fuzzes all outside input: the first line is an event as typed, and the rest is
// whatever a drive answers, pages and failures alike.
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "perfx/nvme/counting/counter.hpp"
#include "perfx/nvme/drive/drive.hpp"
#include "perfx/nvme/drive/page.hpp"
#include "perfx/nvme/events/rows.hpp"
#include "perfx/nvme/tests/fake_stat.hpp"

namespace {

using namespace perfx::nvme;

void require(bool condition) {
    if (!condition)
        std::abort();
}

// Each answer is a byte that says how it ends, then edits to the last answer to that command:
// a count, and for each a two-byte offset and a byte. A short input can thus reach any field.
class FuzzedHost final : public Host {
public:
    explicit FuzzedHost(Bytes input) : input_(input) {}

    Completion execute(const Command& command, uint8_t* buffer) {
        require(command.length <= 4096 && rejected_.count(command) == 0);
        require(command.id != 0xbf || command.rae);
        const uint8_t ending = next();
        if (ending >= 0xf8)
            return {.error = ending & 1 ? EINTR : EIO};
        if (ending >= 0xf0) {
            rejected_.insert(command);
            return {.status = 0x4002};
        }
        std::vector<uint8_t>& page = pages_[command];
        page.resize(4096, ending & 1 ? 0xff : 0);
        if (ending & 2)
            std::memcpy(&page[496],
                        "\xc5\xaf\x10\x28\xea\xbf\xf2\xa4\x9c\x4f\x6f\x7c\xc9\x14\xd5\xaf", 16);
        for (unsigned edits = next() % 32; edits > 0; edits--) {
            const size_t low = next();
            const size_t offset = (low | size_t{next()} << 8) % 1024;
            page[offset] = next();
        }
        std::memcpy(buffer, page.data(), command.length);
        return {.result = ending >> 2U & 1U};
    }

    std::vector<Controller> controllers() override { return {{0, "S0", "M", "1"}}; }
    std::vector<Namespace> namespaces(unsigned) override {
        return {{1, false, "nvme0n1"}, {2, true, "nvme0n2"}};
    }
    std::string state(unsigned) override { return "live"; }
    std::optional<std::string> attribute(unsigned, const std::string& path) override {
        if (path.ends_with("/stat")) {
            std::string text;
            for (unsigned length = next(); length > 0; length--)
                text += "0123456789    -x"[next() % 16];
            return text;
        }
        const std::map<std::string, std::string> files = {
            {"serial", "S0"}, {"device/vendor", "0x8086"}, {"device/device", "0x0a54"}};
        return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
    }
    void sleep_until(Clock::time_point) override {}
    int read_hwmon(unsigned, unsigned, long&) override { return ENXIO; }
    int open(unsigned, std::unique_ptr<Device>& device) override {
        device = std::make_unique<testing::FakeDevice<FuzzedHost>>(*this);
        return 0;
    }

    bool exhausted() const { return input_.empty(); }

private:
    uint8_t next() {
        if (input_.empty())
            return 0;
        const uint8_t byte = input_.front();
        input_ = input_.subspan(1);
        return byte;
    }

    Bytes input_;
    std::map<Command, std::vector<uint8_t>> pages_;
    std::set<Command> rejected_;
};

// The event typed, or else one chosen by the text's bytes.
Spec spec_for(const std::string& text, Host& host) {
    const auto [head, terms] = testing::split_event(text);
    try {
        if (is_nvme_event(head, terms)) {
            const Request request = parse_request(head, terms);
            const Spec again = testing::request_for("nvme/" + request.canonical_terms() + "/").spec;
            require(again.event.config() == request.spec.event.config() &&
                    again.config1() == request.spec.config1());
            return rows_for(request, host.controllers(), host).at(0).spec;
        }
    } catch (const ParseError& error) {
        require(*error.what() != '\0' && error.term < std::ssize(terms));
    }
    uint8_t bytes[16] = {};
    std::memcpy(bytes, text.data(), std::min(text.size(), sizeof(bytes)));
    try {
        return Spec::decode(load(bytes, 0, 4), load(bytes, 4, 8));
    } catch (const std::invalid_argument&) {
        return {.event = events()[bytes[0] % events().size()], .lifetime = (bytes[1] & 1) != 0};
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const uint8_t* newline = std::find(data, data + size, '\n');
    const auto host =
        std::make_shared<FuzzedHost>(Bytes(std::min(newline + 1, data + size), data + size));
    const Spec spec = spec_for(std::string(data, newline), *host);

    Drive drive(host, host->controllers().front());
    Counter counter(spec.is_gauge(), spec.event.scale);
    for (int round = 0; round < 16 && !host->exhausted(); round++) {
        const Purpose purpose = round == 0 ? Purpose::probe : Purpose::count;
        const Reading reading = drive.read({{spec.page_id(), purpose}}).at(0);
        const Count before = counter.total();
        counter.expect();
        if (const auto value =
                reading.page.empty() ? std::nullopt : field_value(spec, reading.page))
            counter.observe({*value, {}});
        const Count change{counter.total().value - before.value,
                           counter.total().nanoseconds - before.nanoseconds};
        require(spec.is_gauge() || static_cast<double>(change.value) * spec.event.scale < 2e15);
        require(!spec.event.sensor() || change.nanoseconds == 0 || change.value != 0);
    }
    return 0;
}
