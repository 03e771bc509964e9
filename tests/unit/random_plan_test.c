// Plans and runs seeded random graphs. Each plan must pass the verifier, keep its word on missing values,
// and give the same rows whether its questions are answered first or computed inside it, and whichever passes
// run.
#include "compiler/passes/dependencies.h"
#include "runtime/local/local.h"
#include "tests/unit/ir_fixture.h"

#include <limits.h>

enum {
    GRAPHS = 150,
    STEPS = 24,
    WIDTH = 3,
    FIRST_ROWS = 8,
    MOST_ROWS = 30
};

// Rows, and INT columns that are valid over them.
typedef struct Frame {
    const Rel *rows;
    const Expr *columns[WIDTH];
} Frame;

typedef struct Maker {
    Fixture *fixture;
    Ir *ir;
    uint64_t random;
    VECTOR(Frame) frames;
} Maker;

static Table run(Fixture *f, const Query *query, PlanOptions options) {
    Arena *arena = arena_open_child(f->arena);
    const Plan *root = plan_query(f->ir, arena, query, options);
    Table rows = {0};
    if (!root || !local_run(f->ir, root, NULL, f->arena, &rows)) {
        fail_msg("%s", f->context.error.message);
        return rows;
    }
    assert_int_equal(root->id + 1, plan_nodes(arena, root).count);
    assert_int_equal(rows.width, query->columns.count);
    for (size_t i = 0; i < rows.width; i++) {
        assert_int_equal(rows.columns[i].type, query->columns.items[i]->type);
        bool nullable = query->columns.items[i]->nullable && root->outputs.items[i].value->nullable;
        assert_true(nullable || !column_has_missing(&rows.columns[i]));
    }
    arena_close_child(arena);
    return rows;
}

// An order in which only rows that look alike are tied.
static Order whole_order(Maker *maker, Frame frame, const Expr *first) {
    Order order = {0};
    PUSH(maker->fixture->arena, order, (SortKey){first});
    for (size_t i = 0; i < WIDTH; i++)
        PUSH(maker->fixture->arena, order, (SortKey){frame.columns[i]});
    return order;
}

static size_t below(Maker *maker, size_t bound) {
    maker->random = hash_mix(maker->random, 1);
    return maker->random % bound;
}

static Frame any_frame(Maker *maker) {
    return maker->frames.items[below(maker, maker->frames.count)];
}

static const Expr *any_column(Maker *maker, Frame frame) {
    return frame.columns[below(maker, WIDTH)];
}

static const Expr *new_column(Maker *maker, Frame frame) {
    Ir *ir = maker->ir;
    const Expr *a = any_column(maker, frame);
    const Expr *b = any_column(maker, frame);
    Frame other = any_frame(maker);
    const Expr *far = any_column(maker, other);
    const Expr *question = overall(maker->fixture, other.rows, below(maker, 2) ? FOLD_MAX : FOLD_COUNT, far);
    const Rel *group = ir_group(ir, other.rows, EXPRS(any_column(maker, other)));
    const Expr *offender =
        overall(maker->fixture, ir_filter(ir, other.rows, IR(ir, LESS, far, far)), FOLD_MIN, far);
    const Expr *choices[] = {
        ir_int(ir, 1),
        question,
        IR(ir, SUBTRACT, a, b),
        IR(ir, COALESCE, a, question),
        ir_if(ir, IR(ir, LESS, question, ir_int(ir, 2)), a, b),
        ir_checked(ir, a, offender, (Complaint){"ValueError", "{}"}),
        ir_window(ir, frame.rows, (Fold){FOLD_SUM, EXPRS(a), .partition = EXPRS(b)}),
        ir_window(ir, frame.rows, (Fold){FOLD_RANK, .order = BY(a)}),
        ir_window(ir, frame.rows, (Fold){FOLD_COUNT_DISTINCT, EXPRS(a), .partition = EXPRS(b)}),
        ir_lookup(ir, group, EXPRS(ir_group_key(ir, group, 0)),
                  ir_aggregate(ir, group, (Fold){FOLD_MIN, EXPRS(far)}), EXPRS(a)),
    };
    return choices[below(maker, COUNT_OF(choices))];
}

static Frame combine(Maker *maker, Frame left, Frame right) {
    Ir *ir = maker->ir;
    size_t kind = below(maker, JOIN_FULL + 2);
    size_t keys = below(maker, 3);
    Frame frame = {kind > JOIN_FULL ? ir_union(ir, (Rels){(const Rel *[]){left.rows, right.rows}, 2})
                                    : ir_join(ir, (JoinKind)kind, left.rows, right.rows,
                                              (Exprs){left.columns, keys}, (Exprs){right.columns, keys})};
    for (size_t i = 0; i < WIDTH; i++) {
        const Expr *pair[] = {left.columns[i], right.columns[i]};
        size_t side = below(maker, 2);
        frame.columns[i] = kind > JOIN_FULL ? ir_merged(ir, frame.rows, (Exprs){pair, 2})
                                            : ir_side(ir, frame.rows, side, pair[side]);
    }
    return frame;
}

static Frame summarize(Maker *maker, Frame input) {
    size_t keys = below(maker, WIDTH);
    Frame frame = {ir_group(maker->ir, input.rows, (Exprs){input.columns, keys})};
    for (size_t i = 0; i < WIDTH; i++) {
        Fold fold = {below(maker, 2) ? FOLD_SUM : FOLD_FIRST, EXPRS(input.columns[i]),
                     .order = BY(input.columns[i])};
        frame.columns[i] =
            i < keys ? ir_group_key(maker->ir, frame.rows, i) : ir_aggregate(maker->ir, frame.rows, fold);
    }
    return frame;
}

