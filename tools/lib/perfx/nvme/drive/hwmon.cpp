// SPDX-License-Identifier: GPL-2.0
#include "perfx/nvme/drive/hwmon.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace perfx::nvme {
namespace {

struct Field {
    unsigned sensor;
    size_t offset;
};

uint16_t to_kelvin(long millicelsius) {
    constexpr long kZeroCelsius = 273'150;
    const long millikelvin = std::clamp(millicelsius, -kZeroCelsius, 1'000'000L) + kZeroCelsius;
    return static_cast<uint16_t>((millikelvin + 500) / 1000);
}

// A sensor that the drive lacks stays 0, as in the drive's own pages.
Page read_fields(Locator& locator, Log log, const std::vector<Field>& fields) {
    Page page;
    const int error = locator.read([&](unsigned number) {
        page.bytes.assign(info(log).size, 0);
        for (const auto& [sensor, offset] : fields) {
            long millicelsius = 0;
            const int result = locator.host().read_hwmon(number, sensor, millicelsius);
            if (result == 0)
                store(page.bytes, offset, 2, to_kelvin(millicelsius));
            else if (result != ENOENT)
                return result;
        }
        return 0;
    });
    if (error == 0) {
        // Marks the page as filled in, even if every sensor reads 0.
        page.bytes.back() = 1;
        return page;
    }
    const std::string what = "reading hwmon failed: " + std::generic_category().message(error);
    const std::string reason = locator.explain(what);
    if (reason != what || error != ENXIO)
        throw Failure{Fault::unavailable, reason};
    return {};
}

}  // namespace

Page hwmon_sensors(Locator& locator, uint16_t sensors) {
    std::vector<Field> fields;
    for (const Event& event : events())
        if (const auto sensor = event.sensor(); sensor && (sensors >> *sensor & 1))
            fields.push_back({*sensor, event.offset});
    return read_fields(locator, Log::smart, fields);
}

Page hwmon_limits(Locator& locator) {
    return read_fields(locator, Log::identify,
                       {{kHwmonWarning, find_event("identify_warning_temperature")->offset},
                        {kHwmonCritical, find_event("identify_critical_temperature")->offset}});
}

}  // namespace perfx::nvme
