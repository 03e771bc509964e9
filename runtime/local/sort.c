// A radix sort from the most significant digit. Each row stands beside a word of one of its keys, and rows
// that tie on a word go on to the next: the following seven bytes of a text, or else the next key.
#include "runtime/local/sort.h"

#include "runtime/local/pool.h"

#include <stdlib.h>

#define SIGN_BIT (UINT64_C(1) << 63)

enum {
    TEXT_STEP = 7,      // bytes in a word, whose last byte counts them, or is 8 if more follow
    FEW_TO_COMPARE = 6, // so few rows are sorted by comparing their cells
    FEW_TO_COUNT = 40,  // and so few by comparing their words
    MOST_DIGIT_BITS = 11,
    SMALLEST_SHARE = 1 << 14, // of rows, for a thread
    SHARES_PER_THREAD = 8,
};

typedef struct Entry {
    uint64_t word;
    size_t row;
} Entry;

// Entries that are in order among all others, but not yet among themselves.
typedef struct Range {
    size_t first;
    size_t count;
    size_t key;
    size_t offset; // into that key's text
    bool has_words;
} Range;

typedef VECTOR(Range) Ranges;

typedef struct Sorting {
    Job job;
    Order order;
    const Column *keys;
    Entry *entries;
    Entry *spare;
    VECTOR(Ranges) shares;
} Sorting;

// One thread's part in a sort.
typedef struct Agenda {
    const Sorting *sorting;
    Arena *arena;
    Ranges ranges;
} Agenda;

int sort_compare(Order order, const Column *a, size_t a_row, const Column *b, size_t b_row) {
    for (size_t i = 0; i < order.count; i++) {
        bool a_missing = column_is_missing(&a[i], a_row);
        if (a_missing != column_is_missing(&b[i], b_row))
            return a_missing == order.items[i].missing_first ? -1 : 1;
        int result = a_missing ? 0 : cells_compare(&a[i], a_row, &b[i], b_row);
        if (result)
            return (result < 0) != order.items[i].descending ? -1 : 1;
    }
    return 0;
}

