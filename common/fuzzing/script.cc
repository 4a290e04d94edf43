#include "common/fuzzing/script.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/check.h"
#include "common/utf8.h"

// Weak, since only libFuzzer has it, and only libFuzzer asks for a change.
extern "C" __attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace berth {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

class Mutator {
 public:
  // The text's quoted strings are reused, so that items come to name each other.
  Mutator(absl::string_view text, uint32_t seed) : parts_(absl::StrSplit(text, '"')), random_(seed) {}

  void Change(Script& script) {
    const auto any = [&] { return script.begin() + Below(script.size()); };
    const uint64_t roll = Below(30);
    if (roll == 0 && script.size() > 1) {
      script.erase(any());
    } else if (roll == 1) {
      const pb::Message& model = **any();
      std::unique_ptr<pb::Message> copy(model.New());
      copy->CopyFrom(model);
      script.insert(any() + Below(2), std::move(copy));
    } else {
      Change(**any());
    }
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }

  int64_t Number() {
    constexpr int64_t kEdges[] = {-1, INT32_MIN, INT32_MAX, UINT32_MAX, INT64_MIN, INT64_MAX, 1'000'000'000, 100};
    return Below(3) > 0 ? Below(6) : kEdges[Below(std::size(kEdges))];
  }

  std::string Text() {
    std::string text(parts_[std::min<size_t>(Below(parts_.size()) | 1, parts_.size() - 1)].substr(0, 600));
    if (Below(8) == 0) return absl::StrCat(Number());
    if (Below(4) > 0) return text;
    const size_t size = text.size();
    text.resize(size + 16);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
    return RepairUtf8(text);
  }

  void Change(pb::Message& message) {
    const pb::Reflection& access = *message.GetReflection();
    const pb::Descriptor& type = *message.GetDescriptor();
    if (type.field_count() == 0) return;
    std::vector<const Field*> set;
    access.ListFields(message, &set);
    const Field* field = !set.empty() && Below(3) > 0 ? set[Below(set.size())] : type.field(Below(type.field_count()));
    const bool many = field->is_repeated();
    const int size = many ? access.FieldSize(message, field) : 0;
    if (Below(20) == 0) return size > 0 ? access.RemoveLast(&message, field) : access.ClearField(&message, field);
    if (field->cpp_type() != Field::CPPTYPE_MESSAGE) return Put(message, field);
    if (!many) return Change(*access.MutableMessage(&message, field));
    if (size > 0 && Below(4) > 0) return Change(*access.MutableRepeatedMessage(&message, field, Below(size)));
    pb::Message& added = *access.AddMessage(&message, field);
    if (size > 0) added.CopyFrom(*access.MutableRepeatedMessage(&message, field, Below(size)));
    for (int changes = Below(4); changes >= 0; --changes) Change(added);
  }

  // Through text, which one call reads for every type. It adds to a repeated field.
  void Put(pb::Message& message, const Field* field) {
    const pb::Reflection& access = *message.GetReflection();
    std::string value = absl::StrCat(Number());
    if (field->cpp_type() == Field::CPPTYPE_STRING) {
      return field->is_repeated() ? access.AddString(&message, field, Text())
                                  : access.SetString(&message, field, Text());
    }
    if (field->cpp_type() == Field::CPPTYPE_BOOL) value = absl::StrCat(Below(2));
    if (field->cpp_type() == Field::CPPTYPE_ENUM) value = absl::StrCat(Below(field->enum_type()->value_count() + 1));
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE && Below(4) == 0) value = Below(2) == 0 ? "nan" : "inf";
    const pb::LogSilencer out_of_range;
    pb::TextFormat::ParseFieldValueFromString(value, field, &message);
  }

  std::vector<absl::string_view> parts_;
  std::mt19937 random_;
};

}  // namespace

Script ReadScript(absl::string_view text) {
  Script script;
  const std::string lines = absl::StrCat("\n", text);
  for (const absl::string_view part : absl::StrSplit(lines, "\n# ", absl::SkipWhitespace())) {
    const std::pair<std::string, std::string> name_and_body = absl::StrSplit(part, absl::MaxSplits('\n', 1));
    const pb::Descriptor* type = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(name_and_body.first);
    Check(type != nullptr, "a script names known messages");
    script.emplace_back(pb::MessageFactory::generated_factory()->GetPrototype(type)->New());
    Check(pb::TextFormat::ParseFromString(name_and_body.second, script.back().get()), "a script's messages parse");
  }
  return script;
}

}  // namespace berth

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  const absl::string_view before(reinterpret_cast<const char*>(data), size);
  berth::Script script = berth::ReadScript(before);
  if (script.empty()) return size;
  berth::Mutator(before, seed).Change(script);
  std::string after;
  for (const auto& message : script) {
    absl::StrAppend(&after, "# ", message->GetTypeName(), "\n", message->ShortDebugString(), "\n");
  }
  if (after.size() > max_size) return size;
  std::ranges::copy(after, data);
  return after.size();
}
