// `pd.col`: a formula that waits for its frame. Calling it with one replays its steps, so it goes wherever a
// lambda does.
#include "compiler/pandas/core/frame.h"
#include "compiler/pandas/registry.h"

typedef enum StepKind {
    STEP_COLUMN,
    STEP_ATTRIBUTE,
    STEP_ITEM,
    STEP_CALL,
    STEP_BINARY,
    STEP_UNARY,
} StepKind;

typedef struct Deferred {
    Value base;
    StepKind kind;
    int op;
    Values operands; // any may be a Deferred; a call's function comes first
    Keywords keywords;
} Deferred;

static const Class deferred_class;

static Value *deferred_new(Vm *vm, StepKind kind, int op, Values operands) {
    Deferred *deferred = NEW_VALUE(vm, Deferred, &deferred_class);
    *deferred = (Deferred){deferred->base, kind, op, items_of(py_list(vm, operands))};
    return &deferred->base;
}

static Value *replay(Vm *vm, Value *value, Value *frame);

static Value *replay_step(Vm *vm, const Deferred *step, Value *frame) {
    Values operands = {0};
    Keywords keywords = {0};
    for (size_t i = 0; i < step->operands.count; i++)
        PUSH(vm->heap, operands, replay(vm, step->operands.items[i], frame));
    for (size_t i = 0; i < step->keywords.count; i++)
        PUSH(vm->heap, keywords,
             (Keyword){step->keywords.items[i].name, replay(vm, step->keywords.items[i].value, frame)});
    if (py_failed(vm))
        return NULL;
    Value *first = operands.items[0];
    switch (step->kind) {
    case STEP_COLUMN:
        if (cols_find(vm, as_frame(frame)->columns, first) < 0)
            return py_raise(vm, "ValueError", "Column %s not found in given DataFrame.", py_show(vm, first));
        return py_get_item(vm, frame, first);
    case STEP_ATTRIBUTE:
        return py_get_attribute(vm, first, text_of(operands.items[1]));
    case STEP_ITEM:
        return py_get_item(vm, first, operands.items[1]);
    case STEP_BINARY:
        return py_binary(vm, (Operator)step->op, first, operands.items[1]);
    case STEP_UNARY:
        return py_unary(vm, (UnaryOperator)step->op, first);
    case STEP_CALL:
        break;
    }
    return py_call_with(vm, first, &(Arguments){{operands.items + 1, operands.count - 1}, keywords});
}

static Value *replay(Vm *vm, Value *value, Value *frame) {
    if (value->cls != &deferred_class)
        return value;
    if (!py_enter(vm))
        return NULL;
    Value *result = replay_step(vm, (const Deferred *)value, frame);
    py_leave(vm);
    return result;
}

static Value *defer_call(Vm *vm, Value *self, const Arguments *arguments) {
    Values given = arguments->positional;
    if (given.count == 1 && is_dataframe(given.items[0]))
        return replay(vm, self, given.items[0]);
    Deferred *step = (Deferred *)deferred_new(vm, STEP_CALL, 0, VALUES(self));
    for (size_t i = 0; i < given.count; i++)
        PUSH(vm->heap, step->operands, given.items[i]);
    for (size_t i = 0; i < arguments->keywords.count; i++)
        PUSH(vm->heap, step->keywords, arguments->keywords.items[i]);
    return &step->base;
}

static Value *defer_attribute(Vm *vm, Value *self, Str name) {
    return str_starts_with(name, STR("_"))
               ? NULL
               : deferred_new(vm, STEP_ATTRIBUTE, 0, VALUES(self, py_str(vm, name)));
}

static Value *defer_item(Vm *vm, Value *self, Value *key) {
    return deferred_new(vm, STEP_ITEM, 0, VALUES(self, key));
}

static Value *defer_binary(Vm *vm, Operator op, Value *left, Value *right) {
    return deferred_new(vm, STEP_BINARY, (int)op, VALUES(left, right));
}

static Value *defer_unary(Vm *vm, UnaryOperator op, Value *self) {
    return deferred_new(vm, STEP_UNARY, (int)op, VALUES(self));
}

static Value *refuse_use(Vm *vm, Value *self) {
    (void)self;
    refuse(vm->context, "pd.col anywhere but in assign, loc and []");
    return py_hint(vm, "write a lambda of the frame");
}

static bool deferred_repr(Vm *vm, Value *self, Text *out) {
    (void)out;
    return refuse_use(vm, self);
}

static const Class deferred_class = {
    "Expression",           "pandas",
    .repr = deferred_repr,  .binary = defer_binary,
    .priority = 3,          .unary = defer_unary,
    .get_item = defer_item, .get_attribute = defer_attribute,
    .iterate = refuse_use,  .call = defer_call,
};

static Value *column(Vm *vm, const Call *call) {
    return deferred_new(vm, STEP_COLUMN, 0, VALUES(arg_or_none(call, "col_name")));
}

const Method deferred_functions[] = {
    {"col", "col_name", column},
    {0},
};
