#pragma once

#include "absl/strings/string_view.h"

// Which names a configuration, and a request about one, may use.
namespace berth {

inline constexpr absl::string_view kQueueNameRule = "1 to 64 letters, digits or any of _ : # / @ -";

// One step of a path, so without dots.
bool IsQueueName(absl::string_view name);
// "root", or a path that starts with "root.".
bool IsAbsolutePath(absl::string_view path);

bool IsUserName(absl::string_view name);
bool IsGroupName(absl::string_view name);

// An ACL takes fewer characters.
bool IsAclUserName(absl::string_view name);
bool IsAclGroupName(absl::string_view name);

}  // namespace berth
