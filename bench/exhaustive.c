// The yardstick for `compare --exhaustive`: (a + b) * a - b on all pairs of halves, twice, with AVX2 and F16C.
// Prints on how many pairs the two differ.
#include <immintrin.h>
#include <stdio.h>

static __m256 rounded(__m256 wide) { return _mm256_cvtph_ps(_mm256_cvtps_ph(wide, _MM_FROUND_TO_NEAREST_INT)); }

static __m256 program(__m256 a, __m256 b) {
  // Keeps the compiler from seeing that both runs compute the same.
  __asm__ volatile("" : "+x"(a), "+x"(b));
  return rounded(_mm256_sub_ps(rounded(_mm256_mul_ps(rounded(_mm256_add_ps(a, b)), a)), b));
}

int main(void) {
  static unsigned short halves[1 << 16];
  for (int bits = 0; bits < 1 << 16; bits++) halves[bits] = bits;
  long differing = 0;
  for (int high = 0; high < 1 << 16; high++) {
    const __m256 b = _mm256_cvtph_ps(_mm_set1_epi16(high));
    __m256i counts = _mm256_setzero_si256();
    for (int low = 0; low < 1 << 16; low += 8) {
      const __m256 a = _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(halves + low)));
      const __m256 before = program(a, b), after = program(a, b);
      const __m256i same = _mm256_cmpeq_epi32(_mm256_castps_si256(before), _mm256_castps_si256(after));
      counts = _mm256_add_epi32(counts, _mm256_add_epi32(same, _mm256_set1_epi32(1)));
    }
    int lanes[8];
    _mm256_storeu_si256((__m256i *)lanes, counts);
    for (int lane = 0; lane < 8; lane++) differing += lanes[lane];
  }
  printf("%ld\n", differing);
}
