#include "k8shim/admission/stamp.h"

#include <array>
#include <set>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "k8shim/admission/patch.h"

namespace berth::k8shim::admission {
namespace {

constexpr absl::string_view kUser = "berth.dev/user";
constexpr absl::string_view kGroups = "berth.dev/groups";
constexpr std::array<absl::string_view, 4> kIdentityKeys = {kUser, kGroups, "yunikorn.apache.org/user.info",
                                                            "yunikorn.apache.org/username"};
constexpr std::array<absl::string_view, 2> kMaps = {"labels", "annotations"};

// A pod, or a template of one.
struct Template {
  std::string path;
  Json json;
};

std::vector<Template> FindTemplates(absl::string_view kind, Json object) {
  const Json spec = object["spec"];
  std::vector<Template> found;
  if (kind == "Pod") {
    found.push_back({"", object});
  } else if (kind == "CronJob") {
    found.push_back({"/spec/jobTemplate/spec/template", spec["jobTemplate"]["spec"]["template"]});
  } else if (kind == "Application") {
    for (const Json workload : spec["workloads"].Items()) {
      found.push_back({absl::StrCat("/spec/workloads/", found.size(), "/template"), workload["template"]});
    }
  } else {
    found.push_back({"/spec/template", spec["template"]});
  }
  std::erase_if(found, [](const Template& it) { return !it.json.is_object(); });
  return found;
}

// A name that would be read back as another is left out. The identity policy computes the same text.
std::string JoinGroups(Json groups) {
  std::vector<absl::string_view> names;
  for (const Json group : groups.Items()) {
    const absl::string_view name = group.Text();
    if (!absl::StrContains(name, ',') && absl::StripAsciiWhitespace(name) == name) names.push_back(name);
  }
  return absl::StrJoin(names, ",");
}

// What the object held before the request.
class Earlier {
 public:
  explicit Earlier(const std::vector<Template>& templates) {
    for (const Template& it : templates) {
      templates_.insert(it.json.Literal());
      for (const absl::string_view map : kMaps) {
        for (const absl::string_view key : kIdentityKeys) {
          if (const Json value = it.json["metadata"][map][key]; value.present()) {
            marks_.emplace(map, key, value.Literal());
          }
        }
      }
    }
  }

  [[nodiscard]] bool HasTemplate(Json json) const { return !templates_.empty() && templates_.contains(json.Literal()); }
  [[nodiscard]] bool HasMark(absl::string_view map, absl::string_view key, Json value) const {
    return value.present() && marks_.contains({map, key, value.Literal()});
  }

 private:
  std::set<std::string> templates_;
  std::set<std::tuple<absl::string_view, absl::string_view, std::string>> marks_;
};

void StampTemplate(const Template& target, const Earlier& earlier, Json sender, Patch& patch) {
  const Json metadata = target.json["metadata"];
  if (!metadata.is_object()) patch.SetEmptyObject(target.path + "/metadata");
  if (!metadata["annotations"].is_object()) patch.SetEmptyObject(target.path + "/metadata/annotations");
  for (const absl::string_view map : kMaps) {
    for (const absl::string_view key : kIdentityKeys) {
      const Json value = metadata[map][key];
      const bool left_over = earlier.HasMark(map, key, value);
      if (value.present() && !left_over) continue;
      const std::string path =
          absl::StrCat(target.path, "/metadata/", map, "/", absl::StrReplaceAll(key, {{"/", "~1"}}));
      if (map == "annotations" && (key == kUser || key == kGroups)) {
        patch.Set(path, key == kUser ? sender["username"].String() : JoinGroups(sender["groups"]));
      } else if (left_over) {
        patch.Remove(path);
      }
    }
  }
}

}  // namespace

std::string Stamp(Json request) {
  const absl::string_view kind = request["kind"]["kind"].Text();
  if (kind == "Pod" && request["operation"].Text() != "CREATE") return "";
  const Earlier earlier(FindTemplates(kind, request["oldObject"]));
  Patch patch;
  for (const Template& it : FindTemplates(kind, request["object"])) {
    // A stamp on a template that is as it was would replace its pods.
    if (!earlier.HasTemplate(it.json)) StampTemplate(it, earlier, request["userInfo"], patch);
  }
  return patch.Take();
}

}  // namespace berth::k8shim::admission
