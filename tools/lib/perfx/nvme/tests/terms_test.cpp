// SPDX-License-Identifier: GPL-2.0
// Spellings, terms, and the drives and labels that they lead to.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "perfx/nvme/events/rows.hpp"
#include "perfx/nvme/tests/fake_stat.hpp"

namespace perfx::nvme::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Each row as "DRIVE LABEL", or the error and its help.
Strings rows(const std::string& text, const Strings& scripts = {"serial=S0", "serial=S1"}) {
    FakeHost host(scripts);
    Strings found;
    try {
        for (const Row& row : rows_for(request_for(text), host.controllers(), host))
            found.push_back(std::to_string(row.drive) + " " + row.label.value_or("as typed"));
    } catch (const ParseError& error) {
        found.push_back(error.what() + (" | " + error.help));
    }
    return found;
}

TEST(Events, NamesAndConfigsAreUniqueAndParseBack) {
    std::set<std::string> names;
    std::set<uint64_t> configs;
    for (const Event& event : events()) {
        EXPECT_TRUE(names.insert(event.name).second) << event.name;
        EXPECT_TRUE(configs.insert(event.config()).second) << event.name;
        EXPECT_LE(event.offset + event.width, info(event.log).size) << event.name;
        EXPECT_THAT(event.description, ::testing::Not(HasSubstr(",")));
        const auto request = request_for(fmt::format("nvme0/config={:#x}/", event.config()));
        EXPECT_STREQ(request.spec.event.name, event.name);
    }
}

TEST(Events, AnUnnamedConfigIsAUnitlessCounter) {
    const Spec spec = request_for("nvme0/config=0x80020/").spec;
    EXPECT_EQ(spec.event.name, nullptr);
    EXPECT_EQ(spec.event.offset, 32);
    EXPECT_EQ(spec.event.width, 8);
    EXPECT_EQ(spec.event.scale, 1U);
    EXPECT_FALSE(spec.is_gauge());
}

TEST(Events, TermsSurviveTheAttribute) {
    EXPECT_TRUE(rc::check([](uint32_t nsid, uint16_t endgid, bool lifetime) {
        const Spec spec{*find_event("fdp_mbe"), nsid, endgid, lifetime};
        const Spec decoded = Spec::decode(0x2100020, spec.config1());
        RC_ASSERT(decoded.nsid == nsid && decoded.endgid == endgid && decoded.lifetime == lifetime);
    }));
}

TEST(Terms, EverySpellingGivesTheSameEvent) {
    for (const char* text :
         {"nvme0/smart_temperature/", "nvme_nvme0/event=smart_temperature/", "smart_temperature",
          "nvme0/config=0x20001/", "nvme0/event=0x20001/", "nvme0/SMART_TEMPERATURE/",
          "Smart_Temperature/name=t/", "nvme0/cpu=1,metric-id=m,smart_temperature/"})
        EXPECT_EQ(request_for(text).spec.event.config(), 0x20001U) << text;
}

TEST(Terms, Values) {
    EXPECT_TRUE(request_for("fdp_mbe/lifetime/").spec.lifetime);
    EXPECT_TRUE(request_for("fdp_mbe/lifetime=1/").spec.lifetime);
    EXPECT_FALSE(request_for("fdp_mbe/lifetime=0/").spec.lifetime);
    EXPECT_EQ(request_for("fdp_mbe/endgid=65535/").spec.endgid, 65535);
    EXPECT_EQ(request_for("zns_nrzid/nsid=7/").spec.nsid, 7U);
    EXPECT_EQ(request_for("error_count/nsid=0xffffffff/").spec.nsid, 0U);
}

TEST(Terms, EachMistakeIsNamed) {
    const std::pair<const char*, const char*> cases[] = {
        {"nvme0//", "missing nvme event or config term"},
        {"nvme0/name=x/", "missing nvme event or config term"},
        {"nvme0/lifetime/", "missing nvme event or config term"},
        {"nvme0/smart_temprature/", "term 'smart_temprature' | Did you mean 'smart_temperature'?"},
        {"nvme0/event=fdp_hbm/", "no such event | Did you mean 'fdp_hbmw'?"},
        {"SMART_TEMPERAUTRE", "Did you mean 'smart_temperature'?"},
        {"smart_temperatur", "unknown nvme event 'smart_temperatur'"},
        {"nvme0/fdp_mbe,period=5/", "unexpected nvme event term 'period' | interval=MS"},
        {"nvme0/fdp_mbe,fdp_hbmw/", "unexpected nvme event term 'fdp_hbmw'"},
        {"nvme0/fdp_mbe,config=0x20001/", "unexpected nvme event term 'config'"},
        {"fdp_mbe/fdp_mbe/", "already named"},
        {"nvme0/fdp_mbe=3/", "takes no value"},
        {"nvme0/event/", "'event' needs a value"},
        {"nvme0/config=big/", "'config' takes a number"},
        {"nvme0/config=0x100020001/", "log index"},
        {"nvme0/config=0x6010000/", "log index"},
        {"nvme0/config=0x1/", "width"},
        {"nvme0/config=0x200000/", "width"},
        {"nvme0/config=0x201ff/", "outside the 512 bytes of the SMART log"},
        {"nvme0/config=0x3010040/", "outside the 64 bytes"},
        {"nvme0/fdp_mbe,endgid=0/", "from 1 to 65535"},
        {"nvme0/fdp_mbe,endgid=65536/", "from 1 to 65535"},
        {"nvme0/fdp_mbe,nsid/", "takes a number"},
        {"nvme0/fdp_mbe,nsid=0/", "from 1 to 4294967295"},
        {"nvme0/fdp_mbe,lifetime=2/", "from 0 to 1"},
        {"nvme0/fdp_mbe,nsid=1,nsid=2/", "given twice"},
        {"nvme0/fdp_mbe,nsid=1,endgid=1/", "already chooses"},
        {"nvme0/smart_temperature,endgid=1/", "not kept per endurance group"},
        {"nvme0/error_count,nsid=1/", "not kept per namespace"},
        {"nvme0/smart_temperature,nsid=3/", "nvme0 has no namespace 3"},
        {"nvme2/fdp_mbe/", "named 'nvme2' | The drives are:\n  nvme0 or nvme_S0 (Fake Drive)"},
        {"nvme0n9/fdp_mbe/", "no NVMe drive is named 'nvme0n9'"},
        {"fdp_mbe/serial=S2/", "no NVMe drive has the serial number 'S2'"},
        {"nvme0/fdp_mbe,serial=S1/", "no NVMe drive nvme0 has the serial number 'S1'"},
    };
    for (const auto& [text, message] : cases)
        EXPECT_THAT(rows(text), ElementsAre(HasSubstr(message))) << text;
    EXPECT_THAT(rows("fdp_mbe", {}), ElementsAre(HasSubstr("no NVMe drive found")));
}

