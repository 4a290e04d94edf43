#include "common/metrics_page.h"

#include <prometheus/client_metric.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <limits>
#include <map>

#include "absl/strings/ascii.h"
#include "common/utf8.h"

namespace berth {

struct MetricsPage::Families {
  prometheus::ClientMetric& Add(std::string name, const char* help, prometheus::MetricType type, const Labels& labels) {
    std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != ':'; }, '_');
    const auto [position, added] = positions.try_emplace(name, all.size());
    if (added) all.push_back({name, help, type, {}});
    prometheus::ClientMetric& metric = all[position->second].metric.emplace_back();
    for (const auto& [key, value] : labels) metric.label.push_back({key, RepairUtf8(value)});
    return metric;
  }

  std::vector<prometheus::MetricFamily> all;
  std::map<std::string, size_t> positions;
};

MetricsPage::MetricsPage() : families_(std::make_unique<Families>()) {}
MetricsPage::~MetricsPage() = default;

void MetricsPage::Counter(const std::string& name, const char* help, const Labels& labels, uint64_t value) {
  families_->Add(name, help, prometheus::MetricType::Counter, labels).counter.value = static_cast<double>(value);
}

void MetricsPage::Gauge(const std::string& name, const char* help, const Labels& labels, double value) {
  families_->Add(name, help, prometheus::MetricType::Gauge, labels).gauge.value = value;
}

void MetricsPage::Durations(const std::string& name, const char* help, const Labels& labels,
                            const Histogram& histogram) {
  auto& out = families_->Add(name, help, prometheus::MetricType::Histogram, labels).histogram;
  out.sample_sum = histogram.sum;
  for (size_t i = 0; i < histogram.counts.size(); ++i) {
    out.sample_count += histogram.counts.at(i);
    out.bucket.push_back({out.sample_count, i < Histogram::kBounds.size() ? Histogram::kBounds.at(i)
                                                                          : std::numeric_limits<double>::infinity()});
  }
}

HttpResponse MetricsPage::Response() const {
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = prometheus::TextSerializer().Serialize(families_->all)};
}

}  // namespace berth
