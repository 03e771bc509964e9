// Random rows. The draw is a formula of each row's number, so it needs no fetch and every engine agrees on
// it.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/group/reduce.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

#include <math.h>
#include <time.h>

static const int64_t prime = 2147483647;

// Scatters the row numbers by rounds of squaring modulo a prime, which every engine computes alike.
static const Expr *scattered(Ir *ir, const Expr *position, int64_t seed) {
    const int64_t offsets[] = {seed % prime, 1013904223, seed / prime % prime + 362437};
    const Expr *value = IR(ir, MULTIPLY, IR(ir, MODULO, position, ir_int(ir, prime)), ir_int(ir, 742938285));
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        value = IR(ir, MODULO, IR(ir, ADD, value, ir_int(ir, offsets[i])), ir_int(ir, prime));
        value = IR(ir, MULTIPLY, value, value);
    }
    return IR(ir, MODULO, value, ir_int(ir, prime));
}

typedef struct Draw {
    const Frame *frame;
    int64_t seed;
    const Expr *count;
    const Expr *weight; // NULL if all rows are as likely
} Draw;

// A number between 0 and 1, and neither of them, for each of the rows.
static const Expr *uniform(Vm *vm, const Frame *rows, int64_t seed) {
    Ir *ir = vm->ir;
    const Expr *number = IR(ir, ADD, scattered(ir, frame_position(vm, rows), seed), ir_float(ir, 0.5));
    return IR(ir, DIVIDE, number, ir_int(ir, prime));
}

static void require(Vm *vm, Draw *draw, const Expr *holds, const char *message) {
    const Expr *offender = ir_only_if(vm->ir, IR(vm->ir, NOT, ir_is_true(vm->ir, holds)), draw->count);
    draw->count = frame_check(vm, draw->frame->grouping ? draw->frame : NULL, draw->count, offender,
                              (Complaint){"ValueError", message});
}

static void weigh(Vm *vm, Draw *draw, Value *weights, bool replaces) {
    Ir *ir = vm->ir;
    const Frame *frame = draw->frame;
    const Expr *zero = ir_float(ir, 0);
    Col col = py_is_str(weights) ? frame_column(vm, frame, weights) : frame_align(vm, frame, weights);
    draw->weight = IR(ir, COALESCE, col_floats(vm, col, "weigh by"), zero);
    const Expr *total = REDUCE(vm, frame, SUM, draw->weight);
    require(vm, draw,
            IR(ir, AND, IR(ir, GREATER_EQUAL, REDUCE(vm, frame, MIN, draw->weight), zero),
               IR(ir, GREATER, total, zero), IR(ir, LESS, total, ir_float(ir, INFINITY))),
            "weights must be finite, not negative, and not all zero");
    const Expr *largest_share = IR(ir, DIVIDE, REDUCE(vm, frame, MAX, draw->weight), total);
    if (!replaces)
        require(vm, draw, IR(ir, LESS_EQUAL, IR(ir, MULTIPLY, draw->count, largest_share), ir_float(ir, 1)),
                "Weighted sampling of {} rows cannot be achieved with replace=False");
}

// With weights, each row waits for an exponential time at its own rate, and the earliest are taken.
static Frame *without_replacement(Vm *vm, Draw draw) {
    Ir *ir = vm->ir;
    const Expr *key = scattered(ir, frame_position(vm, draw.frame), draw.seed);
    if (draw.weight)
        key = IR(ir, DIVIDE, IR(ir, NEGATE, IR(ir, LN, uniform(vm, draw.frame, draw.seed))), draw.weight);
    require(vm, &draw, IR(ir, LESS_EQUAL, draw.count, frame_count(vm, draw.frame)),
            "Cannot take a sample of {} from this population without replacement");
    Frame *drawn = frame_sort(vm, draw.frame, order_by(vm, COLS(col_of(key))));
    if (draw.frame->grouping)
        return frame_filter(vm, drawn, IR(ir, LESS, frame_position(vm, drawn), draw.count));
    int64_t count = 0;
    return ask_int(vm, draw.count, &count) ? frame_limit(vm, drawn, 0, count) : NULL;
}

