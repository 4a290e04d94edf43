#pragma once

#include <string>

namespace berth {

// The paths of PEM files for mutual TLS with the core, which are read for each connection. All are empty for plaintext.
struct CoreTls {
  std::string authority;
  std::string certificate;
  std::string key;
};

}  // namespace berth
