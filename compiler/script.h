// The compiler's front door: runs a script against a Backend.
#pragma once

#include "compiler/backend.h"

typedef VECTOR(const SourceFile *) SourceFiles;

// It must last as long as the Vm.
typedef struct Script {
    const SourceFile *file;
    const char *const *arguments; // `sys.argv[1:]`
    size_t argument_count;
    bool is_notebook; // its code is in `cells`
    SourceFiles cells;
} Script;

typedef struct Vm Vm;

// Sets `*vm` before anything can fail, so that the caller can free it even after memory ran out.
void script_open(Backend *backend, Vm **vm);
// False with the cause in the context. `sys.exit` is no failure: it sets `*exit_status`, otherwise 0.
bool script_run(Vm *vm, const Script *script, int *exit_status);
// The tree of the script's file, or of all its cells; NULL after a syntax error.
const struct Node *script_parse(Vm *vm, const Script *script);
// If the recorded error is what `sys.exit` raises, clears it and sets `*exit_status`.
bool script_take_exit(Vm *vm, int *exit_status);
// Accepts NULL.
void script_close(Vm *vm);

typedef VECTOR(Error) Errors;

// Lists what the script uses that is not supported, without running it. `unknown` gets what only running
// it can tell. False if it does not parse.
bool script_check(Vm *vm, const Script *script, Errors *unsupported, Errors *unknown);
