#include "core/replay/difference.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/journal/records.h"
#include "core/text/refusal_text.h"

namespace berth::replay {
namespace {

constexpr size_t kMostNamesShown = 5;

class Describer {
 public:
  explicit Describer(const State& state) : state_(state) {}

  std::string operator()(const Placement& it) const {
    return absl::StrCat("place ", Name(it.ask), " on ", it.node, " in ", it.queue, " (attempt ", it.attempt, ")");
  }
  std::string operator()(const Waiting& it) const {
    return absl::StrCat("let ", Names(it.asks), " wait: ", DescribeRefusals(it.refusals));
  }
  std::string operator()(const Rejection& it) const { return absl::StrCat("reject ", it.id, ": ", it.reason); }
  std::string operator()(const Reservation& it) const {
    return absl::StrCat("reserve ", it.node.empty() ? "no node" : it.node, " for ", Name(it.ask));
  }
  std::string operator()(const Disruption& it) const {
    return absl::StrCat("evict ", Names(it.victims), ": ", DescribeDisruption(it));
  }
  std::string operator()(const GangStatus& it) const {
    constexpr absl::string_view kStates[] = {"waiting", "started", "running", "dissolved", "failed"};
    return absl::StrCat("gang ", it.id, " is ", kStates[static_cast<size_t>(it.state) % std::size(kStates)]);
  }
  std::string operator()(const Migration& it) const {
    return absl::StrCat("migration ", it.id, " from ", it.from, " to ", it.to, ": ", it.message);
  }
  std::string operator()(const EnsemblePlan& it) const {
    const auto where = [](std::string* out, const WorkloadPlan& each) {
      absl::StrAppend(out, each.name, " on ", each.node);
    };
    return absl::StrCat("plan ", it.ensemble, " as [", absl::StrJoin(it.workloads, ", ", where), "] ", it.message);
  }
  std::string operator()(const ApplicationUpdate& it) const {
    return absl::StrCat("application ", it.application, " is ", NameOf(std::min(it.stage, Stage::kFailed)));
  }

 private:
  [[nodiscard]] std::string Name(const std::string& task) const {
    const TaskId id = state_.tasks.Find(task);
    return id ? DisplayName(state_, id) : task;
  }

  [[nodiscard]] std::string Names(const std::vector<std::string>& tasks) const {
    std::string text;
    for (size_t i = 0; i < std::min(tasks.size(), kMostNamesShown); ++i) {
      absl::StrAppend(&text, i > 0 ? ", " : "", Name(tasks[i]));
    }
    if (tasks.size() > kMostNamesShown) absl::StrAppend(&text, " and ", tasks.size() - kMostNamesShown, " more");
    return text;
  }

  const State& state_;
};

constexpr std::tuple kKinds(&Decisions::placements, &Decisions::disruptions, &Decisions::reservations,
                            &Decisions::migrations, &Decisions::gangs, &Decisions::plans, &Decisions::waiting,
                            &Decisions::rejections, &Decisions::application_updates);

// What is stored is what counts.
bool AreSame(const Decisions& left, const Decisions& right) {
  journal::ByteWriter left_bytes;
  journal::ByteWriter right_bytes;
  journal::Encode(left, left_bytes);
  journal::Encode(right, right_bytes);
  return left_bytes.bytes() == right_bytes.bytes();
}

template <typename Item>
std::optional<Difference> FindAmong(std::vector<Item> Decisions::* kind, const Describer& describe,
                                    const Decisions& recorded, const Decisions& replayed) {
  const auto alone = [&](const Decisions& all, size_t i) {
    Decisions one;
    if (i < (all.*kind).size()) one.*kind = {(all.*kind)[i]};
    return one;
  };
  const auto text = [&](const Decisions& one) { return (one.*kind).empty() ? "nothing" : describe((one.*kind)[0]); };
  for (size_t i = 0; i < std::max((recorded.*kind).size(), (replayed.*kind).size()); ++i) {
    const Decisions left = alone(recorded, i);
    const Decisions right = alone(replayed, i);
    if (AreSame(left, right)) continue;
    return Difference{text(left), text(left) == text(right) ? "the same, with other details" : text(right)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Difference> FindDifference(const State& state, const Decisions& recorded, const Decisions& replayed) {
  std::optional<Difference> found;
  if (AreSame(recorded, replayed)) return found;
  const auto look = [&](auto kind) {
    if (!found) found = FindAmong(kind, Describer(state), recorded, replayed);
  };
  std::apply([&](auto... kinds) { (look(kinds), ...); }, kKinds);
  return found;
}

size_t CountOf(const Decisions& decisions) {
  return std::apply([&](auto... kinds) { return ((decisions.*kinds).size() + ...); }, kKinds);
}

}  // namespace berth::replay
