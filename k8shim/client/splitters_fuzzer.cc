#include <string>
#include <vector>

#include "common/check.h"
#include "common/fuzzing/target.h"
#include "k8shim/client/json_splitters.h"

namespace berth {
namespace {

template <typename Splitter>
std::vector<std::string> Split(absl::string_view input, size_t piece) {
  constexpr size_t kLimit = 64;
  std::vector<std::string> objects;
  Splitter splitter(kLimit, [&](absl::string_view text, bool whole) {
    Check(text.size() <= kLimit, "an object keeps the limit");
    objects.push_back((whole ? "whole " : "cut ") + std::string(text));
  });
  for (size_t at = 0; at < input.size(); at += piece) splitter.Feed(input.substr(at, piece));
  return objects;
}

}  // namespace

void Fuzz(absl::string_view input) {
  for (const size_t piece : {1, 7}) {
    Check(Split<LineSplitter>(input, piece) == Split<LineSplitter>(input, input.size()), "pieces change no line");
    Check(Split<ListSplitter>(input, piece) == Split<ListSplitter>(input, input.size()), "pieces change no item");
  }
}

}  // namespace berth
