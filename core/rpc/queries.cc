#include "core/rpc/queries.h"

#include "absl/strings/str_cat.h"
#include "common/quantity.h"
#include "common/utf8.h"
#include "core/rpc/decisions_encoder.h"
#include "core/rpc/item_reader.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

std::string NameOrDefault(const std::string& name) { return name.empty() ? "default" : name; }

absl::Status NotFound(absl::string_view kind, absl::string_view name) {
  return absl::NotFoundError(absl::StrCat("there is no ", kind, " \"", Shorten(name), "\""));
}

void EncodeTotals(const State& state, const Totals& totals, ItemReader::TextMap& out) {
  for (const Totals::Entry& entry : totals) {
    const std::string& name = state.resources[entry.resource].name;
    out[name] = FormatAmount(name, Clamp(entry.value));
  }
}

void EncodeQueues(const State& state, QueueId id, v1::Partition& out) {
  const Queue& queue = state.queues[id];
  v1::Queue& encoded = *out.add_queues();
  encoded.set_path(queue.name);
  EncodeTotals(state, LoadOf(state, id).used, *encoded.mutable_used());
  EncodeTotals(state, queue.pending, *encoded.mutable_pending());
  for (const auto& [name, child] : queue.children) EncodeQueues(state, child, out);
}

}  // namespace

absl::Status Answer(const Host& host, const v1::ExplainRequest& request, v1::Explanation& out) {
  const Partition* partition = host.Find(NameOrDefault(request.partition()));
  if (partition == nullptr) return NotFound("partition", NameOrDefault(request.partition()));
  const State& state = partition->state();
  const TaskId id = state.tasks.Find(request.ask_id());
  if (!id) return NotFound("ask", request.ask_id());
  if (const NodeId node = state.tasks[id].node) {
    out.set_node(state.nodes[node].name);
    out.set_message(absl::StrCat("It is placed on ", out.node(), "."));
  } else {
    const auto [refusals, series] = partition->ExplainInFull(id);
    out.set_count(series.count);
    out.set_since(series.since);
    EncodeRefusals(refusals, *out.mutable_refusals());
    out.set_message(RepairUtf8(DescribeRefusals(refusals)) + DescribeRepeats(series.count, host.now() - series.since));
  }
  return absl::OkStatus();
}

absl::Status Answer(const Host& host, const v1::GetPartitionRequest& request, v1::Partition& out) {
  out.set_name(NameOrDefault(request.partition()));
  const Partition* partition = host.Find(out.name());
  if (partition == nullptr) return NotFound("partition", out.name());
  const State& state = partition->state();
  EncodeTotals(state, state.capacity, *out.mutable_capacity());
  out.set_nodes(state.declared_nodes);
  out.set_unconfirmed(state.unconfirmed);
  EncodeQueues(state, state.root, out);
  return absl::OkStatus();
}

}  // namespace berth
