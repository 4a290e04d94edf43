#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "k8shim/swm/spec.h"

// Decides which spec each Application of a group runs by.
namespace berth::k8shim::swm {

// What is remembered of an Application.
struct Specs {
  SpecPtr latest;
  SpecPtr accepted;  // Null until its group has let it start.
};

struct Member {
  const Application* application = nullptr;
  Specs* specs = nullptr;
  bool has_pods = false;
  std::optional<Problem> problem;  // What is wrong with its latest spec.
  bool on_trial = false;           // Its latest spec awaits a verdict.
};

// On an edit of an Application that has started.
struct Verdict {
  bool pending = false;
  std::optional<Problem> problem;
};

struct Admission {
  std::string name;  // Of the group, or of the one Application that has none.
  bool grouped = true;
  const Group* group = nullptr;  // Null if it does not exist.
  std::function<Verdict(const Member&)> judge;
};

// Accepts each latest spec that is sound, fits into the group and has every channel's target. The members must be in
// order of age. Returns why those without an accepted spec may not start, or nothing.
std::string Admit(const Admission& admission, std::vector<Member>& members);

}  // namespace berth::k8shim::swm
