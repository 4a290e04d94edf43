#include "k8shim/election/lease.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "common/json_writer.h"
#include "k8shim/client/api_time.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim {
namespace {

constexpr const char* kPurposeAnnotation = "berth.dev/purpose";

}  // namespace

std::string DefaultLeaseName(const std::vector<std::string>& scheduler_names) {
  constexpr size_t kLongest = 240;
  if (std::ranges::find(scheduler_names, "berth") != scheduler_names.end()) return "berth";
  std::string name = "berth-" + absl::AsciiStrToLower(std::ranges::min(scheduler_names).substr(0, kLongest));
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '-');
  if (name.ends_with('-')) name += '0';
  return name;
}

std::string LeasesPath(const std::string& space) {
  return ApiPath({"apis", "coordination.k8s.io", "v1", "namespaces", space, "leases"});
}

ApiRequest ReadLeaseRequest(const LeaseName& name) { return {.path = LeasesPath(name.space) + ApiPath({name.name})}; }

ApiRequest WriteLeaseRequest(const LeaseName& name, const Lease& lease, absl::Time now) {
  const bool exists = !lease.version.empty();
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("coordination.k8s.io/v1").Key("kind").String("Lease");
  json.Key("metadata").BeginObject().Key("name").String(name.name);
  if (exists) json.Key("resourceVersion").String(lease.version);
  json.Key("annotations").BeginObject().Key(kPurposeAnnotation).String(lease.purpose).EndObject().EndObject();
  json.Key("spec").BeginObject().Key("holderIdentity").String(lease.holder);
  json.Key("leaseDurationSeconds").Int(absl::ToInt64Seconds(lease.duration));
  json.Key("leaseTransitions").Int(lease.transitions);
  json.Key("acquireTime").String(ApiMicroTime(lease.acquired)).Key("renewTime").String(ApiMicroTime(now));
  return {.verb = exists ? Verb::kMergePatch : Verb::kPost,
          .path = exists ? ReadLeaseRequest(name).path : LeasesPath(name.space),
          .body = json.EndObject().EndObject().Take()};
}

std::optional<Lease> ReadLease(const ApiResult& result) {
  if (!result.ok()) return std::nullopt;
  const JsonDocument document(result.body);
  const Json metadata = document.root()["metadata"];
  const Json spec = document.root()["spec"];
  Lease lease{.uid = metadata["uid"].String(),
              .version = metadata["resourceVersion"].String(),
              .holder = spec["holderIdentity"].String(),
              .purpose = metadata["annotations"][kPurposeAnnotation].String(),
              .transitions = spec["leaseTransitions"].Int(),
              .duration = absl::Seconds(spec["leaseDurationSeconds"].Int())};
  if (lease.uid.empty() || lease.version.empty()) return std::nullopt;
  if (absl::Time time; absl::ParseTime(absl::RFC3339_full, spec["acquireTime"].Text(), &time, nullptr)) {
    lease.acquired = time;
  }
  return lease;
}

}  // namespace berth::k8shim
