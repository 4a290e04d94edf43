#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "common/json_writer.h"

namespace berth::k8shim::admission {

// A JSON Patch (RFC 6902). Paths are JSON Pointers.
class Patch {
 public:
  Patch() { json_.BeginArray(); }

  void Set(absl::string_view path, absl::string_view text) { Begin("add", path).Key("value").String(text).EndObject(); }
  void SetEmptyObject(absl::string_view path) { Begin("add", path).Key("value").Raw("{}").EndObject(); }
  void Remove(absl::string_view path) { Begin("remove", path).EndObject(); }

  // Empty if nothing changes. Call it once.
  [[nodiscard]] std::string Take() { return empty_ ? "" : json_.EndArray().Take(); }

 private:
  JsonWriter& Begin(absl::string_view operation, absl::string_view path) {
    empty_ = false;
    return json_.BeginObject().Key("op").String(operation).Key("path").String(path);
  }

  JsonWriter json_;
  bool empty_ = true;
};

}  // namespace berth::k8shim::admission
