#include "k8shim/client/json_splitters.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace berth {

void ObjectBuffer::Append(absl::string_view part) {
  const absl::string_view kept = part.substr(0, limit_ - text_.size());
  text_.append(kept.data(), kept.size());
  whole_ = whole_ && kept.size() == part.size();
}

void ObjectBuffer::Finish(absl::string_view last_part) {
  if (text_.empty() && last_part.size() <= limit_) {
    sink_(last_part, true);
    return;
  }
  Append(last_part);
  sink_(text_, whole_);
  text_.clear();
  whole_ = true;
}

void LineSplitter::Feed(absl::string_view piece) {
  for (size_t end = piece.find('\n'); end != absl::string_view::npos; end = piece.find('\n')) {
    line_.Finish(piece.substr(0, end));
    piece.remove_prefix(end + 1);
  }
  line_.Append(piece);
}

void ListSplitter::Feed(absl::string_view piece) {
  while (!piece.empty()) piece = item_depth_ > 0 ? FeedItem(piece) : FeedEnvelope(piece);
}

inline bool ListSplitter::IsStructure(char c) {
  if (!in_string_) {
    in_string_ = c == '"';
    return !in_string_;
  }
  in_string_ = escaped_ || c != '"';
  escaped_ = !escaped_ && c == '\\';
  return false;
}

absl::string_view ListSplitter::FeedEnvelope(absl::string_view piece) {
  for (size_t i = 0; i < piece.size(); ++i) {
    const char c = piece[i];
    const bool structure = IsStructure(c);
    if (structure && absl::ascii_isspace(c)) continue;
    if (in_items_ && structure && (c == '{' || c == '[')) {
      item_depth_ = 1;
      item_.Append(piece.substr(i, 1));
      return piece.substr(i + 1);
    }
    if (in_items_ && !(structure && c == ']')) continue;
    if (structure) {
      in_items_ = c == '[' && envelope_depth_ == 1 && absl::EndsWith(envelope_, "\"items\":");
      if (c == '{' || c == '[') ++envelope_depth_;
      if (c == '}' || c == ']') --envelope_depth_;
    }
    if (envelope_.size() < limit_) envelope_ += c;
  }
  return {};
}

absl::string_view ListSplitter::FeedItem(absl::string_view piece) {
  for (size_t i = 0; i < piece.size(); ++i) {
    const char c = piece[i];
    if (!IsStructure(c)) continue;
    if (c == '{' || c == '[') ++item_depth_;
    if ((c == '}' || c == ']') && --item_depth_ == 0) {
      item_.Finish(piece.substr(0, i + 1));
      return piece.substr(i + 1);
    }
  }
  item_.Append(piece);
  return {};
}

}  // namespace berth
