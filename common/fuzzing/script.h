// Inputs that are lists of protobuf messages: each in the text format, after a line such as "# berth.v1.Update".
// Linking this makes libFuzzer change their fields rather than their bytes.
#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <vector>

#include "absl/strings/string_view.h"

namespace berth {

using Script = std::vector<std::unique_ptr<google::protobuf::Message>>;

// Aborts on text that is no script, so that a seed cannot go stale unnoticed.
Script ReadScript(absl::string_view text);

}  // namespace berth
