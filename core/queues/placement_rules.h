#pragma once

#include <string>
#include <variant>

#include "core/model/refusal.h"
#include "core/model/state.h"

namespace berth {

// The path of the leaf that the configuration's rules and ACLs give the application, which may have to be created, or
// the refusal of the first rule that named a queue. Changes nothing.
[[nodiscard]] std::variant<std::string, Refusal> ChooseQueue(const State& state, const ApplicationSpec& application);

// Whether the rules give the application this queue, or would if it asked for it.
[[nodiscard]] bool RulesLeadTo(const State& state, const ApplicationSpec& application, const std::string& path);

}  // namespace berth
