#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/client/api_message.h"
#include "k8shim/swm/kinds.h"
#include "k8shim/swm/object.h"

namespace berth::k8shim::swm {

// A write that an object needs.
struct Order {
  enum class Purpose : uint8_t { kChange, kStatus, kTrial };

  std::string key;    // An object has one order at a time.
  std::string basis;  // The version of the object that called for it. Empty if there is no object.
  Purpose purpose = Purpose::kChange;
  ApiRequest request;
};

// The path of a kind's objects: all, or those in a namespace.
std::string CollectionPath(const Kind& kind, absl::string_view space = "");
std::string OrderKey(const Kind& kind, absl::string_view space, absl::string_view name);

// The merge patch after which `stored` has all that `wanted` has, and nothing where that has null. Empty if it is so
// already. Members that `wanted` does not mention, such as defaults, do not count.
std::string FindPatch(Json stored, Json wanted);

// Gathers the writes that bring objects into line. A `body` is as in Object, and may have nulls.
class Orders {
 public:
  // Creates or patches the object. Returns true if it needs neither. `stored` may be null.
  bool Align(const Kind& kind, const std::string& space, const std::string& name, const Object* stored,
             const std::string& body);
  void AlignStatus(const Kind& kind, const Object& stored, const std::string& status);
  // Only as it was seen: it may have been bound or orphaned since.
  void Delete(const Kind& kind, const Object& stored);
  // Without waiting for its kubelet.
  void ForceDelete(const Kind& kind, const Object& stored);
  void Add(Order order) { orders_.push_back(std::move(order)); }

  [[nodiscard]] const std::vector<Order>& list() const { return orders_; }
  std::vector<Order> Take() { return std::move(orders_); }

 private:
  void Remove(const Kind& kind, const Object& stored, bool at_once);
  void Patch(const Kind& kind, const Object& stored, Order::Purpose purpose, const std::string& patch);

  std::vector<Order> orders_;
};

// An item of `ownerReferences`, in JSON.
std::string OwnerReference(const Kind& kind, const Object& owner, bool controller = true);

}  // namespace berth::k8shim::swm
