#include "compiler/pandas/core/object.h"

#include "compiler/base/number.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/time/time.h"

#include <string.h>

// One for each ObjectTag.
static const char letters[] = "bifstduhcp";

enum {
    HANDLE_DIGITS = 9,
    TIME_DIGITS = 19,
};

// Gives every time that many digits.
static const int64_t TIME_BIAS = 2000000000000000000;

typedef struct Handles {
    Values values;
    Value *numbers; // a dict from each hashable value to its place in `values`
} Handles;

static const Expr *letter_of(Vm *vm, ObjectTag tag) {
    return ir_text(vm->ir, (Str){&letters[tag], 1});
}

static ObjectTag tag_of_cell(Str cell) {
    return (ObjectTag)(strchr(letters, cell.bytes[0]) - letters);
}

static Col tagged(Vm *vm, Col like, ObjectTag tag, const Expr *text) {
    return (Col){like.label, IR(vm->ir, CONCAT, letter_of(vm, tag), text), {DT_OBJECT, .tags = 1U << tag}};
}

static const Expr *text_from(Ir *ir, const Expr *cell, int64_t start) {
    return IR(ir, SUBSTRING, cell, ir_int(ir, start), IR(ir, LENGTH, cell));
}

// Equal values share a handle, so that their cells are equal too.
static int64_t handle_of(Vm *vm, Value *value) {
    Handles *handles = vm_state(vm, letters, sizeof *handles);
    uint64_t hash = 0;
    bool hashable = py_hash(vm, value, &hash);
    if (!hashable && !py_catch(vm, "TypeError"))
        return 0;
    if (!handles->numbers)
        handles->numbers = py_dict(vm);
    Value *known = hashable ? dict_get(vm, handles->numbers, value) : NULL;
    if (known)
        return int_of(known);
    int64_t handle = (int64_t)handles->values.count;
    PUSH(vm->heap, handles->values, value);
    // This table is no state of the script's, so a traced function may add to it.
    uint64_t tracing_since = vm->tracing_since;
    vm->tracing_since = 0;
    if (hashable)
        dict_set(vm, handles->numbers, value, py_int(vm, handle));
    vm->tracing_since = tracing_since;
    return handle;
}

Col object_of_clocks(Vm *vm, Col like, const Expr *text) {
    return tagged(vm, like, TAG_CLOCK, text);
}

bool object_holds_clocks(Dtype dtype) {
    return dtype.kind == DT_OBJECT && dtype.tags == 1U << TAG_CLOCK;
}

Col object_of_value(Vm *vm, Value *value) {
    Text cell = {vm->heap};
    if (value->cls == &time_class && py_add_str(vm, &cell, value))
        return object_of_clocks(vm, (Col){0}, ir_text(vm->ir, text_str(&cell)));
    text_printf(&cell, "%0*lld", HANDLE_DIGITS, (long long)handle_of(vm, value));
    if (py_failed(vm) || !py_add_str(vm, &cell, value))
        return col_failed(vm);
    return tagged(vm, (Col){0}, TAG_HANDLE, ir_text(vm->ir, text_str(&cell)));
}

static Col wrap_time(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    int64_t handle = handle_of(vm, py_cstr(vm, dtype_name(vm, col.dtype)));
    const Expr *dtype =
        ir_text(ir, str_of(arena_printf(vm->heap, "%0*lld", HANDLE_DIGITS, (long long)handle)));
    const Expr *digits = IR(ir, TO_TEXT, IR(ir, ADD, IR(ir, TO_MICROS, col.expr), ir_int(ir, TIME_BIAS)));
    return tagged(vm, col, TAG_TIME, IR(ir, CONCAT, dtype, digits, time_text(vm, NULL, col).expr));
}

