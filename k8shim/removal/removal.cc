#include "k8shim/removal/removal.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/json_writer.h"
#include "common/logging.h"
#include "k8shim/client/api_client.h"
#include "k8shim/gangs/stand_in_pod.h"
#include "k8shim/migration/requests.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kBetweenPasses = absl::Milliseconds(500);

// Goes through the cluster's objects again and again, until a pass finds nothing to do.
class Sweeper {
 public:
  explicit Sweeper(ClusterConfig cluster) : api_(ApiClient::Create(loop_, std::move(cluster))) {}

  absl::Status Repeat(absl::Duration patience, absl::FunctionRef<void()> pass) {
    const absl::Duration deadline = EventLoop::Now() + patience;
    while (true) {
      obstacle_.clear();
      pass();
      if (obstacle_.empty()) return absl::OkStatus();
      if (EventLoop::Now() >= deadline) return absl::DeadlineExceededError(obstacle_);
      absl::SleepFor(kBetweenPasses);
    }
  }

  // A kind that is not installed has no objects.
  void ForEach(const std::string& path, const std::string& label, absl::FunctionRef<void(Json)> take) {
    std::string next;
    do {
      const ApiResult result =
          Call({.path = path, .query = {{"labelSelector", label}, {"limit", "500"}, {"continue", next}}});
      if (!result.ok() && result.code != http::kNotFound)
        Object(absl::StrCat("cannot list ", path, ": ", result.ToString()));
      const JsonDocument page(result.body);
      for (const Json item : page.root()["items"].Items()) take(item);
      next = page.root()["metadata"]["continue"].String();
    } while (!next.empty());
  }

  void Write(ApiRequest request, const std::string& task) {
    const ApiResult result = Call(std::move(request));
    if (result.ok()) {
      LogInfo("done: %s", task);
    } else if (result.code != http::kNotFound) {
      Object(absl::StrCat("cannot ", task, ": ", result.ToString()));
    }
  }

  // Asks for another pass.
  void Object(std::string obstacle) {
    if (obstacle_.empty()) obstacle_ = std::move(obstacle);
  }

 private:
  ApiResult Call(ApiRequest request) {
    ApiResult result;
    api_->Send(std::move(request), [&](const ApiResult& answer) {
      result = answer;
      loop_.Stop();
    });
    loop_.Run();
    return result;
  }

  EventLoop loop_;
  std::unique_ptr<ApiClient> api_;
  std::string obstacle_;
};

void ForEachUnfinishedMigration(Sweeper& sweeper, absl::FunctionRef<void(const migration::Record&)> take) {
  sweeper.ForEach(migration::MigrationsPath(), "", [&](Json object) {
    if (const auto record = migration::ReadRecord(object); record && record->has_finalizer()) take(*record);
  });
}

void DeleteStandIn(Sweeper& sweeper, Json pod) {
  if (pod["spec"]["schedulerName"].Text() != kStandInScheduler || pod["spec"]["nodeName"].present()) return;
  const absl::string_view space = pod["metadata"]["namespace"].Text();
  const absl::string_view name = pod["metadata"]["name"].Text();
  sweeper.Write(DeleteStandInRequest(space, name, pod["metadata"]["uid"].String()),
                absl::StrCat("delete the stand-in pod ", space, "/", name));
}

void Unguard(Sweeper& sweeper, Json node) {
  const Json metadata = node["metadata"];
  const Json record = metadata["annotations"][kGuardRecord];
  if (!record.present()) return;
  const std::vector<std::string> ours = absl::StrSplit(record.Text(), ',');
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(metadata["uid"].Text());
  json.Key("annotations").BeginObject().Key(kGuardRecord).Null();
  for (const char* key : kScaleDownGuards) {
    if (absl::c_linear_search(ours, key)) json.Key(key).Null();
  }
  sweeper.Write({.verb = Verb::kMergePatch,
                 .path = ApiPath({"api", "v1", "nodes", metadata["name"].Text()}),
                 .body = json.EndObject().EndObject().EndObject().Take()},
                absl::StrCat("let autoscalers remove node ", metadata["name"].Text()));
}

}  // namespace

absl::Status EndMigrations(ClusterConfig cluster, absl::Duration patience) {
  Sweeper sweeper(std::move(cluster));
  return sweeper.Repeat(patience, [&] {
    ForEachUnfinishedMigration(sweeper, [&](const migration::Record& record) {
      if (!record.deleting) sweeper.Write(migration::DeleteRecordRequest(record), "delete Migration " + record.key());
      sweeper.Object(absl::StrCat("Migration ", record.key(), " has not ended: it is in the phase \"",
                                  migration::NameOf(record.status.phase), "\""));
    });
  });
}

absl::Status RemoveLeftovers(ClusterConfig cluster, absl::Duration patience) {
  Sweeper sweeper(std::move(cluster));
  return sweeper.Repeat(patience, [&] {
    ForEachUnfinishedMigration(sweeper, [&](const migration::Record& record) {
      sweeper.Write(migration::FinalizerRequest(record, false), "take the finalizer off Migration " + record.key());
    });
    sweeper.ForEach(ApiPath({"api", "v1", "pods"}), kStandInLabel, [&](Json pod) { DeleteStandIn(sweeper, pod); });
    sweeper.ForEach(ApiPath({"api", "v1", "nodes"}), "", [&](Json node) { Unguard(sweeper, node); });
  });
}

}  // namespace berth::k8shim
