#pragma once

#include <string>

namespace berth {

// What one request proves its identity with. Any part may be empty. Never log it.
struct Credentials {
  std::string authorization;  // The header's value.
  std::string certificate_pem;
  std::string key_pem;

  friend bool operator==(const Credentials&, const Credentials&) = default;
};

}  // namespace berth
