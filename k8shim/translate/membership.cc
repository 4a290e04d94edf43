#include "k8shim/translate/membership.h"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "k8shim/translate/gang_marks.h"

namespace berth::k8shim {
namespace {

constexpr absl::string_view kUserInfo = "yunikorn.apache.org/user.info";

class Metadata {
 public:
  explicit Metadata(Json metadata) : labels_(metadata["labels"]), annotations_(metadata["annotations"]) {}

  [[nodiscard]] absl::string_view Label(absl::string_view key) const { return labels_[key].Text(); }
  [[nodiscard]] absl::string_view Annotation(absl::string_view key) const { return annotations_[key].Text(); }

  // The first that is not empty. A key's label comes before its annotation.
  [[nodiscard]] absl::string_view First(std::initializer_list<absl::string_view> keys) const {
    for (const absl::string_view key : keys) {
      if (const absl::string_view label = Label(key); !label.empty()) return label;
      if (const absl::string_view annotation = Annotation(key); !annotation.empty()) return annotation;
    }
    return "";
  }

 private:
  Json labels_;
  Json annotations_;
};

std::string ReadId(Json json, const Metadata& metadata, absl::string_view space, absl::string_view gang) {
  absl::string_view id = metadata.First({"berth.dev/app-id", "berth.dev/application", "yunikorn.apache.org/app-id"});
  if (id.empty()) id = metadata.Label("applicationId");
  if (id.empty() && !metadata.Label(kSparkRoleLabel).empty()) id = metadata.Label("spark-app-id");
  if (id.empty()) id = metadata.Label("spark-app-selector");
  if (absl::ConsumeSuffix(&id, "-uniqueautogen")) return absl::StrCat(space, "/", id, "-", json["uid"].Text());
  if (id.empty()) id = gang;
  if (!id.empty()) return absl::StrCat(space, "/", id);
  for (const Json owner : json["ownerReferences"].Items()) {
    if (owner["controller"].Bool()) return absl::StrCat(space, "/", owner["kind"].Text(), "/", owner["name"].Text());
  }
  return absl::StrCat(space, "/Pod/", json["name"].Text());
}

// Returns false unless the list is absent, or holds names only.
bool ReadGroups(Json list, std::vector<std::string>& groups) {
  if (list.present() && !list.is_array()) return false;
  for (const Json group : list.Items()) {
    if (!group.is_string()) return false;
    if (!group.Text().empty()) groups.push_back(group.String());
  }
  return true;
}

void ReadUserInfo(absl::string_view text, Membership& membership) {
  const JsonDocument document(text);
  bool valid = true;
  for (const auto& [key, value] : document.root().Members()) {
    if (absl::EqualsIgnoreCase(key, "user")) membership.user = value.String();
    if (absl::EqualsIgnoreCase(key, "groups")) valid &= ReadGroups(value, membership.groups);
  }
  if (valid && !membership.user.empty()) return;
  membership.user.clear();
  membership.groups.clear();
  membership.warning = absl::StrCat(kUserInfo, R"( is ignored: it must be JSON like {"user":"mira","groups":["ml"]})");
}

void ReadRequested(const Metadata& metadata, Membership& membership) {
  absl::string_view queue = metadata.First({"berth.dev/queue", "yunikorn.apache.org/queue"});
  if (queue.empty()) queue = metadata.Label("queue");
  membership.queue = std::string(queue);
  if (const absl::string_view info = metadata.Annotation(kUserInfo); !info.empty()) ReadUserInfo(info, membership);
  if (membership.user.empty()) membership.user = std::string(metadata.Label("yunikorn.apache.org/username"));
  // One user does not inherit another's groups.
  if (const absl::string_view user = metadata.First({"berth.dev/user"}); !user.empty() && user != membership.user) {
    membership.user = std::string(user);
    membership.groups.clear();
  }
  const absl::string_view groups = metadata.First({"berth.dev/groups"});
  if (groups.empty()) return;
  membership.groups.clear();
  for (const absl::string_view group : absl::StrSplit(groups, ',', absl::SkipWhitespace())) {
    membership.groups.emplace_back(absl::StripAsciiWhitespace(group));
  }
}

void ReadRecord(const Metadata& metadata, Membership& membership) {
  membership.recorded = true;
  membership.queue = std::string(metadata.Annotation(kBoundQueueAnnotation));
  membership.user = std::string(metadata.Annotation(kBoundUserAnnotation));
  membership.originator = std::string(metadata.Annotation(kBoundOriginatorAnnotation));
  const absl::string_view groups = metadata.Annotation(kBoundGroupsAnnotation);
  if (!groups.empty() && !ReadGroups(JsonDocument(groups).root(), membership.groups)) membership.groups.clear();
}

std::string TooLong(absl::string_view what, size_t limit) {
  return absl::StrCat("The ", what, " is longer than ", limit, " bytes.");
}

void KeepWithinLimits(Membership& membership, std::string& problem) {
  if (membership.queue.size() > kMaxQueueBytes) {
    problem = TooLong("queue's name", kMaxQueueBytes);
    membership.queue.clear();
  }
  if (membership.user.size() > kMaxNameBytes) {
    problem = TooLong("user's name", kMaxNameBytes);
    membership.user.clear();
  }
  if (std::erase_if(membership.groups, [](const std::string& group) { return group.size() > kMaxNameBytes; }) > 0) {
    problem = TooLong("name of a group", kMaxNameBytes);
  }
  if (membership.groups.size() > kMaxLabels) {
    problem = absl::StrCat("The user has more than ", kMaxLabels, " groups.");
    membership.groups.resize(kMaxLabels);
  }
}

}  // namespace

Membership ReadMembership(Json metadata, bool bound, absl::string_view gang, std::string& problem) {
  const Metadata keys(metadata);
  const absl::string_view space = metadata["namespace"].Text();
  const absl::string_view recorded = bound ? keys.Annotation(kBoundApplicationAnnotation) : "";
  absl::string_view bare = recorded;
  Membership membership;
  if (absl::ConsumePrefix(&bare, space) && absl::StartsWith(bare, "/") && recorded.size() <= kMaxNameBytes) {
    membership.application = std::string(recorded);
    ReadRecord(keys, membership);
  } else {
    membership.application = ReadId(metadata, keys, space, gang);
    ReadRequested(keys, membership);
  }
  if (membership.application.size() > kMaxNameBytes) {
    problem = TooLong("application id", kMaxNameBytes) + " Set a shorter berth.dev/app-id.";
    membership.application = absl::StrCat(space, "/Pod/", metadata["name"].Text());
  }
  KeepWithinLimits(membership, problem);
  return membership;
}

Consent ReadConsent(Json metadata) {
  const Metadata keys(metadata);
  for (const absl::string_view value :
       {keys.First({"berth.dev/allow-preemption"}), keys.Annotation("yunikorn.apache.org/allow-preemption")}) {
    if (value == "true") return Consent::kGiven;
    if (value == "false") return Consent::kWithheld;
  }
  return Consent::kUnstated;
}

}  // namespace berth::k8shim
