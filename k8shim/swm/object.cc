#include "k8shim/swm/object.h"

#include "common/json_writer.h"
#include "k8shim/swm/kinds.h"
#include "k8shim/translate/mobility.h"
#include "k8shim/translate/read.h"

namespace berth::k8shim::swm {

Object ReadMetadata(Json json) {
  const Json metadata = json["metadata"];
  Object object{.space = metadata["namespace"].String(),
                .name = metadata["name"].String(),
                .uid = metadata["uid"].String(),
                .version = metadata["resourceVersion"].String(),
                .create_time = ReadTime(metadata["creationTimestamp"]),
                .deleting = metadata["deletionTimestamp"].present(),
                .ensemble = metadata["annotations"][kEnsembleAnnotation].String()};
  if (!object.ensemble.starts_with(object.space + "/")) object.ensemble.clear();
  for (const Json owner : metadata["ownerReferences"].Items()) {
    if (owner["controller"].Bool() && owner["apiVersion"].Text() == kApiVersion &&
        owner["kind"].Text() == kApplicationKind.name) {
      object.owner = owner["uid"].String();
    }
  }
  return object;
}

Object ReadObject(Json json) {
  Object object = ReadMetadata(json);
  JsonWriter body;
  const auto copy = [&](Json from, absl::string_view key) {
    if (from[key].is_object() || from[key].is_array()) body.Key(key).Raw(from[key].Literal());
  };
  body.BeginObject().Key("metadata").BeginObject();
  for (const char* key : {"annotations", "labels", "ownerReferences"}) copy(json["metadata"], key);
  body.EndObject();
  copy(json, "spec");
  object.body = body.EndObject().Take();
  object.status = json["status"].Literal();
  return object;
}

}  // namespace berth::k8shim::swm
