// Gives a fuzzer each file in a directory, in an ordinary build.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "common/fuzzing/target.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (const auto& file : std::filesystem::directory_iterator(argv[1])) {
    (void)std::fprintf(stderr, "%s\n", file.path().c_str());
    std::ostringstream input;
    input << std::ifstream(file.path()).rdbuf();
    berth::Fuzz(input.str());
  }
  return 0;
}
