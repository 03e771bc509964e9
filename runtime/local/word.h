// Eight bytes of text at once, in an integer whose lowest byte is the first.
//
// A function that finds bytes "marks" them: it sets their top bits, and no others.
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

static inline uint64_t word_load(const char *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

// Marks the bytes that are at least `least`, which is 1 to 128.
static inline uint64_t word_find_from(uint64_t word, uint8_t least) {
    return (((word & EACH_BYTE(0x7f)) + EACH_BYTE(0x80 - least)) | word) & EACH_BYTE(0x80);
}

static inline uint64_t word_find(uint64_t word, char byte) {
    return word_find_from(word ^ EACH_BYTE(byte), 1) ^ EACH_BYTE(0x80);
}

// The values of `length` digits, from 0 to 8, padded in front with zeroes. Any other character gives a byte
// above 9. Eight bytes are read whatever the length.
static inline uint64_t word_digits(const char *bytes, size_t length) {
    unsigned half = 32 - 4 * (unsigned)length;
    return (word_load(bytes) ^ EACH_BYTE('0')) << half << half;
}

// The number that eight such digits spell.
static inline uint64_t word_number(uint64_t digits) {
    uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return fours * (UINT64_C(10000) << 32 | 1) >> 32;
}
