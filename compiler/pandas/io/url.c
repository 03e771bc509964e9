// `sqlalchemy.URL`, which never shows its password unless asked to.
#include "compiler/pandas/io/url.h"

#include "compiler/python/modules/modules.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct UrlValue {
    Value base;
    UrlParts parts;
} UrlValue;

static void add_quoted(Vm *vm, Text *out, Value *part) {
    Text plain = {vm->heap};
    py_add_str(vm, &plain, part);
    for (size_t i = 0; i < plain.length; i++) {
        unsigned char byte = (unsigned char)plain.bytes[i];
        if (isalnum(byte) || (byte && strchr("_.-~", byte)))
            text_add_byte(out, (char)byte);
        else
            text_printf(out, "%%%02X", byte);
    }
}

static void add_part(Vm *vm, Text *out, const char *before, Value *part) {
    if (part) {
        text_add(out, before);
        py_add_str(vm, out, part);
    }
}

static bool add_url(Vm *vm, Text *out, const UrlParts *parts, bool hides_password) {
    add_part(vm, out, "", parts->drivername);
    text_add(out, "://");
    if (parts->username) {
        add_quoted(vm, out, parts->username);
        if (parts->password)
            text_add(out, hides_password ? ":***" : ":");
        if (parts->password && !hides_password)
            add_quoted(vm, out, parts->password);
        text_add(out, "@");
    }
    bool is_ipv6 = parts->host && py_is_str(parts->host) && strchr(text_of(parts->host).bytes, ':');
    add_part(vm, out, is_ipv6 ? "[" : "", parts->host);
    text_add(out, is_ipv6 ? "]" : "");
    add_part(vm, out, ":", parts->port);
    add_part(vm, out, "/", parts->database);
    const char *separator = "?";
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; parts->query && dict_next(parts->query, &cursor, &key, &value); separator = "&") {
        add_part(vm, out, separator, key);
        text_add(out, "=");
        add_quoted(vm, out, value);
    }
    return !py_failed(vm);
}

Value *url_compose(Vm *vm, const UrlParts *parts) {
    Text text = {vm->heap};
    return add_url(vm, &text, parts, false) ? py_str(vm, text_str(&text)) : NULL;
}

Value *url_text(Vm *vm, Value *url) {
    if (url && url->cls == &url_class)
        return url_compose(vm, &((UrlValue *)url)->parts);
    if (url && py_is_str(url))
        return url;
    return py_raise(vm, "sqlalchemy.exc.ArgumentError", "Expected string or URL object, got %s",
                    py_type_name(url ? url : vm->none));
}

// Steps past the text up to any of `stops`, and gives it without its escapes; NULL if there is none.
static Value *take_part(Vm *vm, const char **at, const char *stops) {
    const char *end = *at + strcspn(*at, stops);
    Text part = {vm->heap};
    for (const char *next = *at; next < end; next++) {
        bool is_escape = *next == '%' && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2]);
        text_add_byte(&part, is_escape ? (char)strtol((char[]){next[1], next[2], 0}, NULL, 16) : *next);
        next += is_escape ? 2 : 0;
    }
    *at = end;
    return part.length ? py_str(vm, text_str(&part)) : NULL;
}

static bool skip(const char **at, char expected) {
    bool found = **at == expected;
    *at += found;
    return found;
}

Value *url_value(Vm *vm, Value *url) {
    url = url_text(vm, url);
    const char *at = url ? text_of(url).bytes : "";
    UrlValue *parsed = NEW_VALUE(vm, UrlValue, &url_class);
    UrlParts *parts = &parsed->parts;
    parts->drivername = take_part(vm, &at, ":");
    if (!skip(&at, ':') || !skip(&at, '/') || !skip(&at, '/'))
        return py_raise(vm, "sqlalchemy.exc.ArgumentError",
                        "Could not parse SQLAlchemy URL from given URL string");
    if (*at != '/' && strchr(at, '@') && at[strcspn(at, ":/@")] != '/') {
        parts->username = take_part(vm, &at, ":@");
        parts->password = skip(&at, ':') ? take_part(vm, &at, "@") : NULL;
        skip(&at, '@');
    }
    parts->host = take_part(vm, &at, skip(&at, '[') ? "]" : ":/?");
    skip(&at, ']');
    parts->port = skip(&at, ':') ? take_part(vm, &at, "/?") : NULL;
    if (parts->port)
        parts->port = py_call(vm, py_class(vm, &int_class), VALUES(parts->port));
    parts->database = skip(&at, '/') ? take_part(vm, &at, "?") : NULL;
    parts->query = py_dict(vm);
    while (skip(&at, '?') || skip(&at, '&')) {
        Value *key = take_part(vm, &at, "=&");
        Value *value = skip(&at, '=') ? take_part(vm, &at, "&") : NULL;
        if (key && value)
            dict_set(vm, parts->query, key, value);
    }
    return py_failed(vm) ? NULL : &parsed->base;
}

// `URL.create`, and `url.set`, which starts from its receiver.
static Value *create(Vm *vm, const Call *call) {
    UrlValue *url = NEW_VALUE(vm, UrlValue, &url_class);
    UrlParts old = call->self ? ((UrlValue *)call->self)->parts : (UrlParts){.query = py_dict(vm)};
    url->parts = (UrlParts){arg_or(call, "drivername", old.drivername),
                            arg_or(call, "username", old.username),
                            arg_or(call, "password", old.password),
                            arg_or(call, "host", old.host),
                            arg_or(call, "port", old.port),
                            arg_or(call, "database", old.database),
                            arg_or(call, "query", old.query)};
    return py_is_dict(url->parts.query) ? &url->base : py_raise(vm, "TypeError", "query must be a dict");
}

static bool url_repr(Vm *vm, Value *self, Text *out) {
    return add_url(vm, out, &((UrlValue *)self)->parts, true);
}

static Value *render(Vm *vm, const Call *call) {
    Text text = {vm->heap};
    add_url(vm, &text, &((UrlValue *)call->self)->parts, arg_bool(call, "hide_password"));
    return py_failed(vm) ? NULL : py_str(vm, text_str(&text));
}

// The variant is the part's offset.
static Value *get_part(Vm *vm, const Call *call) {
    Value *part = *(Value **)((char *)&((UrlValue *)call->self)->parts + call->method->variant);
    return part ? part : vm->none;
}

#define PART(name)                                                                                           \
    { #name, "", get_part, METHOD_PROPERTY, offsetof(UrlParts, name) }
#define OPTIONAL_PARTS                                                                                       \
    "username: str = None, password = None, host: str = None, port = None, database: str = None, query = "   \
    "None"

static const Method url_methods[] = {
    {"create", "drivername: str, " OPTIONAL_PARTS, create, METHOD_STATIC},
    {"set", "drivername: str = None, " OPTIONAL_PARTS, create},
    {"render_as_string", "hide_password: bool = True", render},
    PART(drivername),
    PART(username),
    PART(password),
    PART(host),
    PART(port),
    PART(database),
    PART(query),
    {0},
};

const Class url_class = {"URL", "sqlalchemy.engine", .methods = TABLES(url_methods), .repr = url_repr};

Value *url_with_options(Vm *vm, Value *url, Value *options) {
    Value *parsed = url_value(vm, url);
    Value *query = parsed ? py_get_attribute(vm, parsed, STR("query")) : NULL;
    return query && dict_update(vm, query, options) ? url_text(vm, parsed) : NULL;
}
