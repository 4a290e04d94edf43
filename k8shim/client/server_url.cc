#include "k8shim/client/server_url.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace berth {

absl::StatusOr<ServerUrl> ServerUrl::Parse(absl::string_view url) {
  const std::pair<absl::string_view, absl::string_view> halves = absl::StrSplit(url, absl::MaxSplits("://", 1));
  const std::string scheme = absl::AsciiStrToLower(halves.first);
  if (scheme != "http" && scheme != "https") return absl::InvalidArgumentError("must start with https:// or http://");
  const absl::string_view rest = halves.second;
  const absl::string_view authority = rest.substr(0, rest.find('/'));
  if (absl::StrContains(authority, '@') || rest.find_first_of("?#") != absl::string_view::npos ||
      !std::ranges::all_of(rest, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("must be a URL with no user, query, fragment or spaces");
  }
  if (authority.empty() || authority.front() == ':') return absl::InvalidArgumentError("has no host");

  const bool has_port = absl::StrContains(authority, ':') && !absl::EndsWith(authority, "]");
  const absl::string_view usual_port = scheme == "https" ? ":443" : ":80";
  const absl::StatusOr<HostPort> address = HostPort::Parse(absl::StrCat(authority, has_port ? "" : usual_port));
  if (!address.ok()) return address.status();

  absl::string_view path = rest.substr(authority.size());
  while (absl::EndsWith(path, "/")) path.remove_suffix(1);
  return ServerUrl{
      .scheme = scheme, .authority = std::string(authority), .address = *address, .path = std::string(path)};
}

}  // namespace berth
