#include "k8shim/migration/protocol.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/quantity.h"
#include "common/utf8.h"
#include "k8shim/translate/protocol.h"
#include "shimlib/update_writer.h"

namespace berth::k8shim::migration {
namespace {

const char* NameOf(v1::Migration::Reason reason) {
  switch (reason) {
    case v1::Migration::REQUESTED:
      return kRequested;
    case v1::Migration::BETTER_PLAN:
      return "BetterPlan";
    case v1::Migration::RULES:
      return "Rules";
    case v1::Migration::NEW_REVISION:
      return "NewRevision";
    case v1::Migration::DEFRAGMENTATION:
      return "Defragmentation";
    case v1::Migration::DETOUR:
      return "Detour";
    default:
      return "Unknown";
  }
}

CoreWord::Kind KindOf(v1::Migration::State state) {
  if (state == v1::Migration::GO) return CoreWord::Kind::kGo;
  return state == v1::Migration::WAITING ? CoreWord::Kind::kWaiting : CoreWord::Kind::kStop;
}

v1::MigrationReport::Step StepOf(const Status& status, bool claimed) {
  if (status.phase == Phase::kPending) return v1::MigrationReport::REQUESTED;
  if (!status.finished()) return v1::MigrationReport::UNDER_WAY;
  const bool moved = status.phase == Phase::kSucceeded || (status.phase == Phase::kFailed && claimed);
  return moved ? v1::MigrationReport::DONE : v1::MigrationReport::UNDONE;
}

}  // namespace

std::vector<CoreWord> ReadWords(const v1::Decisions& decisions) {
  std::vector<CoreWord> words;
  for (const v1::Rejection& it : decisions.rejections()) {
    if (it.kind() != v1::Rejection::MIGRATION) continue;
    words.push_back({.kind = CoreWord::Kind::kStop,
                     .decision = {.id = it.id(), .explanation = absl::StrCat("The core rejects it: ", it.reason())}});
  }
  for (const v1::Migration& it : decisions.migrations()) {
    CoreWord word{
        KindOf(it.state()), it.allocation_id(), {it.id(), it.to(), it.overlaps(), NameOf(it.reason()), it.message()}};
    if (word.kind == CoreWord::Kind::kStop && it.message().empty())
      word.decision.explanation = "The core has called it off.";
    words.push_back(std::move(word));
  }
  return words;
}

void Report(UpdateWriter& writer, const Record& record, const Status& status, bool claimed) {
  v1::MigrationReport report;
  report.set_id(status.id);
  report.set_step(StepOf(status, claimed));
  report.set_allocation_id(status.source.uid);
  report.set_to(status.phase == Phase::kPending ? record.node : status.to);
  const std::string message = absl::StrCat(migration::NameOf(status.phase), ": ", status.message);
  report.set_message(std::string(CutUtf8(message, kMaxNameBytes)));
  if (status.under_way()) {
    report.set_from(status.from);
    *report.mutable_mobility() = ToMobility(status.mobility);
    report.set_claimed(claimed);
    report.set_application(status.application);
    report.set_namespace_(record.space);
    for (const auto& [name, amount] : status.request) (*report.mutable_resources())[name] = FormatAmount(name, amount);
  }
  writer.Add(std::move(report));
}

}  // namespace berth::k8shim::migration
