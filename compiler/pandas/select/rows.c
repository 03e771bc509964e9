// The rows that a key chooses, by label or by position.
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/lift.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/select/choice.h"
#include "compiler/pandas/time/time.h"
#include "compiler/python/exceptions.h"

Value *whole_slice(Vm *vm) {
    return py_slice(vm, vm->none, vm->none, vm->none);
}

bool is_whole_slice(const Value *key) {
    const Slice *slice = (const Slice *)key;
    return py_is_slice(key) && py_is_none(slice->start) && py_is_none(slice->stop) && py_is_none(slice->step);
}

bool is_mask(const Value *key) {
    return is_vector(key) && as_frame(key)->columns.count == 1 &&
           as_frame(key)->columns.items[0].expr->type == TYPE_BOOL;
}

Value *prepare_key(Vm *vm, const Frame *frame, Value *key) {
    if (py_is_callable(key) && !py_class_of(key))
        key = py_call(vm, key, VALUES(&frame_copy(vm, frame)->base));
    if (!key || !py_is_list(key) || items_of(key).count == 0)
        return key;
    for (size_t i = 0; i < items_of(key).count; i++) {
        const Value *item = items_of(key).items[i];
        if (!py_is_bool(item) && !(as_scalar(item) && as_scalar(item)->col.expr->type == TYPE_BOOL))
            return key;
    }
    return frame_result(vm, vector_of(vm, key));
}

static bool choose_where(Vm *vm, const Frame *frame, const Expr *condition, RowChoice *choice) {
    choice->frame = frame_filter(vm, frame, condition);
    choice->condition = condition;
    return !py_failed(vm);
}

static bool choose_subset(Vm *vm, const Frame *frame, Frame *subset, RowChoice *choice) {
    choice->frame = subset;
    choice->condition = lift_membership(vm, subset->rows, frame->rows);
    return !py_failed(vm);
}

static bool choose_by_mask(Vm *vm, const Frame *frame, Value *key, RowChoice *choice) {
    const Frame *mask = as_frame(key);
    const Expr *condition = frame_align(vm, frame, key).expr;
    bool by_label = is_series(key) && (is_series(&frame->base) || is_dataframe(&frame->base));
    if (by_label && condition != mask->columns.items[0].expr) {
        const Expr *found = frame_align_labels(vm, frame, mask, col_of(ir_bool(vm->ir, true))).expr;
        const Expr *offender = ir_only_if(vm->ir, IR(vm->ir, IS_MISSING, found), ir_bool(vm->ir, true));
        Complaint complaint = {"pandas.errors.IndexingError",
                               "Unalignable boolean Series provided as indexer"};
        condition = frame_check(vm, frame, condition, offender, complaint);
    }
    return choose_where(vm, frame, ir_is_true(vm->ir, condition), choice);
}

// The rows whose `own` columns equal each row of `wanted`, in its order. False with no error if it has a
// row that none equals.
static bool choose_listed(Vm *vm, const Frame *frame, Cols own, const Frame *wanted, RowChoice *choice) {
    Ir *ir = vm->ir;
    if (frame->grouping)
        return refuse(vm->context, "choosing a list of rows in each group");
    Exprs left = {0};
    Exprs right = {0};
    Cols sought = {0};
    for (size_t i = 0; i < own.count; i++) {
        Col a = wanted->columns.items[i];
        Col b = own.items[i];
        a = col_as_label(vm, a, b);
        PUSH(vm->heap, sought, a);
        bool comparable = cols_make_comparable(vm, &a, &b);
        PUSH(vm->heap, left, comparable ? a.expr : ir_int(ir, 0));
        PUSH(vm->heap, right, comparable ? b.expr : ir_int(ir, 1));
    }
    const Rel *join = ir_join(ir, JOIN_INNER, wanted->rows, frame->rows, left, right);
    choice->frame = frame_sort(vm, frame_side(vm, frame, join, 1), frame_side(vm, wanted, join, 0)->order);
    choice->condition = labels_are_among(vm, frame, own, wanted);
    const Expr *is_there = labels_are_among(vm, wanted, sought, frame_with(vm, frame, &index_class, own));
    bool lacks_one = false;
    return ask_bool(vm, frame_any(vm, wanted, IR(ir, NOT, is_there)), &lacks_one) && !lacks_one;
}

