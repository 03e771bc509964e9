// What the files of the public API share.
#pragma once

#include "compiler/script.h"
#include "runtime/api/arrow.h"
#include "runtime/engine/engine.h"

#include <locale.h>
#include <stdio.h>

// Whatever must be released after memory runs out is held here.
struct downframe_session {
    downframe_options options;
    unsigned disabled_passes;
    Arena option_texts;
    locale_t locale;
    bool is_usable;
    atomic_bool is_busy;
    int exit_status;
    char *report;

    // The run, which is open while there is a `vm`.
    Context context;
    Journal journal;
    Engine engine;
    Vm *vm;
    bool has_started; // it has had more than bindings

    // The call.
    bool ends_run;
    Arena scratch;
    FILE *file;
    struct json_t *document;
    ArrowHeld arrow;
    Arena results; // what it returns, and `error`'s text
    downframe_error error;
};

#define misuse(context, ...) context_fail(context, STATUS_USAGE, NULL, __VA_ARGS__)

typedef bool Work(downframe_session *session, void *argument);

// Does a public call's work in the C locale, with a landing, and keeps its error.
downframe_status session_call(downframe_session *session, Work *work, void *argument);
// Opens a run, unless one is. False if the call has been cancelled.
bool session_open_run(downframe_session *session);
// Readies the run for code that is no script, and gives that code as a file which lasts as long. NULL on
// failure.
const SourceFile *session_take_code(downframe_session *session, const char *name, const char *code);
