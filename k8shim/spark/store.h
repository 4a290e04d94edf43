#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "common/logging.h"
#include "k8shim/spark/context.h"
#include "k8shim/spark/objects.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim::spark {

// The objects of one optional CRD, by "<namespace>/<name>". Only the watch changes them, and each change asks for
// another look at the object, so a write that commits late or unnoticed is still undone if it is no longer wanted.
template <typename Object>
class Store {
 public:
  struct Options {
    absl::string_view path;
    std::string task;  // As for KeyedWriter.
    std::function<std::optional<Object>(Json)> read;
    // The write that the object needs, if any. `stored` may be null.
    std::function<std::optional<ApiRequest>(const std::string& space, const std::string& name, const Object* stored)>
        compose;
    // The objects can be written from now on.
    std::function<void()> on_available;
  };

  Store(const Context& context, Options options)
      : options_(std::move(options)),
        replaces_palantir_(context.replaces_palantir),
        writer_(context.writes, context.timers, options_.task, std::bind_front(&Store::Compose, this)) {
    context.subscriptions.Add({.path = std::string(options_.path),
                               .set = std::bind_front(&Store::Set, this),
                               .remove = std::bind_front(&Store::Remove, this),
                               .listed = [this](int code, const std::string& problem) {
                                 if (problem.empty() || code == http::kNotFound) SetAvailable(problem.empty());
                               }});
  }

  [[nodiscard]] const Object* Find(const std::string& space, const std::string& name) const {
    const auto object = objects_.find(space + "/" + name);
    return object == objects_.end() ? nullptr : &object->second;
  }
  // Otherwise it may be that of a scheduler which runs beside Berth.
  [[nodiscard]] bool MayDelete(const Object* stored) const {
    return stored != nullptr && (stored->metadata.written_by_berth || replaces_palantir_);
  }
  [[nodiscard]] size_t size() const { return objects_.size(); }

  void Touch(const std::string& space, const std::string& name, absl::Duration delay = kGather) {
    if (available_) writer_.Touch(space + "/" + name, delay);
  }

  // Long enough for the core's status and the pods' watch to agree, and for a burst of changes to need one write.
  static constexpr absl::Duration kGather = absl::Milliseconds(250);

 private:
  bool Set(Json json) {
    std::optional<Object> object = options_.read(json);
    if (!object) return false;
    const std::string key = object->metadata.key();
    objects_.insert_or_assign(key, *std::move(object));
    writer_.Touch(key, kGather);
    return true;
  }

  void Remove(const std::string& key) {
    objects_.erase(key);
    writer_.Touch(key, kGather);
  }

  void SetAvailable(bool available) {
    if (std::exchange(available_, available) || !available) return;
    for (const auto& [key, object] : objects_) writer_.Touch(key, kGather);
    options_.on_available();
  }

  std::optional<KeyedWriter::Write> Compose(const std::string& key) {
    if (!available_) return std::nullopt;
    const std::string space = key.substr(0, key.find('/'));
    const std::string name = key.substr(space.size() + 1);
    std::optional<ApiRequest> request = options_.compose(space, name, Find(space, name));
    if (!request) return std::nullopt;
    const auto settled = [this, key](const ApiResult& result) {
      // As for a name that no object may have. Trying again would not help.
      if (result.code == http::kInvalid) LogWarning("cannot %s (%s): %s", options_.task, key, result.ToString());
      return result.ok() || result.code == http::kInvalid;
    };
    return KeyedWriter::Write{*std::move(request), settled};
  }

  const Options options_;
  const bool replaces_palantir_;
  KeyedWriter writer_;
  absl::flat_hash_map<std::string, Object> objects_;
  bool available_ = false;
};

}  // namespace berth::k8shim::spark
