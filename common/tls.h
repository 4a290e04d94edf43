#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

struct ssl_st;

namespace berth {

// PEM files.
struct TlsFiles {
  // With neither of these two, the server signs a new certificate itself.
  std::string certificate;
  std::string key;
  // If there are any, a client must show a certificate that one of them has signed.
  std::vector<std::string> client_authorities;
};

// How a server speaks TLS 1.2 and later. Copies share their state. Safe on any thread.
class TlsContext {
 public:
  using Session = std::unique_ptr<ssl_st, void (*)(ssl_st*)>;

  // Errors name the file. New connections follow the files within a second of a change, once they are valid again.
  static absl::StatusOr<TlsContext> Load(const TlsFiles& files);

  // The server's side of a connection, which shakes hands when first read. Null if there is no memory.
  [[nodiscard]] Session Accept(int fd) const;

 private:
  struct State;

  TlsContext() = default;

  std::shared_ptr<State> state_;
};

}  // namespace berth
