#include "core/config/read_limits.h"

#include "absl/strings/str_cat.h"
#include "core/config/names.h"
#include "core/config/read_amounts.h"

namespace berth {
namespace {

// Users or groups.
struct Subjects {
  absl::string_view key;
  absl::string_view noun;
  bool (*is_name)(absl::string_view);
  std::vector<std::string> LimitConfig::* names;
  absl::flat_hash_map<std::string, size_t> LimitIndex::* positions;
};

constexpr Subjects kUsers{"users", "user", IsUserName, &LimitConfig::users, &LimitIndex::users};
constexpr Subjects kGroups{"groups", "group", IsGroupName, &LimitConfig::groups, &LimitIndex::groups};

// Returns whether any ancestor has a limit for `name`.
bool CheckAgainstAncestors(const Field& field, const LimitConfig& limit, const Subjects& subjects,
                           const std::string& name, const LimitIndex* ancestor) {
  bool found = false;
  for (; ancestor != nullptr; ancestor = ancestor->parent) {
    const auto& positions = ancestor->*subjects.positions;
    const auto position = positions.find(name);
    if (position == positions.end()) continue;
    found = true;
    const LimitConfig& outer = ancestor->limits[position->second];
    const auto fail = [&](absl::string_view key, absl::string_view cause) {
      field[key].Fail(
          absl::StrCat(cause, ", the limit of ", subjects.noun, " ", Quoted(name), " in ", ancestor->queue_path));
    };
    if (const auto excess = FirstExcess(limit.max, outer.max)) fail("maxresources", *excess);
    if (outer.max_applications == 0) continue;
    if (limit.max_applications == 0 || limit.max_applications > outer.max_applications) {
      fail("maxapplications", absl::StrCat("must be set, and at most ", outer.max_applications));
    }
  }
  return found;
}

void ReadNames(const Field& field, const Subjects& subjects, LimitConfig& limit, LimitIndex& index) {
  auto& positions = index.*subjects.positions;
  for (const Field& item : field[subjects.key].Items()) {
    if (field.failed()) return;
    const std::string name(item.text());
    if (name != "*" && !subjects.is_name(name)) {
      item.Fail(absl::StrCat(Quoted(name), " is not a ", subjects.noun, " name"));
    } else if (positions.contains(name)) {
      item.Fail(absl::StrCat(subjects.noun, " ", Quoted(name), " already has a limit in this queue"));
    } else if (positions.contains("*")) {
      item.Fail(absl::StrCat(Quoted(name), " comes after \"*\", which must be the queue's last ", subjects.noun));
    } else if (name == "*" && &subjects == &kGroups && positions.empty()) {
      item.Fail("group \"*\" needs a named group before it; to limit everyone together, use the queue's own maximum");
    }
    positions.emplace(name, index.limits.size());
    (limit.*subjects.names).push_back(name);
    if (!CheckAgainstAncestors(field, limit, subjects, name, index.parent)) {
      CheckAgainstAncestors(field, limit, subjects, "*", index.parent);
    }
  }
}

}  // namespace

LimitIndex ReadLimits(const Field& field, const QueueSettings& queue, std::string queue_path,
                      const LimitIndex* parent) {
  LimitIndex index{.parent = parent, .queue_path = std::move(queue_path)};
  for (const Field& item : field.Items()) {
    const Field max = item["maxresources"];
    const Field applications = item["maxapplications"];
    LimitConfig limit{.max = ReadAmounts(max), .max_applications = applications.Count()};
    if (!item["users"].has_items() && !item["groups"].has_items()) item.Fail("a limit needs users or groups");
    if (limit.max.empty() && limit.max_applications == 0) item.Fail("a limit needs maxresources or maxapplications");
    if (!limit.max.empty() && IsAllZero(limit.max)) max.Fail("at least one amount must be above zero");
    if (const auto excess = FirstExcess(limit.max, queue.max)) max.Fail(absl::StrCat(*excess, ", the queue's max"));
    if (queue.max_applications != 0 && limit.max_applications > queue.max_applications) {
      applications.Fail(
          absl::StrCat(limit.max_applications, " is above ", queue.max_applications, ", the queue's maxapplications"));
    }
    ReadNames(item, kUsers, limit, index);
    ReadNames(item, kGroups, limit, index);
    index.limits.push_back(std::move(limit));
  }
  return index;
}

}  // namespace berth
