#include "cli/what_if/report.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace berth::cli {
namespace {

using Fates = google::protobuf::RepeatedPtrField<v1::Fate>;

constexpr size_t kMaxRows = 30;
constexpr size_t kMaxNamesPerCause = 3;

std::string Words(const v1::Fate& fate) {
  if (!fate.blocking_budget().empty()) return "be held back by budget " + fate.blocking_budget();
  const std::string delay = fate.delay() > 0 ? " in " + Age(absl::Nanoseconds(fate.delay())) : "";
  switch (fate.outcome()) {
    case v1::Fate::WAITS:
      return fate.otherwise() == v1::Fate::WAITS ? "wait for another reason" : "wait";
    case v1::Fate::STARTS_NOW:
      return "start now";
    case v1::Fate::STARTS_AFTER_EVICTIONS:
      return absl::StrCat("start", delay, " after evictions");
    case v1::Fate::STARTS_AFTER_OTHERS_END:
      return absl::StrCat("start", delay, " once others have ended");
    case v1::Fate::STARTS_LATER:
      return "start" + delay;
    case v1::Fate::EVICTED:
      return "be evicted" + delay;
    case v1::Fate::MOVED:
      return "be moved" + delay;
    default:
      return "stay";
  }
}

std::string Where(const v1::Fate& fate) {
  if (fate.from_node().empty() || fate.node().empty()) return fate.from_node() + fate.node();
  return absl::StrCat(fate.from_node(), " -> ", fate.node());
}

void PrintFates(const char* heading, const Fates& fates, size_t omitted, Format format) {
  if (fates.empty()) return;
  std::vector<const v1::Fate*> rows(fates.pointer_begin(), fates.pointer_end());
  if (format != Format::kWide && rows.size() > kMaxRows) {
    std::ranges::stable_partition(rows, [](const v1::Fate* fate) {
      return fate->outcome() == v1::Fate::WAITS || fate->outcome() == v1::Fate::EVICTED ||
             !fate->blocking_budget().empty();
    });
    rows.resize(kMaxRows);
  }
  Table table({heading, "QUEUE", "WOULD", "NODE", "APPLICATION"}, format, 1);
  for (const v1::Fate* fate : rows)
    table.Add({fate->name(), fate->queue(), Words(*fate), Where(*fate), fate->application()});
  PrintLine();
  table.Print();
  const size_t hidden = fates.size() - rows.size();
  if (hidden + omitted > 0)
    PrintLine(absl::StrCat("and ", hidden + omitted, " more", hidden > 0 ? " (see -o wide)" : ""));
}

void PrintGangs(const v1::WhatIfAnswer& answer, Format format) {
  Table table({"GANG", "WOULD", "PLACED", "ROOM HELD FOR", "DOMAIN"}, format);
  for (const v1::GangStatus& gang : answer.gangs()) {
    uint32_t placed = 0;
    uint32_t slots = 0;
    for (const v1::GroupStatus& group : gang.groups()) {
      placed += group.placed();
      for (const auto& [node, count] : group.slots()) slots += count;
    }
    const char* words = gang.state() == v1::GangStatus::WAITING     ? "wait"
                        : gang.state() == v1::GangStatus::FAILED    ? "fail"
                        : gang.state() == v1::GangStatus::DISSOLVED ? "dissolve"
                                                                    : "start";
    table.Add({gang.id(), words, absl::StrCat(placed), absl::StrCat(slots), gang.domain()});
  }
  if (table.empty()) return;
  PrintLine();
  table.Print();
}

void PrintCause(std::vector<std::string> names, const std::string& why) {
  const size_t more = names.size() - std::min(names.size(), kMaxNamesPerCause);
  names.resize(names.size() - more);
  PrintLine();
  PrintLine(absl::StrCat(absl::StrJoin(names, ", "), more > 0 ? absl::StrCat(" and ", more, " more") : "", ":"));
  PrintLine("  " + why);
}

void PrintCauses(const v1::WhatIfAnswer& answer) {
  std::map<std::string, std::string> names;
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const Fates* fates : {&answer.asks(), &answer.drained(), &answer.others()}) {
    for (const v1::Fate& fate : *fates) {
      names[fate.id()] = fate.name();
      if (!fate.message().empty()) by_cause[fate.message()].push_back(fate.name());
    }
  }
  for (const v1::Waiting& waiting : answer.waiting()) {
    for (const std::string& id : waiting.ask_ids()) by_cause[waiting.message()].push_back(names[id]);
  }
  for (const v1::RefusedApplication& refused : answer.refused_applications())
    by_cause["If it were submitted again: " + refused.message()].push_back(refused.id());
  for (const v1::GangStatus& gang : answer.gangs()) {
    if (!gang.message().empty() && !by_cause.contains(gang.message())) by_cause[gang.message()] = {gang.id()};
  }
  for (const auto& [why, subjects] : by_cause) PrintCause(subjects, why);
}

}  // namespace

void PrintReport(const v1::WhatIfAnswer& answer, Format format) {
  PrintLine(answer.message());
  PrintFates("NEW POD", answer.asks(), 0, format);
  PrintGangs(answer, format);
  PrintFates("DRAINED POD", answer.drained(), 0, format);
  PrintFates("OTHER POD", answer.others(), answer.others_omitted(), format);
  PrintCauses(answer);
  if (!answer.notes().empty()) PrintLine();
  for (const std::string& note : answer.notes()) PrintLine("Note: " + note);
}

}  // namespace berth::cli
