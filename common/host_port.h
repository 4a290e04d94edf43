#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth {

// An address to listen on or connect to. It can be a flag's type:
//   ABSL_FLAG(berth::HostPort, http, (berth::HostPort{"127.0.0.1", 9080}), "...");
struct HostPort {
  std::string host;   // A name or an IP address, without brackets.
  uint16_t port = 0;  // To listen on 0 is to let the system choose.

  // Reads "name:80", "10.0.0.1:80" or "[::1]:80"; ":80" means "0.0.0.0:80". InvalidArgument quotes the text.
  static absl::StatusOr<HostPort> Parse(absl::string_view text);

  // The form that Parse reads, which also suits URLs and gRPC.
  [[nodiscard]] std::string ToString() const;

  friend bool operator==(const HostPort&, const HostPort&) = default;
};

bool AbslParseFlag(absl::string_view text, HostPort* address, std::string* error);
std::string AbslUnparseFlag(const HostPort& address);

}  // namespace berth
