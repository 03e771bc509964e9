// A statement's parameters, from the script's values.
#include "compiler/pandas/io/link.h"

static bool add_parameter(Vm *vm, Statement *statement, Str name, Value *value) {
    value = py_resolve(vm, value);
    if (!value)
        return false;
    Col col = col_of_value(vm, value);
    Parameter parameter = {name};
    if (col.dtype.kind == DT_OBJECT || col.dtype.kind == DT_PERIOD)
        return refuse(vm->context, "a %s as a parameter of SQL", py_type_name(value));
    if (col.expr->kind == EXPR_CONSTANT)
        parameter.value = col.expr->constant;
    else if (!vm->backend->ask(vm->backend, col.expr, &parameter.value))
        return false;
    if (col.dtype.kind == DT_DATE)
        parameter.storage = STORED_DATE;
    else if (col.dtype.kind == DT_TIMEDELTA)
        parameter.storage = STORED_INTERVAL;
    else if (col.dtype.zone)
        parameter.storage = STORED_INSTANT;
    PUSH(vm->heap, statement->parameters, parameter);
    return true;
}

typedef struct Binding {
    Statement *statement;
    Value *parameters; // a dict or a list
    Value *expanding;  // a set of the names whose lists stand for `(a, b, ...)`; may be NULL
} Binding;

// A tuple always does, as in psycopg2.
static bool expands(Vm *vm, const Binding *binding, Value *key, Value *value) {
    if (py_is_tuple(value))
        return true;
    return binding->expanding && py_contains(vm, binding->expanding, key) == vm->true_value;
}

// Takes `:name`, `%(name)s` or `%s` off `rest`. The last has an empty name.
static bool take_placeholder(Str *rest, bool has_colons, Str *name) {
    Str after = *rest;
    if (!str_is(sql_take_token(&after).text, has_colons ? ":" : "%"))
        return false;
    ptrdiff_t end = str_find(after, STR(")s"), 0);
    if (has_colons) {
        SqlToken word = sql_take_token(&after);
        if (word.kind != TOKEN_WORD)
            return false;
        *name = word.text;
    } else if (str_starts_with(after, STR("s"))) {
        *name = STR("");
        after = str_slice(after, 1, after.length);
    } else if (str_starts_with(after, STR("(")) && end > 1) {
        *name = str_slice(after, 1, (size_t)end);
        after = str_slice(after, (size_t)end + 2, after.length);
    } else {
        return false;
    }
    *rest = after;
    return true;
}

// Adds a placeholder and a parameter for each item.
static bool add_items(Vm *vm, Statement *statement, Text *sql, Str name, Value *collection) {
    Values items = {0};
    if (!py_to_values(vm, collection, &items) || items.count == 0)
        return refuse(vm->context, "an empty list as a parameter of SQL");
    for (size_t i = 0; i < items.count; i++) {
        Str own =
            name.length
                ? str_of(arena_printf(vm->heap, "%.*s__%zu", STR_ARGS(name), statement->parameters.count))
                : name;
        text_add(sql, i ? ", " : "(");
        text_printf(sql,
                    statement->placeholders == PLACEHOLDERS_COLON ? ":%s"
                    : name.length                                 ? "%%(%s)s"
                                                                  : "%%s%s",
                    own.bytes);
        if (!add_parameter(vm, statement, own, items.items[i]))
            return false;
    }
    text_add(sql, ")");
    return true;
}

// Spells out the placeholders whose values expand. Parameters without names are all added here, in order.
static bool expand_placeholders(Vm *vm, const Binding *binding) {
    Statement *statement = binding->statement;
    Value *given = binding->parameters;
    Text sql = {vm->heap};
    size_t taken = 0;
    for (Str rest = statement->sql; rest.length && !py_failed(vm);) {
        Str start = rest;
        Str name = {0};
        Value *value = NULL;
        if (str_starts_with(rest, STR("%%")))
            rest = str_slice(rest, 2, rest.length);
        else if (!take_placeholder(&rest, statement->placeholders == PLACEHOLDERS_COLON, &name))
            sql_take_token(&rest);
        else if (py_is_dict(given))
            value = dict_get_str(vm, given, name);
        else if (taken < items_of(given).count)
            value = items_of(given).items[taken++];
        if (value && expands(vm, binding, py_str(vm, name), value)) {
            add_items(vm, statement, &sql, name, value);
            continue;
        }
        text_add_str(&sql, str_slice(start, 0, start.length - rest.length));
        if (value && !py_is_dict(given))
            add_parameter(vm, statement, name, value);
    }
    statement->sql = text_str(&sql);
    if (!py_is_dict(given) && taken < items_of(given).count)
        refuse(vm->context, "a tuple as a parameter of SQL, other than for %%s or a name");
    return !py_failed(vm);
}

static bool bind_by_name(Vm *vm, const Binding *binding) {
    bool any_expands = false;
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(binding->parameters, &cursor, &key, &value);) {
        Str name;
        if (expands(vm, binding, key, value))
            any_expands = true;
        else if (!py_to_text(vm, key, &name) || !add_parameter(vm, binding->statement, name, value))
            return false;
    }
    return !any_expands || expand_placeholders(vm, binding);
}

static bool bind_by_position(Vm *vm, const Binding *binding) {
    Values values = items_of(binding->parameters);
    for (size_t i = 0; i < values.count; i++) {
        if (py_is_tuple(values.items[i]))
            return expand_placeholders(vm, binding);
    }
    for (size_t i = 0; i < values.count && !py_failed(vm); i++)
        add_parameter(vm, binding->statement, STR(""), values.items[i]);
    return !py_failed(vm);
}

bool link_prepare(Vm *vm, const Link *link, Value *sql, Value *parameters, Statement *statement) {
    *statement = (Statement){link->database};
    Binding binding = {statement, py_dict(vm)};
    if (sql && sql->cls == &clause_class) {
        const Clause *clause = (const Clause *)sql;
        statement->sql = clause->sql;
        statement->placeholders = PLACEHOLDERS_COLON;
        binding.expanding = clause->expanding;
        if (clause->parameters)
            dict_update(vm, binding.parameters, clause->parameters);
    } else if (!py_to_text(vm, sql ? sql : vm->none, &statement->sql)) {
        return false;
    }
    bool are_named = !parameters || py_is_dict(parameters);
    if ((parameters && are_named && !dict_update(vm, binding.parameters, parameters)) ||
        !bind_by_name(vm, &binding))
        return false;
    if (!are_named) {
        binding.parameters = py_call(vm, py_class(vm, &list_class), VALUES(parameters));
        if (!binding.parameters || !bind_by_position(vm, &binding))
            return false;
    }
    if (statement->parameters.count && statement->placeholders == PLACEHOLDERS_NONE)
        statement->placeholders = PLACEHOLDERS_DRIVER;
    return true;
}
