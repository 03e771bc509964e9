// `query` and `eval`: pandas' expression language, which is Python's with a few changes of spelling.
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/syntax/ast.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What `@name` and a name in backticks become, so that Python's parser takes them.
#define VARIABLE_PREFIX "_downframe_variable_"
#define QUOTED_PREFIX "_downframe_quoted_"

static const char function_names[] =
    "sin cos tan exp log expm1 log1p sqrt sinh cosh tanh arcsin arccos arctan arccosh "
    "arcsinh arctanh abs log10 floor ceil arctan2";

typedef struct Formula {
    Vm *vm;
    Frame *frame;     // whose columns the names are; NULL if they are the script's variables
    Value *variables; // a dict that hides the script's, or NULL
    Values quoted;    // the names that were in backticks
} Formula;

// The offset just past the string literal at `start`.
static size_t end_of_string(Str text, size_t start) {
    size_t at = start + 1;
    while (at < text.length && text.bytes[at] != text.bytes[start])
        at += text.bytes[at] == '\\' ? 2 : 1;
    return at < text.length ? at + 1 : text.length;
}

// Returns the offset just past the closing backtick. Two backticks stand for one.
static size_t add_quoted_name(Formula *formula, Text *out, Str text, size_t start) {
    Text name = {formula->vm->heap};
    size_t at = start + 1;
    for (; at < text.length; at++) {
        if (text.bytes[at] == '`' && (++at == text.length || text.bytes[at] != '`')) {
            text_printf(out, QUOTED_PREFIX "%zu ", formula->quoted.count);
            PUSH(formula->vm->heap, formula->quoted, py_str(formula->vm, text_str(&name)));
            return at;
        }
        text_add_byte(&name, text.bytes[at]);
    }
    fail(formula->vm->context, "SyntaxError", "a backtick is never closed");
    return at;
}

// As Python, where `&` and `|` bind as loosely as `and` and `or`, and lines are not indented.
static Str respell(Formula *formula, Str text) {
    Text out = {formula->vm->heap};
    bool starts_line = true;
    for (size_t at = 0; at < text.length;) {
        char byte = text.bytes[at];
        size_t next = byte == '"' || byte == '\'' ? end_of_string(text, at) : at + 1;
        starts_line = byte == '\n' || (starts_line && (byte == ' ' || byte == '\t'));
        if (byte == '`')
            next = add_quoted_name(formula, &out, text, at);
        else if (byte == '@' || byte == '&' || byte == '|')
            text_add(&out, byte == '@' ? VARIABLE_PREFIX : byte == '&' ? " and " : " or ");
        else if (byte == '\n' || !starts_line)
            text_add_str(&out, str_slice(text, at, next));
        at = next;
    }
    text_add_byte(&out, '\n');
    return text_str(&out);
}

static Value *find_variable(const Formula *formula, Str name) {
    Vm *vm = formula->vm;
    Value *value = formula->variables ? dict_get_str(vm, formula->variables, name) : NULL;
    return value ? value : vm_find_variable(vm, name);
}

static Value *label_of_name(const Formula *formula, Str name) {
    if (!str_starts_with(name, STR(QUOTED_PREFIX)))
        return py_str(formula->vm, name);
    size_t number = strtoul(name.bytes + strlen(QUOTED_PREFIX), NULL, 10);
    return number < formula->quoted.count ? formula->quoted.items[number] : py_str(formula->vm, name);
}

// NULL with no error if the frame has no such column or level.
static Value *find_column(const Formula *formula, Value *label) {
    Vm *vm = formula->vm;
    Frame *frame = formula->frame;
    for (size_t i = frame->columns.count; i-- > 0;) {
        Value *own = col_label(vm, frame->columns.items[i]);
        if (labels_equal(vm, py_is_int(own) ? py_strf(vm, "%" PRId64, int_of(own)) : own, label))
            return frame_result(vm, frame_series(vm, frame, frame->columns.items[i]));
    }
    for (size_t i = 0; i < frame->index.count; i++) {
        Col level = frame->index.items[i];
        bool is_only = frame->index.count == 1 && str_is(text_of(label), "index");
        Value *name = py_is_none(col_label(vm, level)) ? py_strf(vm, "ilevel_%zu", i) : level.label;
        if (is_only || labels_equal(vm, name, label))
            return frame_result(vm, frame_series(vm, frame, level));
    }
    return NULL;
}

static Value *evaluate_name(const Formula *formula, Str name) {
    Vm *vm = formula->vm;
    bool is_variable = str_starts_with(name, STR(VARIABLE_PREFIX));
    Value *label =
        label_of_name(formula, str_slice(name, is_variable ? strlen(VARIABLE_PREFIX) : 0, name.length));
    name = text_of(label);
    Value *value =
        is_variable || !formula->frame ? find_variable(formula, name) : find_column(formula, label);
    if (value || py_failed(vm))
        return value && traced_may_meet_frame(
                            vm, VALUES(value, formula->frame ? &formula->frame->base : vm->none))
                   ? value
                   : NULL;
    if (names_include("inf Inf", name))
        return py_float(vm, INFINITY);
    if (names_include(function_names, name))
        return py_get_attribute(vm, vm_import(vm, STR("numpy")), name);
    if (names_include("Timestamp datetime", name))
        return py_get_attribute(vm, vm_import(vm, name.bytes[0] == 'T' ? STR("pandas") : name), name);
    fail(vm->context, "pandas.errors.UndefinedVariableError", "%s '%s' is not defined",
         is_variable ? "local variable" : "name", name.bytes);
    if (!is_variable && find_variable(formula, name))
        return py_hint(vm, "write @%s for the script's variable", name.bytes);
    return NULL;
}

