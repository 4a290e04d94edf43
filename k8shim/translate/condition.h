#pragma once

#include <memory>
#include <string>
#include <utility>

#include "k8shim/translate/objects.h"

namespace berth::k8shim {

inline std::shared_ptr<const Condition> MakeCondition(std::string reason, std::string message) {
  return std::make_shared<Condition>(Condition{std::move(reason), std::move(message)});
}

}  // namespace berth::k8shim
