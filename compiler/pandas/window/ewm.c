// Exponentially weighted windows. No SQL has them, so the local executor computes them.
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"
#include "compiler/pandas/window/window.h"

#include <math.h>

typedef struct Weighting {
    Accessor base;
    double alpha;
    int64_t min_periods;
    bool adjust;
    bool ignore_na;
} Weighting;

enum {
    MEAN,
    VARIANCE,
    DEVIATION
};

static Col weighted(Vm *vm, const Frame *frame, Col col, const void *user) {
    Ir *ir = vm->ir;
    const Call *call = user;
    const Weighting *weighting = (const Weighting *)call->self;
    const Expr *x = window_operand(vm, col);
    Exprs args = EXPRS(x, ir_float(ir, weighting->alpha), ir_bool(ir, weighting->adjust),
                       ir_bool(ir, weighting->ignore_na));
    if (call->method->variant != MEAN)
        PUSH(vm->heap, args, ir_bool(ir, arg_bool(call, "bias")));
    const Expr *value = frame_window(
        vm, frame, (Fold){call->method->variant == MEAN ? FOLD_EWM_MEAN : FOLD_EWM_VARIANCE, args});
    if (call->method->variant == DEVIATION)
        value = IR(ir, SQRT, value);
    if (weighting->min_periods <= 1)
        return col_of(value);
    const Expr *count = frame_window(vm, frame, (Fold){FOLD_COUNT, EXPRS(x), .bounds = SO_FAR});
    return col_of(ir_only_if(ir, IR(ir, GREATER_EQUAL, count, ir_int(ir, weighting->min_periods)), value));
}

static Value *reduce(Vm *vm, const Call *call) {
    return frame_map_method(vm, call, weighted);
}

static Value *select_columns(Vm *vm, Value *self, Value *key) {
    Weighting *selected = NEW_VALUE(vm, Weighting, self->cls);
    *selected = *(Weighting *)self;
    selected->base.frame = as_frame(frame_get_item(vm, &selected->base.frame->base, key));
    return selected->base.frame ? &selected->base.base : NULL;
}

static const Method weighting_members[] = {
    {"mean", "", reduce, 0, MEAN},
    {"var", "bias: bool = False", reduce, 0, VARIANCE},
    {"std", "bias: bool = False", reduce, 0, DEVIATION},
    {0},
};

const Class weighting_class = {"ExponentialMovingWindow", "pandas", &accessor_class,
                               (const Method *const[]){weighting_members, NULL}, .get_item = select_columns};

// pandas turns every way of giving the decay into a centre of mass first.
static double centre_of_mass(const Call *call) {
    if (arg(call, "com"))
        return arg_float(call, "com");
    if (arg(call, "span"))
        return (arg_float(call, "span") - 1) / 2;
    double alpha =
        arg(call, "alpha") ? arg_float(call, "alpha") : 1 - exp(log(0.5) / arg_float(call, "halflife"));
    return arg(call, "alpha") ? (1 - alpha) / alpha : 1 / alpha - 1;
}

static Value *ewm(Vm *vm, const Call *call) {
    if (!!arg(call, "com") + !!arg(call, "span") + !!arg(call, "halflife") + !!arg(call, "alpha") != 1)
        return py_raise(vm, "ValueError", "Must pass exactly one of com, span, halflife, or alpha");
    double centre = centre_of_mass(call);
    if (!isfinite(centre) || centre < 0)
        return py_raise(vm, "ValueError", "the decay must give an alpha above 0 and at most 1");
    Weighting *weighting = NEW_VALUE(vm, Weighting, &weighting_class);
    weighting->base.frame = frame_copy(vm, self_frame(call));
    weighting->alpha = 1 / (1 + centre);
    weighting->min_periods = arg_int(call, "min_periods");
    weighting->adjust = arg_bool(call, "adjust");
    weighting->ignore_na = arg_bool(call, "ignore_na");
    return &weighting->base.base;
}

const Method weighting_methods[] = {
    {"ewm",
     "com: float = None, span: float = None, halflife: float = None, alpha: float = None, min_periods: int = "
     "0, "
     "adjust: bool = True, ignore_na: bool = False, times: refused = None",
     ewm, ON_BOTH | PER_GROUP},
    {0},
};
