// Folds over values of any type: picking one, counting the distinct ones, or keeping them all.
#include "runtime/local/fold.h"
#include "runtime/local/keys.h"

typedef struct Pick {
    bool made;
    Datum value;
    char *room; // for its text, which would otherwise pile up as one value displaces another
    size_t room_size;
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

static void keep(Folding *folding, Pick *pick, Datum value) {
    pick->made = true;
    if (folding->borrows || value.missing || layout_of(value.type) != LAYOUT_TEXT) {
        pick->value = folding->borrows ? value : datum_copy(folding->arena, value);
        return;
    }
    if (value.text.length >= pick->room_size) {
        pick->room_size += value.text.length + 1;
        pick->room = arena_alloc(folding->arena, pick->room_size);
    }
    if (value.text.length)
        memcpy(pick->room, value.text.bytes, value.text.length);
    pick->value = value;
    pick->value.text.bytes = pick->room;
}

static void pick_add(Folding *folding, void *states, Feed feed) {
    for (size_t i = 0; i < feed.count; i++) {
        Pick *pick = (Pick *)states + feed.groups[i];
        Datum value = column_get(folding->scratch, feed.args, feed.rows[i]);
        if (displaces(folding->fold->kind, pick, value))
            keep(folding, pick, value);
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

// The least or greatest of numbers, which needs much less room than a Pick.
typedef struct Extreme {
    union {
        int64_t integer;
        double real;
    };
    bool made;
} Extreme;

#define KEEP_EXTREMES(cells, member, relation)                                                               \
    for (size_t i = 0; i < feed.count; i++) {                                                                \
        Extreme *extreme = (Extreme *)states + feed.groups[i];                                               \
        const __auto_type value = feed.args->cells[feed.rows[i]];                                            \
        if (!extreme->made || value relation extreme->member)                                                \
            *extreme = (Extreme){.member = value, .made = true};                                             \
    }

static void extreme_add(Folding *folding, void *states, Feed feed) {
    bool least = folding->fold->kind == FOLD_MIN;
    if (folding->type == TYPE_FLOAT && least) {
        KEEP_EXTREMES(reals, real, <)
    } else if (folding->type == TYPE_FLOAT) {
        KEEP_EXTREMES(reals, real, >)
    } else if (least) {
        KEEP_EXTREMES(integers, integer, <)
    } else {
        KEEP_EXTREMES(integers, integer, >)
    }
}

static void extreme_merge(Folding *folding, void *state, const void *later) {
    Extreme other = *(const Extreme *)later;
    const size_t first = 0;
    if (other.made)
        extreme_add(folding, state, (Feed){&(Column){.integers = &other.integer}, &first, &first, 1});
}

static Datum extreme_result(Folding *folding, void *state) {
    const Extreme *extreme = state;
    return (Datum){.type = folding->type, .missing = !extreme->made, .integer = extreme->integer};
}

const FoldKernel extreme_of_numbers = {sizeof(Extreme), extreme_add, extreme_merge, extreme_result};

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
    Keys keys = keys_pack(folding->scratch, &(Table){pairs, COUNT_OF(pairs), feed.count});
    keys_add(seen, folding->scratch, &keys, NULL, feed.count);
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
    [FOLD_MIN] = {sizeof(Pick), pick_add, pick_merge, pick_result},
    [FOLD_MAX] = {sizeof(Pick), pick_add, pick_merge, pick_result},
    [FOLD_FIRST] = {sizeof(Pick), pick_add, pick_merge, pick_result, .keeps_missing = true},
    [FOLD_LAST] = {sizeof(Pick), pick_add, pick_merge, pick_result, .keeps_missing = true},
    [FOLD_COUNT_DISTINCT] = {sizeof(int64_t), distinct_add, .result = distinct_result, .grows = true},
    [FOLD_JOIN_TEXT] = {sizeof(Text), join_add, .result = join_result, .grows = true},
    [FOLD_COLLECT] = {sizeof(Collection), collect_add, .result = collect_result, .keeps_missing = true,
                      .grows = true},
};
