// The compiler's front door: runs a script against a Backend.
#pragma once

#include "compiler/backend.h"

typedef struct Script {
    const SourceFile *file;
    const char *const *arguments; // `sys.argv[1:]`
    size_t argument_count;
} Script;

typedef struct Vm Vm;

// Sets `*vm` before anything can fail, so that the caller can free it even after memory ran out.
void script_open(Backend *backend, Vm **vm);
// False with the cause in the context. `sys.exit` is no failure: it sets `*exit_status`, otherwise 0.
bool script_run(Vm *vm, const Script *script, int *exit_status);
// Accepts NULL.
void script_close(Vm *vm);

typedef VECTOR(Error) Errors;

// Lists what the script uses that is not supported, without running it. `unknown` gets what only running
// it can tell. False if it does not parse.
bool script_check(Vm *vm, const SourceFile *file, Errors *unsupported, Errors *unknown);
