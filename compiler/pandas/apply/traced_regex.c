// The `re` module on text that varies. Whether a pattern matches is a branch.
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/text/text.h"

typedef struct TracedMatch {
    Value base;
    const Expr *text;
    TextPattern pattern;
} TracedMatch;

// `otherwise` is for a group that took no part in the match.
static Value *group_at(Vm *vm, const TracedMatch *match, int64_t number, Value *otherwise) {
    Ir *ir = vm->ir;
    const Expr *part = IR(ir, REGEX_EXTRACT, match->text, match->pattern.expr, ir_int(ir, number));
    bool is_unset = false;
    if (number && !trace_decide(vm, IR(ir, IS_MISSING, part), &is_unset))
        return NULL;
    return is_unset ? otherwise : traced_known(vm, col_of(part));
}

static Value *match_get_item(Vm *vm, Value *self, Value *key) {
    const TracedMatch *match = (TracedMatch *)self;
    Values names = match->pattern.groups;
    key = py_resolve(vm, key);
    if (key && py_is_int(key) && int_of(key) >= 0 && (size_t)int_of(key) <= names.count)
        return group_at(vm, match, int_of(key), vm->none);
    for (size_t i = 0; key && py_is_str(key) && i < names.count; i++) {
        if (labels_equal(vm, names.items[i], key))
            return group_at(vm, match, (int64_t)i + 1, vm->none);
    }
    return py_raise(vm, "IndexError", "no such group");
}

static Value *match_group(Vm *vm, const Call *call) {
    if (call->rest.count <= 1)
        return match_get_item(vm, call->self, call->rest.count ? call->rest.items[0] : py_int(vm, 0));
    Values parts = {0};
    for (size_t i = 0; i < call->rest.count; i++)
        PUSH(vm->heap, parts, match_get_item(vm, call->self, call->rest.items[i]));
    return py_failed(vm) ? NULL : py_tuple(vm, parts);
}

// The variant is true for `groupdict`.
static Value *match_groups(Vm *vm, const Call *call) {
    const TracedMatch *match = (TracedMatch *)call->self;
    Values parts = {0};
    Value *named = py_dict(vm);
    for (size_t i = 0; i < match->pattern.groups.count; i++) {
        Value *name = match->pattern.groups.items[i];
        Value *part = group_at(vm, match, (int64_t)i + 1, arg_or_none(call, "default"));
        if (!part || (!py_is_none(name) && !dict_set(vm, named, name, part)))
            return NULL;
        PUSH(vm->heap, parts, part);
    }
    return call->method->variant ? named : py_tuple(vm, parts);
}

static bool match_repr(Vm *vm, Value *self, Text *out) {
    (void)self;
    (void)out;
    return refuse(vm->context, "a match object as a value");
}

static const Method match_methods[] = {
    {"group", "*groups", match_group},
    {"groups", "default: lazy = None", match_groups},
    {"groupdict", "default: lazy = None", match_groups, 0, true},
    {0},
};

static const Class match_class = {"Match", "re", .methods = (const Method *const[]){match_methods, NULL},
                                  .repr = match_repr, .get_item = match_get_item};

// The text that the call works on, and its pattern. NULL on failure.
static const Expr *prepare(Vm *vm, const Call *call, Anchoring anchoring, TextPattern *pattern) {
    int flags = arg(call, "flags") ? (int)arg_int(call, "flags") : 0;
    Col text = col_of_value(vm, arg_or_none(call, "string"));
    if (!text_pattern(vm, arg_or_none(call, "pattern"), flags, anchoring, pattern))
        return NULL;
    if (text.dtype.kind != DT_STR)
        fail(vm->context, "TypeError", "expected string or bytes-like object");
    return py_failed(vm) ? NULL : text.expr;
}

// The variant is the anchoring.
static Value *search(Vm *vm, const Call *call) {
    TracedMatch *match = NEW_VALUE(vm, TracedMatch, &match_class);
    bool is_found = false;
    match->text = prepare(vm, call, (Anchoring)call->method->variant, &match->pattern);
    if (!match->text ||
        !trace_decide(vm, IR(vm->ir, REGEX_SEARCH, match->text, match->pattern.expr), &is_found))
        return NULL;
    return is_found ? &match->base : vm->none;
}

static Value *substitute(Vm *vm, const Call *call) {
    TextPattern pattern;
    Value *replacement = arg_or_none(call, "repl");
    const Expr *text = prepare(vm, call, ANCHOR_NOWHERE, &pattern);
    if (!text || !py_is_str(replacement) || arg_int(call, "count") < 0)
        return text ? vm->not_implemented : NULL;
    return traced_known(
        vm, col_of(text_substitute(vm, text, &pattern, text_of(replacement), arg_int(call, "count"))));
}

static Value *find_all(Vm *vm, const Call *call) {
    TextPattern pattern;
    const Expr *text = prepare(vm, call, ANCHOR_NOWHERE, &pattern);
    if (!text || pattern.groups.count > 1)
        return text ? vm->not_implemented : NULL;
    return traced_known(vm, col_of(IR(vm->ir, REGEX_FIND_ALL, text, pattern.expr,
                                      ir_int(vm->ir, (int64_t)pattern.groups.count))));
}

static Value *split(Vm *vm, const Call *call) {
    TextPattern pattern;
    const Expr *text = prepare(vm, call, ANCHOR_NOWHERE, &pattern);
    if (!text || pattern.groups.count || arg_int(call, "maxsplit"))
        return text ? vm->not_implemented : NULL;
    return traced_known(vm, col_of(IR(vm->ir, REGEX_SPLIT, text, pattern.expr)));
}

// A function of the module, and the method of a compiled pattern.
#define BOTH_FORMS(name, parameters, ...)                                                                    \
    {"re." name, "pattern, " parameters ", flags: int = 0", __VA_ARGS__}, {                                  \
        "Pattern." name, "pattern, " parameters, __VA_ARGS__                                                 \
    }

const Method traced_regex[] = {
    BOTH_FORMS("search", "string: lazy", search, NARROWS, ANCHOR_NOWHERE),
    BOTH_FORMS("match", "string: lazy", search, NARROWS, ANCHOR_START),
    BOTH_FORMS("fullmatch", "string: lazy", search, NARROWS, ANCHOR_BOTH),
    BOTH_FORMS("sub", "repl, string: lazy, count: int = 0", substitute, NARROWS),
    BOTH_FORMS("findall", "string: lazy", find_all, NARROWS),
    BOTH_FORMS("split", "string: lazy, maxsplit: int = 0", split, NARROWS),
    {0},
};
