#include "core/views/survey.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/time/clock.h"
#include "core/moves/move_state.h"
#include "core/queues/queue_tree.h"
#include "core/rest/partition_reader.h"
#include "core/rest/yunikorn_json.h"
#include "core/text/refusal_text.h"
#include "core/views/causes.h"
#include "core/views/sums.h"

namespace berth::views {
namespace {

constexpr size_t kTextBytes = size_t{64} << 10;
constexpr size_t kRowsPerPiece = 4000;
constexpr size_t kWaitsExplained = 200;
constexpr size_t kExplanationsPerPiece = 8;
constexpr uint8_t kUndeclared = std::size(kApplicationStates) - 1;

PodState StateOf(const Task& task) {
  if (task.role == Role::kBooking) return PodState::kBooking;
  if (IsProxy(task.role) || (task.placeholder && task.node)) return PodState::kSlot;
  if (!task.node) return task.reserved_on ? PodState::kReserved : PodState::kWaiting;
  if (task.is_victim()) return PodState::kVictim;
  if (task.moving) return PodState::kMoving;
  if (task.end_time != 0) return PodState::kEnding;
  return task.phase == Phase::kPlaced ? PodState::kPlaced : PodState::kBound;
}

PodKind KindOf(const Task& task, PodState state) {
  if (state >= PodState::kReserved) return PodKind::kReservation;
  if (task.application) return PodKind::kOurs;
  return task.node_owned ? PodKind::kStatic : PodKind::kForeign;
}

// Copies the engine's rows. Their ids may be recycled between two pieces, so a copy is reused only if its name matches.
class Copier {
 public:
  Copier(PartitionReader& reader, Survey& survey) : reader_(reader), survey_(survey) {}

  void CopyAll() {
    reader_.Read([&](const State& state) {
      survey_.shim_connected = reader_.hosted().peer != nullptr;
      survey_.dry_run = reader_.hosted().partition.session().dry_run;
      if (!state.config) survey_.config_problem = state.config_problem;
    });
    reader_.VisitAll(&State::queues, kRowsToCopy, [&](const State& state, QueueId id) { CopyQueue(state, id); });
    reader_.VisitAll(&State::nodes, kRowsPerPiece / 2, [&](const State& state, NodeId id) { NodeAt(state, id); });
    reader_.VisitAll(&State::applications, kRowsPerPiece, [&](const State& state, ApplicationId id) {
      if (state.applications[id].life.stage != Stage::kCompleted) ApplicationAt(state, id);
    });
    reader_.VisitAll(&State::tasks, kRowsPerPiece, [&](const State& state, TaskId id) { CopyTask(state, id); });
    CopyFinished();
    Explain();
  }

 private:
  struct Seen {
    absl::string_view key;
    uint32_t row = kNoRow;
  };
  // All that Partition::Explain looks at. The text sets apart what is held outside the backlog.
  using WaitKey = std::tuple<AccountId, ShapeId, GroupId, int32_t, bool, std::string>;

  absl::string_view Keep(absl::string_view text) {
    std::deque<std::string>& texts = survey_.texts;
    if (texts.empty() || texts.back().size() + text.size() > texts.back().capacity())
      texts.emplace_back().reserve(std::max(kTextBytes, text.size()));
    texts.back().append(text.data(), text.size());
    return absl::string_view(texts.back()).substr(texts.back().size() - text.size());
  }

  ResourceId ResourceNamed(const std::string& name) {
    const auto [entry, added] =
        survey_.resource_ids.try_emplace(name, ResourceId{static_cast<uint32_t>(survey_.resource_names.size())});
    if (added) survey_.resource_names.emplace_back(entry->first);
    return entry->second;
  }

  Resources Copy(const State& state, const Resources& amounts) {
    Resources copy = amounts;
    for (Amount& amount : copy) amount.resource = ResourceNamed(state.resources[amount.resource].name);
    return copy;
  }

