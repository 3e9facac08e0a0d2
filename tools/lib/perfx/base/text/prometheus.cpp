// SPDX-License-Identifier: GPL-2.0
#include "perfx/base/text/prometheus.hpp"

#include <charconv>
#include <cmath>
#include <utility>

#include "perfx/base/text/escape.hpp"

namespace perfx::text {
namespace {

// Whole numbers get no exponent, so that a person can read them and a shell can compare them.
void append_number(std::string& out, double value) {
    char digits[32];
    char* const end = digits + sizeof(digits);
    if (!std::isfinite(value))
        out += std::isnan(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    else if (std::abs(value) < 0x1p63 && value == std::trunc(value))
        out.append(digits, std::to_chars(digits, end, static_cast<std::int64_t>(value)).ptr);
    else
        out.append(digits, std::to_chars(digits, end, value).ptr);
}

}  // namespace

Labels Labels::with(std::string_view name, std::string_view value) const {
    Labels more = *this;
    more.text_.append(text_.empty() ? "" : ",").append(name).append("=\"");
    more.text_.append(escape_prometheus(value)).append("\"");
    return more;
}

void PrometheusWriter::begin(std::string_view name, MetricType type, std::string_view help) {
    name_ = name;
    type_ = type;
    help_ = help;
    described_ = false;
}

void PrometheusWriter::histogram(const Labels& labels, std::span<const Bucket> buckets,
                                 double sum) {
    double count = 0;
    for (const Bucket& bucket : buckets) {
        count += static_cast<double>(bucket.count);
        if (std::isinf(bucket.upper_bound))
            continue;
        std::string bound;
        append_number(bound, bucket.upper_bound);
        line("_bucket", labels.with("le", bound), count);
    }
    line("_bucket", labels.with("le", "+Inf"), count);
    line("_sum", labels, sum);
    line("_count", labels, count);
}

void PrometheusWriter::describe() {
    constexpr std::string_view types[] = {" counter\n", " gauge\n", " histogram\n"};
    out_.append("# HELP ").append(name_).append(" ");
    for (const char letter : help_) {
        if (letter == '\\' || letter == '\n')
            out_ += '\\';
        out_ += letter == '\n' ? 'n' : letter;
    }
    out_.append("\n# TYPE ").append(name_).append(types[static_cast<std::size_t>(type_)]);
}

void PrometheusWriter::line(std::string_view suffix, const Labels& labels, double value) {
    if (!std::exchange(described_, true))
        describe();
    out_.append(name_).append(suffix);
    if (!labels.text().empty()) {
        out_ += '{';
        out_ += labels.text();
        out_ += '}';
    }
    out_ += ' ';
    append_number(out_, value);
    out_ += '\n';
}

}  // namespace perfx::text
