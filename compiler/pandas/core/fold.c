// Aggregates, windows and checks over a frame's rows, or over each of its groups.
#include "compiler/pandas/core/lift.h"
#include "compiler/pandas/core/trace.h"

static Fold in_frame_order(const Frame *frame, Fold fold) {
    bool needs_order = (fold_info(fold.kind)->flags & ORDERED) || fold.bounds.kind != BOUNDS_PARTITION;
    if (needs_order && fold.order.count == 0)
        fold.order = frame->order;
    return fold;
}

static Exprs group_keys(Vm *vm, const Rel *group) {
    Exprs keys = {0};
    for (size_t i = 0; i < group->keys.count; i++)
        PUSH(vm->heap, keys, ir_group_key(vm->ir, group, i));
    return keys;
}

const Expr *frame_reduce(Vm *vm, const Frame *frame, Fold fold) {
    Ir *ir = vm->ir;
    const Grouping *grouping = frame->grouping;
    fold = in_frame_order(frame, fold);
    if (!grouping) {
        const Rel *all = ir_group(ir, frame->rows, NO_EXPRS);
        return ir_question(ir, all, ir_aggregate(ir, all, fold));
    }
    const Rel *group = ir_group(ir, frame->rows, frame->partition);
    // Some of each group's rows are aggregated in the same pass as the rest, with a filter.
    if (rows_are_subset_of(frame->rows, grouping->rows) && exprs_equal(frame->partition, grouping->keys)) {
        group = ir_group(ir, grouping->rows, grouping->keys);
        fold = lift_fold(vm, fold, frame->rows, grouping->rows);
        if (frame->rows != grouping->rows) {
            const Expr *member = lift_membership(vm, frame->rows, grouping->rows);
            fold.filter = fold.filter ? IR(ir, AND, member, fold.filter) : member;
        }
    }
    const Expr *value =
        ir_lookup(ir, group, group_keys(vm, group), ir_aggregate(ir, group, fold), grouping->keys);
    return fold_info(fold.kind)->flags & NEVER_MISSING ? IR(ir, COALESCE, value, ir_int(ir, 0)) : value;
}

const Expr *frame_count(Vm *vm, const Frame *frame) {
    if (frame->rows->kind == REL_ROWS && !frame->grouping)
        return ir_int(vm->ir, frame->rows->count);
    return frame_reduce(vm, frame, (Fold){FOLD_COUNT_ROWS});
}

const Expr *frame_any(Vm *vm, const Frame *frame, const Expr *condition) {
    Ir *ir = vm->ir;
    condition = ir_is_true(ir, condition);
    if (condition == ir_bool(ir, false))
        return condition;
    return IR(ir, GREATER, frame_reduce(vm, frame, (Fold){FOLD_COUNT_ROWS, .filter = condition}),
              ir_int(ir, 0));
}

const Expr *frame_window(Vm *vm, const Frame *frame, Fold fold) {
    Exprs partition = frame->partition;
    partition.capacity = 0;
    for (size_t i = 0; i < fold.partition.count; i++)
        PUSH(vm->heap, partition, fold.partition.items[i]);
    fold.partition = partition;
    return ir_window(vm->ir, frame->rows, in_frame_order(frame, fold));
}

Frame *frame_per_group(Vm *vm, const Frame *frame, Exprs keys) {
    Frame *each = frame_copy(vm, frame);
    if (!each)
        return NULL;
    for (size_t i = 0; i < keys.count; i++)
        PUSH(vm->heap, each->partition, keys.items[i]);
    Grouping *grouping = NEW(vm->heap, Grouping);
    *grouping = (Grouping){each->rows, {each->partition.items, each->partition.count}};
    each->grouping = grouping;
    return each;
}

static const Expr *replace_key(Rewrite *rewrite, const Expr *expr) {
    const Rel *group = rewrite->user;
    for (size_t i = 0; i < group->keys.count; i++) {
        if (expr == group->keys.items[i])
            return ir_group_key(rewrite->ir, group, i);
    }
    return NULL;
}

const Expr *grouping_collapse(Vm *vm, const Grouping *grouping, const Expr *value) {
    Ir *ir = vm->ir;
    const Rel *group = ir_group(ir, grouping->rows, grouping->keys);
    // With the keys replaced, each lookup of the group in itself folds to its aggregate.
    const Expr *collapsed = ir_rewrite(&(Rewrite){ir, vm->heap, replace_key, (void *)group}, value);
    if (expr_is_valid_over(ir, collapsed, group))
        return collapsed;
    return ir_aggregate(ir, group, (Fold){FOLD_FIRST, EXPRS(value)});
}

const Expr *frame_check(Vm *vm, const Frame *frame, const Expr *value, const Expr *offender,
                        Complaint complaint) {
    Ir *ir = vm->ir;
    const Frame *traced = trace_frame(vm);
    if (traced && (!frame || expr_is_valid_over(ir, trace_condition(vm), frame->rows)))
        offender = ir_only_if(ir, trace_condition(vm), offender);
    if (offender->kind == EXPR_CONSTANT && offender->constant.missing)
        return value;
    if (!frame && offender->varies)
        frame = traced;
    if (frame) {
        // pandas names the first offender. The least is found without a sort.
        const Rel *all = ir_group(ir, frame->rows, NO_EXPRS);
        offender = ir_question(ir, all, ir_aggregate(ir, all, (Fold){FOLD_MIN, EXPRS(offender)}));
    }
    complaint.span = vm->context->at;
    if (!vm_is_in_try(vm))
        return ir_checked(ir, value, offender, complaint);
    // A handler inside a traced function would catch the error for all rows at once.
    bool fails = false;
    if (vm->tracing_since && ask_bool(vm, ir_is_known(ir, offender), &fails) && fails)
        refuse(vm->context, "an error that only some rows raise, inside try");
    ask_bool(vm, ir_checked(ir, ir_bool(ir, true), offender, complaint), &fails);
    return value;
}
