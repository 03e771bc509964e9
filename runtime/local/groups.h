// Hash aggregation in memory, for one thread at a time. Each group takes its rows in order.
#pragma once

#include "runtime/local/fold.h"

typedef VECTOR(FoldInputs) Folds;

typedef struct Groups {
    Context *context;
    Arena *arena; // its own child, whose size is that of all the groups
    Arena *scratch;
    bool has_keys; // if not, there is exactly one group
    KeyTable keys;
    Column firsts; // for each group, the number of its first row
    VECTOR(struct Aggregate) aggregates;
    size_t count;
    size_t capacity; // of every aggregate's states
} Groups;

// A fold whose inputs have no keys gets its rows in the order that it needs.
Groups *groups_new(Context *context, Arena *arena, Folds folds, bool has_keys);
// Returns the groups of those `rows` of a piece, in the scratch arena. The piece's last column numbers its
// rows.
const size_t *groups_admit(Groups *groups, const Piece *piece, const size_t *rows, size_t count);
// Adds row `rows[i]` of a table of the needs to the group `numbers[i]`.
void groups_feed(Groups *groups, const Table *table, const size_t *rows, const size_t *numbers, size_t count);
// A row for each group: its keys, its results and the number of its first row. It lasts as the groups do.
bool groups_finish(Groups *groups, Table *results);
void groups_drop(Groups *groups);

// Whether memory grows with the rows, and not just with the groups.
bool folds_keep_rows(Folds folds);
// About how many bytes a group takes, beside the cells of its keys.
size_t folds_group_size(Folds folds);
