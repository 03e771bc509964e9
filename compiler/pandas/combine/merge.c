// merge and join.
#include "compiler/pandas/combine/merge.h"

#include "compiler/pandas/registry.h"

// The two sides over the rows of their join.
typedef struct Joined {
    const MergeSide *sides[2];
    Frame *frames[2];
    const Expr *has[2]; // whether each row has that side
    Cols keys;          // each pair as one column
    size_t leader;      // the side whose order the rows follow
} Joined;

static bool validate(Vm *vm, const Joined *joined, Value *rule) {
    static const char *const rules[][2] = {
        {"many_to_many", "m:m"}, {"one_to_many", "1:m"}, {"many_to_one", "m:1"}, {"one_to_one", "1:1"}};
    size_t unique_sides = 0;
    while (unique_sides < COUNT_OF(rules) && !labels_equal(vm, rule, py_cstr(vm, rules[unique_sides][0])) &&
           !labels_equal(vm, rule, py_cstr(vm, rules[unique_sides][1])))
        unique_sides++;
    if (unique_sides == COUNT_OF(rules))
        return fail(vm->context, "ValueError", "%s is not a valid argument for validate", py_show(vm, rule));
    for (size_t side = 0; side < 2; side++) {
        const MergeSide *own = joined->sides[side];
        bool is_unique = true;
        if ((unique_sides >> side & 1) &&
            !keys_are_known_unique(vm, own->frame->rows, cols_exprs(vm, own->keys))) {
            const Expr *distinct = frame_count(vm, frame_group(vm, own->frame, own->keys));
            ask_bool(vm, IR(vm->ir, EQUAL, distinct, frame_count(vm, own->frame)), &is_unique);
        }
        if (!is_unique)
            return fail(vm->context, "pandas.errors.MergeError",
                        "Merge keys are not unique in %s dataset; not a %s merge", side ? "right" : "left",
                        rules[unique_sides][0]);
    }
    return true;
}

// A right join is a left join the other way round.
static bool join_sides(Vm *vm, Joined *joined, Str how) {
    Ir *ir = vm->ir;
    Exprs keys[2] = {{0}};
    if (!merge_key_exprs(vm, joined->sides[0]->keys, joined->sides[1]->keys, &keys[0], &keys[1]))
        return false;
    size_t leader = joined->leader = str_starts_with(how, STR("right"));
    JoinKind kind = str_is(how, "outer")                           ? JOIN_FULL
                    : str_is(how, "inner") || str_is(how, "cross") ? JOIN_INNER
                                                                   : JOIN_LEFT;
    const Rel *join = ir_join(ir, kind, joined->sides[leader]->frame->rows,
                              joined->sides[!leader]->frame->rows, keys[leader], keys[!leader]);
    for (size_t side = 0; side < 2; side++) {
        joined->frames[side] = frame_side(vm, joined->sides[side]->frame, join, side != leader);
        joined->has[side] = ir_is_known(ir, ir_side(ir, join, side != leader, ir_bool(ir, true)));
    }
    for (size_t k = 0; k < keys[0].count; k++) {
        Col own = joined->sides[leader]->keys.items[k];
        Col other = joined->sides[!leader]->keys.items[k];
        Cols pair = COLS(col_with(own, ir_side(ir, join, 0, own.expr)),
                         col_with(other, ir_side(ir, join, 1, other.expr)));
        // Categories survive only if both sides have the same.
        if (kind == JOIN_FULL || own.dtype.kind == DT_CATEGORY)
            cols_unify(vm, pair);
        if (kind == JOIN_FULL)
            pair.items[0].expr = IR(ir, COALESCE, pair.items[0].expr, pair.items[1].expr);
        PUSH(vm->heap, joined->keys, pair.items[0]);
    }
    return !py_failed(vm);
}

static void replace_column(Vm *vm, Frame *frame, Value *label, Col col) {
    frame->columns.items[cols_find(vm, frame->columns, label)] = col_labelled(col, label);
}

