#include <string>
#include <vector>

#include "common/check.h"
#include "common/fuzzing/target.h"
#include "k8shim/client/answer_readers.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/schemas.h"

namespace berth {
namespace {

constexpr size_t kLimit = 4096;

std::vector<std::string> Read(AnswerReader::Body body, absl::string_view input, size_t piece) {
  std::vector<std::string> heard;
  AnswerReader reader(body, k8shim::PodSchema(), kLimit, [&](absl::string_view json, absl::string_view problem) {
    heard.emplace_back(json);
    heard.emplace_back(problem);
  });
  for (size_t at = 0; at < input.size(); at += piece) reader.Feed(input.substr(at, piece));
  heard.push_back(reader.Envelope());
  return heard;
}

}  // namespace

void Fuzz(absl::string_view input) {
  if (input.empty()) return;
  const bool is_list = input.front() == 'k';
  if (!is_list && input.front() != '\0') return;
  const auto body = is_list ? AnswerReader::Body::kList : AnswerReader::Body::kWatch;
  const std::vector<std::string> heard = Read(body, input, input.size());
  for (const size_t piece : {1, 7}) Check(Read(body, input, piece) == heard, "pieces change nothing");
  for (size_t i = 0; i + 1 < heard.size(); i += 2)
    Check(k8shim::JsonDocument(heard[i]).root().is_object(), "any protobuf becomes a JSON object");
}

}  // namespace berth
