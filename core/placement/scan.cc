#include "core/placement/scan.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cstring>

#include "core/model/node_set.h"

namespace berth {
namespace {

#ifdef __x86_64__
__attribute__((target("avx2"))) uint64_t ScanBlockWithAvx2(const int64_t* values, int64_t needed) {
  const __m256i too_little = _mm256_set1_epi64x(needed - 1);
  uint64_t bits = 0;
#pragma GCC unroll 16
  for (uint32_t i = 0; i < kBlockSize; i += 4) {
    __m256i four;
    std::memcpy(&four, values + i, sizeof four);
    const int enough = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(four, too_little)));
    bits |= static_cast<uint64_t>(enough) << i;
  }
  return bits;
}
#endif

}  // namespace

uint64_t ScanBlockPortably(const int64_t* values, int64_t needed) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < kBlockSize; ++i) bits |= static_cast<uint64_t>(values[i] >= needed) << i;
  return bits;
}

uint64_t ScanBlock(const int64_t* values, int64_t needed) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return ScanBlockWithAvx2(values, needed);
#endif
  return ScanBlockPortably(values, needed);
}

}  // namespace berth