// Whether a value is among another frame's, as `isin` has it.
static const Expr *membership(Maker *maker, const Expr *sought) {
    Ir *ir = maker->ir;
    Frame other = any_frame(maker);
    const Rel *group = ir_group(ir, other.rows, EXPRS(any_column(maker, other)));
    return ir_is_true(
        ir, ir_lookup(ir, group, EXPRS(ir_group_key(ir, group, 0)), ir_bool(ir, true), EXPRS(sought)));
}

static const Expr *new_condition(Maker *maker, const Expr *a, const Expr *b) {
    Ir *ir = maker->ir;
    const Expr *choices[] = {
        IR(ir, LESS_EQUAL, a, b), IR(ir, LESS_EQUAL, a, ir_int(ir, 2)),
        ir_is_known(ir, a),       IR(ir, IS_MISSING, a),
        membership(maker, a),     IR(ir, NOT, membership(maker, a)),
    };
    return choices[below(maker, COUNT_OF(choices))];
}

static Frame step(Maker *maker, Frame frame) {
    Ir *ir = maker->ir;
    const Expr *a = any_column(maker, frame);
    const Expr *b = new_column(maker, frame);
    switch (below(maker, 9)) {
    case 0:
    case 1:
    case 6:
        frame.rows = ir_filter(ir, frame.rows, new_condition(maker, a, b));
        return frame;
    case 2:
        frame.rows = ir_limit(ir, frame.rows, whole_order(maker, frame, b), 1, 5);
        return frame;
    case 3:
        frame.rows = ir_unnest(ir, frame.rows, IR(ir, MAKE_LIST, a, b));
        frame.columns[0] = ir_element(ir, frame.rows);
        frame.columns[1] = ir_position(ir, frame.rows);
        return frame;
    case 4:
        return combine(maker, frame, any_frame(maker));
    case 5:
        return summarize(maker, frame);
    default:
        frame.columns[below(maker, WIDTH)] = b;
        return frame;
    }
}

static Frame first_frame(Maker *maker) {
    Frame frame = {ir_rows(maker->ir, FIRST_ROWS)};
    frame.columns[0] = ir_position(maker->ir, frame.rows);
    for (size_t i = 1; i < WIDTH; i++) {
        Column column = {TYPE_INT};
        for (size_t row = 0; row < FIRST_ROWS; row++)
            column_append(maker->fixture->arena, &column,
                          below(maker, 5) ? datum_int((int64_t)below(maker, 4)) : datum_missing(TYPE_INT));
        frame.columns[i] = ir_data(maker->ir, frame.rows, &column);
    }
    return frame;
}

static Frame random_frame(Maker *maker) {
    Frame frame = first_frame(maker);
    PUSH(maker->fixture->arena, maker->frames, frame);
    for (size_t i = 0; i < STEPS; i++) {
        Frame next = step(maker, frame);
        size_t count = run(maker->fixture, &(Query){next.rows}, (PlanOptions){0}).length;
        if (count > MOST_ROWS)
            next.rows =
                ir_limit(maker->ir, next.rows, whole_order(maker, next, next.columns[0]), 0, MOST_ROWS);
        PUSH(maker->fixture->arena, maker->frames, next);
        // An empty frame would hide faults, so it is only joined to and looked up in.
        if (count)
            frame = next;
    }
    return frame;
}

// Answers about `share` in four of the query's questions.
static Map answer_some(Maker *maker, const Query *query, size_t share) {
    Fixture *f = maker->fixture;
    Map answers = {0};
    Exprs needed = query_prerequisites(f->arena, query, NULL);
    for (size_t i = 0; i < needed.count; i++) {
        const Expr *question = needed.items[i];
        if (!expr_is_question(question) || below(maker, 4) >= share)
            continue;
        Table rows = run(f, &(Query){question->rel, EXPRS(question->lookup->value)}, (PlanOptions){&answers});
        Datum answer = rows.length ? column_get(NULL, rows.columns, 0) : datum_missing(question->type);
        map_put(f->arena, &answers, question, ir_constant(f->ir, answer));
    }
    return answers;
}

static void answers_and_passes_never_change_the_rows(void **state) {
    Fixture *f = *state;
    for (uint64_t seed = 1; seed <= GRAPHS; seed++) {
        Maker maker = {f, f->ir, seed << 8};
        Frame frame = random_frame(&maker);
        for (size_t i = 0; i < WIDTH; i++)
            assert_true(expr_is_valid_over(f->ir, frame.columns[i], frame.rows));
        Query query = {frame.rows, {frame.columns, WIDTH}, whole_order(&maker, frame, frame.columns[1])};
        Table inside = run(f, &query, (PlanOptions){.disabled = UINT_MAX});
        assert_true(inside.length > 0);
        Map answers = answer_some(&maker, &query, seed % 2 ? 4 : 2);
        Table answered =
            run(f, &query, (PlanOptions){&answers, seed % 3 == 0 ? (unsigned)below(&maker, 256) : 0});
        for (size_t i = 0; i < inside.width; i++)
            assert_true(column_equal(&inside.columns[i], &answered.columns[i]));
        assert_int_equal(run(f, &(Query){frame.rows}, (PlanOptions){&answers}).length, inside.length);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {FIXTURE_TEST(answers_and_passes_never_change_the_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