static Value *evaluate(const Formula *formula, const Node *node);

static Value *apply_operator(Vm *vm, Str symbol, Value *left, Value *right) {
    for (Operator op = PY_ADD; op <= PY_GREATER_EQUAL; op++) {
        bool is_bitwise = op == PY_SHIFT_LEFT || op == PY_SHIFT_RIGHT || op == PY_XOR;
        if (str_is(symbol, operator_symbol(op)) && !is_bitwise)
            return py_binary(vm, op, left, right);
    }
    return py_raise(vm, "NotImplementedError", "'%s' is not implemented in an expression", symbol.bytes);
}

static Value *negate(Vm *vm, Value *value) {
    return value && py_is_bool(value) ? py_bool(vm, !int_of(value)) : py_unary(vm, PY_INVERT, value);
}

// Equality with a list means membership, and so does `in`, whichever side the column is on.
static Value *compare(Vm *vm, Str symbol, Value *left, Value *right) {
    if (!left || !right)
        return NULL;
    bool is_in = str_is(symbol, "in") || str_is(symbol, "not in");
    bool has_list = py_is_list(left) || py_is_list(right) || py_is_tuple(left) || py_is_tuple(right);
    if (!is_in && !(has_list && (str_is(symbol, "==") || str_is(symbol, "!="))))
        return apply_operator(vm, symbol, left, right);
    Value *column = as_frame(left) ? left : right;
    Value *choices = as_frame(left) ? right : left;
    Value *found = NULL;
    if (as_frame(column))
        found = py_call_method(vm, column, "isin",
                               VALUES(value_is_scalar(choices) ? py_list(vm, VALUES(choices)) : choices));
    else
        found = py_contains(vm, right, left);
    return symbol.bytes[0] == 'n' || symbol.bytes[0] == '!' ? negate(vm, found) : found;
}

static Value *evaluate_comparisons(const Formula *formula, const Node *node) {
    Vm *vm = formula->vm;
    Value *left = evaluate(formula, node->subject);
    Value *all = NULL;
    for (size_t i = 0; i < node->items.count && !py_failed(vm); i++) {
        Value *right = evaluate(formula, node->items.items[i]->value);
        Value *holds = compare(vm, node->items.items[i]->text, left, right);
        all = i ? py_binary(vm, PY_AND, all, holds) : holds;
        left = right;
    }
    return all;
}

static bool evaluate_arguments(const Formula *formula, Nodes nodes, Arguments *arguments) {
    for (size_t i = 0; i < nodes.count; i++) {
        const Node *node = nodes.items[i];
        Value *value = evaluate(formula, node->kind == NODE_KEYWORD ? node->value : node);
        if (!value)
            return false;
        if (node->kind == NODE_KEYWORD)
            PUSH(formula->vm->heap, arguments->keywords, (Keyword){node->text, value});
        else
            PUSH(formula->vm->heap, arguments->positional, value);
    }
    return true;
}

static Value *evaluate_with_items(const Formula *formula, const Node *node) {
    Arguments arguments = {0};
    Value *callee = node->kind == NODE_CALL ? evaluate(formula, node->subject) : NULL;
    if (py_failed(formula->vm) || !evaluate_arguments(formula, node->items, &arguments))
        return NULL;
    return callee ? py_call_with(formula->vm, callee, &arguments)
                  : py_list(formula->vm, arguments.positional);
}

static Value *evaluate_pair(const Formula *formula, const Node *node) {
    Vm *vm = formula->vm;
    Value *left = evaluate(formula, node->subject);
    Value *right = left ? evaluate(formula, node->value) : NULL;
    if (!right)
        return NULL;
    if (node->kind == NODE_SUBSCRIPT)
        return py_get_item(vm, left, right);
    if (node->kind == NODE_BINARY)
        return apply_operator(vm, node->text, left, right);
    return py_binary(vm, node->kind == NODE_AND ? PY_AND : PY_OR, left, right);
}

static Value *evaluate_leaf(const Formula *formula, const Node *node) {
    Vm *vm = formula->vm;
    NodeKind kind = node->kind;
    if (kind == NODE_NAME)
        return evaluate_name(formula, node->text);
    if (kind == NODE_INT || kind == NODE_FLOAT)
        return kind == NODE_INT ? py_int(vm, node->integer) : py_float(vm, node->real);
    if (kind == NODE_STRING)
        return py_str(vm, node->text);
    if (kind == NODE_NONE || kind == NODE_TRUE || kind == NODE_FALSE)
        return kind == NODE_NONE ? vm->none : py_bool(vm, kind == NODE_TRUE);
    if (kind == NODE_UNSUPPORTED)
        return py_refuse(vm, "%s", node->text.bytes);
    return py_raise(vm, "NotImplementedError", "`%.*s` is not implemented in an expression",
                    STR_ARGS(node_source(node)));
}

