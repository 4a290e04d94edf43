#include "cli/views.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"

namespace berth::cli {

absl::StatusOr<Answer> GetView(Connection& connection, absl::string_view view, Parameters parameters) {
  std::erase_if(parameters, [](const auto& parameter) { return parameter.second.empty(); });
  const absl::StatusOr<std::string> body =
      connection.Core({.path = ApiPath({"ws", "v1", "partition", connection.partition(), "view", view}),
                       .query = std::move(parameters)});
  if (!body.ok()) return body.status();
  return Answer(*body);
}

std::string Listing::Literal() const {
  return absl::StrCat("[", absl::StrJoin(items, ",", [](std::string* text, Json item) { *text += item.Literal(); }),
                      "]");
}

absl::StatusOr<Listing> ListView(Connection& connection, absl::string_view view, const Parameters& parameters) {
  Listing listing;
  while (true) {
    Parameters paged = parameters;
    paged.insert(paged.end(), {{"limit", "1000"}, {"offset", absl::StrCat(listing.items.size())}});
    const absl::StatusOr<Answer> page = GetView(connection, view, std::move(paged));
    if (!page.ok()) return page.status();
    const auto items = listing.pages.emplace_back(*page)["items"].Items();
    listing.items.insert(listing.items.end(), items.begin(), items.end());
    if (items.empty() || std::ssize(listing.items) >= (*page)["total"].Int()) return listing;
  }
}

void PrintItems(const Listing& listing, Format format) {
  PrintData(Answer(absl::StrCat(R"({"items":)", listing.Literal(), "}")).root(), format);
}

absl::StatusOr<Answer> CheckOverview(Connection& connection) {
  absl::StatusOr<Answer> overview = GetView(connection, "overview");
  if (!overview.ok()) return overview;
  if (!(*overview)["shimConnected"].Bool()) {
    PrintNote("Warning: no shim is connected to the core, so this may be out of date.");
  } else if ((*overview)["dryRun"].Bool()) {
    PrintNote("Note: this is a dry run. Berth places and evicts nothing.");
  }
  if (const absl::string_view problem = (*overview)["configProblem"].Text(); !problem.empty())
    PrintNote(absl::StrCat("Warning: the queue configuration is not valid: ", problem));
  return overview;
}

absl::StatusOr<std::string> ChosenNamespace(const Invocation& call) {
  return call.arguments.Switch(kAllNamespaces.name) ? std::string() : call.connection.Namespace();
}

absl::StatusOr<Name> ReadPodName(Connection& connection, absl::string_view operand) {
  const std::vector<std::string> parts = absl::StrSplit(operand, '/');
  if (parts.size() > 2 || parts.front().empty() || parts.back().empty())
    return absl::InvalidArgumentError(absl::StrCat("\"", operand, "\" is not NAME, pod/NAME or NAMESPACE/NAME"));
  if (parts.size() == 2 && parts[0] != "pod" && parts[0] != "pods" && parts[0] != "po") return Name{parts[0], parts[1]};
  const absl::StatusOr<std::string> space = connection.Namespace();
  if (!space.ok()) return space.status();
  return Name{*space, parts.back()};
}

std::string AgeSince(Json time) { return time.present() ? Age(absl::Now() - absl::FromUnixMillis(time.Int())) : ""; }

std::string Timestamp(Json time) {
  if (!time.present()) return "";
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMillis(time.Int()), absl::UTCTimeZone());
}

void PrintFields(const std::vector<std::pair<absl::string_view, std::string>>& fields) {
  for (const auto& [label, value] : fields) {
    if (!value.empty()) PrintLine(absl::StrFormat("%-14s%s", absl::StrCat(label, ":"), value));
  }
}

}  // namespace berth::cli
