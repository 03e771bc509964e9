// merge_asof. Both sides' keys are sorted together, and each left row takes the last right row before it.
#include "compiler/pandas/combine/merge.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"

typedef struct Asof {
    const Frame *left;
    const Frame *right;
    Exprs left_keys; // the ordered key, and then those that must be equal
    Exprs right_keys;
    bool allows_exact;
} Asof;

// For each left row, the position of the nearest right row at or before it, or with `forward` after it.
static const Expr *nearest_position(Vm *vm, const Asof *asof, bool forward) {
    Ir *ir = vm->ir;
    const Rel *both = ir_union(ir, (Rels){(const Rel *[]){asof->left->rows, asof->right->rows}, 2});
    const Expr *nothing = ir_missing(ir, TYPE_INT);
    const Expr *left_position = ir_merged(ir, both, EXPRS(frame_position(vm, asof->left), nothing));
    const Expr *right_position = ir_merged(ir, both, EXPRS(nothing, frame_position(vm, asof->right)));
    Fold fold = {FOLD_LAST_KNOWN, EXPRS(right_position)};
    for (size_t i = 0; i < asof->left_keys.count; i++) {
        const Expr *key = ir_merged(ir, both, EXPRS(asof->left_keys.items[i], asof->right_keys.items[i]));
        if (i == 0)
            PUSH(vm->heap, fold.order, (SortKey){key, forward});
        else
            PUSH(vm->heap, fold.partition, key);
    }
    // Among equal keys, left rows come after the right ones that they may match, and else before.
    PUSH(vm->heap, fold.order, (SortKey){right_position, forward, !asof->allows_exact});
    const Rel *left_rows = ir_filter(ir, both, ir_is_known(ir, left_position));
    return ir_lookup(ir, left_rows, EXPRS(left_position), ir_window(ir, both, fold),
                     EXPRS(frame_position(vm, asof->left)));
}

static const Expr *right_value(Vm *vm, const Asof *asof, const Expr *value, const Expr *position) {
    return ir_lookup(vm->ir, asof->right->rows, EXPRS(frame_position(vm, asof->right)), value,
                     EXPRS(position));
}

static const Expr *distance_to(Vm *vm, const Asof *asof, const Expr *position) {
    Ir *ir = vm->ir;
    const Expr *here = asof->left_keys.items[0];
    const Expr *there = right_value(vm, asof, asof->right_keys.items[0], position);
    if (here->type == TYPE_TIMESTAMP)
        return IR(ir, ABS, IR(ir, SUBTRACT, IR(ir, TO_MICROS, here), IR(ir, TO_MICROS, there)));
    return IR(ir, ABS, IR(ir, SUBTRACT, here, there));
}

static const Expr *matched_position(Vm *vm, const Asof *asof, Dtype key, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *match = nearest_position(vm, asof, arg_is(call, "direction", "forward"));
    if (arg_is(call, "direction", "nearest")) {
        const Expr *after = nearest_position(vm, asof, true);
        const Expr *is_nearer = IR(ir, LESS, distance_to(vm, asof, after), distance_to(vm, asof, match));
        match = ir_if(ir, is_nearer, after, IR(ir, COALESCE, match, after));
    }
    if (!arg(call, "tolerance"))
        return match;
    Col tolerance = col_of_value(vm, arg(call, "tolerance"));
    if (dtype_is_time(key) ? tolerance.dtype.kind != DT_TIMEDELTA : !dtype_is_number(tolerance.dtype))
        fail(vm->context, "pandas.errors.MergeError", "incompatible tolerance, must be compat with type %s",
             dtype_name(vm, key));
    return ir_only_if(ir, IR(ir, LESS_EQUAL, distance_to(vm, asof, match), tolerance.expr), match);
}

static bool check_sorted(Vm *vm, const MergeSide *side, const char *name) {
    Col key = side->keys.items[0];
    bool is_sorted = true;
    if (side->keys.count != 1 || !(dtype_is_number(key.dtype) || dtype_is_time(key.dtype)))
        return fail(vm->context, "pandas.errors.MergeError", "can only asof on one key, of numbers or times");
    ask_bool(vm, labels_are_monotonic(vm, side->frame, side->keys, false), &is_sorted);
    return is_sorted ||
           fail(vm->context, "ValueError", "%s keys must be sorted, and none may be missing", name);
}

static Value *merge_asof(Vm *vm, const Call *call) {
    MergeSide left;
    MergeSide right;
    bool has_by = arg(call, "by");
    if (!merge_sides(vm, call, &left, &right) || !check_sorted(vm, &left, "left") ||
        !check_sorted(vm, &right, "right") ||
        !merge_add_keys(vm, &left, arg_labels(vm, call, has_by ? "by" : "left_by")) ||
        !merge_add_keys(vm, &right, arg_labels(vm, call, has_by ? "by" : "right_by")))
        return NULL;
    if (left.keys.count != right.keys.count)
        return py_raise(vm, "pandas.errors.MergeError", "left_by and right_by must be the same length");
    Asof asof = {left.frame, right.frame, .allows_exact = arg_bool(call, "allow_exact_matches")};
    if (!merge_key_exprs(vm, left.keys, right.keys, &asof.left_keys, &asof.right_keys))
        return NULL;
    const Expr *match = matched_position(vm, &asof, left.keys.items[0].dtype, call);
    Cols found = {0};
    for (size_t i = 0; i < right.frame->columns.count; i++) {
        Col col = right.frame->columns.items[i];
        col.expr = right_value(vm, &asof, col.expr, match);
        PUSH(vm->heap, found, col_float_if(vm, col, left.frame->rows, IR(vm->ir, IS_MISSING, match)));
    }
    Cols columns = merge_columns(vm, &left, &right, left.frame->columns, found, arg_list(call, "suffixes"));
    Frame *result = frame_with(vm, left.frame, &frame_class, columns);
    if (!arg_bool(call, "left_index") && !arg_bool(call, "right_index"))
        frame_renumber(vm, result);
    return frame_result(vm, result);
}

const Method asof_functions[] = {
    {"merge_asof",
     "left, right, on = None, left_on = None, right_on = None, left_index: bool = False, right_index: bool = "
     "False, "
     "by = None, left_by = None, right_by = None, suffixes: list = None, tolerance = None, "
     "allow_exact_matches: bool = True, direction: backward|forward|nearest = 'backward'",
     merge_asof},
    {0},
};
