// Plans seeded random graphs, with some of their questions answered. Each plan must pass the verifier.
#include "compiler/passes/dependencies.h"
#include "tests/unit/ir_fixture.h"

enum {
    GRAPHS = 600,
    STEPS = 24,
    WIDTH = 3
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
    const Expr *choices[] = {
        ir_int(ir, 1),
        question,
        IR(ir, SUBTRACT, a, b),
        IR(ir, COALESCE, a, question),
        ir_if(ir, IR(ir, LESS, question, ir_int(ir, 2)), a, b),
        ir_checked(ir, a, question, (Complaint){"ValueError", "{}"}),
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
                     .order = BY(input.columns[0])};
        frame.columns[i] =
            i < keys ? ir_group_key(maker->ir, frame.rows, i) : ir_aggregate(maker->ir, frame.rows, fold);
    }
    return frame;
}

static Frame step(Maker *maker, Frame frame) {
    Ir *ir = maker->ir;
    const Expr *a = any_column(maker, frame);
    const Expr *b = new_column(maker, frame);
    switch (below(maker, 9)) {
    case 0:
    case 1:
        frame.rows = ir_filter(ir, frame.rows, IR(ir, LESS_EQUAL, a, b));
        return frame;
    case 2:
        frame.rows = ir_limit(ir, frame.rows, BY(b), 1, 5);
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

static void check_plan(Fixture *f, const Query *query, const Map *answers) {
    Arena *arena = arena_open_child(f->arena);
    const Plan *root = plan_query(f->ir, arena, query, (PlanOptions){answers});
    if (!root) {
        fail_msg("%s", f->context.error.message);
        return;
    }
    assert_int_equal(root->id + 1, plan_nodes(arena, root).count);
    assert_int_equal(root->outputs.count, query->columns.count);
    for (size_t i = 0; i < query->columns.count; i++) {
        assert_int_equal(root->outputs.items[i].value->type, query->columns.items[i]->type);
        assert_true(query->columns.items[i]->nullable || !root->outputs.items[i].value->nullable);
    }
    arena_close_child(arena);
}

static void random_graphs_plan_soundly(void **state) {
    Fixture *f = *state;
    for (uint64_t seed = 1; seed <= GRAPHS; seed++) {
        Maker maker = {f, f->ir, seed << 8};
        Frame frame = {f->scan, {f->id, f->count, f->count}};
        for (size_t i = 0; i < STEPS; i++) {
            PUSH(f->arena, maker.frames, frame);
            frame = step(&maker, frame);
        }
        for (size_t i = 0; i < WIDTH; i++)
            assert_true(expr_is_valid_over(f->ir, frame.columns[i], frame.rows));
        Query query = {frame.rows,
                       {frame.columns, below(&maker, WIDTH + 1)},
                       seed % 2 ? BY(frame.columns[1]) : (Order){0}};
        check_plan(f, &query, NULL);
        Map answers = {0};
        Exprs needed = query_prerequisites(f->arena, &query, NULL);
        for (size_t i = 0; i < needed.count; i++) {
            if (expr_is_question(needed.items[i]) && below(&maker, 2))
                map_put(f->arena, &answers, needed.items[i], ir_int(f->ir, (int64_t)below(&maker, 4)));
        }
        check_plan(f, &query, &answers);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {FIXTURE_TEST(random_graphs_plan_soundly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
