#pragma once

#include <memory>

#include "core/engine/books.h"

namespace berth {

struct MoveState;

// The part of a partition that places ensembles and moves running work. It is always given the same partition's books.
// A copy is independent.
class Mover {
 public:
  Mover();
  Mover(const Mover& other);
  Mover& operator=(const Mover& other);
  ~Mover();

  // What the snapshot does not repeat is forgotten, and the reserved room is given up meanwhile.
  void BeginSnapshot(Books& books);
  void EndSnapshot(Books& books);
  // After the rest of the batch.
  void Apply(Books& books, MoveInputs inputs);

  // Hands reserved room to those that it is for, and takes the next steps of plans. Call before placing anything else.
  void Settle(Books& books, Effort& effort);
  // One slice of solving, and of looking for work that should move. `is_quiet` says that no ask can be placed.
  void Search(Books& books, bool is_quiet, Effort& effort);
  void RestartSearches();
  [[nodiscard]] bool HasWork(const Books& books) const;
  [[nodiscard]] Nanos NextDeadline() const;

  [[nodiscard]] const MoveState& state() const { return *state_; }

 private:
  friend struct Reflection;

  std::unique_ptr<MoveState> state_;
};

}  // namespace berth
