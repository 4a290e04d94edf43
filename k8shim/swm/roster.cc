#include "k8shim/swm/roster.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/swm/names.h"

namespace berth::k8shim::swm {
namespace {

struct Limit {
  const char* what;
  size_t most;
  size_t (*count)(const Spec&);
};

constexpr std::array<Limit, 3> kLimits = {{
    {"workloads", kMaxWorkloads, [](const Spec& spec) { return spec.workloads.size(); }},
    {"channels", kMaxChannels, [](const Spec& spec) { return spec.channels.size(); }},
    {"bytes of specs", kMaxSpecBytes, [](const Spec& spec) { return spec.text.size(); }},
}};

class Roster {
 public:
  Roster(const Admission& admission, std::vector<Member>& members) : admission_(admission), members_(members) {
    for (Member& member : members) choices_.push_back(FirstChoice(member));
  }

  // Each of these goes back on one edit at most, and returns whether it has.
  bool RefuseExcess() {
    for (const Limit& limit : kLimits) {
      const auto count = [&](const SpecPtr& spec) { return spec == nullptr ? 0 : limit.count(*spec); };
      size_t total = 0;
      for (const SpecPtr& choice : choices_) total += count(choice);
      for (size_t i = members_.size(); total > limit.most && i-- > 0;) {
        if (count(choices_[i]) <= count(members_[i].specs->accepted)) continue;
        return Refuse(i, {admission_.name, absl::StrCat(Subject(), " would have ", total, " ", limit.what,
                                                        "; the most is ", limit.most, ".")});
      }
    }
    return false;
  }

  bool RefuseLooseEnd() {
    std::set<std::string> workloads;
    for (const SpecPtr& choice : choices_) {
      if (choice == nullptr) continue;
      for (const WorkloadSpec& workload : choice->workloads) workloads.insert(workload.blueprint.workload);
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      if (choices_[i] != members_[i].specs->latest) continue;
      const auto loose = std::ranges::find_if(choices_[i]->channels,
                                              [&](const ChannelSpec& it) { return !workloads.contains(it.target); });
      if (loose == choices_[i]->channels.end()) continue;
      if (Refuse(i,
                 {loose->name, absl::StrCat("Channel ", Quoted(loose->name), " leads to workload ",
                                            Quoted(loose->target), ", which is missing from ",
                                            admission_.grouped ? "group " : "Application ", admission_.name, ".")})) {
        return true;
      }
    }
    return false;
  }

  std::string Accept() {
    std::string wait = FindReasonToWait();
    for (size_t i = 0; i < members_.size(); ++i) {
      Specs& specs = *members_[i].specs;
      if (wait.empty() || specs.accepted != nullptr || members_[i].has_pods) specs.accepted = choices_[i];
    }
    return wait;
  }

 private:
  SpecPtr FirstChoice(Member& member) const {
    const Specs& specs = *member.specs;
    Verdict verdict{.problem = specs.latest->problem};
    if (!verdict.problem && specs.accepted != nullptr && specs.accepted != specs.latest) {
      verdict = admission_.judge(member);
    }
    member.problem = verdict.problem;
    member.on_trial = verdict.pending;
    return verdict.problem || verdict.pending ? specs.accepted : specs.latest;
  }

  bool Refuse(size_t index, Problem problem) {
    members_[index].problem = std::move(problem);
    return std::exchange(choices_[index], members_[index].specs->accepted) != members_[index].specs->accepted;
  }

  [[nodiscard]] std::string Subject() const {
    return absl::StrCat(admission_.grouped ? "Group " : "Application ", admission_.name);
  }

  [[nodiscard]] std::string FindReasonToWait() const {
    if (!admission_.grouped) return "";
    if (admission_.group == nullptr) return absl::StrCat("ApplicationGroup ", admission_.name, " does not exist.");
    const auto sound = std::ranges::count_if(choices_, [](const SpecPtr& choice) { return choice != nullptr; });
    if (sound >= admission_.group->min_member) return "";
    return absl::StrCat(Subject(), " has ", sound, " of the ", admission_.group->min_member,
                        " Applications that it waits for.");
  }

  const Admission& admission_;
  std::vector<Member>& members_;
  std::vector<SpecPtr> choices_;
};

}  // namespace

std::string Admit(const Admission& admission, std::vector<Member>& members) {
  Roster roster(admission, members);
  while (roster.RefuseExcess() || roster.RefuseLooseEnd()) {
  }
  return roster.Accept();
}

}  // namespace berth::k8shim::swm
