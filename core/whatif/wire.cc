#include "core/whatif/wire.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "common/utf8.h"
#include "core/host/config_sources.h"
#include "core/rpc/decisions_encoder.h"
#include "core/rpc/update_decoder.h"
#include "core/text/refusal_text.h"
#include "core/whatif/summary.h"

namespace berth::whatif {
namespace {

absl::Status CheckSizes(const v1::WhatIfQuestion& asked) {
  if (asked.asks().empty() && asked.gangs().empty() && !asked.has_queues_yaml() && asked.drain_nodes().empty())
    return absl::InvalidArgumentError("the question has no asks, gangs, queues_yaml or drain_nodes");
  size_t members = 0;
  for (const v1::Gang& gang : asked.gangs()) {
    for (const v1::GangGroup& group : gang.groups()) members += group.min();
  }
  ItemReader reader;
  reader.AtMost("shapes", asked.shapes_size(), kMaxItems, "entries");
  reader.AtMost("applications", asked.applications_size(), kMaxItems, "entries");
  reader.AtMost("gangs", asked.gangs_size(), kMaxItems, "entries");
  reader.AtMost("gangs", members, kMaxItems, "required members");
  reader.AtMost("asks", asked.asks_size(), kMaxItems, "entries");
  reader.AtMost("drain_nodes", asked.drain_nodes_size(), kMaxItems, "entries");
  reader.AtMost("replacements", asked.replacements_size(), kMaxItems, "entries");
  reader.AtMost("staying_ids", asked.staying_ids_size(), kMaxItems, "entries");
  for (const std::string& node : asked.drain_nodes()) reader.Name("drain_nodes", node);
  return reader.ok() ? absl::OkStatus() : absl::InvalidArgumentError(reader.problem());
}

absl::Status DecodeWork(const v1::WhatIfQuestion& asked, Question& question) {
  UpdateDecoder decoder;
  std::vector<Rejection> rejections;
  v1::Update update;
  *update.mutable_shapes() = asked.shapes();
  *update.mutable_applications() = asked.applications();
  *update.mutable_gangs() = asked.gangs();
  *update.mutable_asks() = asked.asks();
  question.work = decoder.Decode(update, rejections);
  update.Clear();
  *update.mutable_asks() = asked.replacements();
  Batch replacements = decoder.Decode(update, rejections);
  for (TaskSpec& task : replacements.tasks) question.replacements[task.id] = std::move(task.shape);
  std::set<absl::string_view> ids;
  for (const TaskSpec& ask : question.work.tasks) {
    if (!ids.insert(ask.id).second) rejections.push_back({Rejection::Kind::kAsk, ask.id, "id: is used twice"});
  }
  if (rejections.empty()) return absl::OkStatus();
  const Rejection& first = rejections.front();
  const std::string kind =
      absl::AsciiStrToLower(v1::Rejection::Kind_Name(static_cast<v1::Rejection::Kind>(first.kind)));
  return absl::InvalidArgumentError(absl::StrCat(kind, " \"", first.id, "\": ", first.reason));
}

absl::Status DecodeConfig(const std::string& text, const std::string& partition, Question& question,
                          std::vector<std::string>& notes) {
  ConfigSources sources(partition);
  const ConfigurationResult result = sources.Offer({.text = text});
  if (!result.error.empty()) return absl::InvalidArgumentError(RepairUtf8(absl::StrCat("queues_yaml: ", result.error)));
  for (const std::string& warning : result.warnings) notes.push_back(absl::StrCat("queues_yaml: ", warning));
  question.config = sources.PartitionPart();
  if (question.config == nullptr) return absl::InvalidArgumentError("queues_yaml: " + sources.Problem());
  return absl::OkStatus();
}

void EncodeFates(absl::Span<const Fate> fates, google::protobuf::RepeatedPtrField<v1::Fate>& out) {
  static_assert(static_cast<int>(Outcome::kMoved) == v1::Fate::MOVED);
  for (const Fate& fate : fates) {
    v1::Fate& encoded = *out.Add();
    encoded.set_id(fate.id);
    encoded.set_name(fate.name);
    encoded.set_application(fate.application);
    encoded.set_queue(fate.queue);
    encoded.set_outcome(static_cast<v1::Fate::Outcome>(fate.outcome));
    encoded.set_otherwise(static_cast<v1::Fate::Outcome>(fate.otherwise));
    encoded.set_node(fate.node);
    encoded.set_from_node(fate.from_node);
    encoded.set_delay(fate.delay);
    encoded.set_message(RepairUtf8(fate.message));
    encoded.set_blocking_budget(fate.blocking_budget);
    encoded.set_rules_unknown(fate.rules_unknown);
  }
}

}  // namespace

absl::StatusOr<Question> DecodeQuestion(const v1::WhatIfQuestion& asked, const std::string& partition,
                                        std::vector<std::string>& notes) {
  Question question;
  absl::Status status = CheckSizes(asked);
  if (status.ok()) status = DecodeWork(asked, question);
  if (status.ok() && asked.has_queues_yaml()) status = DecodeConfig(asked.queues_yaml(), partition, question, notes);
  if (!status.ok()) return status;
  question.drained_nodes = {asked.drain_nodes().begin(), asked.drain_nodes().end()};
  question.staying = {asked.staying_ids().begin(), asked.staying_ids().end()};
  return question;
}

v1::WhatIfAnswer EncodeAnswer(const Question& question, Answer answer) {
  v1::WhatIfAnswer out;
  out.set_yes(answer.yes);
  out.set_message(Summarize(question, answer));
  EncodeFates(answer.asks, *out.mutable_asks());
  EncodeFates(answer.drained, *out.mutable_drained());
  EncodeFates(absl::MakeSpan(answer.others).subspan(0, kMaxListed), *out.mutable_others());
  out.set_others_omitted(answer.others.size() - out.others_size());
  v1::Decisions decisions;
  for (const std::string& part :
       EncodeDecisions({.waiting = std::move(answer.waiting), .gangs = std::move(answer.gangs)})) {
    decisions.MergeFromString(part);
  }
  out.mutable_waiting()->Swap(decisions.mutable_waiting());
  out.mutable_gangs()->Swap(decisions.mutable_gangs());
  for (const RefusedApplication& refused : absl::MakeSpan(answer.refused_applications).subspan(0, kMaxListed)) {
    v1::RefusedApplication& encoded = *out.add_refused_applications();
    encoded.set_id(refused.id);
    encoded.set_queue(refused.queue);
    EncodeRefusals({refused.refusal}, *encoded.mutable_refusals());
    encoded.set_message(RepairUtf8(DescribeRefusals({refused.refusal})));
  }
  for (const std::string& note : absl::MakeSpan(answer.notes).subspan(0, kMaxListed)) out.add_notes(RepairUtf8(note));
  return out;
}

}  // namespace berth::whatif
