#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/histogram.h"
#include "common/http_message.h"

namespace berth {

// One scrape, in Prometheus's text format. It is made afresh from what exists, so a series goes with its subject. Names
// and label values may be any bytes. Not thread-safe.
class MetricsPage {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  MetricsPage();
  ~MetricsPage();
  MetricsPage(const MetricsPage&) = delete;
  MetricsPage& operator=(const MetricsPage&) = delete;

  void Counter(const std::string& name, const char* help, const Labels& labels, uint64_t value);
  void Gauge(const std::string& name, const char* help, const Labels& labels, double value);
  void Durations(const std::string& name, const char* help, const Labels& labels, const Histogram& histogram);

  [[nodiscard]] HttpResponse Response() const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace berth
