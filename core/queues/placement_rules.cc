#include "core/queues/placement_rules.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/queues/accounts.h"
#include "core/queues/queue_tree.h"

namespace berth {
namespace {

constexpr size_t kMaxNameLength = 64;

bool IsValidPath(absl::string_view path) {
  const std::vector<absl::string_view> names = absl::StrSplit(path, '.');
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("_:#/@-", c); };
  return names.size() <= kMaxQueueDepth && !absl::StartsWith(path, kRecoveryQueue) &&
         std::ranges::all_of(names, [&](absl::string_view name) {
           return !name.empty() && name.size() <= kMaxNameLength && std::ranges::all_of(name, allowed);
         });
}

bool Matches(const NameFilter& filter, const std::string& name) {
  return filter.matches_expression ? filter.matches_expression(name) : std::ranges::count(filter.names, name) > 0;
}

class Chooser {
 public:
  // `requested` takes the place of the queue that the application asks for.
  Chooser(const State& state, const ApplicationSpec& application, const std::string& requested)
      : state_(state), application_(application), requested_(requested), groups_(GroupsOf(application)) {}

  [[nodiscard]] bool MayReturnTo(const std::string& path) const {
    const QueueId queue = state_.queues.Find(path);
    return queue && state_.queues[queue].is_leaf && IsValidPath(path) && MaySubmit(queue);
  }

  std::variant<std::string, Refusal> Choose() {
    for (const PlacementRule& rule : state_.config->rules) {
      std::string path = PathOf(rule);
      if (!path.empty() && Accepts(path)) return path;
      if (invalid_) return *invalid_;
    }
    if (std::string fallback = "root.default"; state_.queues.Find(fallback) && Accepts(fallback)) return fallback;
    return first_refusal_.value_or(Refusal{.rule = Rule::kQueueMissing});
  }

 private:
  [[nodiscard]] bool PassesFilter(const PlacementRule& rule) const {
    const auto is_empty = [](const NameFilter& filter) { return filter.names.empty() && !filter.matches_expression; };
    const bool matches =
        (is_empty(rule.users) && is_empty(rule.groups)) || Matches(rule.users, application_.user) ||
        std::ranges::any_of(groups_, [&](const std::string& group) { return Matches(rule.groups, group); });
    return matches != rule.deny;
  }

  [[nodiscard]] absl::string_view NameFrom(const PlacementRule& rule) const {
    if (rule.kind == PlacementRule::Kind::kProvided) return requested_;
    if (rule.kind == PlacementRule::Kind::kUser) return application_.user;
    if (rule.kind == PlacementRule::Kind::kFixed) return rule.value;
    if (rule.value == "namespace") return application_.scope;
    for (const auto& [key, value] : application_.tags) {
      if (absl::EqualsIgnoreCase(key, rule.value)) return value;
    }
    return "";
  }

  // The queue that the rule names and that exists or that it may create. Empty if there is none.
  std::string PathOf(const PlacementRule& rule) {
    std::string path = absl::AsciiStrToLower(NameFrom(rule));
    if (path.empty() || !PassesFilter(rule)) return "";
    const bool fixed = rule.kind == PlacementRule::Kind::kFixed;
    const bool absolute =
        rule.kind != PlacementRule::Kind::kUser && (absl::StartsWith(path, "root.") || (fixed && path == "root"));
    if (!absolute) {
      const std::string parent = rule.parent ? PathOf(*rule.parent) : "root";
      if (parent.empty()) return "";
      path = absl::StrCat(parent, ".", fixed ? path : absl::StrReplaceAll(path, {{".", "_dot_"}}));
    }
    const Queue& nearest = state_.queues[NearestQueue(state_, path)];
    if (nearest.name == path && path != kRecoveryQueue) return path;
    if (!IsValidPath(path) || (nearest.is_leaf && (rule.create || (rule.parent && !absolute)))) {
      invalid_ = {.rule = Rule::kQueueInvalid, .subject = path.substr(0, 512)};
      return "";
    }
    if (rule.create) return path;
    Refuse({.rule = Rule::kQueueMissing, .subject = path});
    return "";
  }

  bool Accepts(const std::string& path) {
    const QueueId nearest = NearestQueue(state_, path);
    const bool exists = state_.queues[nearest].name == path;
    if (IsDraining(state_, nearest)) {
      const Refusal draining{.rule = Rule::kQueueDraining, .subject = state_.queues[nearest].name};
      if (!exists) invalid_ = draining;
      return Refuse(draining);
    }
    if (exists && !state_.queues[nearest].is_leaf) return Refuse({.rule = Rule::kQueueNotLeaf, .subject = path});
    return MaySubmit(nearest) || Refuse({.rule = Rule::kQueueDenied, .subject = application_.user, .queue = path});
  }

  [[nodiscard]] bool Admits(const Acl& acl) const {
    return acl.everyone || std::ranges::count(acl.users, application_.user) > 0 ||
           std::ranges::find_first_of(groups_, acl.groups) != groups_.end();
  }

  [[nodiscard]] bool MaySubmit(QueueId id) const {
    for (; id; id = state_.queues[id].parent) {
      const auto& config = state_.queues[id].config;
      if (config && (Admits(config->submit_acl) || Admits(config->admin_acl))) return true;
    }
    return false;
  }

  bool Refuse(Refusal refusal) {
    if (!first_refusal_) first_refusal_ = std::move(refusal);
    return false;
  }

  const State& state_;
  const ApplicationSpec& application_;
  const std::string& requested_;
  std::vector<std::string> groups_;
  std::optional<Refusal> first_refusal_;
  std::optional<Refusal> invalid_;  // Ends the search: later rules are not tried.
};

}  // namespace

std::variant<std::string, Refusal> ChooseQueue(const State& state, const ApplicationSpec& application) {
  if (!state.config) return Refusal{.rule = Rule::kNoConfiguration, .subject = state.config_problem};
  Chooser chooser(state, application, application.queue);
  const std::string& recorded = application.recorded_queue;
  // A dynamic queue does not outlive a restart, and is made again.
  if (!recorded.empty() && (chooser.MayReturnTo(recorded) || RulesLeadTo(state, application, recorded)))
    return recorded;
  return chooser.Choose();
}

bool RulesLeadTo(const State& state, const ApplicationSpec& application, const std::string& path) {
  const auto leads_there = [&](const std::string& requested) {
    return Chooser(state, application, requested).Choose() == std::variant<std::string, Refusal>(path);
  };
  return state.config && (leads_there(application.queue) || leads_there(path));
}

}  // namespace berth
