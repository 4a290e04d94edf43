#pragma once

#include "core/config/yaml_tree.h"

namespace berth {

struct ConfigDocument {
  YamlTree tree;
};

}  // namespace berth
