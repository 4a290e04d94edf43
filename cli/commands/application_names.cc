#include "cli/commands/application_names.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

namespace berth::cli {

std::string ShortName(Json application) {
  return std::string(absl::StripPrefix(application["id"].Text(), application["namespace"].String() + "/"));
}

absl::StatusOr<std::string> FindApplicationId(Connection& connection, const std::string& space,
                                              const std::string& typed) {
  const absl::StatusOr<Listing> alike = ListView(connection, "applications", {{"namespace", space}, {"search", typed}});
  if (!alike.ok()) return alike.status();
  std::set<std::string> exact;
  std::set<std::string> loose;
  for (const Json application : alike->items) {
    const std::string name = ShortName(application);
    if (name == typed) exact.insert(application["id"].String());
    if (absl::EqualsIgnoreCase(name, typed) || name.ends_with("/" + typed)) loose.insert(application["id"].String());
  }
  const std::set<std::string>& ids = exact.empty() ? loose : exact;
  if (ids.size() > 1)
    return absl::InvalidArgumentError(absl::StrCat("\"", typed, "\" may be any of ", absl::StrJoin(ids, ", ")));
  return ids.empty() ? typed : *ids.begin();
}

}  // namespace berth::cli
