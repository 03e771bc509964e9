// What all folds share: their operands, the bounds of windows, and sliding a mergeable state along them.
#include "runtime/local/fold.h"

#include <string.h>

const FoldKernel *fold_kernel_of(FoldKind kind) {
    static const FoldKernel *const files[] = {number_folds, value_folds, quantile_folds, sequence_folds};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i][kind].add || files[i][kind].window)
            return &files[i][kind];
    }
    return NULL;
}

Folding folding_open(Program *program, Arena *arena, Arena *scratch, const Expr *expr) {
    const Fold *fold = expr->fold;
    program_add(program, fold->filter);
    program_add_all(program, fold->args);
    program_add_all(program, fold->partition);
    program_add_order(program, fold->order);
    return (Folding){
        program->workspace->context, fold_kernel_of(fold->kind), fold, expr->type, arena, scratch};
}

bool folding_read(const Folding *folding, const Program *program, Column *args, Column *counted) {
    const Fold *fold = folding->fold;
    size_t length = program->length;
    *counted = cells_new(program->arena, TYPE_BOOL, length);
    if (fold->filter) {
        Column filter;
        if (!program_column(program, fold->filter, NULL, &filter))
            return false;
        memcpy(counted->booleans, filter.booleans, length);
    } else {
        memset(counted->booleans, true, length);
    }
    if (!program_columns(program, fold->args, counted, args))
        return false;
    for (size_t i = 0; i < fold->args.count && !folding->kernel->keeps_missing; i++) {
        for (size_t row = 0; args[i].validity && row < length; row++)
            counted->booleans[row] &= !column_is_missing(&args[i], row);
    }
    return true;
}

// Where a row stands on the scale that the bounds are measured in; wide, so that offsets cannot overflow.
static __int128 place_of(Bounds bounds, const Partition *partition, size_t row) {
    return bounds.kind == BOUNDS_RANGE ? partition->keys[0].integers[row] : (int64_t)row;
}

void extent_advance(Extent *extent, Bounds bounds, const Partition *partition, size_t row) {
    bool whole = bounds.kind == BOUNDS_PARTITION;
    __int128 here = place_of(bounds, partition, row);
    if (!whole && bounds.first != UNBOUNDED_BEFORE) {
        while (extent->first < partition->end &&
               place_of(bounds, partition, extent->first) < here + bounds.first)
            extent->first++;
    }
    if (whole || bounds.last == UNBOUNDED_AFTER)
        extent->end = partition->end;
    if (extent->end < extent->first)
        extent->end = extent->first;
    while (extent->end < partition->end && place_of(bounds, partition, extent->end) <= here + bounds.last)
        extent->end++;
}

// A window's state, as a queue made of two stacks. Each row is added at most twice and never subtracted, so
// the cost is linear, and a huge value leaves no rounding error behind when it drops out.
typedef struct Slider {
    Folding *folding;
    const Partition *partition;
    size_t split;
    size_t end;
    char *back;     // the state of rows `split` up to `end`
    char *suffixes; // number `i` is the state of the `i` rows before `split`
    size_t capacity;
} Slider;

static void add_row(const Slider *slider, void *state, size_t row) {
    const size_t only_group = 0;
    if (slider->partition->counted[row])
        slider->folding->kernel->add(slider->folding, state,
                                     (Feed){slider->partition->args, &row, &only_group, 1});
}

static void rebuild_suffixes(Slider *slider, Extent extent) {
    const FoldKernel *kernel = slider->folding->kernel;
    size_t count = extent.end - extent.first;
    if (count >= slider->capacity) {
        slider->capacity = count + 1 + slider->capacity;
        slider->suffixes = arena_array(slider->folding->arena, slider->capacity, kernel->size);
    }
    memset(slider->suffixes, 0, (count + 1) * kernel->size);
    for (size_t i = 1; i <= count; i++) {
        char *suffix = slider->suffixes + i * kernel->size;
        add_row(slider, suffix, extent.end - i);
        kernel->merge(slider->folding, suffix, suffix - kernel->size);
    }
    memset(slider->back, 0, kernel->size);
    slider->split = extent.end;
    slider->end = extent.end;
}

static void slide(Folding *folding, const Partition *partition, Column *out) {
    const FoldKernel *kernel = folding->kernel;
    Slider slider = {folding, partition, partition->first, partition->first,
                     arena_alloc(folding->arena, kernel->size)};
    char *joined = arena_alloc(folding->arena, kernel->size);
    Extent extent = {partition->first, partition->first};
    for (size_t row = partition->first; row < partition->end; row++) {
        if (row % BATCH_ROWS == 0 && !context_may_continue(folding->context))
            return;
        extent_advance(&extent, folding->fold->bounds, partition, row);
        if (extent.first > slider.split)
            rebuild_suffixes(&slider, extent);
        while (slider.end < extent.end)
            add_row(&slider, slider.back, slider.end++);
        char *state = slider.back;
        if (extent.first < slider.split) {
            state =
                memcpy(joined, slider.suffixes + (slider.split - extent.first) * kernel->size, kernel->size);
            kernel->merge(folding, state, slider.back);
        }
        column_append(folding->arena, out, kernel->result(folding, state));
    }
}

void folding_window(Folding *folding, const Partition *partition, Column *out) {
    if (folding->kernel->window)
        folding->kernel->window(folding, partition, out);
    else
        slide(folding, partition, out);
}
