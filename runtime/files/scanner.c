#include "runtime/files/scanner.h"

#include "runtime/files/word.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

// A bit for each byte of a block.
typedef struct Masks {
    uint64_t separators;
    uint64_t quotes;
    uint64_t feeds;
    uint64_t returns;
    uint64_t high;
} Masks;

typedef Masks (*Classify)(const char *block, char separator, char quote);
// Writes the offset of each set bit, and may write up to a block's worth of rubbish after them.
typedef void (*Spread)(uint64_t bits, uint32_t base, uint32_t *out);

// Each bit becomes the parity of those up to it.
INLINE uint64_t running_parity(uint64_t bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

// What all scanners share. It is inlined so that each gets a copy in its own instruction set.
INLINE Scan scan_with(Classify classify, Spread spread, Str text, char separator, char quote,
                      uint32_t *ends) {
    Scan scan = {0};
    uint64_t quoting = quote ? UINT64_MAX : 0;
    uint64_t was_inside = 0; // all ones or none
    uint64_t may_open = 1;
    uint64_t needs_feed = 0;
    uint64_t faults = 0;
    uint64_t high = 0;
    for (size_t base = 0; base < text.length; base += SCAN_BLOCK) {
        Masks masks = classify(text.bytes + base, separator, quote);
        uint64_t quotes = masks.quotes & quoting;
        uint64_t inside = running_parity(quotes) ^ was_inside;
        uint64_t breaks = (masks.separators | masks.feeds) & ~inside;
        uint64_t returns = masks.returns & ~inside;
        faults |= quotes & inside & ~((breaks | quotes) << 1 | may_open);
        faults |= (returns << 1 | needs_feed) & ~masks.feeds;
        was_inside = 0 - (inside >> 63);
        may_open = (breaks | quotes) >> 63;
        needs_feed = returns >> 63;
        high |= masks.high;
        spread(breaks, (uint32_t)base, ends + scan.fields);
        scan.fields += (size_t)__builtin_popcountll(breaks);
        scan.lines += (size_t)__builtin_popcountll(breaks & masks.feeds);
    }
    scan.irregular = faults || was_inside || needs_feed;
    scan.ascii = !high;
    return scan;
}

// The top bit of each byte, gathered into one byte.
static inline uint64_t gather_marks(uint64_t marks) {
    return (marks >> 7) * 0x0102040810204080 >> 56;
}

static inline Masks classify_portable(const char *block, char separator, char quote) {
    Masks masks = {0};
    for (int at = 0; at < SCAN_BLOCK; at += 8) {
        uint64_t word = word_load(block + at);
        masks.separators |= gather_marks(word_find(word, separator)) << at;
        masks.quotes |= gather_marks(word_find(word, quote)) << at;
        masks.feeds |= gather_marks(word_find(word, '\n')) << at;
        masks.returns |= gather_marks(word_find(word, '\r')) << at;
        masks.high |= gather_marks(word & EACH_BYTE(0x80)) << at;
    }
    return masks;
}

static inline void spread_portable(uint64_t bits, uint32_t base, uint32_t *out) {
    for (; bits; bits &= bits - 1)
        *out++ = base + (uint32_t)__builtin_ctzll(bits);
}

Scan scan_portable(Str text, char separator, char quote, uint32_t *ends) {
    return scan_with(classify_portable, spread_portable, text, separator, quote, ends);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

AVX2 static inline uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

AVX2 static inline uint64_t find_avx2(__m256i low, __m256i high, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return top_bits(_mm256_cmpeq_epi8(low, wanted), _mm256_cmpeq_epi8(high, wanted));
}

AVX2 static inline Masks classify_avx2(const char *block, char separator, char quote) {
    __m256i low = _mm256_loadu_si256((const __m256i *)block);
    __m256i high = _mm256_loadu_si256((const __m256i *)(block + 32));
    return (Masks){find_avx2(low, high, separator), find_avx2(low, high, quote), find_avx2(low, high, '\n'),
                   find_avx2(low, high, '\r'), top_bits(low, high)};
}

// A fixed number at a time, since a branch for each bit would often be mispredicted.
AVX2 static inline void spread_avx2(uint64_t bits, uint32_t base, uint32_t *out) {
    do {
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            *(volatile uint32_t *)out++ = base + (uint32_t)_tzcnt_u64(bits); // vectorising this is slower
            bits = _blsr_u64(bits);
        }
    } while (bits);
}

AVX2 static Scan scan_avx2(Str text, char separator, char quote, uint32_t *ends) {
    return scan_with(classify_avx2, spread_avx2, text, separator, quote, ends);
}
#endif

Scanner scanner_choose(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return scan_avx2;
#endif
    return scan_portable;
}
