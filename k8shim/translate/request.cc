#include "k8shim/translate/request.h"

#include <algorithm>
#include <limits>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/quantity.h"

namespace berth::k8shim {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

// The names point into the JSON document.
using Amounts = std::map<absl::string_view, Quantity>;

void Add(Amounts& total, const Amounts& more) {
  for (const auto& [name, amount] : more) total[name] += amount;
}

void Raise(Amounts& total, const Amounts& floor) {
  for (const auto& [name, amount] : floor) total[name] = std::max(total[name], amount);
}

void NoteProblem(absl::string_view resource, const absl::Status& error, std::string& problem) {
  if (problem.empty())
    problem = absl::StrCat("The request for ", resource, " cannot be counted: ", error.message(), ".");
}

Amounts ReadAmounts(Json list, std::string& problem) {
  Amounts amounts;
  for (const auto& [name, text] : list.Members()) {
    absl::StatusOr<Quantity> amount = Quantity::Parse(text.Literal());
    if (!amount.ok()) NoteProblem(name, amount.status(), problem);
    if (absl::IsOutOfRange(amount.status())) amount = Quantity::Parse(absl::StrCat(kLargest));
    if (amount.ok()) amounts[name] = *amount;
  }
  return amounts;
}

bool ResizeIsInfeasible(Json status) {
  return std::ranges::any_of(status["conditions"].Items(), [](Json condition) {
    return condition["type"].Text() == "PodResizePending" && condition["reason"].Text() == "Infeasible";
  });
}

// Until a resize has finished, a container may be using its old size or its new one.
Amounts ReadRunning(Json container, Json status, absl::string_view statuses, std::string& problem) {
  Amounts amounts = ReadAmounts(container["resources"]["requests"], problem);
  for (const Json state : status[statuses].Items()) {
    if (state["name"].Text() != container["name"].Text() || !state["resources"].present()) continue;
    if (ResizeIsInfeasible(status)) amounts.clear();
    Raise(amounts, ReadAmounts(state["resources"]["requests"], problem));
    Raise(amounts, ReadAmounts(state["allocatedResources"], problem));
    break;
  }
  return amounts;
}

bool MayBeSetForWholePod(absl::string_view resource) {
  return resource == "cpu" || resource == "memory" || absl::StartsWith(resource, "hugepages-");
}

}  // namespace

bool IsSidecar(Json init_container) { return init_container["restartPolicy"].Text() == "Always"; }

Request EffectiveRequest(Json pod) {
  const Json spec = pod["spec"];
  const Json status = spec["nodeName"].Text().empty() ? Json() : pod["status"];
  Request request;
  Amounts total;
  Amounts init_peak;
  for (const Json container : spec["initContainers"].Items()) {
    if (IsSidecar(container)) {
      Add(total, ReadRunning(container, status, "initContainerStatuses", request.problem));
    } else {
      Amounts with_earlier_sidecars = ReadAmounts(container["resources"]["requests"], request.problem);
      Add(with_earlier_sidecars, total);
      Raise(init_peak, with_earlier_sidecars);
    }
  }
  for (const Json container : spec["containers"].Items()) {
    Add(total, ReadRunning(container, status, "containerStatuses", request.problem));
  }
  Raise(total, init_peak);
  for (const auto& [name, amount] : ReadAmounts(spec["resources"]["requests"], request.problem)) {
    if (MayBeSetForWholePod(name)) total[name] = amount;
  }
  Add(total, ReadAmounts(spec["overhead"], request.problem));
  static const Quantity kOne = *Quantity::Parse("1");
  total["pods"] = kOne;

  for (const auto& [name, amount] : total) {
    const absl::StatusOr<int64_t> rounded = amount.RoundUp(UnitOf(name));
    if (!rounded.ok()) NoteProblem(name, rounded.status(), request.problem);
    if (rounded.value_or(kLargest) > 0) request.resources.emplace_back(name, rounded.value_or(kLargest));
  }
  return request;
}

Resources ReadCapacity(Json list) {
  std::string ignored;
  Resources capacity;
  for (const auto& [name, amount] : ReadAmounts(list, ignored)) {
    const int64_t rounded = amount.RoundDown(UnitOf(name)).value_or(kLargest);
    if (rounded > 0) capacity.emplace_back(name, rounded);
  }
  return capacity;
}

}  // namespace berth::k8shim
