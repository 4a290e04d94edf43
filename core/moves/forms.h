// Asks the rules about work that is not waiting in the backlog.
#pragma once

#include <optional>
#include <vector>

#include "core/gang/rehearsal.h"
#include "core/model/refusal.h"

namespace berth {

// Holds the variants of some work, by which the rules know it. No shape may be acquired between two calls of Add.
class Forms {
 public:
  explicit Forms(const Scene& scene) : scene_(scene) {}
  Forms(const Forms&) = delete;
  Forms& operator=(const Forms&) = delete;
  ~Forms();

  Place Add(ShapeId shape, IdentityId identity);
  Place AddLike(TaskId task) { return Add(scene_.state.tasks[task].shape, scene_.state.tasks[task].identity); }
  const Place& operator[](size_t position) const { return places_[position]; }

 private:
  Scene scene_;
  std::vector<Place> places_;
};

// None if it is not declared.
[[nodiscard]] NodeId FindDeclared(const State& state, const std::string& node);

// The rules about other tasks that more tasks cannot come to satisfy, and those that they can.
[[nodiscard]] std::optional<Objection> CheckRivals(const State& state, const Shape& variant, NodeId node);
[[nodiscard]] std::optional<Objection> CheckCompany(const State& state, const Shape& variant, NodeId node);
[[nodiscard]] bool NeedsCompany(const Shape& variant);

// The first rule by which the node refuses the variant now, room included. `node` may be none.
[[nodiscard]] std::optional<Refusal> CheckNode(const Scene& scene, ShapeId variant, NodeId node);
// The same for a copy of `source`, which may be none. If they overlap, only its room and its tokens count against that.
[[nodiscard]] std::optional<Refusal> CheckCopy(const Scene& scene, ShapeId variant, NodeId node, TaskId source,
                                               bool overlaps);

// The best node for a copy of the allocation, other than its own. None if there is none.
[[nodiscard]] NodeId FindElsewhere(const Scene& scene, ShapeId variant, TaskId source, bool overlaps);

struct Arrival {
  Place place;
  NodeId node;
};

// Which of them can be placed one after another, in some order. `first_refusal` is set if not all can.
[[nodiscard]] std::vector<bool> FitTogether(const Scene& scene, const std::vector<Arrival>& arrivals,
                                            std::optional<Refusal>& first_refusal);

}  // namespace berth
