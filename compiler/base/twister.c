#include "compiler/base/twister.h"

#include <stdlib.h>

void twister_seed(Twister *twister, uint32_t seed) {
    *twister = (Twister){{seed}, TWISTER_WORDS, true};
    uint32_t *words = twister->words;
    for (uint32_t i = 1; i < TWISTER_WORDS; i++)
        words[i] = 1812433253U * (words[i - 1] ^ words[i - 1] >> 30) + i;
}

// Stirs the word before `*at` into it, and moves on.
static void stir(uint32_t *words, uint32_t *at, uint32_t factor, uint32_t offset) {
    uint32_t before = words[*at - 1];
    words[*at] = (words[*at] ^ (before ^ before >> 30) * factor) + offset;
    if (++*at == TWISTER_WORDS) {
        words[0] = words[TWISTER_WORDS - 1];
        *at = 1;
    }
}

void twister_seed_wide(Twister *twister, uint64_t seed) {
    twister_seed(twister, 19650218);
    uint32_t at = 1;
    for (uint32_t i = 0; i < TWISTER_WORDS; i++) {
        uint32_t part = seed >> 32 ? i % 2 : 0;
        stir(twister->words, &at, 1664525, (uint32_t)(seed >> 32 * part) + part);
    }
    for (uint32_t i = 1; i < TWISTER_WORDS; i++)
        stir(twister->words, &at, 1566083941, -at);
    twister->words[0] = 1U << 31;
}

static void twist(uint32_t *words) {
    for (size_t i = 0; i < TWISTER_WORDS; i++) {
        uint32_t pair = (words[i] & 1U << 31) | (words[(i + 1) % TWISTER_WORDS] & ~(1U << 31));
        words[i] = words[(i + 397) % TWISTER_WORDS] ^ pair >> 1 ^ (pair & 1 ? 0x9908b0dfU : 0);
    }
}

uint32_t twister_next(Twister *twister) {
    if (!twister->is_seeded)
        twister_seed_wide(twister, (uint64_t)arc4random() << 32 | arc4random());
    if (twister->next == TWISTER_WORDS) {
        twist(twister->words);
        twister->next = 0;
    }
    uint32_t word = twister->words[twister->next++];
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680U;
    word ^= word << 15 & 0xefc60000U;
    return word ^ word >> 18;
}

double twister_real(Twister *twister) {
    uint64_t high = twister_next(twister) >> 5;
    return (double)(high << 26 | twister_next(twister) >> 6) * 0x1p-53;
}
