#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/host_port.h"

namespace berth {

// The parts of an API server's URL.
struct ServerUrl {
  std::string scheme;     // "http" or "https".
  std::string authority;  // As written.
  HostPort address;       // With the scheme's port if none is written.
  std::string path;       // A prefix for every request, with no trailing slash.

  // InvalidArgument for anything else, such as a password or a query. Errors do not quote those.
  static absl::StatusOr<ServerUrl> Parse(absl::string_view url);
};

}  // namespace berth