// By position.

Frame *frame_tail(Vm *vm, const Frame *frame, int64_t count) {
    Frame *reversed = frame_copy(vm, frame);
    reversed->order = order_reversed(vm, frame->order);
    Frame *tail = frame_limit(vm, reversed, 0, count);
    tail->order = frame->order;
    return tail;
}

static bool is_literal(Vm *vm, const Frame *frame) {
    return frame->rows->kind == REL_ROWS && frame_position(vm, frame) == ir_position(vm->ir, frame->rows);
}

static bool choose_position(Vm *vm, const Frame *frame, int64_t position, RowChoice *choice) {
    static const char out_of_bounds[] = "single positional indexer is out-of-bounds";
    Ir *ir = vm->ir;
    Frame *from = frame_copy(vm, frame);
    if (position < 0)
        from->order = order_reversed(vm, frame->order);
    choice->is_single = true;
    if (!choose_subset(vm, frame, frame_limit(vm, from, position < 0 ? -(position + 1) : position, 1),
                       choice))
        return false;
    if (is_literal(vm, frame)) {
        choice->literal_row = position < 0 ? position + frame->rows->count : position;
        bool is_inside = choice->literal_row >= 0 && choice->literal_row < frame->rows->count;
        return is_inside || fail(vm->context, "IndexError", out_of_bounds);
    }
    const Expr *is_absent = IR(ir, EQUAL, frame_count(vm, choice->frame), ir_int(ir, 0));
    const Frame *groups = frame->grouping ? &(Frame){.rows = frame->grouping->rows} : NULL;
    const Expr *offender = ir_only_if(ir, is_absent, ir_bool(ir, true));
    bool is_there = false;
    return ask_bool(
        vm, frame_check(vm, groups, ir_bool(ir, true), offender, (Complaint){"IndexError", out_of_bounds}),
        &is_there);
}

// Where a slice's bound falls among the rows.
static const Expr *bound_at(Vm *vm, const Frame *frame, int64_t bound) {
    const Expr *position = ir_int(vm->ir, bound);
    return bound < 0 ? IR(vm->ir, ADD, frame_count(vm, frame), position) : position;
}

static bool choose_position_slice(Vm *vm, const Frame *frame, const Slice *slice, RowChoice *choice) {
    Ir *ir = vm->ir;
    int64_t step = 1;
    if (!py_is_none(slice->step) && !py_to_int(vm, slice->step, &step))
        return false;
    if (step == 0)
        return fail(vm->context, "ValueError", "slice step cannot be zero");
    bool has_stop = !py_is_none(slice->stop);
    int64_t start = step > 0 ? 0 : -1;
    int64_t stop = 0;
    if ((!py_is_none(slice->start) && !py_to_int(vm, slice->start, &start)) ||
        (has_stop && !py_to_int(vm, slice->stop, &stop)))
        return false;
    if (step == 1 && start >= 0 && stop >= 0)
        return choose_subset(vm, frame,
                             frame_limit(vm, frame, start,
                                         !has_stop      ? -1
                                         : stop > start ? stop - start
                                                        : 0),
                             choice);
    if (step == 1 && start < 0 && !has_stop)
        return choose_subset(vm, frame, frame_tail(vm, frame, -start), choice);
    const Expr *condition = ir_bool(ir, true);
    if (step != -1 || start != -1 || has_stop) {
        const Expr *position = frame_position(vm, frame);
        const Expr *first = step > 0 ? IR(ir, GREATEST, bound_at(vm, frame, start), ir_int(ir, 0))
                                     : IR(ir, LEAST, bound_at(vm, frame, start), bound_at(vm, frame, -1));
        const Expr *steps = IR(ir, MODULO, IR(ir, SUBTRACT, position, first), ir_int(ir, step));
        condition =
            IR(ir, AND, ir_call(ir, step > 0 ? OP_GREATER_EQUAL : OP_LESS_EQUAL, EXPRS(position, first)),
               IR(ir, EQUAL, steps, ir_int(ir, 0)));
        if (has_stop)
            condition =
                IR(ir, AND, condition,
                   ir_call(ir, step > 0 ? OP_LESS : OP_GREATER, EXPRS(position, bound_at(vm, frame, stop))));
    }
    choose_where(vm, frame, condition, choice);
    if (step < 0)
        choice->frame->order = order_reversed(vm, frame->order);
    return !py_failed(vm);
}

