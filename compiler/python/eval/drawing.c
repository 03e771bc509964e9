// Skips plots. One placeholder stands for every plotting module, figure and axis: it absorbs calls,
// attributes and items, and is refused wherever it could reach a result.
#include "compiler/python/eval/interpreter.h"

bool is_plotting_module(Str name) {
    return names_include("altair bokeh matplotlib missingno mpl_toolkits plotly pylab seaborn", name);
}

static Value *drawing_get_item(Vm *vm, Value *self, Value *key) {
    (void)vm;
    (void)key;
    return self;
}

static bool drawing_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    (void)value;
    return drawing_get_item(vm, self, key) != NULL;
}

static Value *drawing_get_attribute(Vm *vm, Value *self, Str name) {
    // These would read or write data, which must not be skipped.
    if (names_include("data imread load_dataset to_csv to_excel to_parquet to_sql", name))
        return py_refuse(vm, "%.*s of a plot or of a plotting library", STR_ARGS(name));
    return self;
}

static bool drawing_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    (void)name;
    return drawing_set_item(vm, self, NULL, value);
}

static Value *drawing_call(Vm *vm, Value *self, const Arguments *arguments) {
    (void)self;
    (void)arguments;
    return py_skipped_plot(vm);
}

static const Class drawing_class = {
    .name = "plot",
    .base = &placeholder_class,
    .priority = PLACEHOLDER_PRIORITY,
    .get_item = drawing_get_item,
    .set_item = drawing_set_item,
    .get_attribute = drawing_get_attribute,
    .set_attribute = drawing_set_attribute,
    .call = drawing_call,
};

bool is_drawing(const Value *value) {
    return value->cls == &drawing_class;
}

Value *drawing_get(Vm *vm) {
    Interpreter *interpreter = vm->interpreter;
    if (!interpreter->drawing) {
        interpreter->drawing = placeholder_new(vm, "using a value that comes from a plot",
                                               "plots are skipped, so compute it from the data");
        interpreter->drawing->cls = &drawing_class;
    }
    return interpreter->drawing;
}

Value *py_skipped_plot(Vm *vm) {
    if (!vm->interpreter->has_warned_of_plots)
        py_warn(vm, "plots are skipped: nothing is drawn or saved");
    vm->interpreter->has_warned_of_plots = true;
    return drawing_get(vm);
}

// How many axes or bars a plot has is not known, so a loop over them cannot run. It can be skipped if all
// that it does is draw.
typedef struct Loop {
    Vm *vm;
    VECTOR(Str) drawings; // its variables that would hold one
} Loop;

// Whether the expression is a chain of attributes, items and calls that starts at a drawing.
static bool starts_at_drawing(const Loop *loop, const Node *node) {
    while (node->kind == NODE_ATTRIBUTE || node->kind == NODE_SUBSCRIPT || node->kind == NODE_CALL)
        node = node->subject;
    if (node->kind != NODE_NAME)
        return false;
    for (size_t i = 0; i < loop->drawings.count; i++)
        if (str_equal(loop->drawings.items[i], node->text))
            return true;
    const Value *value = vm_find_variable(loop->vm, node->text);
    return value && is_drawing(value);
}

static bool is_call_of(const Node *node, const char *name) {
    return node->kind == NODE_CALL && node->subject->kind == NODE_NAME && str_is(node->subject->text, name);
}

// Notes the target's names that get drawings from the iterable, through any `zip` and `enumerate`.
static void find_drawings(Loop *loop, const Node *target, const Node *iterable) {
    Nodes sources = iterable->items;
    if (target->kind == NODE_NAME && starts_at_drawing(loop, iterable))
        PUSH(loop->vm->heap, loop->drawings, target->text);
    if (is_call_of(iterable, "enumerate") && sources.count && target->items.count == 2)
        find_drawings(loop, target->items.items[1], sources.items[0]);
    for (size_t i = 0; is_call_of(iterable, "zip") && i < sources.count && i < target->items.count; i++)
        find_drawings(loop, target->items.items[i], sources.items[i]);
}

// As `ax.set_title(name)` and `df[name].plot(ax=ax)` do.
static bool is_drawing_call(const Loop *loop, const Node *call) {
    for (size_t i = 0; i < call->items.count; i++) {
        const Node *argument = call->items.items[i];
        if (argument->kind == NODE_KEYWORD && str_is(argument->text, "ax") &&
            call->subject->kind == NODE_ATTRIBUTE && starts_at_drawing(loop, argument->value))
            return true;
    }
    return starts_at_drawing(loop, call);
}

static bool only_draws(const Node *statement, void *loop) {
    if (statement->kind == NODE_BLOCK)
        return node_each_child(statement, only_draws, loop);
    if (statement->kind == NODE_IF)
        return only_draws(statement->body, loop) &&
               (!statement->otherwise || only_draws(statement->otherwise, loop));
    if (statement->kind == NODE_EXPRESSION)
        return statement->value->kind == NODE_CALL && is_drawing_call(loop, statement->value);
    return statement->kind == NODE_PASS || statement->kind == NODE_CONTINUE;
}

bool do_skip_drawing(Vm *vm, CallFrame *frame, const Instruction *instruction) {
    const Node *node = instruction->node;
    Loop loop = {vm};
    if (vm->interpreter->drawing)
        find_drawings(&loop, node->subject, node->value);
    if (loop.drawings.count && only_draws(node->body, &loop))
        frame->next = instruction->target->at;
    return true;
}