TEST(Terms, OtherEventsAreNotClaimed) {
    const auto claims = [](const std::string& text) {
        const auto [head, terms] = split_event(text);
        return is_nvme_event(head, terms);
    };
    for (const char* text : {"cycles", "cpu/event=0x3c/", "*/foo/", "power/energy-pkg/", "n"})
        EXPECT_FALSE(claims(text)) << text;
    for (const char* text : {"nvme9/x/", "fdp_mbe", "S123/fdp_mbe/", "*/event=fdp_mbe/"})
        EXPECT_TRUE(claims(text)) << text;
}

TEST(Rows, EachDriveGetsALabelledRow) {
    for (const char* text : {"fdp_mbe", "nvme/fdp_mbe/", "nvme*/fdp_mbe/", "nvme_nvme?/fdp_mbe/"})
        EXPECT_THAT(rows(text), ElementsAre("0 nvme0/fdp_mbe/", "1 nvme1/fdp_mbe/")) << text;
    EXPECT_THAT(rows("fdp_mbe/name=e/"), ElementsAre("0 e [nvme0]", "1 e [nvme1]"));
    EXPECT_THAT(rows("nvme1/fdp_mbe,name=e/"), ElementsAre("1 e"));
    EXPECT_THAT(rows("nvme1/fdp_mbe/"), ElementsAre("1 as typed"));
    EXPECT_THAT(rows("fdp_mbe/endgid=2,lifetime/", {""}),
                ElementsAre("0 nvme0/fdp_mbe,lifetime,endgid=2/"));
}

TEST(Rows, DiscoveryControllersAreNoDrives) {
    EXPECT_THAT(rows("fdp_mbe", {"type=discovery", ""}), ElementsAre("1 nvme1/fdp_mbe/"));
}

TEST(Rows, ASerialNamesADrive) {
    for (const char* text : {"nvme_S1/fdp_mbe/", "nvme_s1/fdp_mbe/", "S1/fdp_mbe/"})
        EXPECT_THAT(rows(text), ElementsAre("1 as typed")) << text;
    EXPECT_THAT(rows("nvme/fdp_mbe,serial=S1/"), ElementsAre("1 nvme_S1/fdp_mbe/"));
    EXPECT_THAT(rows("fdp_mbe/serial=0042/", {"", "serial=0042"}),
                ElementsAre("1 nvme_0042/fdp_mbe/"));
    EXPECT_THAT(rows("nvme0/fdp_mbe/", {"", "serial=nvme0"}), ElementsAre("0 as typed"));
    // Two paths to one drive.
    EXPECT_THAT(rows("nvme_S/fdp_mbe/", {"serial=S", "serial=S"}),
                ElementsAre("0 nvme0/fdp_mbe/", "1 nvme1/fdp_mbe/"));
}

TEST(Rows, ADiskNamesTheControllersThatLeadToIt) {
    const Strings drives = {"subsys=1", "subsys=0 multipath", "subsys=0 multipath", "subsys=10"};
    for (const char* text :
         {"nvme1n1/fdp_mbe/", "nvme1n2p3/fdp_mbe/", "NVME1N1/fdp_mbe/", "ng1n1/fdp_mbe/"})
        EXPECT_THAT(rows(text, drives), ElementsAre("0 nvme0/fdp_mbe/")) << text;
    EXPECT_THAT(rows("nvme0n1/fdp_mbe/", drives),
                ElementsAre("1 nvme1/fdp_mbe/", "2 nvme2/fdp_mbe/"));
    for (const char* text :
         {"nvme2n1/fdp_mbe/", "nvme1n/fdp_mbe/", "nvme1n1p/fdp_mbe/", "nvme-none/fdp_mbe/"})
        EXPECT_THAT(rows(text, drives), ElementsAre(HasSubstr("no NVMe drive is named"))) << text;
}

TEST(Rows, ADrivesStringsStayText) {
    const Strings hostile = {"serial=a%22,%20%5c%0a%ff model=%3d1+1%22%1b[m"};
    EXPECT_THAT(rows("fdp_mbe/serial=a______/", hostile), ElementsAre("0 nvme_a______/fdp_mbe/"));
    EXPECT_THAT(rows("nvme5/fdp_mbe/", hostile), ElementsAre(HasSubstr("nvme_a______ (_1_1___m)")));
}

}  // namespace
}  // namespace perfx::nvme::testing
