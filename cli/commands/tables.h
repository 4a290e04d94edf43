#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "cli/views.h"

// What several commands' tables share.
namespace berth::cli {

inline constexpr Flag kResourceFlag = {"resource", 0, "NAME", "Give this resource a column. May be repeated."};

// The resources that get a column: those of --resource, or else cpu, memory and the first few extended resources that
// any of `fields` names in any item.
std::vector<std::string> ChooseResources(const Arguments& arguments, const std::vector<Json>& items,
                                         std::initializer_list<absl::string_view> fields);

// `before`, the resources in capitals, and `after`.
std::vector<std::string> Headings(std::vector<std::string> before, const std::vector<std::string>& resources,
                                  std::initializer_list<absl::string_view> after);

// A pod's state in the view, in the words for people.
std::string PodState(Json pod, bool dry_run);

Table PodTable(const std::vector<Json>& pods, Format format, bool dry_run);

}  // namespace berth::cli
