#include "cli/commands/history.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace berth::cli {

absl::StatusOr<Listing> ReadHistory(Connection& connection, const HistoryQuery& query) {
  constexpr int64_t kPage = 1000;
  Listing listing;
  std::string before;
  for (bool more = true; more;) {
    Parameters parameters = query.filters;
    const int64_t limit = std::clamp<int64_t>(query.most - std::ssize(listing.items), 1, kPage);
    parameters.insert(
        parameters.end(),
        {{"limit", absl::StrCat(limit)}, {"before", before}, {"after", query.after ? absl::StrCat(*query.after) : ""}});
    const absl::StatusOr<Answer> page = GetView(connection, "events", std::move(parameters));
    if (!page.ok()) return page.status();
    listing.pages.push_back(*page);
    // After a restart, the ids mean other records.
    if ((*page)["instance"].Text() != listing.pages.front()["instance"].Text())
      return absl::UnavailableError("the core restarted while its history was being read");
    before = (*page)["older"].Literal();
    more = !before.empty();
    for (const Json event : (*page)["items"].Items()) {
      if (event["time"].Int() < query.since) {
        more = false;
      } else if (std::ssize(listing.items) < query.most) {
        listing.items.push_back(event);
      }
    }
    more = more && std::ssize(listing.items) < query.most;
  }
  std::ranges::reverse(listing.items);
  return listing;
}

std::string EventName(Json event) {
  const std::string change = absl::AsciiStrToUpper(event["change"].Text());
  std::string name = event["detail"].String();
  if (name.empty()) name = absl::AsciiStrToUpper(event["type"].Text());
  return change == "ADD" ? "+" + name : change == "REMOVE" ? "-" + name : name;
}

std::string EventObject(Json event) {
  if (event["pod"].present() && event["detail"].String().starts_with("GANG_")) return "gang/" + event["pod"].String();
  if (event["pod"].present()) return "pod/" + Name{event["namespace"].String(), event["pod"].String()}.ToString();
  for (const char* kind : {"application", "node", "user", "queue"}) {
    if (event[kind].present()) return absl::StrCat(kind, "/", event[kind].Text());
  }
  return "partition";
}

std::string EventDetails(Json event) {
  const std::string object = EventObject(event);
  std::vector<std::string> parts = {event["message"].String()};
  for (const char* kind : {"node", "queue", "user"}) {
    if (event[kind].present() && !object.starts_with(kind))
      parts.push_back(absl::StrCat(kind, "=", event[kind].Text()));
  }
  parts.push_back(Amounts(event["amounts"]));
  std::erase(parts, "");
  return absl::StrJoin(parts, " ");
}

}  // namespace berth::cli
