#include "cli/what_if/resource_quotas.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/what_if/listing.h"
#include "common/quantity.h"

namespace berth::cli {
namespace {

absl::string_view ResourceOf(absl::string_view key) {
  return absl::StripPrefix(absl::StripPrefix(key, "requests."), "limits.");
}

Quantity QuantityOf(Json text) { return Quantity::Parse(text.Text()).value_or(Quantity()); }

int64_t Count(absl::string_view key, Quantity quantity) {
  return quantity.RoundUp(UnitOf(ResourceOf(key))).value_or(INT64_MAX);
}

int64_t NeedOf(Json pod_spec, absl::string_view key) {
  if (key == "pods" || key == "count/pods") return 1;
  const char* side = absl::StartsWith(key, "limits.") ? "limits" : "requests";
  Quantity sum;
  for (const Json container : pod_spec["containers"].Items())
    sum += QuantityOf(container["resources"][side][ResourceOf(key)]);
  return Count(key, sum);
}

}  // namespace

std::string ResourceQuotas::Charge(const std::string& space, Json pod_spec) {
  if (!allowances_.contains(space)) allowances_[space] = Read(space);
  std::vector<Allowance>& allowances = allowances_[space];
  for (const Allowance& each : allowances) {
    if (const int64_t need = NeedOf(pod_spec, each.key); need > 0 && need > each.left)
      return absl::StrCat("It would not be created: the ResourceQuota ", each.quota, " lacks ", each.key, ".");
  }
  for (Allowance& each : allowances) each.left -= NeedOf(pod_spec, each.key);
  return "";
}

std::vector<ResourceQuotas::Allowance> ResourceQuotas::Read(const std::string& space) {
  std::vector<Allowance> allowances;
  const auto add = [&](Json quota) {
    const std::string name = absl::StrCat(space, "/", quota["metadata"]["name"].Text());
    if (quota["spec"]["scopes"].present() || quota["spec"]["scopeSelector"].present())
      return notes_.Add(absl::StrCat("The ResourceQuota ", name, " has scopes, and is checked for one pod only."));
    for (const auto& [key, hard] : quota["status"]["hard"].Members()) {
      const int64_t used = Count(key, QuantityOf(quota["status"]["used"][key]));
      allowances.push_back({name, std::string(key), Count(key, QuantityOf(hard)) - used});
    }
  };
  const absl::Status listed =
      ForEachObject(connection_, ApiPath({"api", "v1", "namespaces", space, "resourcequotas"}), {}, add);
  if (absl::IsPermissionDenied(listed))
    notes_.Add(absl::StrCat("ResourceQuotas are checked for one pod only: ", listed.message()));
  return allowances;
}

}  // namespace berth::cli
