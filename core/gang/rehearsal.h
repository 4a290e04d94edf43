#pragma once

#include <vector>

#include "core/gang/lineup.h"

namespace berth {

// Tries members on nodes. It changes the state's own sums, so that every rule holds as it does in real placement, and
// undoes that when it ends. It wakes nothing.
class Rehearsal {
 public:
  Rehearsal(const Scene& scene, ApplicationId application) : scene_(scene), application_(application) {}
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal() { Rewind(0); }

  // The node must be declared.
  void Put(const Place& place, NodeId node);
  // Keeps only the first `size` that were put.
  void Rewind(size_t size);
  [[nodiscard]] size_t size() const { return tasks_.size(); }

 private:
  Scene scene_;
  ApplicationId application_;
  std::vector<TaskId> tasks_;
};

// Whether the node passes every rule of the variant, and has room for it.
[[nodiscard]] bool Fits(const Scene& scene, ShapeId variant, NodeId node, When when = When::kNow);

// While it lasts, the proxies that it is given hold no room and no quota. No task may be edited meanwhile.
class Lift {
 public:
  explicit Lift(const Scene& scene) : scene_(scene) {}
  Lift(const Lift&) = delete;
  Lift& operator=(const Lift&) = delete;
  ~Lift();

  // Ignores none.
  void Add(TaskId proxy);
  // What a waiting gang has reserved.
  void AddHoldOf(GangId gang);
  [[nodiscard]] bool empty() const { return proxies_.empty(); }

 private:
  void Count(TaskId proxy, int sign);

  Scene scene_;
  std::vector<TaskId> proxies_;
};

// While it lasts, the gang's slots satisfy affinity, as they do for its own members only.
class Reveal {
 public:
  Reveal(const Scene& scene, const Gang& gang);
  Reveal(const Reveal&) = delete;
  Reveal& operator=(const Reveal&) = delete;
  ~Reveal();

 private:
  void CountAs(Role role);

  State& state_;
  std::vector<TaskId> slots_;
};

}  // namespace berth
