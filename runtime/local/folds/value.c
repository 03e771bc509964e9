// Folds over values of any type: picking one, counting the distinct ones, or keeping them all.
#include "runtime/local/fold.h"
#include "runtime/local/keys.h"

typedef struct Pick {
    bool made;
    Datum value;
} Pick;

// Whether a later value takes the place of the one that was picked.
static inline bool displaces(FoldKind kind, const Pick *pick, Datum later) {
    if (!pick->made || kind == FOLD_LAST)
        return true;
    if (kind == FOLD_FIRST)
        return false;
    int order = datum_compare(later, pick->value);
    return kind == FOLD_MIN ? order < 0 : order > 0;
}

static void pick_add(Folding *folding, void *states, Feed feed) {
    for (size_t i = 0; i < feed.count; i++) {
        Pick *pick = (Pick *)states + feed.groups[i];
        Datum value = column_get(folding->scratch, feed.args, feed.rows[i]);
        if (displaces(folding->fold->kind, pick, value))
            *pick = (Pick){true, folding->borrows ? value : datum_copy(folding->arena, value)};
    }
}

#define KEEP_EXTREMES(cells, member)                                                                         \
    for (size_t i = 0; i < feed.count; i++) {                                                                \
        Pick *pick = (Pick *)states + feed.groups[i];                                                        \
        const __auto_type value = feed.args->cells[feed.rows[i]];                                            \
        if (!pick->made || (least ? value < pick->value.member : value > pick->value.member))                \
            *pick = (Pick){true, {.type = folding->type, .member = value}};                                  \
    }

static void extreme_add(Folding *folding, void *states, Feed feed) {
    bool least = folding->fold->kind == FOLD_MIN;
    Layout layout = layout_of(folding->type);
    if (layout == LAYOUT_INTEGER) {
        KEEP_EXTREMES(integers, integer)
    } else if (layout == LAYOUT_REAL) {
        KEEP_EXTREMES(reals, real)
    } else {
        pick_add(folding, states, feed);
    }
}

static void pick_merge(Folding *folding, void *state, const void *later) {
    const Pick *other = later;
    if (other->made && displaces(folding->fold->kind, state, other->value))
        *(Pick *)state = *other;
}

static Datum pick_result(Folding *folding, void *state) {
    const Pick *pick = state;
    return pick->made ? pick->value : datum_missing(folding->type);
}

// One table of (group, value) pairs serves all groups.
static void distinct_add(Folding *folding, void *states, Feed feed) {
    if (!folding->shared)
        folding->shared = arena_copy(folding->arena, &(KeyTable){folding->arena}, sizeof(KeyTable));
    KeyTable *seen = folding->shared;
    Column pairs[] = {cells_new(folding->scratch, TYPE_INT, feed.count),
                      cells_gather(folding->scratch, feed.args, feed.rows, feed.count)};
    for (size_t i = 0; i < feed.count; i++)
        pairs[0].integers[i] = (int64_t)feed.groups[i];
    size_t known = seen->keys.length;
    keys_add(seen, folding->scratch, &(Table){pairs, COUNT_OF(pairs), feed.count});
    for (size_t i = known; i < seen->keys.length; i++)
        ((int64_t *)states)[seen->keys.columns[0].integers[i]]++;
}

static Datum distinct_result(Folding *folding, void *state) {
    (void)folding;
    return datum_int(*(int64_t *)state);
}

// The state is a Text, which has no arena until it has seen a row.
static void join_add(Folding *folding, void *states, Feed feed) {
    for (size_t i = 0; i < feed.count; i++) {
        Text *text = (Text *)states + feed.groups[i];
        if (text->arena)
            text_add_str(text, column_text(&feed.args[1], feed.rows[i]));
        text->arena = folding->arena;
        text_add_str(text, column_text(&feed.args[0], feed.rows[i]));
    }
}

static Datum join_result(Folding *folding, void *state) {
    Text *text = state;
    return text->arena ? datum_text(text_str(text)) : datum_missing(folding->type);
}

typedef VECTOR(Datum) Collection;

static void collect_add(Folding *folding, void *states, Feed feed) {
    for (size_t i = 0; i < feed.count; i++) {
        Collection *collection = (Collection *)states + feed.groups[i];
        Datum value = column_get(NULL, feed.args, feed.rows[i]);
        PUSH(folding->arena, *collection, folding->borrows ? value : datum_copy(folding->arena, value));
    }
}

static Datum collect_result(Folding *folding, void *state) {
    const Collection *collection = state;
    return (Datum){
        .type = folding->type, .missing = !collection->count, .list = {collection->items, collection->count}};
}

const FoldKernel value_folds[FOLD_KIND_COUNT] = {
    [FOLD_MIN] = {sizeof(Pick), extreme_add, pick_merge, pick_result},
    [FOLD_MAX] = {sizeof(Pick), extreme_add, pick_merge, pick_result},
    [FOLD_FIRST] = {sizeof(Pick), pick_add, pick_merge, pick_result, .keeps_missing = true},
    [FOLD_LAST] = {sizeof(Pick), pick_add, pick_merge, pick_result, .keeps_missing = true},
    [FOLD_COUNT_DISTINCT] = {sizeof(int64_t), distinct_add, .result = distinct_result},
    [FOLD_JOIN_TEXT] = {sizeof(Text), join_add, .result = join_result},
    [FOLD_COLLECT] = {sizeof(Collection), collect_add, .result = collect_result, .keeps_missing = true},
};
