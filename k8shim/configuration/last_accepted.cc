#include "k8shim/configuration/last_accepted.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/gzip.h"
#include "common/json_writer.h"
#include "common/logging.h"
#include "k8shim/configuration/merge.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kFirstRetry = absl::Milliseconds(250);
constexpr absl::Duration kLongestRetry = absl::Seconds(30);
// A ConfigMap holds 1 MiB, so a longer text came compressed.
constexpr size_t kMaxPlainBytes = 1'000'000;

ApiRequest StoreRequest(const std::string& space, const std::string& text, bool exists) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("v1").Key("kind").String("ConfigMap");
  json.Key("metadata").BeginObject().Key("name").String(kLastAcceptedConfigMap).EndObject();
  if (text.size() <= kMaxPlainBytes) {
    json.Key("data").BeginObject().Key(kQueuesKey).String(text);
  } else {
    json.Key("binaryData").BeginObject().Key(absl::StrCat(kQueuesKey, ".gz")).String(absl::Base64Escape(Gzip(text)));
  }
  json.EndObject().EndObject();
  std::string path = ApiPath({"api", "v1", "namespaces", space, "configmaps"});
  if (exists) path += ApiPath({kLastAcceptedConfigMap});
  return {.verb = exists ? Verb::kPut : Verb::kPost, .path = std::move(path), .body = json.Take()};
}

}  // namespace

LastAccepted::LastAccepted(const Cache& cache, std::string space, Lane& lane, Timers& timers)
    : cache_(cache), space_(std::move(space)), lane_(lane), timers_(timers), backoff_(kFirstRetry, kLongestRetry) {}

void LastAccepted::Keep(std::string text) {
  accepted_ = std::move(text);
  Repair();
}

void LastAccepted::Repair() {
  changed_meanwhile_ = under_way_;
  if (under_way_ || !accepted_ || *accepted_ == Stored()) return;
  under_way_ = true;
  lane_.Await([this] { Write(); });
}

std::string LastAccepted::Stored() const { return Merge({cache_.FindConfigMap(kLastAcceptedConfigMap)}).text; }

void LastAccepted::Write() {
  changed_meanwhile_ = false;
  lane_.Send(StoreRequest(space_, Text(), cache_.FindConfigMap(kLastAcceptedConfigMap) != nullptr),
             std::bind_front(&LastAccepted::OnResult, this));
}

void LastAccepted::OnResult(const ApiResult& result) {
  if (result.ok()) {
    under_way_ = warned_ = false;
    backoff_.Reset();
    if (changed_meanwhile_) Repair();
    return;
  }
  // A conflict only means that the watch has yet to show the ConfigMap.
  if (result.code != http::kConflict && !std::exchange(warned_, true)) {
    LogWarning("cannot write ConfigMap %s/%s, trying again: %s", space_, kLastAcceptedConfigMap, result.ToString());
  }
  timers_.After(backoff_.Next(result.retry_after), [this] {
    under_way_ = false;
    Repair();
  });
}

}  // namespace berth::k8shim