  void CopyQueue(const State& state, QueueId id) {
    const Queue& queue = state.queues[id];
    const Quota& quota = state.quotas[queue.quota];
    survey_.queues.push_back({.name = Keep(queue.name),
                              .leaf = queue.is_leaf,
                              .dynamic = !queue.config && queue.parent,
                              .draining = IsDraining(state, id),
                              .max_applications = quota.max_applications,
                              .guaranteed = Copy(state, queue.guaranteed),
                              .max = Copy(state, quota.max)});
  }

  uint32_t NodeAt(const State& state, NodeId id) {
    const Node& node = state.nodes[id];
    Seen& seen = nodes_[id];
    if (seen.row == kNoRow || seen.key != node.name) {
      seen = {Keep(node.name), static_cast<uint32_t>(survey_.nodes.size())};
      survey_.nodes.push_back({seen.key, node.declared, node.spec.cordoned, node.spec.labels});
      if (node.declared) survey_.nodes.back().capacity.Add(Copy(state, node.capacity));
    }
    return seen.row;
  }

  ApplicationRow& AddApplication(absl::string_view id, const ApplicationSpec& spec, const Life& life,
                                 absl::string_view queue, const Refusal* refusal) {
    const absl::string_view kept = Keep(id);
    return survey_.applications.emplace_back(ApplicationRow{
        .id = kept,
        .name = YuniKornId(kept, spec.scope),
        .scope = Keep(spec.scope),
        .queue = Keep(queue),
        .user = Keep(spec.user),
        .rejection = refusal == nullptr ? "" : Keep(DescribeRefusals({*refusal})),
        .create_time = spec.create_time != 0 || life.changes.empty() ? spec.create_time : life.changes.front().time,
        .start_time = life.start_time,
        .state = static_cast<uint8_t>(life.stage)});
  }

  uint32_t ApplicationAt(const State& state, ApplicationId id) {
    const Application& application = state.applications[id];
    Seen& seen = applications_[id];
    if (seen.row == kNoRow || seen.key != application.name) {
      const absl::string_view queue = application.queue ? state.queues[application.queue].name : absl::string_view();
      ApplicationRow& row =
          AddApplication(application.name, application.spec, application.life, queue, application.refusal.get());
      if (!application.declared) row.state = kUndeclared;
      seen = {row.id, static_cast<uint32_t>(survey_.applications.size() - 1)};
    }
    return seen.row;
  }

  void CopyFinished() {
    uint64_t next = 0;
    reader_.Repeat(kRowsPerPiece, [&](const State& state) {
      next = std::max(next, state.finished_dropped);
      if (next - state.finished_dropped >= state.finished.size()) return false;
      const FinishedApplication& ended = state.finished[next - state.finished_dropped];
      ApplicationRow& row = AddApplication(ended.spec.id, ended.spec, ended.life, ended.queue, ended.refusal.get());
      row.finish_time = ended.finish_time;
      row.run = ++next;
      return true;
    });
  }

  uint32_t GroupAt(const State& state, GroupId id) {
    const Group& group = state.groups[id];
    Seen& seen = groups_[id];
    if (seen.row == kNoRow || seen.key != group.name) {
      seen = {Keep(group.name), static_cast<uint32_t>(survey_.groups.size())};
      survey_.groups.push_back({Keep(state.gangs[group.gang].name), Keep(group.spec.name)});
    }
    return seen.row;
  }

  uint32_t RequestAt(const State& state, ShapeId id) {
    const Shape& shape = state.shapes[id];
    auto& [spec, row] = requests_[id];
    if (spec != shape.spec) {
      spec = shape.spec;
      row = static_cast<uint32_t>(survey_.requests.size());
      survey_.requests.push_back(Copy(state, shape.request));
    }
    return row;
  }

  absl::string_view ScopeOf(const State& state, IdentityId id) {
    if (scopes_[id] != state.identities[id].scope) scopes_[id] = Keep(state.identities[id].scope);
    return scopes_[id];
  }

