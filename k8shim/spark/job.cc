#include "k8shim/spark/job.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/quantity.h"
#include "k8shim/gangs/gang.h"
#include "k8shim/gangs/spec.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim::spark {
namespace {

constexpr absl::string_view kDynamic = "spark-dynamic-allocation-enabled";
constexpr absl::string_view kCount = "spark-executor-count";
constexpr absl::string_view kMin = "spark-dynamic-allocation-min-executor-count";
constexpr absl::string_view kMax = "spark-dynamic-allocation-max-executor-count";

// Reads a wrong annotation as zero, and keeps the first fault.
class Annotations {
 public:
  explicit Annotations(const Labels& all) : all_(all) {}

  [[nodiscard]] const absl::Status& status() const { return status_; }

  void Fail(absl::string_view key, absl::string_view why) {
    const std::string* text = FindLabel(all_, key);
    status_.Update(absl::InvalidArgumentError(absl::StrCat(
        "the driver's annotation ", key, text == nullptr ? " is missing" : absl::StrCat(" is ", Quoted(*text), why))));
  }

  bool Flag(absl::string_view key) {
    const std::string* text = FindLabel(all_, key);
    const std::string word = text == nullptr ? "false" : absl::AsciiStrToLower(*text);
    if (word == "1" || word == "t" || word == "true") return true;
    if (word != "0" && word != "f" && word != "false") Fail(key, ", but must be true or false");
    return false;
  }

  uint32_t Count(absl::string_view key) {
    const absl::StatusOr<Quantity> count = Parse(key);
    const int64_t whole = count.ok() ? count->RoundUp(Unit::kWhole).value_or(-1) : -1;
    if (whole >= 0 && whole == count->RoundDown(Unit::kWhole).value_or(-1)) {
      return static_cast<uint32_t>(std::min<int64_t>(whole, UINT32_MAX));
    }
    Fail(key, ", but must be a whole number");
    return 0;
  }

  Resources Size(absl::string_view role) {
    Resources size;
    for (const auto& [resource, suffix] :
         {std::pair("cpu", "cpu"), std::pair("memory", "mem"), std::pair(kGpu, kGpu)}) {
      const std::string key = absl::StrCat("spark-", role, "-", suffix);
      if (resource == absl::string_view(kGpu) && FindLabel(all_, key) == nullptr) continue;
      const absl::StatusOr<Quantity> quantity = Parse(key);
      const int64_t amount = quantity.ok() ? quantity->RoundUp(UnitOf(resource)).value_or(-1) : -1;
      if (amount < 0) Fail(key, ", but must be a Kubernetes quantity such as 2, 500m or 4Gi");
      if (amount > 0) size.emplace_back(resource, amount);
    }
    return size;
  }

 private:
  [[nodiscard]] absl::StatusOr<Quantity> Parse(absl::string_view key) const {
    const std::string* text = FindLabel(all_, key);
    return Quantity::Parse(text == nullptr ? "" : *text);
  }

  const Labels& all_;
  absl::Status status_;
};

}  // namespace

bool DescribesJob(const Labels& annotations) {
  return std::ranges::any_of(annotations, [](const auto& annotation) {
    const std::string& key = annotation.first;
    return key == kCount || key == kDynamic || key == kMin || key == "spark-driver-cpu" || key == "spark-executor-cpu";
  });
}

absl::StatusOr<Job> ReadJob(const Labels& annotations) {
  Annotations reader(annotations);
  Job job{.driver = reader.Size(kDriver), .executor = reader.Size(kExecutor)};
  const bool dynamic = reader.Flag(kDynamic);
  job.min_executors = reader.Count(dynamic ? kMin : kCount);
  job.max_executors = reader.Count(dynamic ? kMax : kCount);
  if (job.min_executors >= kMaxGangSize) {
    reader.Fail(dynamic ? kMin : kCount, absl::StrCat(", but the most is ", kMaxGangSize - 1));
  }
  if (job.max_executors < job.min_executors) reader.Fail(kMax, absl::StrCat(", which is less than ", kMin));
  if (!reader.status().ok()) return reader.status();
  return job;
}

std::string InstanceGroupOf(const Constraints& node_rules, const std::string& label) {
  if (node_rules.node_affinity) {
    for (const NodeTerm& term : *node_rules.node_affinity) {
      for (const Requirement& it : term.labels) {
        if (it.key == label && it.op == Requirement::Operator::kIn && it.values.size() == 1) return it.values.front();
      }
    }
  }
  const std::string* selected = FindLabel(node_rules.node_selector, label);
  return selected == nullptr ? "" : *selected;
}

int64_t AmountOf(const Resources& resources, absl::string_view name) {
  const auto entry = std::ranges::find_if(resources, [name](const auto& it) { return it.first == name; });
  return entry == resources.end() ? 0 : entry->second;
}

}  // namespace berth::k8shim::spark
