// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/text/prometheus.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace perfx::text {
namespace {

TEST(Prometheus, DescribesAMetricOnceAndLeavesOutOneWithoutSamples) {
    std::string out;
    PrometheusWriter writer(out);
    writer.begin("absent", MetricType::gauge, "Nothing");
    writer.begin("steal_seconds_total", MetricType::counter, "A \\ and a \"\n");
    writer.sample(Labels().with("cpu", "0").with("why", "preempt"), 1.5);
    writer.sample({}, 2);
    EXPECT_EQ(out,
              "# HELP steal_seconds_total A \\\\ and a \"\\n\n"
              "# TYPE steal_seconds_total counter\n"
              "steal_seconds_total{cpu=\"0\",why=\"preempt\"} 1.5\n"
              "steal_seconds_total 2\n");
}

TEST(Prometheus, ALabelStaysTextAndValidUtf8) {
    EXPECT_EQ(Labels().with("model", "a\"} 1\nb\\ \xc3\xa9\xff\r").text(),
              "model=\"a\\\"} 1\\nb\\\\ \xc3\xa9\xef\xbf\xbd\xef\xbf\xbd\"");
}

TEST(Prometheus, NumbersReadBackExactly) {
    const std::pair<double, const char*> cases[] = {
        {512e9, "512000000000"}, {-0.15, "-0.15"}, {1e30, "1e+30"},    {1e-6, "1e-06"},
        {INFINITY, "+Inf"},      {NAN, "NaN"},     {-INFINITY, "-Inf"}};
    for (const auto& [value, text] : cases) {
        std::string out;
        PrometheusWriter writer(out);
        writer.begin("a", MetricType::gauge, "A");
        writer.sample({}, value);
        EXPECT_EQ(out, std::string("# HELP a A\n# TYPE a gauge\na ") + text + "\n");
    }
}

TEST(Prometheus, AHistogramIsCumulativeAndEndsWithOneInfiniteBucket) {
    const Bucket buckets[] = {{0.5, 3}, {1, 0}, {INFINITY, 4}};
    std::string out;
    PrometheusWriter writer(out);
    writer.begin("t", MetricType::histogram, "T");
    writer.histogram(Labels().with("d", "x"), buckets, 9.25);
    EXPECT_EQ(out,
              "# HELP t T\n# TYPE t histogram\n"
              "t_bucket{d=\"x\",le=\"0.5\"} 3\nt_bucket{d=\"x\",le=\"1\"} 3\n"
              "t_bucket{d=\"x\",le=\"+Inf\"} 7\nt_sum{d=\"x\"} 9.25\nt_count{d=\"x\"} 7\n");
}

}  // namespace
}  // namespace perfx::text
