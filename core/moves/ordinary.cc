#include "core/moves/ordinary.h"

#include "absl/strings/str_cat.h"
#include "core/moves/bookings.h"
#include "core/moves/forms.h"
#include "core/moves/migrations.h"
#include "core/placement/affinity.h"
#include "core/placement/relation_rules.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

// Empty if it may begin, to `node`.
std::string FindHindrance(const MoveContext& context, TaskId source, const std::string& wanted, NodeId& node) {
  State& state = context.books.state;
  const Scene scene = context.scene();
  Forms forms(scene);
  const ShapeId variant = forms.AddLike(source).variant;
  node = wanted.empty() ? FindElsewhere(scene, variant, source, false) : FindDeclared(state, wanted);
  if (!wanted.empty()) {
    if (const auto refusal = CheckCopy(scene, variant, node, source, false))
      return DescribeNodeRefusal(wanted, *refusal);
  } else if (!node) {
    const Refusals refusals = scene.finder.Explain(state, variant, scene.effort);
    return absl::StrCat("No other node fits.", refusals.empty() ? "" : " " + DescribeRefusals(refusals));
  }
  const std::string limit = CheckConcurrency(context);
  return limit.empty() ? CheckBudgetsFor(state, {source}) : limit;
}

// Empty if there is none. Spread is promised only at placement, so it does not count.
std::string FindBrokenRule(const MoveContext& context, TaskId id, bool& is_relation) {
  const State& state = context.books.state;
  const Task& task = state.tasks[id];
  const Node& node = state.nodes[task.node];
  const Shape& shape = state.shapes[task.shape];
  context.effort.Spend(20);
  // Whoever removed the node also removes its work.
  if (!node.declared) return "";
  if (const auto refusal = CheckFixedRules(shape.spec->constraints, node.spec))
    return DescribeNodeRefusal(node.name, *refusal);
  // Of two that exclude each other only one need go, and the other is looked at again afterwards.
  if (!HasHardRelations(shape) || !context.moves.moves.empty()) return "";
  is_relation = true;
  Forms forms(context.scene());
  const Shape& variant = state.shapes[forms.AddLike(id).variant];
  Lift lift(context.scene());
  lift.Add(id);
  std::optional<Objection> objection = CheckAffinity(state, variant, task.node, When::kNow);
  if (!objection) objection = CheckAntiAffinity(state, variant, task.node, When::kNow);
  if (!objection) return "";
  return DescribeNodeRefusal(node.name, {objection->rule, std::string(objection->subject)});
}

// Counts the move if it may.
bool MayChase(const MoveContext& context, const std::string& owner) {
  constexpr uint32_t kMostDoublings = 16;
  const Nanos now = context.books.now;
  std::erase_if(context.moves.chases,
                [&](const auto& each) { return each.second.rest_until < now - (kSecond << kMostDoublings); });
  MoveState::Chase& chase = context.moves.chases[owner];
  if (chase.rest_until > now) {
    context.moves.rounds.WakeAt(chase.rest_until);
    return false;
  }
  chase.rest_until = now + (kSecond << std::min(chase.moves++, kMostDoublings));
  return true;
}

bool MayClaim(const MoveContext& context, const Move& move, TaskId ask, TaskId source) {
  const State& state = context.books.state;
  const Task& task = state.tasks[ask];
  if (task.mobility->owner != move.owner || state.identities[task.identity].scope != move.scope ||
      state.shapes[task.shape].spec->request != move.booking.shape->request || context.books.HoldOn(ask))
    return false;
  const Scene scene = context.scene();
  const TaskId booking = TaskOf(state, move.booking);
  if (!QuotasAllow(scene, ask, booking, source)) return false;
  Lift lift(scene);
  lift.Add(booking);
  LiftClaimsOnFreedRoom(context, lift);
  return !CheckCopy(scene, task.variant, FindDeclared(state, move.booking.node), source, true);
}

void Claim(const MoveContext& context, Move& move, TaskId source) {
  Books& books = context.books;
  const State& state = books.state;
  if (source && state.tasks[source].end_time == 0) return;
  const std::tuple now(state.last_sequence, books.moves.node_version, static_cast<bool>(source));
  if (std::exchange(move.looked_at, now) == now) return;
  TaskId first;
  for (const TaskId ask : books.moves.owned_asks.ids()) {
    if ((!first || state.tasks[ask].sequence < state.tasks[first].sequence) && MayClaim(context, move, ask, source))
      first = ask;
  }
  context.effort.Spend(books.moves.owned_asks.size());
  if (first) HandOver(books, move.booking, first);
}

