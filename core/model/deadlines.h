#pragma once

#include <map>
#include <set>
#include <utility>

#include "core/model/nanos.h"

namespace berth {

// At most one deadline for each id. They are data, so that the engine needs no timer.
template <typename IdType>
class Deadlines {
 public:
  void Set(IdType id, Nanos time) {
    Cancel(id);
    times_.emplace(id, time);
    order_.emplace(time, id);
  }

  void SetUnlessSooner(IdType id, Nanos time) {
    if (const auto found = times_.find(id); found == times_.end() || found->second > time) Set(id, time);
  }

  // Does nothing if the id has none.
  void Cancel(IdType id) {
    const auto found = times_.find(id);
    if (found == times_.end()) return;
    order_.erase({found->second, id});
    times_.erase(found);
  }

  // Removes and returns an id whose deadline has come, if there is one.
  IdType PopDue(Nanos now) {
    if (Next() > now) return {};
    const IdType id = order_.begin()->second;
    Cancel(id);
    return id;
  }

  [[nodiscard]] Nanos Next() const { return order_.empty() ? kNever : order_.begin()->first; }
  [[nodiscard]] const std::set<std::pair<Nanos, IdType>>& soonest_first() const { return order_; }

 private:
  friend struct Reflection;

  std::map<IdType, Nanos> times_;
  std::set<std::pair<Nanos, IdType>> order_;
};

}  // namespace berth
