#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

// Sums of requests by node name, too wide to overflow. Not thread-safe.
class Ledger {
 public:
  struct Excess {
    std::string resource;
    __int128 used = 0;
    int64_t limit = 0;
  };

  void Add(const std::string& node, const Resources& request) { Change(node, request, 1); }
  void Subtract(const std::string& node, const Resources& request) { Change(node, request, -1); }
  [[nodiscard]] __int128 Used(absl::string_view node, absl::string_view resource) const;
  // A resource of which the node has less than is used, if there is one.
  [[nodiscard]] std::optional<Excess> FindExcess(absl::string_view node, const Resources& allocatable) const;

 private:
  void Change(const std::string& node, const Resources& request, int sign);

  absl::flat_hash_map<std::string, std::vector<std::pair<std::string, __int128>>> nodes_;
};

}  // namespace berth::k8shim
