#include "k8shim/testing/rig.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "common/check.h"
#include "k8shim/translate/namespaces.h"
#include "k8shim/translate/read.h"
#include "shimlib/update_writer.h"

namespace berth::k8shim {
namespace {

std::string More(const std::string& members) { return members.empty() ? "" : "," + members; }

std::string UidOf(const TestPod& pod) { return pod.uid.empty() ? absl::AsciiStrToUpper(pod.name) : pod.uid; }

std::optional<Pod> Read(const TestPod& pod) {
  const JsonDocument document(pod.ToJson());
  Check(document.root().present(), "a test pod is valid JSON");
  return ReadPod(document.root(), {"berth"});
}

std::string Describe(const ApiRequest& request) {
  const std::vector<std::string> path = absl::StrSplit(request.path, '/', absl::SkipEmpty());
  const JsonDocument document(request.body);
  const Json body = document.root();
  if (path.back() == "events") {
    return absl::StrCat("event ", body["reason"].Text(), " on ", body["regarding"]["name"].Text());
  }
  if (absl::StrContains(request.path, "/podgroups/")) return absl::StrCat("report ", body["status"]["phase"].Text());
  if (path.front() == "apis") return absl::StrCat("count to ", body["series"]["count"].Int());
  if (path.at(2) == "nodes") return "patch node " + path.back();
  if (path.at(2) == "persistentvolumes")
    return absl::StrCat("give ", path.back(), " to ", body["spec"]["claimRef"]["name"].Text());
  if (path.at(4) == "persistentvolumeclaims") {
    return absl::StrCat("provision ", path.back(), " on ",
                        body["metadata"]["annotations"][kSelectedNodeAnnotation].Text());
  }
  if (path.at(4) == "configmaps") return request.verb == Verb::kPost ? "create configmap" : "update configmap";
  if (path.back() == "pods") return "create pod";
  const std::string& pod = path.at(5);
  if (request.verb == Verb::kDelete) return "delete pod";
  if (body["status"]["phase"].present()) return "fail " + pod;
  if (request.verb == Verb::kGet) return "get " + pod;
  if (path.back() == "binding") return absl::StrCat("bind ", pod, " to ", body["target"]["name"].Text());
  if (path.back() == "eviction") return (request.query.empty() ? "evict " : "try evicting ") + pod;
  const Json node = body["status"]["nominatedNodeName"];
  if (!node.present()) return "patch " + pod;
  return absl::StrCat("nominate ", pod, " for ", node.Text().empty() ? "nothing" : node.Text());
}

bool IsRoutineEvent(const std::string& line) {
  return std::ranges::any_of(std::array{"event FailedScheduling ", "event Scheduled ", "event Node", "count to "},
                             [&](const char* start) { return absl::StartsWith(line, start); });
}

}  // namespace

std::string TestPod::ToJson() const {
  return absl::StrFormat(R"({"metadata": {"namespace": "ns", "name": "%s", "uid": "%s", "resourceVersion": "%s" %s},
      "spec": {"schedulerName": "%s", "nodeName": "%s", "containers": [{"resources": {"requests": {"cpu": "%d"}}}] %s},
      "status": {%s}})",
                         name, UidOf(*this), version, More(metadata), scheduler, node, cpus, More(spec), status);
}

Node TestNode(const std::string& name, int cpus) {
  return {.uid = name, .name = name, .allocatable = {{"cpu", cpus * 1000}, {"pods", 110}}};
}

ApiResult Answered(int code, std::string message) {
  return {.outcome = ApiResult::Outcome::kAnswered, .code = code, .message = std::move(message)};
}

ApiResult Unanswered() { return {.outcome = ApiResult::Outcome::kNoAnswer, .message = "timed out"}; }

ApiResult Found(const TestPod& pod) {
  return {.outcome = ApiResult::Outcome::kAnswered, .code = 200, .body = pod.ToJson()};
}

Rig::Rig(const Shim::Options& options) : shim_(*this, *this, options, [](const absl::Status& /*why*/) {}) {
  AnnotateNamespace("");
}

Rig::~Rig() = default;

void Rig::Advance(absl::Duration time) {
  const absl::Duration end = now_ + time;
  while (!tasks_.empty() && tasks_.begin()->first <= end) {
    const auto task = tasks_.extract(tasks_.begin());
    now_ = task.key();
    task.mapped()();
  }
  now_ = end;
}

void Rig::Show(const TestPod& pod) {
  if (std::optional<Pod> read = Read(pod)) {
    shim_.cache().SetPod(shim_.cache().Share(*std::move(read)));
  } else {
    shim_.cache().RemovePod(UidOf(pod));
  }
  Advance({});
}

void Rig::ShowNode(Node node) {
  shim_.cache().SetNode(std::move(node));
  Advance({});
}

void Rig::AnnotateNamespace(const std::string& annotations) {
  const JsonDocument document(R"({"metadata": {"name": "ns", "annotations": {)" + annotations + "}}}");
  Check(document.root().present(), "a test namespace is valid JSON");
  shim_.cache().SetNamespace(ReadNamespace(document.root()));
  Advance({});
}

void Rig::Delete(absl::string_view uid) {
  shim_.cache().RemovePod(uid);
  Advance({});
}

void Rig::Relist(const std::vector<TestPod>& pods) {
  std::vector<PodPtr> listed;
  for (const TestPod& pod : pods) {
    if (std::optional<Pod> read = Read(pod)) listed.push_back(shim_.cache().Share(*std::move(read)));
  }
  shim_.cache().ReplacePods(std::move(listed));
  Advance({});
}

