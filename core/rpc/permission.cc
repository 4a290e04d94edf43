#include "core/rpc/permission.h"

#include <grpc/grpc_security_constants.h>

#include "absl/strings/str_cat.h"
#include "core/rpc/item_reader.h"

namespace berth {
namespace {

// Empty unless there is exactly one.
std::string PropertyOf(const grpc::AuthContext& peer, const char* name) {
  const std::vector<grpc::string_ref> values = peer.FindPropertyValues(name);
  return values.size() == 1 ? std::string(values[0].begin(), values[0].end()) : "";
}

}  // namespace

absl::Status CheckPermission(const grpc::ServerContext& call, absl::string_view partition) {
  const std::shared_ptr<const grpc::AuthContext> peer = call.auth_context();
  if (PropertyOf(*peer, GRPC_TRANSPORT_SECURITY_TYPE_PROPERTY_NAME) == "insecure") return absl::OkStatus();
  const std::string name = PropertyOf(*peer, GRPC_X509_CN_PROPERTY_NAME);
  const std::string needed = absl::StrCat("partition:", partition.empty() ? "default" : partition);
  if (name == needed || name == absl::StrCat("partition:", kEveryPartition)) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat("this call needs a certificate with the common name \"",
                                                  Shorten(needed), "\", and yours has \"", Shorten(name), "\""));
}

}  // namespace berth