// Returns false if it has not been sent, and never will be.
bool Settle(const MoveContext& context, Move& move) {
  Books& books = context.books;
  const TaskId source = books.state.tasks.Find(move.about.allocation);
  if (!move.sent && (!source || books.state.tasks[source].end_time != 0)) return false;
  Rebook(books, move.booking, source ? "" : move.application);
  if (std::string loss = FindLoss(books.state, move.booking); !loss.empty()) {
    if (move.sent) CancelMove(books, move, std::move(loss));
    return move.sent;
  }
  if (move.sent) {
    Claim(context, move, source);
  } else if (CheckConcurrency(context).empty()) {
    SendMove(books, move);
  }
  return true;
}

}  // namespace

absl::string_view CheckMobility(const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  if (task.group) return "It is a member of a gang.";
  if (!task.application) return "Another scheduler placed it.";
  if (task.node_owned || task.preemption.pinned) return "It belongs on its node.";
  if (!task.mobility || task.mobility->owner.empty()) return "It is pinned, or nothing would replace it unharmed.";
  const QueueId queue = QueueOf(state, id);
  if (task.mobility->movable || (queue && state.queues[queue].policy.migration)) return "";
  return "It is not marked as movable, and its queue does not have migration.enabled.";
}

bool IsFreeToMove(const Books& books, TaskId id) {
  const Task& task = books.state.tasks[id];
  // Its replacement must be admitted, too.
  return task.phase == Phase::kAllocated && task.end_time == 0 && task.disruption == 0 &&
         CheckMobility(books.state, id).empty() && !books.state.applications[task.application].refusal &&
         books.refused_victims.ReasonOf(id) == nullptr;
}

void PlanOrdinaryMove(const MoveContext& context, TaskId source, Migration about) {
  const Task& task = context.books.state.tasks[source];
  Booking booking = Book(context.books, about.to, task.shape, task.identity, "");
  AddMove(context, source, std::move(about)).booking = std::move(booking);
}

void MoveIfMisplaced(const MoveContext& context, TaskId id) {
  bool is_relation = false;
  std::string why = FindBrokenRule(context, id, is_relation);
  NodeId node;
  if (why.empty() || !FindHindrance(context, id, "", node).empty()) return;
  if (is_relation && !MayChase(context, context.books.state.tasks[id].mobility->owner)) return;
  PlanOrdinaryMove(
      context, id,
      {.to = context.books.state.nodes[node].name, .reason = Migration::Reason::kRules, .message = std::move(why)});
  SettleOrdinaryMoves(context);
}

void TryRequests(const MoveContext& context) {
  const State& state = context.books.state;
  for (const auto& [id, request] : std::map(context.moves.requests)) {
    const auto answer = [&, &id = id](Migration::State how, absl::string_view why) {
      AnswerRequest(context, id, how, std::string(why));
    };
    const TaskId source = state.tasks.Find(request.allocation);
    if (!source || !state.tasks[source].node || state.tasks[source].end_time != 0) {
      answer(Migration::State::kRefused, "It is not running.");
      continue;
    }
    const Task& task = state.tasks[source];
    if (task.mobility && !task.mobility->ensemble.empty()) continue;
    NodeId node;
    if (const absl::string_view why = CheckMobility(state, source); !why.empty()) {
      answer(Migration::State::kRefused, why);
    } else if (request.to == state.nodes[task.node].name) {
      answer(Migration::State::kRefused, "It runs there already.");
    } else if (!state.config || !IsFreeToMove(context.books, source)) {
      answer(Migration::State::kWaiting, "It is being placed or stopped, or a stop has just been refused.");
    } else if (const std::string hindrance = FindHindrance(context, source, request.to, node); !hindrance.empty()) {
      answer(Migration::State::kWaiting, hindrance);
    } else {
      PlanOrdinaryMove(context, source, {.id = id, .to = state.nodes[node].name, .message = "It was asked for."});
      SettleOrdinaryMoves(context);
    }
  }
}

void SettleOrdinaryMoves(const MoveContext& context) {
  std::vector<std::string> dropped;
  for (auto& [id, move] : context.moves.moves) {
    if (move.booking && !Settle(context, move)) dropped.push_back(id);
  }
  for (const std::string& id : dropped) EndMove(context, id, nullptr);
}

}  // namespace berth
