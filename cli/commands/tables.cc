#include "cli/commands/tables.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace berth::cli {

std::vector<std::string> ChooseResources(const Arguments& arguments, const std::vector<Json>& items,
                                         std::initializer_list<absl::string_view> fields) {
  constexpr size_t kMostColumns = 6;
  if (arguments.Has(kResourceFlag.name)) return arguments.All(kResourceFlag.name);
  std::set<absl::string_view> extended;
  for (const Json item : items) {
    for (const absl::string_view field : fields) {
      for (const auto& [name, amount] : item[field].Members()) {
        if (absl::StrContains(name, '/')) extended.insert(name);
      }
    }
  }
  std::vector<std::string> resources = {"cpu", "memory"};
  for (const absl::string_view name : extended) {
    if (resources.size() < kMostColumns) resources.emplace_back(name);
  }
  return resources;
}

std::vector<std::string> Headings(std::vector<std::string> before, const std::vector<std::string>& resources,
                                  std::initializer_list<absl::string_view> after) {
  for (const std::string& resource : resources) before.push_back(absl::AsciiStrToUpper(resource));
  for (const absl::string_view heading : after) before.emplace_back(heading);
  return before;
}

std::string PodState(Json pod, bool dry_run) {
  const absl::string_view state = pod["state"].Text();
  if (dry_run && state == "Placed") return "WouldPlace";
  if (dry_run && state == "Victim") return "WouldEvict";
  return std::string(state);
}

Table PodTable(const std::vector<Json>& pods, Format format, bool dry_run) {
  Table table({"POD", "KIND", "STATE", "NODE", "REQUESTS", "AGE", "REASON", "QUEUE", "PRIORITY"}, format, 2);
  for (const Json pod : pods) {
    const absl::string_view name = pod["name"].present() ? pod["name"].Text() : pod["id"].Text();
    table.Add({Name{pod["namespace"].String(), std::string(name)}.ToString(), pod["kind"].String(),
               PodState(pod, dry_run), pod["node"].String(), Amounts(pod["request"]), AgeSince(pod["created"]),
               pod["message"].String(), pod["queue"].String(), std::to_string(pod["priority"].Int())});
  }
  return table;
}

}  // namespace berth::cli
