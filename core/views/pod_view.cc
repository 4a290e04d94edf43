#include "absl/strings/str_cat.h"
#include "core/views/names.h"
#include "core/views/wait_messages.h"
#include "core/views/writing.h"

namespace berth::views {
namespace {

Sum AmountOf(const Survey& survey, const PodRow& pod, ResourceId resource) {
  const Amount* amount = FindAmount(survey.requests[pod.request], resource);
  return amount == nullptr ? 0 : amount->value;
}

class PodFilter {
 public:
  PodFilter(Parameters& parameters, const Survey& survey)
      : survey_(survey),
        kinds_(parameters.Choices("kind", kPodKinds)),
        states_(parameters.Choices("state", kPodStates)),
        search_(parameters.Text("search")),
        scope_(parameters.Text("namespace")),
        application_(parameters.Text("application")),
        queue_(parameters.Text("queue")),
        user_(parameters.Text("user")),
        node_(parameters.Text("node")),
        cause_(parameters.Text("cause")),
        has_(parameters.Text("has")),
        had_(survey.FindResource(has_)) {}

  [[nodiscard]] bool Admits(const PodRow& pod) const {
    return IsChosen(kinds_, pod.kind) && IsChosen(states_, pod.state) && Passes(scope_, pod.scope) &&
           (node_.empty() || (pod.node != kNoRow && survey_.nodes[pod.node].name == node_)) &&
           (cause_.empty() || (pod.wait != kNoRow && survey_.causes[survey_.waits[pod.wait].cause].id == cause_)) &&
           (has_.empty() || AmountOf(survey_, pod, had_) > 0) && AdmitsApplication(pod.application) &&
           Mentions(pod.name, search_);
  }

 private:
  [[nodiscard]] bool AdmitsApplication(uint32_t row) const {
    if (application_.empty() && queue_.empty() && user_.empty()) return true;
    if (row == kNoRow) return false;
    const ApplicationRow& application = survey_.applications[row];
    return Passes(application_, application.id) && Passes(user_, application.user) &&
           IsWithin(application.queue, queue_);
  }

  const Survey& survey_;
  uint32_t kinds_;
  uint32_t states_;
  std::string search_;
  std::string scope_;
  std::string application_;
  std::string queue_;
  std::string user_;
  std::string node_;
  std::string cause_;
  std::string has_;
  ResourceId had_;
};

void Write(JsonWriter& json, const Survey& survey, const PodRow& pod) {
  json.Key("id").String(pod.id).Key("name").String(pod.name);
  WriteText(json, "namespace", pod.scope);
  json.Key("kind").String(kPodKinds[static_cast<size_t>(pod.kind)]);
  json.Key("state").String(kPodStates[static_cast<size_t>(pod.state)]);
  if (pod.application != kNoRow) {
    const ApplicationRow& application = survey.applications[pod.application];
    json.Key("application").String(application.id);
    WriteText(json, "queue", application.queue);
    WriteText(json, "user", application.user);
  }
  if (pod.node != kNoRow) json.Key("node").String(survey.nodes[pod.node].name);
  if (pod.group != kNoRow) {
    WriteText(json.Key("gang").String(survey.groups[pod.group].gang), "group", survey.groups[pod.group].name);
  }
  WriteTime(json.Key("priority").Int(pod.priority), "created", pod.create_time);
  WriteAmounts(json, "request", survey, survey.requests[pod.request]);
  if (!pod.preemptor.empty()) json.Key("message").String(absl::StrCat("It makes room for ", pod.preemptor, "."));
}

}  // namespace

absl::Status WritePods(const Call& call) {
  const Survey& survey = call.survey();
  const PodFilter filter(call.parameters, survey);
  const size_t sort = call.parameters.Choice("sort", {"name", "created", "request", "priority"}).value_or(0);
  const ResourceId resource = ReadResource(call);
  std::vector<Ranked> rows;
  uint32_t at = 0;
  for (const PodRow& pod : survey.pods) {
    if (filter.Admits(pod)) {
      const Sum keys[] = {0, pod.create_time, sort == 2 ? AmountOf(survey, pod, resource) : 0, pod.priority};
      rows.push_back({Ratio(keys[sort], 1), pod.name, at});
    }
    ++at;
  }
  const std::vector<uint32_t> page = ChoosePage(call, std::move(rows), ReadOrder(call.parameters, sort == 0));
  const WaitMessages messages(call, page);
  WriteItems(call.json, page, [&](uint32_t row) {
    const PodRow& pod = survey.pods[row];
    Write(call.json, survey, pod);
    if (pod.wait == kNoRow) return;
    const WaitRow& wait = survey.waits[pod.wait];
    call.json.Key("cause").String(survey.causes[wait.cause].id);
    WriteText(call.json, "message", messages.Of(pod));
  });
  return absl::OkStatus();
}

}  // namespace berth::views
