#include "k8shim/election/leader_label.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"

namespace berth::k8shim {
namespace {

constexpr const char* kLabel = "berth.dev/leader";
constexpr const char* kLeaseAnnotation = "berth.dev/leader-of";
constexpr int kMaxInFlight = 4;

}  // namespace

LeaderLabel::LeaderLabel(ApiClient& api, Timers& timers, LeaseName lease, std::string pod,
                         std::function<const Lease*()> held)
    : lease_(std::move(lease)),
      pod_(std::move(pod)),
      held_(std::move(held)),
      lane_(api, timers, {.max_in_flight = kMaxInFlight, .must_yield = [] { return false; }}),
      writer_(lane_, timers, "change the leader label of a pod", std::bind_front(&LeaderLabel::Compose, this)) {}

Subscription LeaderLabel::Subscribe() {
  return {.path = ApiPath({"api", "v1", "namespaces", lease_.space, "pods"}),
          .label_selector = absl::StrCat(kLabel, "=true"),
          .awaited = false,
          .set = std::bind_front(&LeaderLabel::Set, this),
          .remove = [this](const std::string& id) {
            labelled_.erase(id.substr(id.find('/') + 1));
            Review();
          }};
}

void LeaderLabel::Review() {
  writer_.Touch(pod_);
  for (const auto& [pod, label] : labelled_) writer_.Touch(pod);
}

bool LeaderLabel::Set(Json pod) {
  const Json metadata = pod["metadata"];
  const Json annotations = metadata["annotations"];
  const std::string name = metadata["name"].String();
  if (name != pod_ && annotations[kLeaseAnnotation].Text() != lease_.name) return false;
  labelled_[name] = {.version = metadata["resourceVersion"].String(),
                     .lease_uid = annotations[kLeaseUidAnnotation].String(),
                     .transitions = annotations[kLeaseTransitionsAnnotation].String()};
  writer_.Touch(name);
  return true;
}

std::optional<KeyedWriter::Write> LeaderLabel::Compose(const std::string& pod) const {
  const Lease* lease = held_();
  const auto found = labelled_.find(pod);
  const Labelled* label = found == labelled_.end() ? nullptr : &found->second;
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject();
  if (pod == pod_ && lease != nullptr) {
    const std::string transitions = absl::StrCat(lease->transitions);
    if (label != nullptr && label->lease_uid == lease->uid && label->transitions == transitions) return std::nullopt;
    json.Key("labels").BeginObject().Key(kLabel).String("true").EndObject();
    json.Key("annotations").BeginObject().Key(kLeaseAnnotation).String(lease_.name);
    json.Key(kLeaseUidAnnotation).String(lease->uid).Key(kLeaseTransitionsAnnotation).String(transitions).EndObject();
  } else if (label != nullptr && (pod == pod_ || lease != nullptr)) {
    // If this comes late, it must not undo the label of a later term.
    json.Key("resourceVersion").String(label->version).Key("labels").BeginObject().Key(kLabel).Null().EndObject();
  } else {
    return std::nullopt;
  }
  return KeyedWriter::Write{{.verb = Verb::kMergePatch,
                             .path = ApiPath({"api", "v1", "namespaces", lease_.space, "pods", pod}),
                             .body = json.EndObject().EndObject().Take()}};
}

}  // namespace berth::k8shim
