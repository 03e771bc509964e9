// Dtypes, and the small operations on a Col that need no data.
#include "compiler/pandas/core/col.h"

Dtype dtype_of_type(Type type) {
    if (type == TYPE_BOOL)
        return (Dtype){DT_BOOL};
    if (type == TYPE_INT)
        return (Dtype){DT_INT};
    if (type == TYPE_FLOAT || type == TYPE_DECIMAL)
        return (Dtype){DT_FLOAT};
    if (type == TYPE_TEXT)
        return (Dtype){DT_STR};
    return (Dtype){type == TYPE_TIMESTAMP ? DT_DATETIME : DT_RAW};
}

Dtype dtype_of_field(const Field *field) {
    if (field->storage == STORED_INTERVAL)
        return (Dtype){DT_TIMEDELTA};
    if (field->storage == STORED_INSTANT)
        return (Dtype){DT_DATETIME, .zone = "UTC"};
    if (field->storage == STORED_DATE)
        return (Dtype){DT_DATE};
    return dtype_of_type(field->type);
}

const char *dtype_name(Vm *vm, Dtype dtype) {
    int bits = dtype.bits ? dtype.bits : 64;
    const char *unit = dtype.unit ? dtype.unit : "us";
    switch (dtype.kind) {
    case DT_BOOL:
        return dtype.masked ? "boolean" : "bool";
    case DT_INT:
        if (dtype.is_unsigned)
            return arena_printf(vm->heap, "%s%d", dtype.masked ? "UInt" : "uint", bits);
        return arena_printf(vm->heap, "%s%d", dtype.masked ? "Int" : "int", bits);
    case DT_FLOAT:
        return arena_printf(vm->heap, "%s%d", dtype.masked ? "Float" : "float", bits);
    case DT_STR:
        return dtype.masked ? "string" : dtype.tags ? "object" : "str";
    case DT_DATETIME:
        if (dtype.zone)
            return arena_printf(vm->heap, "datetime64[%s, %s%s]", unit,
                                *dtype.zone == '+' || *dtype.zone == '-' ? "UTC" : "", dtype.zone);
        return arena_printf(vm->heap, "datetime64[%s]", unit);
    case DT_TIMEDELTA:
        return arena_printf(vm->heap, "timedelta64[%s]", unit);
    case DT_PERIOD:
        return arena_printf(vm->heap, "period[%s]", unit);
    case DT_CATEGORY:
        return "category";
    case DT_RAW:
    case DT_DATE:
    case DT_OBJECT:
        break;
    }
    return "object";
}

bool dtype_is_object_text(Dtype dtype) {
    return dtype.kind == DT_STR && dtype.tags && !dtype.masked;
}

bool dtype_is_number(Dtype dtype) {
    return dtype.kind == DT_INT || dtype.kind == DT_FLOAT;
}

bool dtype_is_numeric(Dtype dtype) {
    return dtype_is_number(dtype) || dtype.kind == DT_BOOL;
}

bool dtype_is_time(Dtype dtype) {
    DtypeKind kind = dtype.kind;
    return kind == DT_DATETIME || kind == DT_DATE || kind == DT_TIMEDELTA || kind == DT_PERIOD;
}

Col col_of(const Expr *expr) {
    return (Col){NULL, expr, dtype_of_type(expr->type)};
}

Col col_with(Col like, const Expr *expr) {
    like.dtype.gaps_are_none = false;
    return (Col){like.label, expr, like.dtype};
}

Col col_reinferred(Col col) {
    if (col.dtype.kind == DT_STR)
        col.dtype.tags = 0;
    col.dtype.level = NULL;
    col.dtype.gaps_are_none = false;
    return col;
}

Col col_as_level(Vm *vm, Col col, Level level) {
    col.dtype.level = arena_copy(vm->heap, &level, sizeof level);
    return col;
}

Col col_computed(Col like, const Expr *expr) {
    return (Col){like.label, expr, dtype_of_type(expr->type)};
}

Col col_labelled(Col col, Value *label) {
    col.label = label;
    return col;
}

Value *col_label(Vm *vm, Col col) {
    return col.label ? col.label : vm->none;
}

Col col_failed(Vm *vm) {
    return col_of(ir_missing(vm->ir, TYPE_NULL));
}

Exprs cols_exprs(Vm *vm, Cols cols) {
    Exprs exprs = {NEW_ARRAY(vm->heap, const Expr *, cols.count), cols.count};
    for (size_t i = 0; i < cols.count; i++)
        exprs.items[i] = cols.items[i].expr;
    return exprs;
}

Col col_plain(Col col) {
    if (col.dtype.kind != DT_CATEGORY)
        return col;
    col.dtype = col.dtype.categories->dtype;
    return col;
}
