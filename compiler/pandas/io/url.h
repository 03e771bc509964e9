// Database URLs, as scripts build them from parts.
#pragma once

#include "compiler/python/call.h"

// Each is a plain value, or NULL.
typedef struct UrlParts {
    Value *drivername;
    Value *username;
    Value *password;
    Value *host;
    Value *port;
    Value *database;
    Value *query; // a dict
} UrlParts;

// `sqlalchemy.URL`.
extern const Class url_class;

// The URL as a str, with its password.
Value *url_compose(Vm *vm, const UrlParts *parts);
// The same for a str or a `sqlalchemy.URL`.
Value *url_text(Vm *vm, Value *url);
// A `sqlalchemy.URL` from a str, or from another.
Value *url_value(Vm *vm, Value *url);
// The URL as a str, with a dict of options added.
Value *url_with_options(Vm *vm, Value *url, Value *options);
