#include "runtime/files/scanner.h"

#include "runtime/local/word.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

Census census_new(Arena *arena, size_t width) {
    size_t period = (SCAN_BLOCK + width - 1) / width * width;
    return (Census){width, period, arena_array(arena, period / 64 + 2, sizeof(uint64_t[SHAPE_COUNT]))};
}

bool census_has(const Census *census, size_t column, Shape shape) {
    for (size_t bit = column; bit < census->period + SCAN_BLOCK; bit += census->width) {
        if (census->seen[bit / 64][shape] >> bit % 64 & 1)
            return true;
    }
    return false;
}

// What an instruction set must supply. A mask has a bit for each byte of a block.
typedef struct Instructions {
    // The bytes from `first` to `first + more`, which are ASCII unless `more` is 0.
    uint64_t (*find)(const char *block, char first, char more);
    uint64_t (*find_high)(const char *block);
    // Each bit becomes the parity of those up to it.
    uint64_t (*running_parity)(uint64_t bits);
    // The bits where `mask` is set, packed at the low end.
    uint64_t (*extract)(uint64_t bits, uint64_t mask);
    // Writes the offset of each set bit, and may write up to a block's worth of rubbish after them.
    void (*spread)(uint64_t bits, uint32_t base, uint32_t *out);
} Instructions;

// What the census of one block hands to that of the next. All but `field` and `digits` are 0 or 1.
typedef struct Counting {
    size_t field; // the number of the current one, modulo the period
    uint64_t digits;
    uint64_t starts_field;
    uint64_t needs_digit;
    uint64_t has_point;
    uint64_t has_odd;
} Counting;

// A field is a run of ones in `inner`, so adding any `marks` in it carries a one just past its end. A mark
// stays set in the sum only if an earlier one is in the same field.
INLINE uint64_t carry_to_ends(uint64_t marks, uint64_t inner, uint64_t *carry) {
    uint64_t sum = inner + marks + *carry;
    *carry = (marks | (inner & ~sum)) >> 63;
    return sum;
}

// Marks the bytes that follow 16 digits. `earlier` is the digits of the block before.
INLINE uint64_t after_long_runs(uint64_t digits, uint64_t earlier) {
    uint64_t runs = digits & digits << 1;
    runs &= runs << 2;
    runs &= runs << 4;
    runs &= runs << 8;
    int leading = __builtin_ctzll(~digits | UINT64_C(1) << 63);
    return runs << 1 | (uint64_t)(__builtin_clzll(~earlier | 1) + leading >= 16) << leading;
}

// A field ends at its separator, or at the first byte of its line's end.
INLINE void count_block(Instructions with, const char *block, uint64_t breaks, uint64_t ends, Counting *state,
                        const Census *census) {
    uint64_t inner = ~(breaks | ends);
    uint64_t starts = breaks << 1 | state->starts_field;
    uint64_t digits = with.find(block, '0', 9) & inner;
    uint64_t points = with.find(block, '.', 0) & inner;
    uint64_t marks = points | (with.find(block, '-', 0) & inner & starts);
    uint64_t pointed = carry_to_ends(points, inner, &state->has_point);
    uint64_t odd =
        (inner & ~(digits | marks)) | (pointed & points) | ((marks << 1 | state->needs_digit) & ~digits);
    odd |= carry_to_ends(odd & inner, inner, &state->has_odd) |
           (after_long_runs(digits, state->digits) & ~pointed);
    const uint64_t shapes[SHAPE_COUNT] = {starts, pointed, odd};
    uint64_t(*seen)[SHAPE_COUNT] = census->seen + state->field / 64;
#pragma GCC unroll 3
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        uint64_t fields = with.extract(shapes[i], ends);
        seen[0][i] |= fields << state->field % 64;
        seen[1][i] |= fields >> 1 >> ~state->field % 64;
    }
    state->field += (size_t)__builtin_popcountll(ends);
    state->field -= state->field >= census->period ? census->period : 0;
    state->digits = digits;
    state->starts_field = breaks >> 63;
    state->needs_digit = marks >> 63;
}

// What all scanners share. It is inlined so that each gets a copy in its own instruction set.
INLINE Scan scan_blocks(Instructions with, Str text, char separator, char quote, uint32_t *ends,
                        const Census *census) {
    Scan scan = {0};
    Counting counting = {.starts_field = 1};
    uint64_t quoting = quote ? UINT64_MAX : 0;
    uint64_t was_inside = 0; // all ones or none
    uint64_t may_open = 1;
    uint64_t needs_feed = 0;
    uint64_t faults = 0;
    uint64_t high = 0;
    for (size_t base = 0; base < text.length; base += SCAN_BLOCK) {
        const char *block = text.bytes + base;
        uint64_t quotes = with.find(block, quote, 0) & quoting;
        uint64_t inside = with.running_parity(quotes) ^ was_inside;
        uint64_t feeds = with.find(block, '\n', 0) & ~inside;
        uint64_t returns = with.find(block, '\r', 0) & ~inside;
        uint64_t breaks = (with.find(block, separator, 0) & ~inside) | feeds;
        faults |= quotes & inside & ~((breaks | quotes) << 1 | may_open);
        uint64_t returned = returns << 1 | needs_feed;
        faults |= returned & ~feeds;
        was_inside = 0 - (inside >> 63);
        may_open = (breaks | quotes) >> 63;
        needs_feed = returns >> 63;
        high |= with.find_high(block);
        if (census)
            count_block(with, block, breaks, (breaks & ~returned) | returns, &counting, census);
        with.spread(breaks, (uint32_t)base, ends + scan.fields);
        scan.fields += (size_t)__builtin_popcountll(breaks);
        scan.lines += (size_t)__builtin_popcountll(feeds);
    }
    scan.irregular = faults || was_inside || needs_feed;
    scan.ascii = !high;
    return scan;
}

