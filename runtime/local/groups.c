#include "runtime/local/groups.h"

#include "runtime/local/sort.h"

enum {
    GROUP_OVERHEAD = 64 // bytes in the hash table, and for the number of the first row
};

typedef struct Aggregate {
    FoldInputs inputs;
    Folding folding;
    char *states; // one for each group
    // A fold with keys keeps its rows until all have come.
    Table kept_args;
    Table kept_keys;
    VECTOR(size_t) kept_groups;
} Aggregate;

static void reserve_states(Groups *groups, size_t count) {
    size_t capacity = count <= groups->capacity ? groups->capacity : groups->count + count;
    for (size_t i = 0; count > groups->count && i < groups->aggregates.count; i++) {
        Aggregate *aggregate = &groups->aggregates.items[i];
        size_t size = aggregate->folding.kernel->size;
        if (capacity > groups->capacity)
            aggregate->states =
                arena_resize(groups->arena, aggregate->states, groups->count * size, capacity * size);
        memset(aggregate->states + groups->count * size, 0, (count - groups->count) * size);
    }
    groups->count = count;
    groups->capacity = capacity;
}

Groups *groups_new(Context *context, Arena *arena, Folds folds, bool has_keys) {
    Arena *own = arena_open_child(arena);
    Groups *groups = NEW(own, Groups);
    *groups = (Groups){context, own, arena_open_child(own), has_keys, {own}, {TYPE_INT}};
    for (size_t i = 0; i < folds.count; i++) {
        Folding folding = folding_new(context, own, groups->scratch, folds.items[i].expr);
        folding.borrows = folds.items[i].keys.count > 0;
        PUSH(own, groups->aggregates, (Aggregate){folds.items[i], folding});
    }
    reserve_states(groups, !has_keys);
    return groups;
}

const size_t *groups_admit(Groups *groups, const Piece *piece, const size_t *rows, size_t count) {
    if (!groups->has_keys)
        return NEW_ARRAY(groups->scratch, size_t, count);
    const size_t *numbers = keys_add(&groups->keys, groups->scratch, &piece->keys, rows, count);
    size_t added = groups->keys.keys.length - groups->count;
    size_t *fresh = NEW_ARRAY(groups->scratch, size_t, added);
    for (size_t i = 0, found = 0, known = groups->count; found < added; i++) {
        fresh[found] = rows[i];
        found += numbers[i] == known + found;
    }
    cells_append(groups->arena, &groups->firsts, &piece->rows.columns[piece->rows.width - 1], fresh, added);
    reserve_states(groups, groups->keys.keys.length);
    return numbers;
}

// Leaves out of `feed` the rows that do not count.
static Feed narrow_feed(Arena *scratch, Feed feed, const uint8_t *counted) {
    size_t *rows = NEW_ARRAY(scratch, size_t, feed.count);
    size_t *groups = NEW_ARRAY(scratch, size_t, feed.count);
    size_t count = 0;
    for (size_t i = 0; i < feed.count; i++) {
        size_t row = feed.rows[i];
        rows[count] = row;
        groups[count] = feed.groups[i];
        count += counted[row];
    }
    return (Feed){feed.args, rows, groups, count};
}

static void keep_rows(Groups *groups, Aggregate *aggregate, const Table *args, const Table *keys, Feed feed) {
    batch_append(groups->arena, &aggregate->kept_args, args, feed.rows, feed.count);
    batch_append(groups->arena, &aggregate->kept_keys, keys, feed.rows, feed.count);
    RESERVE(groups->arena, aggregate->kept_groups, feed.count);
    for (size_t i = 0; i < feed.count; i++)
        aggregate->kept_groups.items[aggregate->kept_groups.count++] = feed.groups[i];
}

void groups_feed(Groups *groups, const Table *table, const size_t *rows, const size_t *numbers,
                 size_t count) {
    Arena *scratch = arena_open_child(groups->scratch);
    for (size_t i = 0; count && i < groups->aggregates.count; i++) {
        Aggregate *aggregate = &groups->aggregates.items[i];
        aggregate->folding.scratch = scratch;
        Table args = batch_pick(scratch, table, aggregate->inputs.args);
        Feed feed = {args.columns, rows, numbers, count};
        const uint8_t *counted = fold_counted(scratch, &aggregate->inputs, table);
        if (counted)
            feed = narrow_feed(scratch, feed, counted);
        Table keys = batch_pick(scratch, table, aggregate->inputs.keys);
        if (keys.width)
            keep_rows(groups, aggregate, &args, &keys, feed);
        else
            aggregate->folding.kernel->add(&aggregate->folding, aggregate->states, feed);
        arena_rewind(scratch);
    }
}

static bool feed_kept_rows(Groups *groups, Aggregate *aggregate) {
    Folding *folding = &aggregate->folding;
    size_t count = aggregate->kept_groups.count;
    const size_t *rows = sort_rows(groups->context, groups->scratch, 1, folding->fold->order,
                                   aggregate->kept_keys.columns, count);
    if (!rows)
        return false;
    size_t *numbers = NEW_ARRAY(groups->scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = aggregate->kept_groups.items[rows[i]];
    folding->scratch = groups->arena;
    folding->kernel->add(folding, aggregate->states,
                         (Feed){aggregate->kept_args.columns, rows, numbers, count});
    return true;
}

bool groups_finish(Groups *groups, Table *results) {
    keys_drop_index(&groups->keys);
    const Table *keys = &groups->keys.keys;
    *results = batch_new(groups->arena, keys->width + groups->aggregates.count + 1, groups->count);
    Column *column = results->columns;
    for (size_t i = 0; i < keys->width; i++)
        *column++ = keys->columns[i];
    for (size_t i = 0; i < groups->aggregates.count; i++, column++) {
        Aggregate *aggregate = &groups->aggregates.items[i];
        const FoldKernel *kernel = aggregate->folding.kernel;
        arena_free(groups->scratch);
        if (!context_may_continue(groups->context) ||
            (aggregate->kept_groups.count && !feed_kept_rows(groups, aggregate)))
            return false;
        *column = cells_with_room(groups->arena, aggregate->folding.type, groups->count);
        for (size_t group = 0; group < groups->count; group++)
            cells_push(groups->arena, column,
                       kernel->result(&aggregate->folding, aggregate->states + group * kernel->size));
        arena_resize(groups->arena, aggregate->states, groups->count * kernel->size, 0);
    }
    *column = groups->firsts;
    return !context_failed(groups->context);
}

void groups_drop(Groups *groups) {
    arena_close_child(groups->arena);
}

// Each step of a sum of decimals leaves its digits behind, and each list that is picked its items.
bool folds_keep_rows(Folds folds) {
    for (size_t i = 0; i < folds.count; i++) {
        const Expr *expr = folds.items[i].expr;
        if (folds.items[i].keys.count || fold_kernel_of(expr->fold->kind)->grows ||
            expr->type == TYPE_DECIMAL || type_is_list(expr->type))
            return true;
    }
    return false;
}

size_t folds_group_size(Folds folds) {
    size_t size = GROUP_OVERHEAD;
    for (size_t i = 0; i < folds.count; i++)
        size += folding_new(NULL, NULL, NULL, folds.items[i].expr).kernel->size + sizeof(int64_t);
    return size;
}
