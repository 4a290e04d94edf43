#pragma once

#include <functional>

#include "absl/status/status.h"
#include "common/json_writer.h"
#include "core/views/parameters.h"
#include "core/views/survey.h"

namespace berth::events {
class Service;
}  // namespace berth::events

namespace berth::views {

class UsageHistory;

// One request, as its view sees it. The view writes the members of an object, all but `time`.
struct Call {
  Parameters& parameters;
  JsonWriter& json;
  const std::string& partition;
  PartitionReader& reader;
  events::Service& events;
  const UsageHistory& usage;
  std::function<const Survey&()> survey;  // The same one each time.
};

// docs/views.md describes each of these.
absl::Status WriteOverview(const Call& call);
absl::Status WriteUsage(const Call& call);
absl::Status WriteCauses(const Call& call);
absl::Status WriteHolders(const Call& call);
absl::Status WriteQueues(const Call& call);
absl::Status WriteNodes(const Call& call);
absl::Status WriteNodeMap(const Call& call);
absl::Status WriteNode(const Call& call);
absl::Status WriteApplications(const Call& call);
absl::Status WriteApplication(const Call& call);
absl::Status WritePods(const Call& call);
absl::Status WriteMigrations(const Call& call);
absl::Status WriteEvents(const Call& call);

}  // namespace berth::views
