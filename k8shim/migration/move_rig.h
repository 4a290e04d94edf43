#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "k8shim/migration/pod_caller.h"
#include "k8shim/migration/support.h"
#include "k8shim/migration/workloads.h"
#include "k8shim/testing/rig.h"

namespace berth::k8shim::migration {

// The workload "w" of the ensemble "ns/e", as the pod "w" on n1, or as a copy that the Migration has made on n2.
TestPod SourcePod(Quality quality);
TestPod CopyPod(const std::string& name, Quality quality, bool ready = true);
TestPod Terminating(TestPod pod);

// A shim with migrations, the nodes n1 and n2, and an API server that keeps one Migration object. All other requests
// and the calls to pods await the test's answer.
class MoveRig : private ApiClient, private PodCaller, private Workloads {
 public:
  using Lines = Rig::Lines;

  explicit MoveRig(Quality quality);
  ~MoveRig() override;

  Rig& rig() { return *rig_; }
  [[nodiscard]] bool IsMoving() const { return support_->IsMoving("ns/e", "w"); }
  // A new process, which knows only the stored object and these pods.
  void Restart(const std::vector<TestPod>& pods);
  void Go(bool overlaps);
  void Revise(const std::string& revision) { revision_ = revision; }
  // Long enough for any pause between two tries.
  void Rest() { rig_->Advance(absl::Seconds(2)); }

  // The stored object.
  [[nodiscard]] std::string Stored(const char* field) const;
  [[nodiscard]] std::string Phase() const { return Stored("phase"); }
  [[nodiscard]] std::string TargetName() const;
  [[nodiscard]] bool has_finalizer() const { return has_finalizer_; }
  [[nodiscard]] bool exists() const { return exists_; }
  void DeleteObject();
  void RemoveObjectByForce();
  void VouchForStop();
  // The write of this phase, and all that follow, get no answer. The first takes effect only if `commits`.
  void LoseTouchAt(std::string phase, bool commits);
  void RegainTouch() { out_of_touch_ = false; }

  // As in "create", "try creating", "evict", "try evicting", "delete w", "force w", "label w retired" or
  // "pause 10.0.0.1".
  [[nodiscard]] Lines Awaited() const;
  // There must be exactly one, with this line. Returns its body.
  std::string Answer(const std::string& line, int code, const std::string& body = "");
  std::string Answer(const std::string& line, const ApiResult& result);

 private:
  struct Pending {
    std::string line;
    std::string body;
    ApiClient::Done done;
  };

  RequestId Send(ApiRequest request, ApiClient::Done done) override;
  RequestId Stream(ApiRequest request, Data /*data*/, ApiClient::Done done) override { return Send(request, done); }
  void Cancel(RequestId /*request*/) override {}
  void Call(PodCall call, PodCaller::Done done) override;
  [[nodiscard]] std::optional<Blueprint> FindBlueprint(const std::string& ensemble,
                                                       const std::string& workload) const override;
  void OnMovingChanged(const std::string& /*ensemble*/, const std::string& /*workload*/) override {}

  ApiResult Serve(const ApiRequest& request);
  [[nodiscard]] std::string ObjectJson() const;
  void ShowObject();

  const Quality quality_;
  std::string revision_;
  bool exists_ = false;
  bool has_finalizer_ = false;
  bool deleting_ = false;
  bool vouched_ = false;
  int version_ = 0;
  std::string name_;
  std::string status_ = "{}";
  std::string losing_phase_;
  bool lost_write_commits_ = false;
  bool out_of_touch_ = false;
  std::list<Pending> pending_;
  Subscription watch_;
  std::unique_ptr<Rig> rig_;
  std::unique_ptr<Support> support_;
};

}  // namespace berth::k8shim::migration