static inline uint64_t real_word(double value) {
    double without_negative_zero = value + 0.0;
    uint64_t bits = 0;
    memcpy(&bits, &without_negative_zero, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static inline uint64_t text_word(const Column *column, size_t row, size_t offset) {
    int64_t start = column->offsets[row] + (int64_t)offset;
    size_t rest = (size_t)(column->offsets[row + 1] - start);
    size_t size = rest < TEXT_STEP ? rest : TEXT_STEP;
    uint64_t bytes = 0;
    if (start + (int64_t)sizeof bytes <= column->offsets[column->length]) {
        bytes = word_load(column->bytes + start) & ((UINT64_C(1) << 8 * size) - 1);
    } else {
        for (size_t i = 0; i < size; i++)
            bytes |= (uint64_t)(unsigned char)column->bytes[start + (int64_t)i] << 8 * i;
    }
    return __builtin_bswap64(bytes) | (size + (rest > size));
}

static bool has_words(const Column *column) {
    Layout layout = layout_of(column->type);
    return layout != LAYOUT_NONE && layout != LAYOUT_LIST && column->type != TYPE_DECIMAL;
}

#define LOAD_EACH(formula)                                                                                   \
    for (size_t i = 0; i < count; i++) {                                                                     \
        size_t row = entries[i].row;                                                                         \
        entries[i].word = (formula) ^ flip;                                                                  \
    }

static void load_words(Entry *entries, size_t count, SortKey key, Column column, size_t offset) {
    uint64_t flip = key.descending ? UINT64_MAX : 0;
    Layout layout = layout_of(column.type);
    if (layout == LAYOUT_BOOLEAN) {
        LOAD_EACH(column.booleans[row])
    } else if (layout == LAYOUT_INTEGER) {
        LOAD_EACH((uint64_t)column.integers[row] ^ SIGN_BIT)
    } else if (layout == LAYOUT_REAL) {
        LOAD_EACH(real_word(column.reals[row]))
    } else {
        LOAD_EACH(text_word(&column, row, offset))
    }
}

static Entry *number_entries(Arena *arena, size_t count) {
    Entry *entries = NEW_ARRAY(arena, Entry, count);
    for (size_t row = 0; row < count; row++)
        entries[row].row = row;
    return entries;
}

uint64_t *sort_prefixes(Arena *arena, SortKey key, const Column *column) {
    Entry *entries = number_entries(arena, column->length);
    uint64_t *words = NEW_ARRAY(arena, uint64_t, column->length);
    uint64_t of_missing = key.missing_first ? 0 : UINT64_MAX;
    if (has_words(column))
        load_words(entries, column->length, key, *column, 0);
    for (size_t row = 0; row < column->length; row++)
        words[row] = column_is_missing(column, row) ? of_missing : entries[row].word;
    return words;
}

// The keys that have yet to tell some rows apart.
typedef struct Rest {
    Order order;
    const Column *keys;
} Rest;

static int compare_entries(const void *left, const void *right, void *user) {
    const Rest *rest = user;
    size_t a = ((const Entry *)left)->row;
    size_t b = ((const Entry *)right)->row;
    int order = sort_compare(rest->order, rest->keys, a, rest->keys, b);
    return order ? order : (a > b) - (a < b);
}

#define INSERTION_SORT(entries, count, precedes)                                                             \
    for (size_t next = 1; next < (count); next++) {                                                          \
        Entry moved = (entries)[next];                                                                       \
        size_t at = next;                                                                                    \
        for (; at > 0 && (precedes); at--)                                                                   \
            (entries)[at] = (entries)[at - 1];                                                               \
        (entries)[at] = moved;                                                                               \
    }

// Takes rows that tie on all that comes before the range's key and offset.
static void add_ties(Agenda *agenda, Range range) {
    const Sorting *sorting = agenda->sorting;
    if (range.count < 2 || range.key == sorting->order.count)
        return;
    Entry *entries = sorting->entries + range.first;
    Rest rest = {{sorting->order.items + range.key, sorting->order.count - range.key},
                 sorting->keys + range.key};
    if (range.count <= FEW_TO_COMPARE) {
        INSERTION_SORT(entries, range.count, compare_entries(&moved, &entries[at - 1], &rest) < 0)
    } else if (!has_words(rest.keys)) {
        qsort_r(entries, range.count, sizeof *entries, compare_entries, &rest);
    } else {
        PUSH(agenda->arena, agenda->ranges, range);
    }
}

// Takes a range whose words are in order.
static void find_ties(Agenda *agenda, Range range) {
    const Sorting *sorting = agenda->sorting;
    const Entry *entries = sorting->entries + range.first;
    bool is_text = layout_of(sorting->keys[range.key].type) == LAYOUT_TEXT;
    uint8_t goes_on = sorting->order.items[range.key].descending ? (uint8_t) ~(TEXT_STEP + 1) : TEXT_STEP + 1;
    if (!is_text && range.key + 1 == sorting->order.count)
        return;
    for (size_t first = 0, end = 1; first < range.count; first = end++) {
        while (end < range.count && entries[end].word == entries[first].word)
            end++;
        if (end - first == 1)
            continue;
        if (is_text && (uint8_t)entries[first].word == goes_on)
            add_ties(agenda, (Range){range.first + first, end - first, range.key, range.offset + TEXT_STEP});
        else
            add_ties(agenda, (Range){range.first + first, end - first, range.key + 1});
    }
}

// Moves the rows whose key is missing to their end of the range, and returns the others.
static Range set_missing_aside(Agenda *agenda, Range range) {
    const Sorting *sorting = agenda->sorting;
    const Column *column = &sorting->keys[range.key];
    bool missing_first = sorting->order.items[range.key].missing_first;
    Entry *entries = sorting->entries + range.first;
    Entry *spare = sorting->spare + range.first;
    size_t early = 0;
    for (size_t i = 0; i < range.count; i++) {
        Entry entry = entries[i];
        entries[early] = entry;
        spare[i - early] = entry;
        early += column_is_missing(column, entry.row) == missing_first;
    }
    memcpy(entries + early, spare, (range.count - early) * sizeof *spare);
    Range parts[] = {{range.first, early, range.key}, {range.first + early, range.count - early, range.key}};
    parts[!missing_first].key++;
    add_ties(agenda, parts[!missing_first]);
    return parts[missing_first];
}

static void finish_words(Agenda *agenda, Range range) {
    Entry *entries = agenda->sorting->entries + range.first;
    INSERTION_SORT(entries, range.count, moved.word < entries[at - 1].word)
    find_ties(agenda, range);
}

// Deals the entries out by the highest bits of how far their words are above the `least`.
static void distribute(Agenda *agenda, Range range, uint64_t least, uint64_t spread) {
    Entry *entries = agenda->sorting->entries + range.first;
    Entry *spare = agenda->sorting->spare + range.first;
    int wanted = 64 - __builtin_clzll(range.count);
    int excess = 64 - __builtin_clzll(spread) - (wanted < MOST_DIGIT_BITS ? wanted : MOST_DIGIT_BITS);
    int shift = excess > 0 ? excess : 0;
    size_t digits = (spread >> shift) + 1;
    size_t ends[(1 << MOST_DIGIT_BITS) + 1];
    memset(ends, 0, (digits + 1) * sizeof *ends);
    for (size_t i = 0; i < range.count; i++)
        ends[((entries[i].word - least) >> shift) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < range.count; i++)
        spare[ends[(entries[i].word - least) >> shift]++] = entries[i];
    memcpy(entries, spare, range.count * sizeof *spare);
    if (shift == 0) {
        find_ties(agenda, range);
        return;
    }
    for (size_t digit = 0, first = 0; digit < digits; first = ends[digit++]) {
        Range part = {range.first + first, ends[digit] - first, range.key, range.offset, true};
        if (part.count > FEW_TO_COUNT)
            PUSH(agenda->arena, agenda->ranges, part);
        else if (part.count > 1)
            finish_words(agenda, part);
    }
}

// Takes one step, and puts what remains to be done on the agenda.
static void refine(Agenda *agenda, Range range) {
    const Sorting *sorting = agenda->sorting;
    const Column *column = &sorting->keys[range.key];
    if (!range.has_words && range.offset == 0 && column->validity)
        range = set_missing_aside(agenda, range);
    Entry *entries = sorting->entries + range.first;
    if (!range.has_words)
        load_words(entries, range.count, sorting->order.items[range.key], *column, range.offset);
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < range.count; i++) {
        uint64_t word = entries[i].word;
        is_sorted &= word >= most;
        least = word < least ? word : least;
        most = word > most ? word : most;
    }
    if (is_sorted)
        find_ties(agenda, range);
    else if (range.count <= FEW_TO_COUNT)
        finish_words(agenda, range);
    else
        distribute(agenda, range, least, most - least);
}

static void *sort_share(const Job *job, size_t task, void *state, Arena *lasting, Arena *arena) {
    (void)state;
    (void)lasting;
    const Sorting *sorting = (const Sorting *)job;
    Ranges share = sorting->shares.items[task];
    Agenda agenda = {sorting, arena};
    for (size_t i = 0; i < share.count; i++) {
        refine(&agenda, share.items[i]);
        while (agenda.ranges.count)
            refine(&agenda, agenda.ranges.items[--agenda.ranges.count]);
    }
    return NULL;
}

// Divides large ranges on this thread, and deals the small ones out in shares.
static bool sort_entries(Context *context, Arena *arena, size_t threads, Sorting *sorting, size_t length) {
    size_t even = length / (threads * SHARES_PER_THREAD);
    size_t share = even > SMALLEST_SHARE ? even : SMALLEST_SHARE;
    size_t dealt = share;
    Agenda agenda = {sorting, arena};
    add_ties(&agenda, (Range){0, length});
    while (agenda.ranges.count) {
        Range range = agenda.ranges.items[--agenda.ranges.count];
        if (range.count > share || length <= share) {
            if (!context_may_continue(context))
                return false;
            refine(&agenda, range);
            continue;
        }
        if (dealt >= share) {
            PUSH(arena, sorting->shares, (Ranges){0});
            dealt = 0;
        }
        PUSH(arena, sorting->shares.items[sorting->shares.count - 1], range);
        dealt += range.count;
    }
    sorting->job = (Job){sorting->shares.count, .produce = sort_share};
    return pool_run(context, threads, &sorting->job);
}

size_t *sort_rows(Context *context, Arena *arena, size_t threads, Order order, const Column *keys,
                  size_t length) {
    if (order.count == 0 || length < 2)
        return rows_sequence(arena, 0, length);
    Arena *scratch = arena_open_child(arena);
    Sorting sorting = {
        .order = order, keys, number_entries(scratch, length), NEW_ARRAY(scratch, Entry, length)};
    size_t *rows = NULL;
    if (sort_entries(context, scratch, threads, &sorting, length)) {
        arena_resize(scratch, sorting.spare, length * sizeof(Entry), 0);
        rows = NEW_ARRAY(arena, size_t, length);
        for (size_t i = 0; i < length; i++)
            rows[i] = sorting.entries[i].row;
    }
    arena_close_child(scratch);
    return rows;
}
