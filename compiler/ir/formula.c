// Builders of the expressions that belong to no row set: constants, calls, checks and slots.
#include "compiler/ir/node.h"

#include <math.h>

const Expr *ir_constant(Ir *ir, Datum datum) {
    if (datum.missing || datum.type == TYPE_NULL || (datum.type == TYPE_FLOAT && isnan(datum.real)))
        datum = datum_missing(datum.type);
    return node_intern_expr(ir, &(Expr){EXPR_CONSTANT, datum.type, datum.missing, .constant = datum});
}

const Expr *ir_missing(Ir *ir, Type type) {
    return ir_constant(ir, datum_missing(type));
}

const Expr *ir_bool(Ir *ir, bool value) {
    return ir_constant(ir, datum_bool(value));
}

const Expr *ir_int(Ir *ir, int64_t value) {
    return ir_constant(ir, datum_int(value));
}

const Expr *ir_float(Ir *ir, double value) {
    return ir_constant(ir, datum_float(value));
}

const Expr *ir_text(Ir *ir, Str value) {
    return ir_constant(ir, datum_text(value));
}

const Expr *ir_timestamp(Ir *ir, int64_t micros) {
    return ir_constant(ir, datum_timestamp(micros));
}

// A CASE that is given no otherwise gets a missing one.
static bool type_case(Ir *ir, Arena *scratch, Expr *call) {
    Exprs given = call->args;
    Exprs values = {0};
    for (size_t i = 1; i < given.count; i += 2)
        PUSH(scratch, values, given.items[i]);
    PUSH(scratch, values, given.count % 2 ? given.items[given.count - 1] : ir_missing(ir, TYPE_NULL));
    if (!signature_unify(ir, scratch, "one column", &values, &call->type))
        return false;
    call->args = NO_EXPRS;
    for (size_t i = 0; i < values.count; i++) {
        if (i + 1 < values.count)
            PUSH(scratch, call->args, simplify_condition(ir, scratch, given.items[2 * i]));
        PUSH(scratch, call->args, values.items[i]);
    }
    return true;
}

// The rules that an operation's letters cannot state.
static bool check_operands(Ir *ir, const Expr *call) {
    if (call->op == OP_TO_INT || call->op == OP_TO_FLOAT) {
        Type from = call->args.items[0]->type;
        if (!type_is_number(from) && from != TYPE_BOOL && from != TYPE_TEXT && from != TYPE_NULL)
            return refuse(ir->context, "converting %s to %s is not supported", type_name(from),
                          type_name(call->type));
    }
    for (size_t i = 1; call->op == OP_IN && i < call->args.count; i++) {
        if (call->args.items[i]->kind != EXPR_CONSTANT)
            return fail_internal(ir->context, "IN was given a choice that is not a constant");
    }
    return true;
}

static bool type_call(Ir *ir, Arena *scratch, Expr *call) {
    if (call->op == OP_CASE)
        return type_case(ir, scratch, call);
    return signature_apply(ir, scratch, op_info(call->op), &call->args, &call->type) &&
           check_operands(ir, call);
}

static const Expr *intern_call(Ir *ir, Expr *call) {
    const OpInfo *info = op_info(call->op);
    call->nullable = nullable_call(call);
    // Of the operations on any number, only those on integers overflow.
    call->may_fail = (info->flags & MAY_FAIL) && (info->result != 'n' || call->type == TYPE_INT);
    for (size_t i = 0; i < call->args.count; i++) {
        call->varies |= call->args.items[i]->varies;
        call->may_fail |= call->args.items[i]->may_fail;
    }
    return node_intern_expr(ir, call);
}

const Expr *ir_call(Ir *ir, Op op, Exprs args) {
    Arena *scratch = node_open_scratch(ir);
    Expr call = {EXPR_CALL, .op = op, .args = args};
    const Expr *result =
        type_call(ir, scratch, &call) ? simplify_call(ir, scratch, &call) : ir_missing(ir, call.type);
    if (!result)
        result = intern_call(ir, &call);
    arena_close_child(scratch);
    return result;
}

const Expr *ir_is_true(Ir *ir, const Expr *condition) {
    return IR(ir, COALESCE, ir_cast(ir, condition, TYPE_BOOL), ir_bool(ir, false));
}

const Expr *ir_is_known(Ir *ir, const Expr *value) {
    return IR(ir, NOT, IR(ir, IS_MISSING, value));
}

const Expr *ir_if(Ir *ir, const Expr *condition, const Expr *then, const Expr *otherwise) {
    return IR(ir, CASE, condition, then, otherwise);
}

const Expr *ir_only_if(Ir *ir, const Expr *condition, const Expr *value) {
    return ir_if(ir, condition, value, ir_missing(ir, value->type));
}

const Expr *ir_all(Ir *ir, Exprs conditions) {
    return ir_call(ir, OP_AND, conditions);
}

const Expr *ir_any(Ir *ir, Exprs conditions) {
    return ir_call(ir, OP_OR, conditions);
}

const Expr *ir_checked(Ir *ir, const Expr *value, const Expr *offender, Complaint complaint) {
    if (offender->varies)
        fail_internal(ir->context, "a check was given an offender that is not a question");
    if (offender->varies || expr_is_missing(offender))
        return value;
    // Only a constant may lack a type.
    if (value->type == TYPE_NULL)
        value = ir_missing(ir, TYPE_FLOAT);
    if (!complaint.span.file)
        complaint.span = ir->context->at;
    return node_intern_expr(ir, &(Expr){EXPR_CHECKED, value->type, value->nullable, value->varies,
                                        value->may_fail, .args = EXPRS(value, offender),
                                        .complaint = &complaint});
}

const Expr *ir_slot(Ir *ir, size_t input, size_t index, Type type, bool nullable) {
    return node_intern_expr(
        ir, &(Expr){EXPR_SLOT, type, nullable, .varies = true, .index = index, .input = input});
}
