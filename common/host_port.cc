#include "common/host_port.h"

#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace berth {

absl::StatusOr<HostPort> HostPort::Parse(absl::string_view text) {
  const auto refuse = [text](absl::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat("\"", absl::CHexEscape(text), "\" is not HOST:PORT: ", why));
  };
  if (absl::StrContains(text, "://")) return refuse("leave out the scheme");
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos || absl::EndsWith(text, "]")) return refuse("the port is missing");

  const absl::string_view digits = text.substr(colon + 1);
  uint32_t number = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isdigit) || !absl::SimpleAtoi(digits, &number) ||
      number > std::numeric_limits<uint16_t>::max()) {
    return refuse("the port must be a number from 0 to 65535");
  }

  absl::string_view name = text.substr(0, colon);
  const bool bracketed = absl::ConsumePrefix(&name, "[");
  if ((bracketed && !absl::ConsumeSuffix(&name, "]")) || bracketed != absl::StrContains(name, ':')) {
    return refuse("brackets go around an IPv6 address, and nothing else");
  }
  if (!std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-._:%", c); })) {
    return refuse("the host is neither a name nor an IP address");
  }
  return HostPort{.host = name.empty() ? "0.0.0.0" : std::string(name), .port = static_cast<uint16_t>(number)};
}

std::string HostPort::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port) : absl::StrCat(host, ":", port);
}

bool AbslParseFlag(absl::string_view text, HostPort* address, std::string* error) {
  absl::StatusOr<HostPort> parsed = HostPort::Parse(text);
  if (!parsed.ok()) {
    *error = std::string(parsed.status().message());
    return false;
  }
  *address = *std::move(parsed);
  return true;
}

std::string AbslUnparseFlag(const HostPort& address) { return address.ToString(); }

}  // namespace berth