static bool choose_by_position(Vm *vm, const Frame *frame, Value *key, RowChoice *choice) {
    Ir *ir = vm->ir;
    int64_t position = 0;
    if (py_is_slice(key))
        return choose_position_slice(vm, frame, (const Slice *)key, choice);
    if (value_is_scalar(key))
        return py_to_int(vm, key, &position) && choose_position(vm, frame, position, choice);
    Frame *wanted = vector_of(vm, key);
    if (!wanted)
        return false;
    const Expr *positions = wanted->columns.items[0].expr;
    if (positions->type != TYPE_INT && positions->type != TYPE_NULL)
        return fail(vm->context, "IndexError", ".iloc requires numeric indexers");
    positions = ir_if(ir, IR(ir, LESS, positions, ir_int(ir, 0)),
                      IR(ir, ADD, positions, frame_count(vm, frame)), positions);
    wanted = frame_with(vm, wanted, &index_class, COLS(col_of(positions)));
    return choose_listed(vm, frame, COLS(col_of(frame_position(vm, frame))), wanted, choice) ||
           fail(vm->context, "IndexError", "positional indexers are out-of-bounds");
}

// By label.

// Compares a level with a slice's bound, which for a partial date is the start or the end of its period.
static const Expr *within_bound(Vm *vm, const Frame *frame, Col level, Value *bound, bool is_lower) {
    Ir *ir = vm->ir;
    const Expr *first = NULL;
    const Expr *past = NULL;
    if (py_is_none(bound))
        return ir_bool(ir, true);
    if (dtype_is_time(level.dtype) && py_is_str(bound) &&
        time_partial_range(vm, text_of(bound), level.dtype, &first, &past))
        return ir_is_true(ir, is_lower ? IR(ir, GREATER_EQUAL, level.expr, first)
                                       : IR(ir, LESS, level.expr, past));
    Operation compare = {is_lower ? PY_GREATER_EQUAL : PY_LESS_EQUAL};
    return col_operate(vm, frame, compare, level, col_of_value(vm, bound)).expr;
}

// In an index that is not sorted, a bound stands for the position of its only row.
static const Expr *beside_label(Vm *vm, const Frame *frame, Col level, Value *bound, bool is_lower) {
    Ir *ir = vm->ir;
    if (py_is_none(bound))
        return ir_bool(ir, true);
    const Expr *position = frame_position(vm, frame);
    const Expr *matches = level_matches(vm, level, bound);
    const Expr *at = frame_reduce(vm, frame, (Fold){FOLD_MIN, EXPRS(position), matches});
    int64_t count = 0;
    if (ask_int(vm, frame_reduce(vm, frame, (Fold){FOLD_COUNT_ROWS, .filter = matches}), &count) &&
        count != 1)
        fail(vm->context, "KeyError", "Cannot slice an index that is not sorted at %s, which %lld rows have",
             py_show(vm, bound), (long long)count);
    return ir_is_true(ir, ir_call(ir, is_lower ? OP_GREATER_EQUAL : OP_LESS_EQUAL, EXPRS(position, at)));
}

static const Expr *in_label_slice(Vm *vm, const Frame *frame, Col level, const Slice *slice, bool is_outer) {
    Ir *ir = vm->ir;
    if (py_is_none(slice->start) && py_is_none(slice->stop))
        return ir_bool(ir, true);
    if (py_is_tuple(slice->start) || py_is_tuple(slice->stop) || !py_is_none(slice->step))
        refuse(vm->context, "a slice of labels with a step, or between tuples");
    bool rises = !is_outer;
    bool falls = false;
    if (is_outer && ask_bool(vm, labels_are_monotonic(vm, frame, COLS(level), false), &rises) && !rises)
        ask_bool(vm, labels_are_monotonic(vm, frame, COLS(level), true), &falls);
    if (!rises && !falls)
        return IR(ir, AND, beside_label(vm, frame, level, slice->start, true),
                  beside_label(vm, frame, level, slice->stop, false));
    return IR(ir, AND, within_bound(vm, frame, level, slice->start, rises),
              within_bound(vm, frame, level, slice->stop, !rises));
}

