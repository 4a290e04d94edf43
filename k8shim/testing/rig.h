#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "berth/v1/scheduler.pb.h"
#include "k8shim/client/api_client.h"
#include "k8shim/shim.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// A pod in the namespace "ns", whose UID is its name in capitals unless given.
struct TestPod {
  std::string name;
  int cpus = 1;
  std::string node;
  std::string uid;
  std::string scheduler = "berth";
  std::string version = "1";
  // More members of each JSON object, without the braces.
  std::string metadata;
  std::string spec;
  std::string status;

  [[nodiscard]] std::string ToJson() const;
};

Node TestNode(const std::string& name, int cpus);
ApiResult Answered(int code, std::string message = "");
ApiResult Unanswered();
ApiResult Found(const TestPod& pod);

// A Shim whose watches, API server, core and clock are scripted by a test. Each step runs the tasks that are then due.
class Rig : private ApiClient, private Timers {
 public:
  using Lines = std::vector<std::string>;

  explicit Rig(const Shim::Options& options = {.max_inflight_bindings = 8, .status_writes_per_second = 100});
  ~Rig() override;

  Shim& shim() { return shim_; }
  Timers& timers() { return *this; }
  void Advance(absl::Duration time);

  // The watches.
  void Show(const TestPod& pod);
  void ShowNode(Node node);
  // The namespace "ns", which exists from the start. These are the members of its annotations.
  void AnnotateNamespace(const std::string& annotations);
  void Delete(absl::string_view uid);
  void Relist(const std::vector<TestPod>& pods);

  // The core.
  void Connect();
  void Disconnect();
  // Connects, lets the settling time pass and forgets the snapshot.
  void Start();
  void Decide(const std::string& decisions_as_text);
  void Place(const std::string& uid, const std::string& node, int attempt = 1);
  // What the core was told since the last call, in the order in which it applies it, as in "ask A cpu=2" or
  // "allocation A cpu=2 on n1". The second form has applications and shapes too.
  Lines Told();
  Lines ToldInFull();
  // The messages themselves since the last call of this, merged into one. The latest configuration wins.
  v1::Update Heard();

  // The API server: the requests that await an answer, as in "bind a to n1", "get a", "patch a",
  // "nominate a for n1", "evict a", "try evicting a", "event Preempted on a", "count to 2", "create configmap",
  // "update configmap", "give volume to claim", "provision claim on n1", "fail a", "create pod", "delete pod", "patch
  // node n1" or, for a PodGroup, "report Running".
  [[nodiscard]] Lines Requests() const;
  // The request must be one of those.
  [[nodiscard]] const ApiRequest& Request(const std::string& line) const;
  void Answer(const std::string& line, const ApiResult& result);
  // Until this call, the events that come with every wait and binding, and those on nodes, are accepted unseen.
  void SeeAllEvents() { sees_all_events_ = true; }
  // Of the clock.
  [[nodiscard]] size_t pending_tasks() const { return tasks_.size(); }

 private:
  struct Call {
    std::string line;
    ApiRequest request;
    Done done;
  };

  RequestId Send(ApiRequest request, Done done) override;
  RequestId Stream(ApiRequest request, Data data, Done done) override;
  void Cancel(RequestId request) override;
  [[nodiscard]] absl::Duration Now() const override { return now_; }
  [[nodiscard]] absl::Time WallTime() const override { return absl::UnixEpoch() + now_; }
  void After(absl::Duration delay, std::function<void()> task) override;

  [[nodiscard]] std::map<RequestId, Call>::const_iterator FindCall(const std::string& line) const;
  void Hear(const std::string& message);

  absl::Duration now_;
  std::multimap<absl::Duration, std::function<void()>> tasks_;
  RequestId last_request_ = 0;
  std::map<RequestId, Call> calls_;
  std::map<uint64_t, std::string> cpus_of_shape_;
  bool sees_all_events_ = false;
  Lines told_;
  v1::Update heard_;
  std::unique_ptr<UpdateWriter> writer_;
  Shim shim_;
};

}  // namespace berth::k8shim
