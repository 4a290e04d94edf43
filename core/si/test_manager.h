#pragma once

#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/si/adapter.h"

// A resource manager for tests. Requests are in protobuf's text format, and each response item becomes one line.
namespace berth {

using Lines = std::vector<std::string>;

inline std::string Amounts(const char* field, int64_t value, const std::string& name = "vcore") {
  return absl::StrCat(" ", field, " {resources {key: '", name, "' value {value: ", value, "}}} ");
}
inline std::string Entry(const char* field, const std::string& key, const std::string& value) {
  return absl::StrCat(" ", field, " {key: '", key, "' value: '", value, "'} ");
}
inline std::string NodeText(const std::string& id, const char* action, int64_t vcore = 4,
                            const std::string& more = "") {
  return absl::StrCat("nodes {nodeID: '", id, "' action: ", action, Amounts("schedulableResource", vcore), more, "}");
}
inline std::string AppText(const std::string& id, const std::string& more = "") {
  return absl::StrCat("new {applicationID: '", id, "' ugi {user: 'user'} ", more, "}");
}
inline std::string AskText(const std::string& app, const std::string& key, int64_t vcore,
                           const std::string& more = "") {
  return absl::StrCat("allocations {applicationID: '", app, "' allocationKey: '", key, "'",
                      Amounts("resourcePerAlloc", vcore), more, "}");
}
inline std::string ReleaseText(const std::string& app, const std::string& key, const char* type = "STOPPED_BY_RM") {
  return absl::StrCat("releases {allocationsToRelease {applicationID: '", app, "' allocationKey: '", key,
                      "' terminationType: ", type, "}}");
}

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

class TestCall final : public Stream {
 public:
  TestCall(SiAdapter& adapter, SiMethod method) : handler(adapter.HandlersOf(method)(*this)), method_(method) {}

  void Write(std::string message) override {
    if (method_ == SiMethod::kNode) {
      si::v1::NodeResponse response;
      ASSERT_TRUE(response.ParseFromString(message));
      for (const auto& each : response.rejected()) heard.push_back("rejected: " + each.reason());
      for (const auto& each : response.accepted()) heard.push_back("accepted " + each.nodeid());
    } else if (method_ == SiMethod::kApplication) {
      si::v1::ApplicationResponse response;
      ASSERT_TRUE(response.ParseFromString(message));
      for (const auto& each : response.rejected()) heard.push_back("rejected: " + each.reason());
      for (const auto& each : response.accepted()) heard.push_back("accepted " + each.applicationid());
      for (const auto& each : response.updated()) heard.push_back(each.state() + " " + each.applicationid());
    } else {
      si::v1::AllocationResponse response;
      ASSERT_TRUE(response.ParseFromString(message));
      for (const auto& each : response.new_()) {
        heard.push_back(absl::StrCat(each.applicationid(), "/", each.allocationkey(), " on ", each.nodeid()));
        last_new = each;
      }
      for (const auto& each : response.released()) {
        heard.push_back(absl::StrCat(each.applicationid(), "/", each.allocationkey(), " ",
                                     TerminationType_Name(each.terminationtype())));
      }
      for (const auto& each : response.rejectedallocations()) heard.push_back("rejected: " + each.reason());
    }
  }
  [[nodiscard]] bool IsBackedUp() const override { return backed_up; }
  void Finish(const absl::Status& status) override {
    ended = true;
    if (!status.ok()) heard.push_back(status.ToString());
  }

  void Say(const std::string& items, Nanos now) const {
    const std::string text = "rmID: 'rm' " + items;
    if (method_ == SiMethod::kNode) {
      handler->OnMessage(FromText<si::v1::NodeRequest>(text).SerializeAsString(), now);
    } else if (method_ == SiMethod::kApplication) {
      handler->OnMessage(FromText<si::v1::ApplicationRequest>(text).SerializeAsString(), now);
    } else {
      handler->OnMessage(FromText<si::v1::AllocationRequest>(text).SerializeAsString(), now);
    }
  }

  Lines heard;
  si::v1::Allocation last_new;
  bool ended = false;
  bool backed_up = false;
  std::unique_ptr<StreamHandler> handler;

 private:
  SiMethod method_;
};

class TestManager {
 public:
  explicit TestManager(size_t max_kept_bytes = SiAdapter::kMaxKeptBytes) : adapter(host, max_kept_bytes) {}

  absl::Status Register(const std::string& config = "", const std::string& rm_id = "rm") {
    si::v1::RegisterResourceManagerRequest request;
    request.set_rmid(rm_id);
    request.set_config(config);
    return adapter.Register(request, now);
  }

  // Each of these three is one whole call.
  Lines Nodes(const std::string& items = "") { return Call(SiMethod::kNode, items); }
  Lines Apps(const std::string& items = "") { return Call(SiMethod::kApplication, items); }
  Lines Asks(const std::string& items = "") { return Call(SiMethod::kAllocation, items); }

  void Pass(Nanos time = 0) {
    now += time;
    while (host.Work(now) <= now) {
    }
  }

  [[nodiscard]] const State& state() const { return host.Find("default")->state(); }

  Host host{{}};
  SiAdapter adapter;
  Nanos now = 1000 * kSecond;
  si::v1::Allocation last_new;

 private:
  Lines Call(SiMethod method, const std::string& items) {
    TestCall call(adapter, method);
    call.Say(items, now);
    if (!call.ended) call.handler->OnEndOfInput();
    Pass();
    EXPECT_TRUE(call.ended);
    last_new = call.last_new;
    return call.heard;
  }
};

}  // namespace berth