// The row of literal rows that alone has these labels, or -1. It asks nothing of a database, and leaves cells
// that vary alone.
static int64_t find_literal_row(Vm *vm, const Frame *frame, Value *key) {
    enum {
        MOST_SEARCHED = 2000
    };
    if (!is_literal(vm, frame) || frame->rows->count > MOST_SEARCHED || py_varies(key))
        return -1;
    Values labels = {0};
    int64_t found = -1;
    frame_label_values(vm, frame, frame->index, FETCH_ANSWER, &labels);
    for (size_t i = 0; i < labels.count; i++) {
        if (!labels_equal(vm, labels.items[i], key))
            continue;
        if (found >= 0)
            return -1;
        found = (int64_t)i;
    }
    return found;
}

// pandas takes a partial date for one label if no label is finer than it. Otherwise it raises for one that
// lies beyond the ends of a sorted index.
static bool names_one_label(Vm *vm, const Frame *frame, Col level, Value *text, const Expr *first,
                            const Expr *past) {
    Ir *ir = vm->ir;
    const Frame *whole = &(Frame){.rows = frame->rows};
    const Expr *is_beyond = IR(ir, OR, IR(ir, LESS, REDUCE(vm, whole, MAX, level.expr), first),
                               IR(ir, GREATER_EQUAL, REDUCE(vm, whole, MIN, level.expr), past));
    const Expr *is_finer = time_is_finer(vm, level, text_of(text));
    bool holds = false;
    if (is_finer && ask_bool(vm, frame_any(vm, whole, is_finer), &holds) && !holds)
        return true;
    if (frame->index.count == 1 && !frame->grouping && ask_bool(vm, ir_is_true(ir, is_beyond), &holds) &&
        holds && ask_bool(vm, labels_are_monotonic(vm, frame, COLS(level), false), &holds) && holds)
        exception_raise_key(vm, text);
    return false;
}

// Where each row's labels stand in the lists that a key has for its levels.
typedef struct ListedOrder {
    Order places;
    bool is_unsorted; // some list does not rise
} ListedOrder;

static const Expr *is_listed(Vm *vm, const Frame *frame, Col level, Value *list, ListedOrder *listed) {
    Ir *ir = vm->ir;
    list = prepare_key(vm, frame, list);
    if (is_mask(list))
        return ir_is_true(ir, frame_align(vm, frame, list).expr);
    Values labels = {0};
    Exprs cases = {0};
    Exprs found = {0};
    py_to_values(vm, list, &labels);
    for (size_t i = 0; i < labels.count; i++) {
        bool rises = true;
        PUSH(vm->heap, cases, level_matches(vm, level, labels.items[i]));
        PUSH(vm->heap, found, frame_any(vm, frame, cases.items[cases.count - 1]));
        PUSH(vm->heap, cases, ir_int(ir, (int64_t)i));
        listed->is_unsorted |= i && py_less(vm, labels.items[i - 1], labels.items[i], &rises) && !rises;
    }
    bool are_found = true;
    if (ask_bool(vm, ir_all(ir, found), &are_found) && !are_found)
        fail(vm->context, "KeyError", "%s are not all in the index", py_show(vm, list));
    PUSH(vm->heap, cases, ir_missing(ir, TYPE_INT));
    const Expr *place = ir_call(ir, OP_CASE, cases);
    if (labels.count > 1)
        PUSH(vm->heap, listed->places, (SortKey){place});
    return ir_is_known(ir, place);
}