// Puts each pair of keys where pandas has it, and returns the levels that make the result's index, if any do.
static Cols place_keys(Vm *vm, Joined *joined, Cols *leading) {
    Cols levels = {0};
    for (size_t k = 0; k < joined->keys.count; k++) {
        KeyOrigin origins[] = {joined->sides[0]->origins.items[k], joined->sides[1]->origins.items[k]};
        Value *labels[] = {joined->sides[0]->keys.items[k].label, joined->sides[1]->keys.items[k].label};
        bool coincide = merge_keys_coincide(vm, joined->sides[0], joined->sides[1], k);
        Col key = joined->keys.items[k];
        if (origins[0] == FROM_INDEX && origins[1] == FROM_INDEX) {
            bool is_shared = labels_equal(vm, labels[0], labels[1]);
            PUSH(vm->heap, levels,
                 col_labelled(key, is_shared || joined->keys.count == 1 ? labels[joined->leader] : NULL));
        } else if (coincide && origins[0] == FROM_LEVEL && origins[1] == FROM_LEVEL) {
            PUSH(vm->heap, levels, key);
        } else if (origins[0] == FROM_COLUMN && (coincide || origins[1] >= FROM_INDEX)) {
            replace_column(vm, joined->frames[0], labels[0], key);
        } else if (origins[1] == FROM_COLUMN && origins[0] >= FROM_INDEX) {
            replace_column(vm, joined->frames[1], labels[1], key);
        } else if (coincide) {
            PUSH(vm->heap, *leading, col_labelled(key, labels[0]));
        } else if (origins[0] == FROM_ARRAY || origins[1] == FROM_ARRAY) {
            PUSH(vm->heap, *leading, col_labelled(key, py_strf(vm, "key_%zu", k)));
        }
    }
    return levels;
}

static Col indicator(Vm *vm, const Joined *joined, Value *label) {
    Ir *ir = vm->ir;
    Categories *categories = NEW(vm->heap, Categories);
    Values names = items_of(
        py_list(vm, VALUES(py_cstr(vm, "left_only"), py_cstr(vm, "right_only"), py_cstr(vm, "both"))));
    *categories = (Categories){{DT_STR}, .values = names};
    const Expr *which = IR(ir, CASE, IR(ir, NOT, joined->has[1]), ir_text(ir, text_of(names.items[0])),
                           IR(ir, NOT, joined->has[0]), ir_text(ir, text_of(names.items[1])),
                           ir_text(ir, text_of(names.items[2])));
    return (Col){
        py_is_str(label) ? label : py_cstr(vm, "_merge"), which, {DT_CATEGORY, .categories = categories}};
}

// Two indexes whose levels differ are joined on the levels that they both name.
static bool narrow_to_shared_levels(Vm *vm, MergeSide *left, MergeSide *right, Str how) {
    Values names = frame_labels(vm, &(Frame){.columns = right->keys});
    if (left->keys.count < right->keys.count || !(str_is(how, "left") || str_is(how, "inner"))) {
        refuse(vm->context, "this join of indexes whose levels differ");
        return context_hint(vm->context, "use reset_index() and merge()");
    }
    *left = (MergeSide){left->frame};
    for (size_t i = 0; i < names.count; i++) {
        if (py_is_none(names.items[i]) || cols_find(vm, left->frame->index, names.items[i]) < 0)
            return fail(vm->context, "ValueError", "cannot join with no overlapping index names");
    }
    return merge_add_keys(vm, left, names);
}

// Two whole indexes pair their levels by name, in the order of the side that leads.
static bool pair_levels(Vm *vm, MergeSide *left, MergeSide *right, Str how) {
    if (!left->keys.count || left->origins.items[0] != FROM_INDEX || right->origins.items[0] != FROM_INDEX)
        return true;
    MergeSide *moved = str_is(how, "right") ? left : right;
    const Frame *paired = frame_with_levels_as(vm, (moved == left ? right : left)->frame, moved->frame);
    if (paired)
        moved->keys = paired->index;
    return paired != NULL;
}

// A merge sorts categories by their codes and times by their integers, where a missing one has the lowest.
static bool missing_is_least(Dtype dtype) {
    return dtype.kind == DT_CATEGORY || (dtype_is_time(dtype) && dtype.kind != DT_DATE);
}

