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

Folding folding_new(Context *context, Arena *arena, Arena *scratch, const Expr *expr) {
    FoldKind kind = expr->fold->kind;
    bool is_number = layout_of(expr->type) == LAYOUT_INTEGER || expr->type == TYPE_FLOAT;
    const FoldKernel *kernel =
        is_number && (kind == FOLD_MIN || kind == FOLD_MAX) ? &extreme_of_numbers : fold_kernel_of(kind);
    return (Folding){context, kernel, expr->fold, expr->type, arena, scratch};
}

FoldInputs fold_inputs(Needs *needs, const Expr *expr, bool needs_keys) {
    const Fold *fold = expr->fold;
    FoldInputs inputs = {expr, .filter = fold->filter ? needs_add(needs, fold->filter, NULL) : NO_ROW};
    inputs.args = needs_add_all(needs, fold->args, fold->filter);
    if (needs_keys)
        inputs.keys = needs_add_order(needs, fold->order, expr->kind == EXPR_WINDOW ? NULL : fold->filter);
    return inputs;
}

const uint8_t *fold_counted(Arena *arena, const FoldInputs *inputs, const Table *rows) {
    const uint8_t *counted = inputs->filter == NO_ROW ? NULL : rows->columns[inputs->filter].booleans;
    if (fold_kernel_of(inputs->expr->fold->kind)->keeps_missing)
        return counted;
    for (size_t i = 0; i < inputs->args.count; i++) {
        const Column *arg = &rows->columns[inputs->args.items[i]];
        if (!arg->validity)
            continue;
        uint8_t *present = cells_present(arena, arg);
        for (size_t row = 0, length = rows->length; counted && row < length; row++)
            present[row] &= counted[row];
        counted = present;
    }
    return counted;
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
            const char *suffix = slider.suffixes + (slider.split - extent.first) * kernel->size;
            // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the split moves only with new suffixes
            state = memcpy(joined, suffix, kernel->size);
            kernel->merge(folding, state, slider.back);
        }
        cells_push(folding->arena, out, kernel->result(folding, state));
    }
}

// Every row sees the whole partition, so one result serves them all.
static void broadcast(Folding *folding, const Partition *partition, Column *out) {
    size_t length = partition->end - partition->first;
    size_t *rows = NEW_ARRAY(folding->arena, size_t, length);
    size_t count = 0;
    for (size_t row = partition->first; row < partition->end; row++) {
        rows[count] = row;
        count += partition->counted[row];
    }
    const size_t *zeroes = NEW_ARRAY(folding->arena, size_t, length);
    void *state = arena_alloc(folding->arena, folding->kernel->size);
    folding->kernel->add(folding, state, (Feed){partition->args, rows, zeroes, count});
    Datum result = folding->kernel->result(folding, state);
    for (size_t i = 0; i < length; i++)
        cells_push(folding->arena, out, result);
}

void folding_window(Folding *folding, const Partition *partition, Column *out) {
    if (folding->kernel->add && folding->fold->bounds.kind == BOUNDS_PARTITION)
        broadcast(folding, partition, out);
    else if (folding->kernel->window)
        folding->kernel->window(folding, partition, out);
    else
        slide(folding, partition, out);
}
