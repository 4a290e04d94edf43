#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "k8shim/client/reflector.h"
#include "k8shim/translate/json.h"
#include "k8shim/volumes/read.h"

// The watch of a kind that the shim cannot do without. It hands over each list whole, and can keep everything back.
namespace berth::k8shim {

class AnyWatch : public ObjectConsumer {
 public:
  [[nodiscard]] virtual bool synced() const = 0;
  [[nodiscard]] virtual absl::string_view problem() const = 0;
  virtual void Withhold() = 0;
  virtual void Release() = 0;
};

// One kind of object, kept as `Item`.
template <typename Item>
class Watch final : public AnyWatch {
 public:
  struct Handlers {
    // Nothing for an object that is of no interest, which then counts as removed.
    std::function<std::optional<Item>(Json)> read;
    std::function<void(Item)> set;
    std::function<void(Json metadata)> remove;
    std::function<void(std::vector<Item>)> replace;
    std::function<void()> listing_changed = [] {};
    std::function<void()> failed = [] {};
  };

  void Start(EventLoop& loop, ApiClient& api, ReflectorOptions options, Handlers handlers) {
    handlers_ = std::move(handlers);
    reflector_ = Reflector::Start(loop, api, std::move(options), *this);
  }

  [[nodiscard]] bool listing() const { return listing_; }
  [[nodiscard]] bool synced() const override { return reflector_->synced(); }

  [[nodiscard]] absl::string_view problem() const override {
    return reflector_->problem().empty() && listing_ ? "the list is being read" : reflector_->problem();
  }

  [[nodiscard]] Reflector& reflector() const { return *reflector_; }
  [[nodiscard]] size_t withheld_count() const { return withheld_ ? withheld_->size() : 0; }

  void Withhold() override { withheld_.emplace(); }

  void Release() override {
    for (auto& [id, item] : *withheld_) listed_.push_back(std::move(item));
    withheld_.reset();
    if (!listing_) handlers_.replace(std::exchange(listed_, {}));
  }

 private:
  void OnListBegin() override {
    listed_.clear();
    if (withheld_) withheld_->clear();
    listing_ = true;
    handlers_.listing_changed();
  }

  void OnListEnd() override {
    if (!withheld_) handlers_.replace(std::exchange(listed_, {}));
    listing_ = false;
    handlers_.listing_changed();
  }

  void OnObject(const simdjson::dom::element& object) override {
    std::optional<Item> item = handlers_.read(Json(object));
    if (withheld_ && item) {
      withheld_->insert_or_assign(ReadId(Json(object)["metadata"]), *std::move(item));
    } else if (listing_) {
      if (item) listed_.push_back(*std::move(item));
    } else if (item) {
      handlers_.set(*std::move(item));
    } else {
      OnDeleted(object);
    }
  }

  void OnDeleted(const simdjson::dom::element& object) override {
    const Json metadata = Json(object)["metadata"];
    if (withheld_) {
      withheld_->erase(ReadId(metadata));
    } else {
      handlers_.remove(metadata);
    }
  }

  void OnFailure(const ApiResult& /*result*/) override { handlers_.failed(); }

  Handlers handlers_;
  bool listing_ = true;
  std::vector<Item> listed_;
  std::optional<std::map<std::string, Item>> withheld_;
  std::unique_ptr<Reflector> reflector_;
};

}  // namespace berth::k8shim