static Frame *merged(Vm *vm, MergeSide *left, MergeSide *right, Values suffixes, const Call *call) {
    Str how = arg_str(call, "how");
    Joined joined = {{left, right}};
    if (left->keys.count != right->keys.count && !narrow_to_shared_levels(vm, left, right, how))
        return NULL;
    if (!pair_levels(vm, left, right, how) ||
        (arg(call, "validate") && !validate(vm, &joined, arg(call, "validate"))) ||
        !join_sides(vm, &joined, how))
        return NULL;
    Cols columns = {0};
    Cols levels = place_keys(vm, &joined, &columns);
    Cols rest =
        merge_columns(vm, left, right, joined.frames[0]->columns, joined.frames[1]->columns, suffixes);
    for (size_t i = 0; i < rest.count; i++)
        PUSH(vm->heap, columns, rest.items[i]);
    if (arg(call, "indicator") && arg(call, "indicator") != vm->false_value) {
        Col which = indicator(vm, &joined, arg(call, "indicator"));
        if (cols_find(vm, columns, which.label) >= 0)
            fail(vm->context, "ValueError", "Cannot use name of an existing column for indicator column");
        PUSH(vm->heap, columns, which);
    }
    Frame *result = frame_sort(vm, joined.frames[!joined.leader], joined.frames[joined.leader]->order);
    Order by_keys = {0};
    for (size_t i = 0; i < joined.keys.count && (arg_bool(call, "sort") || str_is(how, "outer")); i++)
        order_add(vm, &by_keys, joined.keys.items[i], false, missing_is_least(joined.keys.items[i].dtype));
    result = frame_sort(vm, result, by_keys);
    result = frame_with(vm, result, &frame_class, columns);
    result->column_levels = left->frame->column_levels;
    result->sorted = arg_bool(call, "sort") || joined.frames[joined.leader]->sorted;
    bool by_index[] = {left->keys.count && left->origins.items[0] == FROM_INDEX,
                       right->keys.count && right->origins.items[0] == FROM_INDEX};
    if (levels.count)
        result->index = levels;
    else if (by_index[0] || by_index[1])
        result->index = joined.frames[by_index[0]]->index;
    else
        frame_renumber(vm, result);
    if (str_ends_with(how, STR("_anti")))
        result = frame_filter(vm, result, IR(vm->ir, NOT, joined.has[!joined.leader]));
    return result;
}

static Value *merge(Vm *vm, const Call *call) {
    MergeSide left;
    MergeSide right;
    return merge_sides(vm, call, &left, &right)
               ? frame_result(vm, merged(vm, &left, &right, arg_list(call, "suffixes"), call))
               : NULL;
}

static Value *join(Vm *vm, const Call *call) {
    Value *other = arg_or_none(call, "other");
    Values others = py_is_list(other) ? items_of(other) : VALUES(other);
    Frame *result = self_frame(call);
    bool is_cross = arg_is(call, "how", "cross");
    bool uses_index = !arg(call, "on") && !is_cross;
    for (size_t i = 0; i < others.count && result; i++) {
        // Columns of the very same rows need no join.
        const Frame *next = as_frame(others.items[i]);
        bool is_beside = uses_index && is_dataframe(others.items[i]) && next->rows == result->rows &&
                         exprs_equal(cols_exprs(vm, next->index), cols_exprs(vm, result->index)) &&
                         !arg_bool(call, "sort") &&
                         (arg_is(call, "how", "left") || arg_is(call, "how", "inner")) &&
                         keys_are_known_unique(vm, result->rows, cols_exprs(vm, result->index));
        Values suffixes = VALUES(arg_or_none(call, "lsuffix"), arg_or_none(call, "rsuffix"));
        if (is_beside) {
            Cols columns = merge_columns(vm, &(MergeSide){result}, &(MergeSide){as_frame(others.items[i])},
                                         result->columns, next->columns, suffixes);
            result = frame_with(vm, result, &frame_class, columns);
            continue;
        }
        result = frame_call(vm, result, "merge", VALUES(others.items[i], arg(call, "how")),
                            KEYWORDS(KEYWORD("left_on", arg_or_none(call, "on")),
                                     KEYWORD("left_index", py_bool(vm, uses_index)),
                                     KEYWORD("right_index", py_bool(vm, !is_cross)),
                                     KEYWORD("suffixes", py_tuple(vm, suffixes)),
                                     KEYWORD("sort", py_bool(vm, arg_bool(call, "sort"))),
                                     KEYWORD("validate", arg_or_none(call, "validate"))));
    }
    return frame_result(vm, result);
}

#define HOW "how: inner|left|right|outer|cross|left_anti|right_anti"
#define MERGE_PARAMETERS                                                                                     \
    "right, " HOW " = 'inner', on = None, left_on = None, right_on = None, left_index: bool = False, "       \
    "right_index: bool = False, sort: bool = False, suffixes: list = None, copy: ignored = None, "           \
    "indicator = False, validate = None"

const Method merge_functions[] = {
    {"merge", "left, " MERGE_PARAMETERS, merge},
    {0},
};

const Method merge_methods[] = {
    {"merge", MERGE_PARAMETERS, merge, ON_FRAME},
    {"join",
     "other, on = None, " HOW " = 'left', lsuffix = '', rsuffix = '', sort: bool = False, validate = None",
     join, ON_FRAME},
    {0},
};
