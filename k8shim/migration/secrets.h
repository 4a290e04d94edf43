#pragma once

#include <optional>
#include <string>

#include "k8shim/migration/context.h"
#include "k8shim/translate/json.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim::migration {

ApiRequest GetSecretRequest(const std::string& space, const std::string& name);
// Empty unless an Application owns it, and it is fit for an HTTP header.
std::string ReadSecret(Json object);

// Creates the Secret that the pods of a live workload need to start. Not thread-safe; the context must outlive it.
class Secrets {
 public:
  explicit Secrets(const Context& context);

  void OnPodChanged(const Pod& pod);

 private:
  std::optional<KeyedWriter::Write> Compose(const std::string& pod_uid);

  const Context& context_;
  KeyedWriter writer_;
};

}  // namespace berth::k8shim::migration