Col object_wrap(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    col = col_settle(vm, col_plain(col));
    DtypeKind kind = col.dtype.kind;
    const Expr *value = col.expr;
    if (kind == DT_OBJECT)
        return col;
    if (value->kind == EXPR_CONSTANT && value->constant.missing)
        return (Col){col.label, ir_missing(ir, TYPE_TEXT), {DT_OBJECT}};
    if (value->type == TYPE_BOOL)
        return tagged(vm, col, TAG_BOOL, IR(ir, TO_TEXT, value));
    if (kind == DT_INT || kind == DT_TIMEDELTA)
        return tagged(vm, col, kind == DT_INT ? TAG_INT : TAG_TIMEDELTA, IR(ir, TO_TEXT, value));
    if (kind == DT_FLOAT)
        return tagged(vm, col, TAG_FLOAT, IR(ir, TO_TEXT, ir_cast(ir, value, TYPE_FLOAT)));
    if (kind == DT_STR)
        return tagged(vm, col, TAG_STR, value);
    if (kind == DT_DATETIME && !col.dtype.zone)
        return tagged(vm, col, TAG_DATETIME, IR(ir, TO_TEXT, value));
    if (kind == DT_DATE)
        return tagged(vm, col, TAG_DATE,
                      IR(ir, SUBSTRING, IR(ir, TO_TEXT, value), ir_int(ir, 0), ir_int(ir, 10)));
    if (dtype_is_time(col.dtype))
        return wrap_time(vm, col);
    Datum datum;
    if (value->varies) {
        refuse(vm->context, "mixing a column of %s with values of another type", dtype_name(vm, col.dtype));
    } else if (vm->backend->ask(vm->backend, value, &datum)) {
        Value *known = value_of_datum(vm, datum, col.dtype);
        if (datum.missing)
            return object_wrap(vm, col_with(col, ir_missing(ir, value->type)));
        if (known)
            return col_labelled(object_of_value(vm, known), col.label);
    }
    return col_failed(vm);
}

static Col cell_of_tag(Vm *vm, ObjectTag tag, const Expr *text) {
    Ir *ir = vm->ir;
    bool was_converted = tag != TAG_STR && text->kind == EXPR_CALL && text->op == OP_TO_TEXT;
    switch (tag) {
    case TAG_BOOL:
        return col_of(was_converted ? text->args.items[0] : IR(ir, EQUAL, text, ir_text(ir, STR("True"))));
    case TAG_INT:
    case TAG_TIMEDELTA:
        return (Col){NULL,
                     was_converted ? text->args.items[0] : IR(ir, TO_INT, text),
                     {tag == TAG_INT ? DT_INT : DT_TIMEDELTA}};
    case TAG_FLOAT:
        return col_of(was_converted ? text->args.items[0] : IR(ir, TO_FLOAT, text));
    case TAG_STR:
        return col_of(text);
    case TAG_DATETIME:
        return was_converted ? col_of(text->args.items[0]) : (Col){0};
    case TAG_DATE:
    case TAG_HANDLE:
    case TAG_CLOCK:
    case TAG_TIME:
        break;
    }
    return (Col){0};
}

Value *object_value(Vm *vm, Str cell) {
    ObjectTag tag = tag_of_cell(cell);
    Str text = str_slice(cell, 1, cell.length);
    int64_t integer = 0;
    double real = 0;
    switch (tag) {
    case TAG_BOOL:
        return py_bool(vm, str_is(text, "True"));
    case TAG_INT:
    case TAG_TIMEDELTA:
        number_parse_int(text, &integer);
        return value_of_datum(vm, datum_int(integer), (Dtype){tag == TAG_INT ? DT_INT : DT_TIMEDELTA});
    case TAG_FLOAT:
        number_parse_float(text, &real);
        return py_float(vm, real);
    case TAG_STR:
        return py_str(vm, text);
    case TAG_DATETIME:
    case TAG_DATE: {
        Value *moment =
            py_call_method(vm, py_class(vm, &datetime_class), "fromisoformat", VALUES(py_str(vm, text)));
        Dtype dtype = {tag == TAG_DATE ? DT_DATE : DT_DATETIME};
        return moment ? value_of_datum(vm, datum_timestamp(((Moment *)moment)->micros), dtype) : NULL;
    }
    case TAG_CLOCK:
        return py_call_method(vm, py_class(vm, &time_class), "fromisoformat", VALUES(py_str(vm, text)));
    case TAG_HANDLE:
    case TAG_TIME:
        break;
    }
    const Handles *handles = vm_state(vm, letters, sizeof *handles);
    number_parse_int(str_slice(text, 0, HANDLE_DIGITS), &integer);
    Value *held = handles->values.items[integer];
    Dtype dtype;
    if (tag == TAG_HANDLE)
        return held;
    number_parse_int(str_slice(text, HANDLE_DIGITS, HANDLE_DIGITS + TIME_DIGITS), &integer);
    return dtype_parse(vm, held, &dtype) ? time_value(vm, integer - TIME_BIAS, dtype) : NULL;
}

