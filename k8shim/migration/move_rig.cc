#include "k8shim/migration/move_rig.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/check.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::migration {
namespace {

constexpr const char* kOwner = R"({"controller": true, "kind": "Application", "name": "a", "uid": "A"})";

TestPod WorkloadPod(const std::string& name, Quality quality, const std::string& made_by, const char* address,
                    bool ready) {
  return {.name = name,
          .node = made_by.empty() ? "n1" : "n2",
          .uid = made_by.empty() ? "W" : "COPY-" + name,
          .metadata = absl::StrFormat(R"("ownerReferences": [%s], "labels": {"berth.dev/migration": "%s"},
              "annotations": {"berth.dev/ensemble": "ns/e", "berth.dev/workload": "w", "%s": "%s"})",
                                      kOwner, NameOf(quality), kMadeByAnnotation, made_by),
          .spec = R"("initContainers": [{"ports": [{"name": "berth-handover", "containerPort": 80}]}])",
          .status = absl::StrFormat(R"("podIP": "%s", "conditions": [{"type": "Ready", "status": "%s"}])", address,
                                    ready ? "True" : "False")};
}

std::string Describe(const ApiRequest& request) {
  const std::vector<std::string> path = absl::StrSplit(request.path, '/');
  const JsonDocument body(request.body);
  if (path.back() == "pods") return request.query.empty() ? "create" : "try creating";
  if (path.back() == "eviction") return request.query.empty() ? "evict" : "try evicting";
  if (request.verb == Verb::kGet) return "get " + path.back();
  if (request.verb == Verb::kDelete)
    return (body.root()["gracePeriodSeconds"].present() ? "force " : "delete ") + path.back();
  return absl::StrCat("label ", path.back(), " ", body.root()["metadata"]["labels"][kRoleLabel].Text());
}

ApiResult WithBody(int code, std::string body) {
  return {.outcome = ApiResult::Outcome::kAnswered, .code = code, .body = std::move(body)};
}

}  // namespace

TestPod SourcePod(Quality quality) { return WorkloadPod("w", quality, "", "10.0.0.1", true); }

TestPod CopyPod(const std::string& name, Quality quality, bool ready) {
  return WorkloadPod(name, quality, "M", "10.0.0.2", ready);
}

TestPod Terminating(TestPod pod) {
  pod.metadata += R"(, "deletionTimestamp": "1970-01-01T00:00:30Z")";
  return pod;
}

MoveRig::MoveRig(Quality quality) : quality_(quality) { Restart({SourcePod(quality)}); }

MoveRig::~MoveRig() = default;

void MoveRig::Restart(const std::vector<TestPod>& pods) {
  const absl::Duration now = rig_ == nullptr ? absl::ZeroDuration() : rig_->timers().Now();
  pending_.clear();
  support_.reset();
  rig_ = std::make_unique<Rig>();
  rig_->Advance(now);
  ApiClient& api = *this;
  PodCaller& caller = *this;
  support_ = std::make_unique<Support>(rig_->shim(), api, rig_->timers(), caller, Settings());
  support_->SetWorkloads(*this);
  rig_->shim().parts().subscriptions.StartWith([this](Subscription subscription) {
    if (absl::EndsWith(subscription.path, "/migrations")) watch_ = std::move(subscription);
  });
  for (const char* node : {"n1", "n2"}) rig_->ShowNode(TestNode(node, 8));
  rig_->Relist(pods);
  if (exists_) ShowObject();
  watch_.listed(0, "");
  rig_->Connect();
  rig_->Advance(Shim::kSettleAfterStart + absl::Milliseconds(100));
}

void MoveRig::Go(bool overlaps) {
  rig_->Decide(absl::StrFormat(
      "migrations {id: 'm1' allocation_id: 'W' from: 'n1' to: 'n2' reason: RULES overlaps: %d}", overlaps));
}

std::string MoveRig::Stored(const char* field) const { return JsonDocument(status_).root()[field].Literal(); }

std::string MoveRig::TargetName() const { return JsonDocument(status_).root()["target"]["name"].String(); }

void MoveRig::DeleteObject() {
  deleting_ = true;
  ++version_;
  ShowObject();
}

void MoveRig::RemoveObjectByForce() {
  exists_ = false;
  watch_.remove("ns/" + name_);
  rig_->Advance({});
}

