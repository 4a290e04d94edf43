#include "k8shim/gangs/gang.h"

#include <tuple>

#include "absl/strings/str_cat.h"
#include "common/utf8.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {

const std::string* FindGangAnnotation(const Pod& pod, absl::string_view key) {
  return pod.gang_annotations == nullptr ? nullptr : FindLabel(*pod.gang_annotations, key);
}

bool IsSparkDriver(const Pod& pod) {
  if (pod.scheduler == nullptr) return false;
  const std::string* role = FindLabel(*pod.labels, kSparkRoleLabel);
  return role != nullptr && *role == "driver";
}

bool Gang::SpeaksFirst::operator()(const PodPtr& left, const PodPtr& right) const {
  if (const bool driver = IsSparkDriver(*left); driver != IsSparkDriver(*right)) return driver;
  return std::tie(left->create_time, left->name) < std::tie(right->create_time, right->name);
}

const Gang::Counts& Gang::ValuesOf(absl::string_view key) const {
  static const Counts kNone;
  const auto values = annotations.find(key);
  return values == annotations.end() ? kNone : values->second;
}

absl::StatusOr<const std::string*> Gang::Stated(absl::string_view key) const {
  const Counts& values = ValuesOf(key);
  if (values.empty()) return nullptr;
  if (values.size() == 1) return &values.begin()->first;
  if (under_way()) {
    const std::string* own = FindGangAnnotation(*speaker(), key);
    return own != nullptr ? own : &values.begin()->first;
  }
  return absl::InvalidArgumentError(absl::StrCat("its pods disagree on ", key, ", with ", Quoted(values.begin()->first),
                                                 " and ", Quoted(values.rbegin()->first)));
}

std::string Quoted(absl::string_view text) {
  constexpr size_t kLongest = 80;
  return absl::StrCat("\"", RepairUtf8(text.substr(0, kLongest)), text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace berth::k8shim
