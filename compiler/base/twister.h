// The Mersenne Twister, which gives a seeded script the numbers that Python's `random` and NumPy's legacy
// functions give it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TWISTER_WORDS = 624
};

// One that is all zeroes seeds itself from the system.
typedef struct Twister {
    uint32_t words[TWISTER_WORDS];
    size_t next;
    bool is_seeded;
    // Normal deviates are made in pairs.
    bool has_spare;
    double spare;
} Twister;

// As NumPy does.
void twister_seed(Twister *twister, uint32_t seed);
// As Python does, by the seed's 32-bit words.
void twister_seed_wide(Twister *twister, uint64_t seed);
uint32_t twister_next(Twister *twister);
// In [0, 1), with 53 bits.
double twister_real(Twister *twister);
