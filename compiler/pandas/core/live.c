// Tells the runtime what the script may still read, so that it can pin that before a write.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/pandas.h"

typedef struct Census {
    Vm *vm;
    Arena *arena;
    Queries queries;
    Map doubts_seen;
} Census;

static void add_query(Census *census, const Rel *rows, const Expr *column) {
    Query query = {rows};
    PUSH(census->arena, query.columns, column);
    PUSH(census->arena, census->queries, query);
}

// A dtype may hold questions that have not been put yet.
static void add_dtype(Census *census, Dtype dtype) {
    if (dtype.categories && dtype.categories->rows)
        add_query(census, dtype.categories->rows, dtype.categories->source);
    if (dtype.level)
        add_query(census, dtype.level->rows, dtype.level->labels);
    for (size_t i = 0; dtype.level && i < dtype.level->order.count; i++)
        add_query(census, dtype.level->rows, dtype.level->order.items[i].value);
    VECTOR(const Doubt *) waiting = {0};
    if (dtype.doubt)
        PUSH(census->arena, waiting, dtype.doubt);
    while (waiting.count) {
        const Doubt *doubt = waiting.items[--waiting.count];
        if (!doubt || map_get(&census->doubts_seen, doubt))
            continue;
        map_put(census->arena, &census->doubts_seen, doubt, doubt);
        if (doubt->condition)
            add_query(census, doubt->rows, doubt->condition);
        PUSH(census->arena, waiting, doubt->earlier[0]);
        PUSH(census->arena, waiting, doubt->earlier[1]);
    }
}

static void add_value(Value *value, void *user) {
    Census *census = user;
    const Scalar *scalar = as_scalar(value);
    const Frame *frame = as_frame(value);
    if (scalar && !scalar->col.expr->varies) {
        add_query(census, ir_rows(census->vm->ir, 1), scalar->col.expr);
        add_dtype(census, scalar->col.dtype);
    }
    if (!frame || !frame->rows)
        return;
    Query query = {frame->rows, .order = frame->order};
    Cols lists[] = {frame->columns, frame->index};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            PUSH(census->arena, query.columns, lists[list].items[i].expr);
            add_dtype(census, lists[list].items[i].dtype);
        }
    }
    PUSH(census->arena, census->queries, query);
}

Queries pandas_live_queries(void *script, Arena *arena) {
    Census census = {script, arena};
    vm_visit_live(census.vm, add_value, &census);
    return census.queries;
}