// The position of the row whose stretch of the running weight holds each of `points`.
static Frame *weighted_positions(Vm *vm, Draw draw, const Frame *points, const Expr *fraction) {
    Ir *ir = vm->ir;
    Frame *rows = frame_series(vm, draw.frame, col_of(frame_position(vm, draw.frame)));
    rows = frame_filter(vm, rows, IR(ir, GREATER, draw.weight, ir_float(ir, 0)));
    Fold running = {FOLD_SUM, EXPRS(draw.weight), .bounds = {BOUNDS_ROWS, UNBOUNDED_BEFORE, 0}};
    rows->index.count = 1;
    rows->index.items[0] = col_of(frame_window(vm, rows, running));
    Col point = col_of(IR(ir, MULTIPLY, fraction, REDUCE(vm, draw.frame, SUM, draw.weight)));
    return frame_call(vm, rows, "reindex", VALUES(&frame_with(vm, points, &index_class, COLS(point))->base),
                      KEYWORDS(KEYWORD("method", py_cstr(vm, "bfill"))));
}

static Frame *with_replacement(Vm *vm, Draw draw) {
    Ir *ir = vm->ir;
    const Expr *available = frame_count(vm, draw.frame);
    int64_t count = 0;
    if (!frame_must_be_whole(vm, draw.frame, "sample with replacement"))
        return NULL;
    require(vm, &draw, IR(ir, GREATER_EQUAL, available, IR(ir, SIGN, draw.count)),
            "Cannot take a sample of {} from no rows");
    if (!ask_int(vm, draw.count, &count))
        return NULL;
    Frame *points = frame_literal(vm, (size_t)count);
    const Expr *fraction = uniform(vm, points, draw.seed);
    Frame *positions =
        draw.weight ? weighted_positions(vm, draw, points, fraction)
                    : frame_series(vm, points, col_of(IR(ir, TO_INT, IR(ir, MULTIPLY, fraction, available))));
    return positions ? as_frame(frame_select(vm, draw.frame, &positions->base, NULL, BY_POSITION)) : NULL;
}

static Frame *drawn_rows(Vm *vm, const Call *call, const Frame *frame) {
    Ir *ir = vm->ir;
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    Draw draw = {frame, arg(call, "random_state") ? arg_int(call, "random_state") : now.tv_nsec,
                 ir_int(ir, arg(call, "n") ? arg_int(call, "n") : 1)};
    if (arg(call, "frac"))
        draw.count =
            IR(ir, TO_INT,
               IR(ir, RINT, IR(ir, MULTIPLY, frame_count(vm, frame), ir_float(ir, arg_float(call, "frac")))));
    require(vm, &draw, IR(ir, GREATER_EQUAL, draw.count, ir_int(ir, 0)),
            "A negative number of rows requested: {}");
    if (arg(call, "weights"))
        weigh(vm, &draw, arg(call, "weights"), arg_bool(call, "replace"));
    return arg_bool(call, "replace") ? with_replacement(vm, draw) : without_replacement(vm, draw);
}

static Value *sample(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (arg(call, "n") && arg(call, "frac"))
        return py_raise(vm, "ValueError", "Please enter a value for `frac` OR `n`, not both");
    Frame *drawn = NULL;
    if (arg(call, "axis") && arg_int(call, "axis") == 1) {
        if (!frame_is_table(frame))
            return py_raise(vm, "ValueError", "No axis named 1 for object type Series");
        const Frame *labels = frame_column_index(vm, frame);
        Frame *chosen = drawn_rows(vm, call, frame_series(vm, labels, col_of(frame_position(vm, labels))));
        drawn =
            chosen ? as_frame(frame_select(vm, frame, whole_slice(vm), &chosen->base, BY_POSITION)) : NULL;
    } else {
        drawn = drawn_rows(vm, call, frame);
    }
    if (drawn && arg_bool(call, "ignore_index"))
        frame_renumber(vm, drawn);
    return frame_result(vm, drawn);
}

const Method sample_methods[] = {
    {"sample",
     "n: int = None, frac: float = None, replace: bool = False, weights = None, random_state: int = None, "
     "axis: axis = None, ignore_index: bool = False",
     sample, ON_BOTH | PER_GROUP},
    {0},
};
