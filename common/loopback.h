#pragma once

#include <string>

namespace berth {

// Whether the host is "localhost" or an address of this machine alone. No name is looked up.
[[nodiscard]] bool IsLoopback(const std::string& host);

}  // namespace berth
