// What computes a function of many rows, as an aggregate or as a window. The kernels are under folds/.
#pragma once

#include "runtime/local/pipeline.h"

// One fold in a plan.
typedef struct Folding {
    Context *context;
    const struct FoldKernel *kernel;
    const Fold *fold;
    Type type;    // of the result
    Arena *arena; // holds whatever states point to
    Arena *scratch;
    bool borrows; // the operands outlive the states, which need not copy their text
    void *shared; // the kernel's own, for all groups
} Folding;

// Rows that count: row `rows[i]` of `args` belongs to the state numbered `groups[i]`.
typedef struct Feed {
    const Column *args;
    const size_t *rows;
    const size_t *groups;
    size_t count;
} Feed;

// The rows `first` up to `end` of a window's input, which is sorted by partition and then by the order.
typedef struct Partition {
    const Column *args;
    const Column *keys;     // of the fold's order
    const uint8_t *counted; // for each row, whether it counts
    size_t first;
    size_t end;
} Partition;

typedef struct FoldKernel {
    // A state is `size` bytes, and all zeroes has seen no row.
    size_t size;
    void (*add)(Folding *folding, void *states, Feed feed);
    // Takes in the state of rows that come later. This is enough to make the fold a window.
    void (*merge)(Folding *folding, void *state, const void *later);
    // May record an error in the context.
    Datum (*result)(Folding *folding, void *state);
    // Otherwise a window needs this, which pushes a result for each row of the partition.
    void (*window)(Folding *folding, const Partition *partition, Column *out);
    bool keeps_missing; // rows with a missing operand count too
    bool grows;         // a state takes more memory with each row
} FoldKernel;

extern const FoldKernel number_folds[FOLD_KIND_COUNT];
extern const FoldKernel value_folds[FOLD_KIND_COUNT];
extern const FoldKernel quantile_folds[FOLD_KIND_COUNT];
extern const FoldKernel sequence_folds[FOLD_KIND_COUNT];
extern const FoldKernel extreme_of_numbers; // takes the place of MIN and MAX

// NULL if no file has one.
const FoldKernel *fold_kernel_of(FoldKind kind);
Folding folding_new(Context *context, Arena *arena, Arena *scratch, const Expr *expr);

// Where the inputs of an AGGREGATE or a WINDOW are among a collector's needs.
typedef struct FoldInputs {
    const Expr *expr;
    Places args;
    Places keys;   // of its order
    size_t filter; // NO_ROW if it has none
} FoldInputs;

// Rows that the fold's filter drops raise no fault. There are no keys unless `needs_keys`.
FoldInputs fold_inputs(Needs *needs, const Expr *expr, bool needs_keys);
// For each row of a table of the needs, whether it counts. NULL if all do.
const uint8_t *fold_counted(Arena *arena, const FoldInputs *inputs, const Table *rows);
// Pushes a result for each row of the partition.
void folding_window(Folding *folding, const Partition *partition, Column *out);

// The rows that a window sees. Neither end ever moves back as the current row moves on.
typedef struct Extent {
    size_t first;
    size_t end;
} Extent;

// Moves `extent`, which starts out empty at the partition's first row, to what `row` sees.
void extent_advance(Extent *extent, Bounds bounds, const Partition *partition, size_t row);
