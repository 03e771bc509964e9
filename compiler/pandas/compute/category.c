// Categorical columns.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/slots.h"

bool categories_are_given(const Categories *categories) {
    return categories && (categories->source || categories->values.count || categories->dtype.kind != DT_RAW);
}

Categories *categories_new(Vm *vm, Values values, bool ordered) {
    Value *seen = py_set(vm);
    Categories *categories = NEW(vm->heap, Categories);
    for (size_t i = 0; i < values.count; i++) {
        Value *value = py_resolve(vm, values.items[i]);
        if (!value || !set_add(vm, seen, value))
            return NULL;
        if (value_is_missing(value) || dict_count(seen) == i) {
            fail(vm->context, "ValueError", "Categorical categories %s",
                 value_is_missing(value) ? "cannot be null" : "must be unique");
            return NULL;
        }
        PUSH(vm->heap, categories->values, value);
    }
    categories->dtype = values.count ? col_of_values(vm, categories->values).dtype : (Dtype){DT_OBJECT};
    categories->ordered = ordered;
    return categories;
}

// The categories are asked for only when something needs them.
static Col with_own_categories(Vm *vm, const Frame *frame, Col col, bool ordered) {
    if (!frame) {
        refuse(vm->context, "a single value as a category");
        return col;
    }
    col = col_settle(vm, object_unwrap(vm, col));
    Categories *categories = NEW(vm->heap, Categories);
    *categories = (Categories){col.dtype, ordered, .source = col.expr, .rows = frame->rows};
    return (Col){col.label, col.expr, {DT_CATEGORY, .categories = categories}};
}

Col col_categorize(Vm *vm, const Frame *frame, Col col, Categories *categories) {
    Ir *ir = vm->ir;
    if (!categories_are_given(categories) && col.dtype.kind != DT_CATEGORY)
        return with_own_categories(vm, frame, col, categories && categories->ordered);
    if (!categories_are_given(categories)) {
        Categories *own = arena_copy(vm->heap, col.dtype.categories, sizeof(Categories));
        own->ordered = categories ? categories->ordered : own->ordered;
        col.dtype.categories = categories ? own : col.dtype.categories;
        return col;
    }
    Dtype dtype = {DT_CATEGORY, .categories = categories};
    Values values = {0};
    if (!col_categories(vm, (Col){.dtype = dtype}, &values))
        return col;
    Col plain = object_unwrap(vm, col_plain(col));
    const Expr *is_kept = col_is_in(vm, frame, plain, py_list(vm, values));
    Type type = values.count ? col_of_values(vm, values).expr->type : TYPE_TEXT;
    if (expr_is_bool(is_kept, false))
        return (Col){col.label, ir_missing(ir, type), dtype};
    const Expr *value =
        categories->dtype.kind == DT_OBJECT ? object_wrap(vm, plain).expr : ir_cast(ir, plain.expr, type);
    return (Col){col.label, ir_only_if(ir, is_kept, value), dtype};
}