INLINE Scan scan_with(Instructions with, Str text, char separator, char quote, uint32_t *ends,
                      Census *census) {
    if (!census)
        return scan_blocks(with, text, separator, quote, ends, NULL);
    const Census copy = *census; // which no store can alias
    return scan_blocks(with, text, separator, quote, ends, &copy);
}

// The top bit of each byte, gathered into one byte.
static inline uint64_t gather_marks(uint64_t marks) {
    return (marks >> 7) * 0x0102040810204080 >> 56;
}

static inline uint64_t find_portable(const char *block, char first, char more) {
    uint64_t mask = 0;
    for (int at = 0; at < SCAN_BLOCK; at += 8) {
        uint64_t word = word_load(block + at);
        uint64_t marks = more ? word_find_from(word, first) & ~word_find_from(word, first + more + 1)
                              : word_find(word, first);
        mask |= gather_marks(marks) << at;
    }
    return mask;
}

static inline uint64_t find_high_portable(const char *block) {
    uint64_t mask = 0;
    for (int at = 0; at < SCAN_BLOCK; at += 8)
        mask |= gather_marks(word_load(block + at) & EACH_BYTE(0x80)) << at;
    return mask;
}

static inline uint64_t running_parity_portable(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

static inline uint64_t extract_portable(uint64_t bits, uint64_t mask) {
    uint64_t packed = 0;
    for (int count = 0; mask; mask &= mask - 1, count++)
        packed |= (bits >> __builtin_ctzll(mask) & 1) << count;
    return packed;
}

static inline void spread_portable(uint64_t bits, uint32_t base, uint32_t *out) {
    for (; bits; bits &= bits - 1)
        *out++ = base + (uint32_t)__builtin_ctzll(bits);
}

Scan scan_portable(Str text, char separator, char quote, uint32_t *ends, Census *census) {
    Instructions portable = {find_portable, find_high_portable, running_parity_portable, extract_portable,
                             spread_portable};
    return scan_with(portable, text, separator, quote, ends, census);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,pclmul")))
#define AVX512 __attribute__((target("avx512bw,avx512vbmi2,bmi,bmi2,lzcnt,popcnt,pclmul")))

AVX2 static inline uint32_t find_in_half(const char *half, char first, char more) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)half);
    if (!more)
        return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(first)));
    bytes = _mm256_sub_epi8(bytes, _mm256_set1_epi8(first));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(bytes, _mm256_min_epu8(bytes, _mm256_set1_epi8(more))));
}

AVX2 static inline uint64_t find_avx2(const char *block, char first, char more) {
    return find_in_half(block, first, more) | (uint64_t)find_in_half(block + 32, first, more) << 32;
}

AVX2 static inline uint64_t find_high_avx2(const char *block) {
    const __m256i *halves = (const __m256i *)block;
    return (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256(halves)) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256(halves + 1)) << 32;
}

// A product without carries, by all ones.
AVX2 static inline uint64_t running_parity_x86(uint64_t bits) {
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
}

AVX2 static inline uint64_t extract_x86(uint64_t bits, uint64_t mask) {
    return _pext_u64(bits, mask);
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

AVX2 static Scan scan_avx2(Str text, char separator, char quote, uint32_t *ends, Census *census) {
    Instructions avx2 = {find_avx2, find_high_avx2, running_parity_x86, extract_x86, spread_avx2};
    return scan_with(avx2, text, separator, quote, ends, census);
}

AVX512 static inline uint64_t find_avx512(const char *block, char first, char more) {
    __m512i bytes = _mm512_loadu_si512(block);
    if (!more)
        return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(first));
    return _mm512_cmple_epu8_mask(_mm512_sub_epi8(bytes, _mm512_set1_epi8(first)), _mm512_set1_epi8(more));
}

AVX512 static inline uint64_t find_high_avx512(const char *block) {
    return _mm512_movepi8_mask(_mm512_loadu_si512(block));
}

AVX512 static inline void store_offsets(__m128i offsets, uint32_t base, uint32_t *out) {
    _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(offsets), _mm512_set1_epi32((int)base)));
}

AVX512 static inline void spread_avx512(uint64_t bits, uint32_t base, uint32_t *out) {
    const __m512i counting =
        _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                         0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    __m512i offsets = _mm512_maskz_compress_epi8(bits, counting);
    store_offsets(_mm512_castsi512_si128(offsets), base, out);
    store_offsets(_mm512_extracti32x4_epi32(offsets, 1), base, out + 16);
    if (__builtin_popcountll(bits) > 32) {
        store_offsets(_mm512_extracti32x4_epi32(offsets, 2), base, out + 32);
        store_offsets(_mm512_extracti32x4_epi32(offsets, 3), base, out + 48);
    }
}

AVX512 static Scan scan_avx512(Str text, char separator, char quote, uint32_t *ends, Census *census) {
    Instructions avx512 = {find_avx512, find_high_avx512, running_parity_x86, extract_x86, spread_avx512};
    return scan_with(avx512, text, separator, quote, ends, census);
}

const Scanner *scanners_available(void) {
    static const Scanner all[] = {scan_avx512, scan_avx2, scan_portable, NULL};
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("pclmul"))
        return all + 2;
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2") ? all : all + 1;
}

#else

const Scanner *scanners_available(void) {
    static const Scanner all[] = {scan_portable, NULL};
    return all;
}

#endif