  [[nodiscard]] std::string HoldKey(const Task& task, const Application& application) const {
    const std::optional<Clearing>& clearing = reader_.hosted().partition.moves().clearing;
    if (!application.declared || task.reserved_on || task.failures > 0 || (clearing && clearing->ask == task.name))
      return "task " + task.name;
    if (application.refusal) return "refusal " + CauseOf({*application.refusal}) + application.refusal->queue;
    return task.mobility && !task.mobility->ensemble.empty() ? "ensemble " + task.mobility->ensemble : "";
  }

  uint32_t JoinWait(const State& state, const Task& task) {
    const Application& application = state.applications[task.application];
    const auto [entry, added] =
        waits_.try_emplace(WaitKey{application.account, task.variant, task.role == Role::kHeld ? task.group : GroupId{},
                                   task.priority, application.started, HoldKey(task, application)},
                           static_cast<uint32_t>(survey_.waits.size()));
    WaitRow& wait = added ? survey_.waits.emplace_back() : survey_.waits[entry->second];
    ++wait.pods;
    if (added || task.create_time < survey_.pods[wait.oldest].create_time)
      wait.oldest = static_cast<uint32_t>(survey_.pods.size());
    return entry->second;
  }

  void CopyTask(const State& state, TaskId id) {
    const Task& task = state.tasks[id];
    const NodeId node = task.node ? task.node : task.reserved_on;
    if (IsProxy(task.role) && !node) return;
    PodRow row{.id = Keep(task.name),
               .scope = ScopeOf(state, task.identity),
               .create_time = task.create_time,
               .request = RequestAt(state, task.shape),
               .priority = task.priority,
               .state = StateOf(task)};
    row.kind = KindOf(task, row.state);
    row.name = task.display_name.empty() ? row.id : Keep(task.display_name);
    if (task.application) row.application = ApplicationAt(state, task.application);
    if (node) row.node = NodeAt(state, node);
    if (task.group) row.group = GroupAt(state, task.group);
    if (!task.node && !IsProxy(task.role) && task.application) row.wait = JoinWait(state, task);
    if (const TaskId preemptor = task.is_victim() ? state.victims.OwnerOf(id) : TaskId{})
      row.preemptor = Keep(DisplayName(state, preemptor));
    survey_.pods.push_back(row);
  }

  // An explanation may look at every node.
  void Explain() {
    std::vector<WaitRow*> largest;
    for (WaitRow& wait : survey_.waits) largest.push_back(&wait);
    std::ranges::stable_sort(largest, std::ranges::greater(), &WaitRow::pods);
    largest.resize(std::min(largest.size(), kWaitsExplained));
    auto next = largest.begin();
    if (largest.empty()) return;
    reader_.Repeat(kExplanationsPerPiece, [&](const State& state) {
      WaitRow& wait = **next;
      const TaskId ask = state.tasks.Find(survey_.pods[wait.oldest].id);
      // If it has been placed meanwhile, nothing refused it.
      if (ask && !state.tasks[ask].node) wait.refusals = reader_.hosted().partition.Explain(ask);
      wait.explained = true;
      return ++next != largest.end();
    });
  }

  PartitionReader& reader_;
  Survey& survey_;
  Column<NodeId, Seen> nodes_;
  Column<ApplicationId, Seen> applications_;
  Column<GroupId, Seen> groups_;
  Column<IdentityId, absl::string_view> scopes_;
  Column<ShapeId, std::pair<std::shared_ptr<const ShapeSpec>, uint32_t>> requests_;
  absl::flat_hash_map<WaitKey, uint32_t> waits_;
};

}  // namespace

ResourceId Survey::FindResource(const std::string& name) const {
  const auto found = resource_ids.find(name);
  return found == resource_ids.end() ? ResourceId{} : found->second;
}

const Use& Survey::UseOf(const ApplicationRow& application) const {
  static const Use kNone;
  return application.use == kNoRow ? kNone : application_uses[application.use];
}

void TakeSurvey(PartitionReader& reader, Survey& survey) {
  survey.time = absl::GetCurrentTimeNanos();
  Copier(reader, survey).CopyAll();
  AddUp(survey);
  GroupByCause(survey);
}

}  // namespace berth::views