void Rig::Connect() {
  cpus_of_shape_.clear();
  writer_ = std::make_unique<UpdateWriter>([this](const std::string& message) { Hear(message); }, [] {});
  shim_.OnStreamOpened(*writer_);
  writer_->CompleteSnapshot();
  Advance({});
}

void Rig::Disconnect() {
  shim_.OnStreamClosed();
  writer_.reset();
  told_.clear();
}

void Rig::Start() {
  Connect();
  Advance(Shim::kSettleAfterStart);
  Told();
  Heard();
}

void Rig::Decide(const std::string& decisions_as_text) {
  v1::Decisions decisions;
  Check(google::protobuf::TextFormat::ParseFromString(decisions_as_text, &decisions), "scripted decisions parse");
  shim_.OnDecisions(decisions);
  Advance({});
}

void Rig::Place(const std::string& uid, const std::string& node, int attempt) {
  Decide(absl::StrFormat("placements {ask_id: '%s' node: '%s' attempt: %d}", uid, node, attempt));
}

Rig::Lines Rig::Told() {
  Lines lines = ToldInFull();
  std::erase_if(lines, [](const std::string& line) {
    return absl::StrContains(line, "application ") || absl::StrContains(line, "shape ");
  });
  return lines;
}

Rig::Lines Rig::ToldInFull() {
  if (writer_ != nullptr) writer_->Flush();
  return std::exchange(told_, {});
}

v1::Update Rig::Heard() {
  if (writer_ != nullptr) writer_->Flush();
  return std::exchange(heard_, {});
}

Rig::Lines Rig::Requests() const {
  Lines lines;
  for (const auto& [id, call] : calls_) lines.push_back(call.line);
  return lines;
}

const ApiRequest& Rig::Request(const std::string& line) const { return FindCall(line)->second.request; }

void Rig::Answer(const std::string& line, const ApiResult& result) {
  calls_.extract(FindCall(line)).mapped().done(result);
  Advance({});
}

ApiClient::RequestId Rig::Send(ApiRequest request, Done done) {
  std::string line = Describe(request);
  if (!sees_all_events_ && IsRoutineEvent(line)) {
    After({}, [done = std::move(done)] { done(Answered(201)); });
    return ++last_request_;
  }
  calls_.emplace(++last_request_, Call{std::move(line), std::move(request), std::move(done)});
  return last_request_;
}

ApiClient::RequestId Rig::Stream(ApiRequest request, Data /*data*/, Done done) {
  return Send(std::move(request), std::move(done));
}

void Rig::Cancel(RequestId request) { calls_.erase(request); }

void Rig::After(absl::Duration delay, std::function<void()> task) { tasks_.emplace(now_ + delay, std::move(task)); }

std::map<ApiClient::RequestId, Rig::Call>::const_iterator Rig::FindCall(const std::string& line) const {
  const auto call = std::ranges::find_if(calls_, [&](const auto& it) { return it.second.line == line; });
  Check(call != calls_.end(), ("there is a request to " + line).c_str());
  return call;
}

void Rig::Hear(const std::string& message) {
  v1::Update update;
  Check(update.ParseFromString(message), "an update parses");
  if (update.has_configuration()) heard_.clear_configuration();
  heard_.MergeFrom(update);
  const auto note = [this](const auto&... parts) { told_.push_back(absl::StrCat(parts...)); };
  for (const auto& it : update.shapes()) note("shape ", cpus_of_shape_[it.id()] = "cpu=" + it.resources().at("cpu"));
  for (const auto& it : update.nodes()) note("node ", it.name(), it.cordoned() ? " cordoned" : "");
  for (const auto& it : update.applications())
    note("application ", it.id(), it.user().empty() ? "" : " of ", it.user());
  for (const auto& it : update.gangs()) note("gang ", it.id());
  for (const auto& it : update.allocations()) {
    note(it.application().empty() ? "foreign " : "allocation ", it.id(), " ", cpus_of_shape_.at(it.shape_id()), " on ",
         it.node(), it.end_time() == 0 ? "" : " ending");
  }
  for (const auto& it : update.asks()) note("ask ", it.id(), " ", cpus_of_shape_.at(it.shape_id()));
  for (const auto& it : update.confirmations()) note("confirm ", it.ask_id(), " #", it.attempt());
  for (const auto& it : update.failures()) {
    note(it.outdated() ? "outdated " : "fail ", it.ask_id(), " #", it.attempt(), ": ", it.reason());
  }
  for (const auto& id : update.releases()) note("release ", id);
  for (const auto& id : update.removed_gangs()) note("remove gang ", id);
  for (const auto& id : update.removed_applications()) note("remove application ", id);
  for (const auto& name : update.removed_nodes()) note("remove node ", name);
  for (const uint64_t id : update.removed_shapes()) note("remove shape ", cpus_of_shape_.extract(id).mapped());
  for (const auto& it : update.budgets()) note("budget ", it.id(), " allows ", it.allowed());
  for (const auto& id : update.removed_budgets()) note("remove budget ", id);
  for (const auto& it : update.disruption_failures()) {
    note("plan ", it.disruption_id(), it.allocation_id().empty() ? " outdated" : " refused for ", it.allocation_id(),
         it.budget().empty() ? "" : " by ", it.budget());
  }
}

}  // namespace berth::k8shim
