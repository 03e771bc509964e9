// What a run tells its host: the script's output, the log, and the report.
#pragma once

#include "compiler/backend.h"
#include "downframe.h"

typedef struct OpenStep {
    const char *name;
    double started;
    struct json_t *entry; // borrowed from the report; NULL without one
} OpenStep;

typedef struct Journal {
    Context *context;
    const downframe_options *options;
    double started;
    Map noted[LOG_SCRIPT]; // for each level, the places that have had a message
    VECTOR(OpenStep) steps;
    int64_t fetched;
    int64_t written;
    struct json_t *report; // NULL unless it was asked for
    bool incomplete;       // memory for the report ran out
} Journal;

// Seconds from an arbitrary start.
double journal_clock(void);
void journal_open(Journal *journal, Context *context, const downframe_options *options, const char *command,
                  const char *script);
// Returns the report for the caller to `free`, or NULL. `error` is NULL after a success.
char *journal_close(Journal *journal, const downframe_error *error, int exit_status);

void journal_print(Journal *journal, Str text);
// Exactly as it is.
void journal_log(Journal *journal, LogLevel level, Str text);
// With its level and its place. Above LOG_DETAIL, only the first for each place is shown.
void journal_note(Journal *journal, LogLevel level, Span place, const char *message);

void journal_begin_step(Journal *journal, Str name);
void journal_end_step(Journal *journal, bool succeeded);
void journal_begin_statement(Journal *journal, const char *database, Str sql);
void journal_end_statement(Journal *journal, const char *database, Str sql, double seconds, int64_t fetched,
                           int64_t affected);
void journal_write(Journal *journal, const char *database, TableName table, int64_t rows, double seconds);
void journal_fallback(Journal *journal, Span place, const char *reason, int64_t rows);
