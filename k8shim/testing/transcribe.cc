// transcribe pod|node [FILE] prints what the shim makes of an object in protobuf. Without a file it prints the path of
// every field that the shim would keep.
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "k8shim/client/wire_json.h"
#include "k8shim/client/wire_values.h"
#include "k8shim/translate/schemas.h"

namespace berth::wire {
namespace {

void PrintPaths(Schema schema, const std::string& parent) {
  for (const Field& field : schema) {
    const std::string path = field.type == Field::Type::kInline ? parent : absl::StrCat(parent, "/", field.name);
    if (field.fields.empty()) std::cout << path << "\n";
    PrintPaths(field.fields, path);
  }
}

bool PrintObject(Schema schema, const char* file) {
  std::ostringstream read;
  read << std::ifstream(file).rdbuf();
  const std::string bytes = read.str();
  const std::optional<absl::string_view> object = Unwrap(bytes);
  JsonWriter json;
  if (!object || !WriteAsJson(*object, schema, json)) return false;
  std::cout << json.Take() << "\n";
  return true;
}

}  // namespace
}  // namespace berth::wire

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const auto schema = absl::string_view(argv[1]) == "pod" ? berth::k8shim::PodSchema() : berth::k8shim::NodeSchema();
  if (argc > 2) return berth::wire::PrintObject(schema, argv[2]) ? 0 : 1;
  berth::wire::PrintPaths(schema, "");
  return 0;
}