void MoveRig::VouchForStop() {
  vouched_ = true;
  ++version_;
  ShowObject();
}

void MoveRig::LoseTouchAt(std::string phase, bool commits) {
  losing_phase_ = std::move(phase);
  lost_write_commits_ = commits;
}

MoveRig::Lines MoveRig::Awaited() const {
  Lines lines;
  for (const Pending& pending : pending_) lines.push_back(pending.line);
  return lines;
}

std::string MoveRig::Answer(const std::string& line, int code, const std::string& body) {
  return Answer(line, WithBody(code, body));
}

std::string MoveRig::Answer(const std::string& line, const ApiResult& result) {
  Check(Awaited() == Lines{line}, absl::StrCat(line, " is awaited, and not: ", absl::StrJoin(Awaited(), ", ")).c_str());
  const Pending pending = std::move(pending_.front());
  pending_.clear();
  pending.done(result);
  rig_->Advance({});
  return pending.body;
}

ApiClient::RequestId MoveRig::Send(ApiRequest request, ApiClient::Done done) {
  if (absl::StrContains(request.path, "/migrations") || absl::StrContains(request.path, "/secrets")) {
    rig_->timers().After({}, [result = Serve(request), done = std::move(done)] { done(result); });
  } else {
    pending_.push_back({Describe(request), request.body, std::move(done)});
  }
  return 1;
}

void MoveRig::Call(PodCall call, PodCaller::Done done) {
  Check(call.secret == "token", "a call carries the secret");
  const std::string verb = call.path.substr(call.path.rfind('/') + 1);
  pending_.push_back({absl::StrCat(verb, " ", call.address.host), call.body, std::move(done)});
}

std::optional<Blueprint> MoveRig::FindBlueprint(const std::string& ensemble, const std::string& workload) const {
  return Blueprint{.space = "ns",
                   .name = "w",
                   .ensemble = ensemble,
                   .workload = workload,
                   .revision = revision_,
                   .quality = quality_,
                   .owner_reference = kOwner,
                   .spec = R"({"containers": [{"name": "main"}]})"};
}

ApiResult MoveRig::Serve(const ApiRequest& request) {
  if (out_of_touch_) return Unanswered();
  if (absl::StrContains(request.path, "/secrets")) {
    return WithBody(200, R"({"metadata": {"ownerReferences": [{"kind": "Application"}]},
                             "data": {"secret": "dG9rZW4="}})");
  }
  const JsonDocument document(request.body);
  const Json body = document.root();
  if (request.verb == Verb::kPost) {
    name_ = body["metadata"]["name"].String();
    exists_ = has_finalizer_ = true;
  } else if (!exists_) {
    return Answered(404, absl::StrCat("migrations \"", name_, "\" not found"));
  } else if (request.verb == Verb::kGet) {
    return WithBody(200, ObjectJson());
  } else if (request.verb == Verb::kDelete) {
    exists_ = false;
  } else if (body["metadata"]["resourceVersion"].Text() != absl::StrCat(version_)) {
    return Answered(409);
  } else if (body["status"].present()) {
    out_of_touch_ = body["status"]["phase"].Text() == losing_phase_;
    if (out_of_touch_) losing_phase_.clear();
    if (out_of_touch_ && !lost_write_commits_) return Unanswered();
    status_ = body["status"].Literal();
  } else {
    has_finalizer_ = !body["metadata"]["finalizers"].Items().empty();
    exists_ = has_finalizer_ || !deleting_;
  }
  ++version_;
  return out_of_touch_ ? Unanswered() : WithBody(200, ObjectJson());
}

std::string MoveRig::ObjectJson() const {
  return absl::StrFormat(R"({"metadata": {"namespace": "ns", "name": "%s", "uid": "M", "resourceVersion": "%d",
      "labels": {"berth.dev/automatic": "true"}, "finalizers": [%s], "deletionTimestamp": %s},
      "spec": {"pod": "w", "sourceStopped": %s}, "status": %s})",
                         name_, version_, has_finalizer_ ? R"("berth.dev/migration")" : "",
                         deleting_ ? R"("now")" : "null", vouched_ ? "true" : "false", status_);
}

void MoveRig::ShowObject() {
  watch_.set(JsonDocument(ObjectJson()).root());
  rig_->Advance({});
}

}  // namespace berth::k8shim::migration
