#include "k8shim/cache/anti_affinity.h"

#include "absl/strings/str_cat.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {
namespace {

std::vector<std::string> IndexKeys(const PodTerm& term) {
  for (const Requirement& requirement : term.labels) {
    if (requirement.op != Requirement::Operator::kIn) continue;
    std::vector<std::string> keys;
    keys.reserve(requirement.values.size());
    for (const std::string& value : requirement.values) keys.push_back(absl::StrCat(requirement.key, "=", value));
    return keys;
  }
  return {""};
}

const std::vector<PodTerm>* TermsOf(const PodPtr& pod) { return pod == nullptr ? nullptr : pod->anti_affinity.get(); }

}  // namespace

std::vector<PodPtr> AntiAffinityIndex::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  if (before != nullptr && waiting_.erase(before) > 0) opponents_.erase(before->uid);
  std::vector<PodPtr> changed;
  if (TermsOf(before) != TermsOf(after)) {
    const Pod& pod = after != nullptr ? *after : *before;
    const std::string holder = absl::StrCat(pod.space, "/", pod.name);
    if (TermsOf(before) != nullptr) {
      for (const PodTerm& term : *TermsOf(before)) Drop(term, holder, changed);
    }
    if (TermsOf(after) != nullptr) {
      for (const PodTerm& term : *TermsOf(after)) Hold(term, holder, changed);
    }
  }
  if (after != nullptr && !after->bound()) {
    waiting_.insert(after);
    Review(*after);
  }
  return changed;
}

std::vector<PodPtr> AntiAffinityIndex::OnNamespaceChanged(const std::string& name) {
  std::vector<PodPtr> changed;
  if (terms_.empty()) return changed;
  for (const PodPtr& pod : waiting_) {
    if (pod->space == name && Review(*pod)) changed.push_back(pod);
  }
  return changed;
}

absl::string_view AntiAffinityIndex::Opponent(absl::string_view uid) const {
  const auto opponent = opponents_.find(uid);
  return opponent == opponents_.end() ? absl::string_view() : opponent->second;
}

void AntiAffinityIndex::Hold(const PodTerm& term, const std::string& holder, std::vector<PodPtr>& changed) {
  const auto [entry, added] = terms_.try_emplace(term);
  if (added) {
    for (const std::string& key : IndexKeys(term)) terms_by_label_[key].insert(&*entry);
  }
  entry->second.insert(holder);
  if (*entry->second.begin() == holder) ReviewMatches(term, changed);
}

void AntiAffinityIndex::Drop(const PodTerm& term, const std::string& holder, std::vector<PodPtr>& changed) {
  const auto entry = terms_.find(term);
  // A pod may list a term twice.
  if (entry == terms_.end()) return;
  const bool was_first = *entry->second.begin() == holder;
  entry->second.erase(holder);
  if (entry->second.empty()) {
    for (const std::string& key : IndexKeys(term)) {
      terms_by_label_[key].erase(&*entry);
      if (terms_by_label_[key].empty()) terms_by_label_.erase(key);
    }
    terms_.erase(entry);
  }
  if (was_first) ReviewMatches(term, changed);
}

void AntiAffinityIndex::ReviewMatches(const PodTerm& term, std::vector<PodPtr>& changed) {
  for (const PodPtr& pod : waiting_) {
    if (Matches(term, *pod, nullptr) && Review(*pod)) changed.push_back(pod);
  }
}

bool AntiAffinityIndex::Review(const Pod& pod) {
  const std::string* first = nullptr;
  const auto consider = [&](const std::string& key) {
    const auto candidates = terms_by_label_.find(key);
    if (candidates == terms_by_label_.end()) return;
    const Labels* namespace_labels = cache_.FindNamespaceLabels(pod.space);
    for (const Terms::value_type* entry : candidates->second) {
      const std::string& holder = *entry->second.begin();
      if ((first == nullptr || holder < *first) && Matches(entry->first, pod, namespace_labels)) first = &holder;
    }
  };
  if (!terms_.empty()) {
    consider("");
    for (const auto& [key, value] : *pod.labels) consider(absl::StrCat(key, "=", value));
  }
  if (first == nullptr) return opponents_.erase(pod.uid) > 0;
  return std::exchange(opponents_[pod.uid], *first) != *first;
}

}  // namespace berth::k8shim