static Value *evaluate(const Formula *formula, const Node *node) {
    Vm *vm = formula->vm;
    if (!node)
        return vm->none;
    NodeKind kind = node->kind;
    if (kind == NODE_BINARY || kind == NODE_AND || kind == NODE_OR || kind == NODE_SUBSCRIPT)
        return evaluate_pair(formula, node);
    if (kind == NODE_CALL || kind == NODE_LIST || kind == NODE_TUPLE)
        return evaluate_with_items(formula, node);
    if (kind == NODE_COMPARE)
        return evaluate_comparisons(formula, node);
    if (kind == NODE_ATTRIBUTE)
        return py_get_attribute(vm, evaluate(formula, node->subject),
                                text_of(label_of_name(formula, node->text)));
    if (kind == NODE_NOT || (kind == NODE_UNARY && str_is(node->text, "~")))
        return negate(vm, evaluate(formula, node->value));
    if (kind == NODE_UNARY)
        return py_unary(vm, str_is(node->text, "-") ? PY_NEGATE : PY_PLUS, evaluate(formula, node->value));
    if (kind != NODE_SLICE)
        return evaluate_leaf(formula, node);
    Value *slice = py_slice(vm, evaluate(formula, node->subject), evaluate(formula, node->value),
                            evaluate(formula, node->body));
    return py_failed(vm) ? NULL : slice;
}

static bool assign(Formula *formula, const Node *statement) {
    Vm *vm = formula->vm;
    const Node *target = statement->items.items[0];
    if (statement->items.count != 1 || target->kind != NODE_NAME)
        return fail(vm->context, "SyntaxError", "left hand side of an assignment must be a single name");
    if (!formula->frame)
        return fail(vm->context, "ValueError", "Cannot assign without a target object");
    Value *value = evaluate(formula, statement->value);
    return value && py_set_item(vm, &formula->frame->base, label_of_name(formula, target->text), value);
}

// The expression's value, or the frame with the columns that its lines assign.
static Value *run_formula(Vm *vm, const Call *call, bool *has_assigned) {
    Formula formula = {vm, call->self ? frame_copy(vm, self_frame(call)) : NULL, arg(call, "local_dict")};
    if (formula.variables && !py_is_dict(formula.variables))
        return py_raise(vm, "TypeError", "local_dict must be a dict");
    SourceFile *file = NEW(vm->heap, SourceFile);
    *file = (SourceFile){"<expression>", respell(&formula, arg_str(call, "expr"))};
    Span at = vm->context->at;
    const Node *block = py_failed(vm) ? NULL : syntax_parse(vm->context, vm->heap, file);
    vm->context->at = at;
    if (!block) {
        vm->context->error.span = at;
        return NULL;
    }
    if (block->items.count == 0)
        return py_raise(vm, "ValueError", "expr cannot be an empty string");
    *has_assigned = block->items.count > 1 || block->items.items[0]->kind != NODE_EXPRESSION;
    if (!*has_assigned)
        return evaluate(&formula, block->items.items[0]->value);
    for (size_t i = 0; i < block->items.count; i++) {
        if (block->items.items[i]->kind != NODE_ASSIGN)
            return py_raise(vm, "ValueError",
                            "Multi-line expressions are only valid if all expressions contain an assignment");
        if (!assign(&formula, block->items.items[i]))
            return NULL;
    }
    return &formula.frame->base;
}

static Value *eval(Vm *vm, const Call *call) {
    bool has_assigned = false;
    Value *value = run_formula(vm, call, &has_assigned);
    if (value && !has_assigned && arg_bool(call, "inplace"))
        return py_raise(vm, "ValueError", "Cannot operate inplace if there is no assignment");
    return value;
}

static Value *query(Vm *vm, const Call *call) {
    bool has_assigned = false;
    Value *mask = run_formula(vm, call, &has_assigned);
    if (mask && has_assigned) {
        fail(vm->context, "ValueError", "cannot assign without a target object");
        return py_hint(vm, "write == to compare");
    }
    return py_get_item(vm, mask ? py_get_attribute(vm, call->self, STR("loc")) : NULL, mask);
}

#define OPTIONS "engine: ignored = None, parser: refused = 'pandas', local_dict = None"

const Method query_methods[] = {
    {"query", "expr: str, *, inplace: bool = False, " OPTIONS, query, ON_FRAME | PER_GROUP},
    {"eval", "expr: str, *, inplace: bool = False, " OPTIONS, eval, ON_FRAME | PER_GROUP},
    {0},
};

const Method query_functions[] = {
    {"eval", "expr: str, *, " OPTIONS, eval},
    {0},
};
