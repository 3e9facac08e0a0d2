// SPDX-License-Identifier: GPL-2.0
// The writer of test recordings, and the walker on what it writes. The expected offsets and sizes
// are from perf.data-file-format.txt and perf_event_open(2).
#include "perfx/base/perf-data/records.hpp"

#include <gtest/gtest.h>

#include "perfx/base/tests/recording_writer.hpp"

namespace perfx::testing {
namespace {

class Records : public ::testing::TestWithParam<std::endian> {
protected:
    ~Records() override { std::fclose(file); }

    RecordingWriter make_writer(bool pipe) const {
        perf_event_attr attr{};
        attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
        return {{.events = {{"event", attr}}, .pipe = pipe, .order = GetParam()}, file};
    }

    std::FILE* file = std::tmpfile();
    bool swapped = GetParam() != std::endian::native;
};

INSTANTIATE_TEST_SUITE_P(ByteOrder, Records,
                         ::testing::Values(std::endian::little, std::endian::big));

TEST(Bytes, AppendsInEitherByteOrder) {
    EXPECT_EQ(Bytes(std::endian::big).u16(0x0102).u8(3).data, "\1\2\3");
    EXPECT_EQ(Bytes(std::endian::little).u32(0x01020304).data, "\4\3\2\1");
    EXPECT_EQ(Bytes().text("12345678").data, "12345678" + std::string(8, '\0'));
}

TEST_P(Records, AFilesHeaderLeadsToEachRecordAndOverItsPayload) {
    RecordingWriter writer = make_writer(false);
    writer.comm({.time = 99, .pid = 5, .tid = 6}, "awk");
    writer.auxtrace(3, 0, std::string(10000, 'x'));
    writer.end_round();
    writer.finish();

    const FileSource source(fileno(file));
    RecordReader header(source, 0, swapped);
    EXPECT_EQ(header.number<std::uint64_t>(0), 0x32454c4946524550U);
    const auto begin = header.number<std::uint64_t>(40);
    EXPECT_EQ(header.number<std::uint64_t>(48), 40U + 48 + 10000 + 8);

    RecordReader reader(source, begin + header.number<std::uint64_t>(48), swapped);
    std::vector<std::uint32_t> types;
    for (auto record = reader.record(begin); record; record = reader.record(record->next()))
        types.push_back(record->type);
    EXPECT_EQ(types, (std::vector<std::uint32_t>{PERF_RECORD_COMM, 71, 68}));
    EXPECT_EQ(reader.number<std::uint32_t>(begin + 12), 6U);
    EXPECT_EQ(reader.number<std::uint64_t>(begin + 32), 99U);
}

TEST_P(Records, APipeBeginsWithItsAttributesAndFeatures) {
    make_writer(true).finish();
    const FileSource source(fileno(file));
    RecordReader reader(source, 0, swapped);
    EXPECT_EQ(reader.number<std::uint64_t>(8), 16U);
    std::uint64_t offset = 16;
    while (const std::optional<Record> record = reader.record(offset)) {
        EXPECT_EQ(record->type, offset == 16 ? 64U : 80U);
        offset = record->next();
    }
    EXPECT_EQ(offset, source.size());
    EXPECT_EQ(reader.number<std::uint64_t>(offset), 0U);
}

TEST_P(Records, ACutRecordHasOnlyAHeaderAndAnImpossibleOneHasNone) {
    RecordingWriter writer = make_writer(true);
    const std::uint64_t begin = writer.position();
    // These are a type that nothing has, an AUXTRACE of the wrong size, and a size below a
    // header's.
    writer.write(writer.bytes().as_record(50) + writer.bytes().as_record(71));
    writer.write(writer.bytes().u32(PERF_RECORD_COMM).u16(0).u16(4).data);
    writer.auxtrace(0, 0, "12345678");
    writer.finish();

    const FileSource source(fileno(file));
    RecordReader reader(source, source.size() - 1, swapped);
    EXPECT_FALSE(reader.header(begin) || reader.header(begin + 8) || reader.header(begin + 16));
    EXPECT_EQ(reader.header(begin + 24).value_or(Record{}).next(), source.size());
    EXPECT_FALSE(reader.record(begin + 24));
}

}  // namespace
}  // namespace perfx::testing
