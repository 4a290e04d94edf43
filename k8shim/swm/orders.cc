#include "k8shim/swm/orders.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/json_writer.h"

namespace berth::k8shim::swm {
namespace {

bool Covers(Json stored, Json wanted) {
  if (wanted.is_object()) {
    const auto is_covered = [&](const auto& member) { return Covers(stored[member.first], member.second); };
    return std::ranges::all_of(wanted.Members(), is_covered);
  }
  if (wanted.is_array()) return std::ranges::equal(stored.Items(), wanted.Items(), Covers);
  if (wanted.is_string()) return stored.Text() == wanted.Text();
  if (stored.Literal() == wanted.Literal()) return true;
  // The server writes 1.0 as 1.
  double left = 0;
  double right = 0;
  return absl::StrContains(wanted.Literal(), '.') && absl::SimpleAtod(stored.Literal(), &left) &&
         absl::SimpleAtod(wanted.Literal(), &right) && left == right;
}

void WritePatch(Json stored, Json wanted, JsonWriter& json) {
  if (!wanted.present()) {
    json.Null();
  } else if (wanted.is_string()) {
    json.String(wanted.Text());
  } else if (!wanted.is_object()) {
    json.Raw(wanted.Literal());
  } else {
    json.BeginObject();
    for (const auto& [key, value] : wanted.Members()) {
      // A schema may require a member, however empty.
      const bool lacking = value.present() && !stored[key].present();
      if (lacking || !Covers(stored[key], value)) WritePatch(stored[key], value, json.Key(key));
    }
    json.EndObject();
  }
}

// Writes the body's members, and leaves its metadata open.
void WriteUpToMetadata(const std::string& body, JsonWriter& json) {
  const JsonDocument document(body);
  for (const auto& [key, value] : document.root().Members()) {
    if (key != "metadata") json.Key(key).Raw(value.Literal());
  }
  json.Key("metadata").BeginObject();
  for (const auto& [key, value] : document.root()["metadata"].Members()) json.Key(key).Raw(value.Literal());
}

std::string PathOf(const Kind& kind, const Object& object) {
  return CollectionPath(kind, object.space) + ApiPath({object.name});
}

}  // namespace

std::string CollectionPath(const Kind& kind, absl::string_view space) {
  return absl::StrCat(absl::StrContains(kind.api_version, '/') ? "/apis/" : "/api/", kind.api_version,
                      space.empty() ? "" : ApiPath({"namespaces", space}), "/", kind.plural);
}

std::string OrderKey(const Kind& kind, absl::string_view space, absl::string_view name) {
  return absl::StrCat(kind.name, " ", space, "/", name);
}

std::string FindPatch(Json stored, Json wanted) {
  if (Covers(stored, wanted)) return "";
  JsonWriter json;
  WritePatch(stored, wanted, json);
  return json.Take();
}

bool Orders::Align(const Kind& kind, const std::string& space, const std::string& name, const Object* stored,
                   const std::string& body) {
  if (stored != nullptr && stored->body == body) return true;
  const std::string patch =
      FindPatch(JsonDocument(stored != nullptr ? stored->body : "").root(), JsonDocument(body).root());
  if (stored != nullptr) {
    if (!patch.empty()) Patch(kind, *stored, Order::Purpose::kChange, patch);
    return patch.empty();
  }
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String(kind.api_version).Key("kind").String(kind.name);
  WriteUpToMetadata(patch, json);
  json.Key("name").String(name).EndObject().EndObject();
  Add({.key = OrderKey(kind, space, name),
       .request = {.verb = Verb::kPost, .path = CollectionPath(kind, space), .body = json.Take()}});
  return false;
}

void Orders::AlignStatus(const Kind& kind, const Object& stored, const std::string& status) {
  if (stored.status == status || stored.deleting) return;
  const std::string patch = FindPatch(JsonDocument(stored.status).root(), JsonDocument(status).root());
  if (!patch.empty()) Patch(kind, stored, Order::Purpose::kStatus, absl::StrCat(R"({"status":)", patch, "}"));
}

void Orders::Delete(const Kind& kind, const Object& stored) {
  if (!stored.deleting) Remove(kind, stored, /*at_once=*/false);
}

void Orders::ForceDelete(const Kind& kind, const Object& stored) { Remove(kind, stored, /*at_once=*/true); }

void Orders::Remove(const Kind& kind, const Object& stored, bool at_once) {
  JsonWriter json;
  json.BeginObject();
  if (at_once) json.Key("gracePeriodSeconds").Int(0);
  json.Key("preconditions").BeginObject().Key("uid").String(stored.uid);
  json.Key("resourceVersion").String(stored.version).EndObject().EndObject();
  Add({.key = OrderKey(kind, stored.space, stored.name),
       .basis = stored.version,
       .request = {.verb = Verb::kDelete, .path = PathOf(kind, stored), .body = json.Take()}});
}

void Orders::Patch(const Kind& kind, const Object& stored, Order::Purpose purpose, const std::string& patch) {
  JsonWriter json;
  WriteUpToMetadata(patch, json.BeginObject());
  // It holds only what differs from that version.
  json.Key("resourceVersion").String(stored.version).EndObject().EndObject();
  Add({.key = OrderKey(kind, stored.space, stored.name),
       .basis = stored.version,
       .purpose = purpose,
       .request = {.verb = Verb::kMergePatch, .path = PathOf(kind, stored), .body = json.Take()}});
}

std::string OwnerReference(const Kind& kind, const Object& owner, bool controller) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String(kind.api_version).Key("controller").Bool(controller);
  json.Key("kind").String(kind.name).Key("name").String(owner.name).Key("uid").String(owner.uid);
  return json.EndObject().Take();
}

}  // namespace berth::k8shim::swm