// Undoes `tagged`; the result has no expression if this is not its work.
static Col untagged(Vm *vm, const Expr *cell) {
    if (cell->kind == EXPR_CONSTANT && cell->constant.missing)
        return col_of(ir_missing(vm->ir, TYPE_NULL));
    if (cell->kind == EXPR_CONSTANT) {
        Value *value = object_value(vm, cell->constant.text);
        return value ? col_of_value(vm, value) : (Col){0};
    }
    if (cell->kind != EXPR_CALL || cell->op != OP_CONCAT || cell->args.items[0]->kind != EXPR_CONSTANT)
        return (Col){0};
    Str head = cell->args.items[0]->constant.text;
    Exprs parts = {0};
    if (head.length > 1)
        PUSH(vm->heap, parts, ir_text(vm->ir, str_slice(head, 1, head.length)));
    for (size_t i = 1; i < cell->args.count; i++)
        PUSH(vm->heap, parts, cell->args.items[i]);
    const Expr *text = parts.count == 1 ? parts.items[0] : ir_call(vm->ir, OP_CONCAT, parts);
    return cell_of_tag(vm, tag_of_cell(head), text);
}

Col object_unwrap(Vm *vm, Col col) {
    if (col.dtype.kind != DT_OBJECT)
        return col;
    Col plain = untagged(vm, col.expr);
    if (!plain.expr && __builtin_popcount(col.dtype.tags) == 1)
        plain = cell_of_tag(vm, (ObjectTag)__builtin_ctz(col.dtype.tags), text_from(vm->ir, col.expr, 1));
    return plain.expr ? col_labelled(plain, col.label) : col;
}

const Expr *object_has_tag(Vm *vm, Col col, ObjectTag tag) {
    if (!(col.dtype.tags & 1U << tag))
        return ir_bool(vm->ir, false);
    return ir_is_true(vm->ir, IR(vm->ir, STARTS_WITH, col.expr, letter_of(vm, tag)));
}

Col object_cells(Vm *vm, Col col, ObjectTag tag) {
    const Expr *text = ir_only_if(vm->ir, object_has_tag(vm, col, tag), text_from(vm->ir, col.expr, 1));
    return col_labelled(cell_of_tag(vm, tag, text), col.label);
}

Col object_text(Vm *vm, const Frame *frame, Col col) {
    Ir *ir = vm->ir;
    const Expr *text = ir_if(ir, object_has_tag(vm, col, TAG_HANDLE),
                             text_from(ir, col.expr, 1 + HANDLE_DIGITS), text_from(ir, col.expr, 1));
    text = ir_if(ir, object_has_tag(vm, col, TAG_TIME),
                 text_from(ir, col.expr, 1 + HANDLE_DIGITS + TIME_DIGITS), text);
    if (col.dtype.tags & 1U << TAG_TIMEDELTA)
        text = IR(ir, COALESCE, time_text(vm, frame, object_cells(vm, col, TAG_TIMEDELTA)).expr, text);
    return col_computed(col, text);
}

Col object_as_number(Vm *vm, Col col) {
    col = object_unwrap(vm, col);
    unsigned numbers = 1U << TAG_BOOL | 1U << TAG_INT | 1U << TAG_FLOAT;
    if (col.dtype.kind != DT_OBJECT || (col.dtype.tags & ~numbers))
        return col;
    Ir *ir = vm->ir;
    return col_computed(col, IR(ir, COALESCE, ir_cast(ir, object_cells(vm, col, TAG_BOOL).expr, TYPE_FLOAT),
                                IR(ir, TO_FLOAT, text_from(ir, col.expr, 1))));
}
