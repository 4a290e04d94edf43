#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"

// Reading the core's views, which docs/views.md describes.
namespace berth::cli {

// Those with an empty value are not sent.
using Parameters = std::vector<std::pair<std::string, std::string>>;

// An answer, which owns every Json that is read from it.
class Answer {
 public:
  explicit Answer(absl::string_view text) : document_(std::make_shared<JsonDocument>(text)) {}
  [[nodiscard]] Json root() const { return document_->root(); }
  Json operator[](absl::string_view key) const { return root()[key]; }

 private:
  std::shared_ptr<const JsonDocument> document_;
};

absl::StatusOr<Answer> GetView(Connection& connection, absl::string_view view, Parameters parameters = {});

// The items of several answers.
struct Listing {
  std::vector<Answer> pages;
  std::vector<Json> items;

  // A JSON array.
  [[nodiscard]] std::string Literal() const;
};

absl::StatusOr<Listing> ListView(Connection& connection, absl::string_view view, const Parameters& parameters);

// Prints {"items": [...]}.
void PrintItems(const Listing& listing, Format format);

// Reads the overview, and says on standard error if it is not that of a cluster which Berth now schedules.
absl::StatusOr<Answer> CheckOverview(Connection& connection);

// Empty with -A.
absl::StatusOr<std::string> ChosenNamespace(const Invocation& call);

struct Name {
  std::string space;
  std::string name;

  [[nodiscard]] std::string ToString() const { return space.empty() ? name : space + "/" + name; }
};
// Reads NAME, pod/NAME or NAMESPACE/NAME.
absl::StatusOr<Name> ReadPodName(Connection& connection, absl::string_view operand);

// Of Unix milliseconds. Empty if there are none.
std::string AgeSince(Json time);
std::string Timestamp(Json time);

// "Label:   value" lines, as kubectl describe's, without those that have no value.
void PrintFields(const std::vector<std::pair<absl::string_view, std::string>>& fields);

}  // namespace berth::cli
