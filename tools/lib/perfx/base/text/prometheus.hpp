// SPDX-License-Identifier: GPL-2.0
// Prometheus's text format 0.0.4, without timestamps, as node_exporter's textfile collector needs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace perfx::text {

// A set of labels. It is escaped once, however many samples it goes on.
class Labels {
public:
    // This set and one more label. The value may be any bytes: see escape_prometheus().
    [[nodiscard]] Labels with(std::string_view name, std::string_view value) const;
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::string text_;
};

enum class MetricType : std::uint8_t { counter, gauge, histogram };

struct Bucket {
    double upper_bound;   // The last may be infinite.
    std::uint64_t count;  // Of this bucket alone.
};

// Appends metrics to a string. The caller begins each metric once, and gives each of its samples
// other labels.
//
//     writer.begin("steal_seconds_total", MetricType::counter, "Time stolen");
//     writer.sample(Labels().with("cpu", "3"), 1.5);
class PrometheusWriter {
public:
    explicit PrometheusWriter(std::string& out) : out_(out) {}

    // A metric that gets no sample is left out. `name` and `help` must outlive its samples.
    void begin(std::string_view name, MetricType type, std::string_view help);
    void sample(const Labels& labels, double value) { line("", labels, value); }
    // `buckets` are in rising order.
    void histogram(const Labels& labels, std::span<const Bucket> buckets, double sum);

private:
    void describe();
    void line(std::string_view suffix, const Labels& labels, double value);

    std::string& out_;
    std::string_view name_;
    std::string_view help_;
    MetricType type_ = MetricType::gauge;
    bool described_ = false;
};

}  // namespace perfx::text
