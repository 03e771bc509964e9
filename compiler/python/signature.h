// A row's signature, parsed. call.h has the grammar.
#pragma once

#include "compiler/python/value.h"

typedef enum FormalKind {
    KIND_ANY,
    KIND_LAZY,
    KIND_INT,
    KIND_FLOAT,
    KIND_STR,
    KIND_BOOL,
    KIND_CALLABLE,
    KIND_LIST,
    KIND_AXIS,
    KIND_IGNORED,
    KIND_REFUSED,
    KIND_CHOICE,
} FormalKind;

typedef struct Formal {
    const char *name;
    FormalKind kind;
    Str choices; // "first|last"
    bool required;
    Value *fallback; // NULL if it is required, or its default is `...`
} Formal;

typedef struct Signature {
    VECTOR(Formal) parameters;
    size_t positional_only; // how many come before `/`
    size_t positional;      // how many come before `*`
    bool takes_rest;
    bool takes_more_keywords;
} Signature;

// Parses once for each Vm. NULL, with STATUS_INTERNAL, if the signature is malformed.
const Signature *signature_of(Vm *vm, const Method *method);
// NULL if there is no such parameter.
const Formal *signature_find(const Signature *signature, Str name);
bool parameter_has_choice(const Formal *parameter, Str choice);
