#include "common/fuzzing/target.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  berth::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
