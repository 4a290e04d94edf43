#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim::swm {

inline std::string IdOf(absl::string_view space, absl::string_view name) { return absl::StrCat(space, "/", name); }

// What is kept of an object of any kind.
struct Object {
  std::string space;
  std::string name;
  std::string uid;
  std::string version;
  int64_t create_time = 0;  // Unix nanoseconds.
  bool deleting = false;
  std::string ensemble;  // Empty unless the shim made it for one.
  std::string owner;     // The UID of the Application that controls it, or empty.
  // JSON, to compare with what is wanted. The body has its labels, annotations, owners and spec.
  std::string body;
  std::string status;

  [[nodiscard]] std::string id() const { return IdOf(space, name); }
};

// Leaves `body` and `status` empty.
Object ReadMetadata(Json json);
Object ReadObject(Json json);

// A kind is absent if it is not installed, or the shim may not read it.
enum class TableState : uint8_t { kUnknown, kAbsent, kListed };

// The objects of one kind, as its watch has shown them.
template <typename Item>
struct Table {
  std::map<std::string, Item> items;  // By id.
  TableState state = TableState::kUnknown;

  [[nodiscard]] bool listed() const { return state == TableState::kListed; }

  [[nodiscard]] const Item* Find(absl::string_view space, absl::string_view name) const {
    const auto item = items.find(IdOf(space, name));
    return item == items.end() ? nullptr : &item->second;
  }

  [[nodiscard]] std::vector<const Item*> In(const std::string& space) const {
    std::vector<const Item*> found;
    for (auto it = items.lower_bound(space + "/"); it != items.end() && it->second.space == space; ++it) {
      found.push_back(&it->second);
    }
    return found;
  }
};

}  // namespace berth::k8shim::swm
