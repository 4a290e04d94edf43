#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/client/api_message.h"
#include "k8shim/migration/record.h"

// The API calls of migrations. Pure functions.
namespace berth::k8shim::migration {

// After a write has had no answer for this long, the API server has given it up.
inline constexpr absl::Duration kWriteTimeout = absl::Seconds(15);

// Whether the API server finds fault with the object itself, so that trying again would not help.
inline bool IsMalformed(const ApiResult& result) {
  return result.code == http::kBadRequest || result.code == http::kInvalid;
}

std::string MigrationsPath();
ApiRequest CreateRecordRequest(const Record& record);
ApiRequest GetRecordRequest(const Record& record);
ApiRequest DeleteRecordRequest(const Record& record);
// These two succeed only if the object still has the record's version.
ApiRequest StatusRequest(const Record& record, const Status& status);
ApiRequest FinalizerRequest(const Record& record, bool wanted);

ApiRequest GetPodRequest(const std::string& space, const std::string& name);
// Of whichever pod has the name, if the UID is empty. Force does not wait for its kubelet.
ApiRequest DeletePodRequest(const std::string& space, const PodName& pod, bool force = false);
ApiRequest RoleRequest(const Pod& pod, absl::string_view role);

}  // namespace berth::k8shim::migration