// pandas leaves the rows as they are only if both the index and the lists rise.
static bool follow_lists(Vm *vm, const Frame *frame, Values parts, ListedOrder listed, RowChoice *choice) {
    bool rises = !listed.is_unsorted;
    if (listed.places.count == 0 ||
        (rises && !ask_bool(vm, labels_are_monotonic(vm, frame, frame->index, false), &rises)) || rises)
        return !py_failed(vm);
    for (size_t i = 0; i < parts.count; i++) {
        if (is_mask(parts.items[i]) || (py_is_slice(parts.items[i]) && !is_whole_slice(parts.items[i])))
            return refuse(
                vm->context,
                "a list of labels beside a slice or a mask, where either it or the index is unsorted");
    }
    choice->frame = frame_sort(vm, choice->frame, listed.places);
    return true;
}

// Finds out whether a key that fixes `exact` levels has one row, several or none.
static bool settle_label(Vm *vm, const Frame *frame, Value *key, size_t exact, bool may_add,
                         RowChoice *choice) {
    Ir *ir = vm->ir;
    choice->label = key;
    choice->literal_row = find_literal_row(vm, frame, key);
    int64_t count = 1;
    bool is_unique_in_groups = frame->grouping && exact == frame->index.count;
    if (choice->literal_row < 0 && !is_unique_in_groups && !frame_length(vm, choice->frame, &count))
        return false;
    if (is_unique_in_groups) {
        const Expr *offender = ir_only_if(
            ir, IR(ir, NOT_EQUAL, frame_count(vm, choice->frame), ir_int(ir, 1)), ir_bool(ir, true));
        bool is_wrong = false;
        if (ask_bool(vm, frame_any(vm, &(Frame){.rows = frame->grouping->rows}, offender), &is_wrong) &&
            is_wrong)
            return refuse(vm->context, "a label that not every group has just once");
    }
    choice->is_absent = count == 0;
    choice->is_single = count <= 1 && exact == frame->index.count;
    if (exact < frame->index.count)
        choice->frame->index = (Cols){frame->index.items + exact, frame->index.count - exact};
    if (choice->is_absent && !may_add)
        exception_raise_key(vm, key);
    return !py_failed(vm);
}

// `key` has a part for each of the leading levels: a label, a slice or a list.
static bool choose_by_levels(Vm *vm, const Frame *frame, Value *key, bool may_add, RowChoice *choice) {
    Ir *ir = vm->ir;
    Values parts = py_is_tuple(key) && frame->index.count > 1 ? items_of(key) : VALUES(key);
    if (parts.count > frame->index.count)
        return fail(vm->context, "pandas.errors.IndexingError", "Too many indexers");
    Exprs conditions = {0};
    size_t exact = 0;
    ListedOrder listed = {0};
    bool keeps_frequency = py_is_slice(key);
    for (size_t i = 0; i < parts.count; i++) {
        Value *part = parts.items[i];
        Col level = frame->index.items[i];
        const Expr *first = NULL;
        const Expr *past = NULL;
        if (py_is_slice(part)) {
            PUSH(vm->heap, conditions,
                 in_label_slice(vm, frame, level, (const Slice *)part, parts.count == 1));
        } else if (!value_is_scalar(part) && !py_is_tuple(part)) {
            PUSH(vm->heap, conditions, is_listed(vm, frame, level, part, &listed));
        } else if (dtype_is_time(level.dtype) && py_is_str(part) &&
                   time_partial_range(vm, text_of(part), level.dtype, &first, &past)) {
            const Expr *inside =
                IR(ir, AND, IR(ir, GREATER_EQUAL, level.expr, first), IR(ir, LESS, level.expr, past));
            exact += names_one_label(vm, frame, level, part, first, past);
            keeps_frequency = true;
            PUSH(vm->heap, conditions, ir_is_true(ir, inside));
        } else {
            PUSH(vm->heap, conditions, level_matches(vm, level, part));
            exact++;
        }
    }
    if (!choose_where(vm, frame, ir_all(ir, conditions), choice))
        return false;
    choice->frame->freq = keeps_frequency ? frame->freq : NULL;
    if (exact < parts.count)
        return !py_failed(vm) && follow_lists(vm, frame, parts, listed, choice);
    return settle_label(vm, frame, key, exact, may_add, choice);
}

