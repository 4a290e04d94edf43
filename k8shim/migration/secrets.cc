#include "k8shim/migration/secrets.h"

#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "common/check.h"
#include "common/json_writer.h"
#include "k8shim/migration/names.h"
#include "k8shim/migration/requests.h"

namespace berth::k8shim::migration {
namespace {

constexpr size_t kMaxSecretBytes = 256;
// The Secret that was found may have been that of a deleted Application, and be collected a moment later.
constexpr absl::Duration kRecheckAfter = absl::Seconds(10);

std::string SecretsPath(const std::string& space) { return ApiPath({"api", "v1", "namespaces", space, "secrets"}); }

std::string RandomToken() {
  std::array<unsigned char, 32> bytes{};
  Check(RAND_bytes(bytes.data(), bytes.size()) == 1, "the system has random numbers");
  return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
}

ApiRequest CreateSecretRequest(const Blueprint& blueprint) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("v1").Key("kind").String("Secret").Key("immutable").Bool(true);
  json.Key("metadata").BeginObject().Key("name").String(SecretName(blueprint.ensemble, blueprint.workload));
  json.Key("ownerReferences").BeginArray().Raw(blueprint.owner_reference).EndArray().EndObject();
  json.Key("stringData").BeginObject().Key(kSecretKey).String(RandomToken()).EndObject().EndObject();
  return {.verb = Verb::kPost, .path = SecretsPath(blueprint.space), .body = json.Take(), .timeout = kWriteTimeout};
}

bool AwaitsSecret(const Pod& pod) {
  return pod.copy != nullptr && pod.copy->quality == Quality::kLive && !pod.copy->ready && pod.end_time == 0;
}

}  // namespace

ApiRequest GetSecretRequest(const std::string& space, const std::string& name) {
  return {.path = SecretsPath(space) + ApiPath({name}), .timeout = kWriteTimeout};
}

std::string ReadSecret(Json object) {
  const auto is_application = [](Json owner) { return owner["kind"].Text() == "Application"; };
  if (std::ranges::none_of(object["metadata"]["ownerReferences"].Items(), is_application)) return "";
  std::string secret;
  const bool fit = absl::Base64Unescape(object["data"][kSecretKey].Text(), &secret) &&
                   secret.size() <= kMaxSecretBytes && std::ranges::all_of(secret, absl::ascii_isgraph);
  return fit ? secret : "";
}

Secrets::Secrets(const Context& context)
    : context_(context),
      writer_(context.lane, context.timers, "create the handover's Secret for a pod",
              std::bind_front(&Secrets::Compose, this)) {}

void Secrets::OnPodChanged(const Pod& pod) {
  if (AwaitsSecret(pod)) writer_.Touch(pod.uid);
}

std::optional<KeyedWriter::Write> Secrets::Compose(const std::string& pod_uid) {
  const PodPtr pod = context_.cache.FindPod(pod_uid);
  if (pod == nullptr || pod->copy == nullptr || pod->end_time != 0) return std::nullopt;
  const std::optional<Blueprint> blueprint = context_.FindBlueprint(*pod->mobility);
  if (!blueprint) return std::nullopt;
  return KeyedWriter::Write{CreateSecretRequest(*blueprint), [this, pod_uid](const ApiResult& result) {
                              if (result.code != http::kConflict) return result.ok();
                              context_.timers.After(kRecheckAfter, [this, pod_uid] {
                                if (const PodPtr later = context_.cache.FindPod(pod_uid)) OnPodChanged(*later);
                              });
                              return true;
                            }};
}

}  // namespace berth::k8shim::migration
