#include "k8shim/conditions/cause.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "berth/v1/scheduler.pb.h"

namespace berth::k8shim {
namespace {

std::string KeyOf(const v1::Refusal& refusal) {
  std::string key = absl::StrCat(refusal.rule());
  // Who is ahead changes as often as a number does.
  if (refusal.rule() == v1::Refusal::ASK_AHEAD) return key;
  for (const std::string* name : {&refusal.subject(), &refusal.queue(), &refusal.user(), &refusal.group()}) {
    absl::StrAppend(&key, " ", name->size(), ":", *name);
  }
  return key;
}

}  // namespace

uint64_t StableHash(const std::string& text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

std::shared_ptr<const Condition> ToCondition(const v1::Waiting& waiting) {
  std::vector<std::string> keys;
  keys.reserve(waiting.refusals().size());
  for (const v1::Refusal& refusal : waiting.refusals()) keys.push_back(KeyOf(refusal));
  std::ranges::sort(keys);
  return std::make_shared<Condition>(Condition{.reason = waiting.needs_node() ? kReasonUnschedulable : kReasonWaiting,
                                               .message = waiting.message(),
                                               .cause = keys.empty() ? 0 : StableHash(absl::StrJoin(keys, ","))});
}

uint64_t FingerprintOf(const Condition& condition) {
  return condition.cause != 0 ? condition.cause : StableHash(condition.message);
}

}  // namespace berth::k8shim