// A column's tuples are handles, which only the evaluator can take apart into levels.
static Value *with_tuples_fetched(Vm *vm, Value *key) {
    Dtype dtype = is_vector(key) ? as_frame(key)->columns.items[0].dtype : (Dtype){0};
    Values labels = {0};
    bool holds_handles = dtype.kind == DT_OBJECT && dtype.tags == 1U << TAG_HANDLE;
    return holds_handles && py_to_values(vm, key, &labels) ? py_list(vm, labels) : key;
}

bool choose_rows(Vm *vm, const Frame *frame, Value *key, KeyKind kind, bool may_add, RowChoice *choice) {
    *choice = (RowChoice){.literal_row = -1};
    if (is_whole_slice(key) || key == vm->ellipsis) {
        choice->frame = frame_copy(vm, frame);
        choice->condition = ir_bool(vm->ir, true);
        return true;
    }
    if (is_mask(key))
        return choose_by_mask(vm, frame, key, choice);
    if (py_varies(key))
        return refuse(vm->context, "a label or position that differs from row to row or from group to group");
    const Slice *slice = (const Slice *)key;
    bool has_no_labels = py_is_slice(key) && py_is_none(slice->start) && py_is_none(slice->stop);
    if (kind == BY_POSITION || has_no_labels)
        return choose_by_position(vm, frame, key, choice);
    if (value_is_scalar(key) || py_is_tuple(key))
        return py_resolve(vm, key) && choose_by_levels(vm, frame, py_resolve(vm, key), may_add, choice);
    if (py_is_set(key) || py_is_dict(key) || is_dataframe(key))
        return fail(vm->context, "TypeError", "Passing a %s as an indexer is not supported",
                    py_type_name(key));
    Frame *wanted = index_of(vm, frame->index.count > 1 ? with_tuples_fetched(vm, key) : key);
    if (!wanted || wanted->columns.count > frame->index.count)
        return fail(vm->context, "KeyError", "the labels have more levels than the index");
    if (!choose_listed(vm, frame, (Cols){frame->index.items, wanted->columns.count}, wanted, choice))
        return fail(vm->context, "KeyError", "some of the labels are not in the index");
    if (key->cls == &index_class && frame->index.count == 1)
        choice->frame->index.items[0].label = wanted->columns.items[0].label;
    return true;
}

static Col chosen_cell(Vm *vm, const Frame *frame, const RowChoice *choice, Col col) {
    const Expr *cell =
        choice->literal_row < 0 ? NULL : ir_cell(vm->ir, col.expr, frame->rows, (size_t)choice->literal_row);
    if (cell)
        col.expr = cell;
    else if (frame->grouping)
        col.expr = REDUCE(vm, choice->frame, FIRST, col.expr);
    else
        col.expr = ir_question(vm->ir, choice->frame->rows, col.expr);
    return col;
}

// The cells of the chosen row as one value: a scalar, or a tuple if there are several.
static Value *chosen_label(Vm *vm, const Frame *frame, const RowChoice *choice, Cols levels) {
    Values parts = {0};
    for (size_t i = 0; i < levels.count; i++)
        PUSH(vm->heap, parts, scalar_new(vm, chosen_cell(vm, frame, choice, levels.items[i])));
    return py_failed(vm) ? NULL : parts.count == 1 ? parts.items[0] : py_tuple(vm, parts);
}

Value *chosen_rows(Vm *vm, const Frame *frame, const RowChoice *choice) {
    if (!choice->is_single)
        return frame_result(vm, choice->frame);
    if (!frame_is_table(frame))
        return chosen_label(vm, frame, choice, frame->columns);
    Cols cells = {0};
    for (size_t i = 0; i < frame->columns.count; i++)
        PUSH(vm->heap, cells, chosen_cell(vm, frame, choice, frame->columns.items[i]));
    Frame *row = frame_by_column(vm, frame, cells);
    if (frame->base.cls == &matrix_class)
        return frame_result(vm, frame_with(vm, row, &array_class, row->columns));
    row->columns.items[0].label =
        choice->label ? choice->label : chosen_label(vm, frame, choice, frame->index);
    return frame_result(vm, row);
}
