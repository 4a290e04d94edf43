#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace berth::cli {

// Sentences about what an answer leaves out or takes for granted, each once.
class Notes {
 public:
  void Add(std::string sentence) {
    if (std::ranges::find(all_, sentence) == all_.end()) all_.push_back(std::move(sentence));
  }
  [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

 private:
  std::vector<std::string> all_;
};

}  // namespace berth::cli
