// Writes the log, and builds the report.
#include "runtime/engine/journal.h"

#include "compiler/base/sql_text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <time.h>

enum {
    REPORT_FORMAT = 1
};

double journal_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// JSON holds only UTF-8, so any other byte becomes a question mark.
static json_t *json_of(Str text) {
    char *clean = malloc(text.length + 1);
    if (!clean)
        return NULL;
    for (size_t at = 0; at < text.length;) {
        size_t next = at;
        bool valid = utf8_next(text, &next) >= 0;
        for (size_t end = valid ? next : at + 1; at < end; at++)
            clean[at] = (char)(valid ? text.bytes[at] : '?');
    }
    json_t *string = json_stringn(clean, text.length);
    free(clean);
    return string;
}

static json_t *json_or_null(const char *text) {
    return text ? json_of(str_of(text)) : json_null();
}

// Takes `members`, which is NULL if it could not be made.
static void merge(Journal *journal, json_t *object, json_t *members) {
    journal->incomplete |= json_object_update_new(object, members) != 0;
}

// Adds an entry to one of the report's lists, with its place and its step. The result is borrowed.
static json_t *add_entry(Journal *journal, const char *list, Span place, json_t *members) {
    const char *step = journal->steps.count ? journal->steps.items[journal->steps.count - 1].name : NULL;
    json_t *entry = json_pack("{so si so}", "file", json_or_null(place.file ? place.file->name : NULL),
                              "line", (int)place.line, "step", json_or_null(step));
    merge(journal, entry, members);
    if (json_array_append_new(json_object_get(journal->report, list), entry) == 0)
        return entry;
    journal->incomplete = true;
    return NULL;
}

void journal_open(Journal *journal, Context *context, const downframe_options *options, const char *command,
                  const char *script) {
    *journal = (Journal){context, options, journal_clock()};
    if (options->report)
        journal->report = json_pack("{si ss ss so s[] s[] s[] s[]}", "format", REPORT_FORMAT, "version",
                                    DOWNFRAME_VERSION, "command", command, "script", json_or_null(script),
                                    "steps", "statements", "writes", "fallbacks");
}

static const char *outcome_name(downframe_status status) {
    switch (status) {
    case DOWNFRAME_OK:
        return "succeeded";
    case DOWNFRAME_UNSUPPORTED:
        return "refused";
    case DOWNFRAME_CANCELLED:
        return "cancelled";
    case DOWNFRAME_FAILED:
    case DOWNFRAME_USAGE:
    case DOWNFRAME_NO_MEMORY:
    case DOWNFRAME_INTERNAL:
        break;
    }
    return "failed";
}

static json_t *json_of_error(const downframe_error *error) {
    if (!error)
        return json_null();
    return json_pack("{so so so so sI sI sI}", "exception", json_or_null(error->exception), "message",
                     json_or_null(error->message), "hint", json_or_null(error->hint), "file",
                     json_or_null(error->file), "cell", (json_int_t)error->cell, "line",
                     (json_int_t)error->line, "column", (json_int_t)error->column);
}

// NULL if memory runs out. `json_dumps` would leave a part of a key out instead, if its buffer could not
// grow.
static char *dump(const json_t *report) {
    size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(6);
    size_t size = json_dumpb(report, NULL, 0, flags);
    char *text = size ? calloc(size + 1, 1) : NULL;
    if (text && json_dumpb(report, text, size, flags) == size)
        return text;
    free(text);
    return NULL;
}

char *journal_close(Journal *journal, const downframe_error *error, int exit_status) {
    if (!journal->report)
        return NULL;
    downframe_status status = error ? error->status : exit_status ? DOWNFRAME_FAILED : DOWNFRAME_OK;
    merge(journal, journal->report,
          json_pack("{ss so sf sI sI sI}", "outcome", outcome_name(status), "error", json_of_error(error),
                    "seconds", journal_clock() - journal->started, "rows_fetched",
                    (json_int_t)journal->fetched, "rows_written", (json_int_t)journal->written,
                    "bytes_billed", (json_int_t)journal->bytes_billed));
    char *text = journal->incomplete ? NULL : dump(journal->report);
    json_decref(journal->report);
    journal->report = NULL;
    return text;
}

void journal_print(Journal *journal, Str text) {
    if (journal->options->print && text.length)
        journal->options->print(journal->options->user, text.bytes, text.length);
}

_Static_assert((int)LOG_DETAIL == DOWNFRAME_LOG_DETAIL && (int)LOG_SCRIPT == DOWNFRAME_LOG_SCRIPT,
               "the levels correspond");

static bool is_logged(const Journal *journal, LogLevel level) {
    return journal->options->log && (downframe_log_level)level >= journal->options->log_level;
}

void journal_log(Journal *journal, LogLevel level, Str text) {
    if (is_logged(journal, level) && text.length)
        journal->options->log(journal->options->user, (downframe_log_level)level, text.bytes, text.length);
}

static Text open_line(Journal *journal) {
    return (Text){arena_open_child(&journal->context->arena)};
}

static void close_line(Journal *journal, LogLevel level, Text *line) {
    journal_log(journal, level, text_str(line));
    arena_close_child(line->arena);
}

static void show_note(Journal *journal, LogLevel level, Span place, const char *message) {
    if (!is_logged(journal, level))
        return;
    Text line = open_line(journal);
    text_printf(&line, "%s: %s\n", level == LOG_WARNING ? "warning" : "notice", message);
    if (level > LOG_DETAIL)
        span_render(&line, place);
    close_line(journal, level, &line);
}

void journal_warn(Journal *journal, const char *message) {
    show_note(journal, LOG_WARNING, journal->context->at, message);
}

void journal_note(Journal *journal, LogLevel level, Span place, const char *message) {
    if (level > LOG_DETAIL && place.file) {
        const char *key = place.file->text.bytes + place.start;
        if (map_get(&journal->noted[level], key))
            return;
        map_put(&journal->context->arena, &journal->noted[level], key, key);
    }
    show_note(journal, level, place, message);
}

void journal_begin_step(Journal *journal, Str name) {
    OpenStep step = {str_copy(&journal->context->arena, name).bytes, journal_clock()};
    if (journal->report)
        step.entry =
            add_entry(journal, "steps", journal->context->at,
                      json_pack("{so ss sn}", "name", json_of(name), "outcome", "unfinished", "seconds"));
    PUSH(&journal->context->arena, journal->steps, step);
}

void journal_end_step(Journal *journal, bool succeeded) {
    if (journal->steps.count == 0)
        return;
    OpenStep step = journal->steps.items[--journal->steps.count];
    double seconds = journal_clock() - step.started;
    if (step.entry)
        merge(journal, step.entry,
              json_pack("{ss sf}", "outcome", succeeded ? "succeeded" : "failed", "seconds", seconds));
    Text line = open_line(journal);
    text_printf(&line, "step %s: %s in %.2f s\n", step.name, succeeded ? "done" : "failed", seconds);
    close_line(journal, LOG_NOTICE, &line);
}

// `verb` is NULL for the end of an activity.
static void show_progress(Journal *journal, const char *verb, int64_t rows) {
    const downframe_options *options = journal->options;
    if (!options->progress)
        return;
    Text activity = open_line(journal);
    if (verb && journal->table.length)
        text_printf(&activity, "%s %.*s", verb, STR_ARGS(journal->table));
    else
        text_add(&activity, "computing");
    const char *step = journal->steps.count ? journal->steps.items[journal->steps.count - 1].name : NULL;
    options->progress(options->user, &(downframe_progress){verb ? text_str(&activity).bytes : NULL, step,
                                                           journal->context->at.line, rows});
    arena_close_child(activity.arena);
}

void journal_begin_work(Journal *journal) {
    if (journal->work_depth++ == 0)
        journal_advance(journal, 0);
}

void journal_end_work(Journal *journal) {
    if (--journal->work_depth == 0)
        show_progress(journal, NULL, 0);
}

void journal_name_write(Journal *journal, Str table) {
    journal->table = table;
    (table.length ? journal_begin_work : journal_end_work)(journal);
}

void journal_advance(Journal *journal, int64_t rows) {
    show_progress(journal, "writing", rows);
}

void journal_begin_wait(Journal *journal) {
    show_progress(journal, "waiting for other clients to release", 0);
}

void journal_end_wait(Journal *journal) {
    journal_advance(journal, 0);
}

void journal_begin_statement(Journal *journal, const char *database, Str sql) {
    journal->depth++;
    journal_begin_work(journal);
    journal_log_statement(journal, database, sql);
}

void journal_log_statement(Journal *journal, const char *database, Str sql) {
    if (!is_logged(journal, LOG_DETAIL))
        return;
    Span at = journal->context->at;
    Text line = open_line(journal);
    text_printf(&line, "-- %s:%u on %s\n", at.file ? at.file->name : "", at.line, database);
    text_add_str(&line, sql_without_secrets(line.arena, sql));
    text_add(&line, ";\n");
    close_line(journal, LOG_DETAIL, &line);
}

void journal_end_statement(Journal *journal, const char *database, Str sql, double seconds, int64_t fetched,
                           int64_t affected, int64_t bytes_billed) {
    bool failed = context_failed(journal->context);
    journal->fetched += fetched;
    journal->bytes_billed += bytes_billed;
    journal->depth--;
    journal_end_work(journal);
    Text line = open_line(journal);
    if (journal->report) {
        Str shown = sql_without_secrets(line.arena, sql);
        add_entry(journal, "statements", journal->context->at,
                  json_pack("{so so sf sI sI sI sb}", "database", json_or_null(database), "sql",
                            json_of(shown), "seconds", seconds, "rows_fetched", (json_int_t)fetched,
                            "rows_written", (json_int_t)(fetched || affected < 0 ? 0 : affected),
                            "bytes_billed", (json_int_t)bytes_billed, "succeeded", !failed));
    }
    text_printf(&line, "-- %s in %.3f s, %" PRId64 " fetched\n", failed ? "failed" : "done", seconds,
                fetched);
    close_line(journal, LOG_DETAIL, &line);
}

void journal_write(Journal *journal, const char *database, TableName table, int64_t rows, double seconds,
                   bool committed) {
    Text line = open_line(journal);
    const char *name = table.schema.length ? arena_printf(line.arena, "%.*s.%.*s", STR_ARGS(table.schema),
                                                          STR_ARGS(table.name))
                                           : str_copy(line.arena, table.name).bytes;
    journal->written += rows;
    if (journal->report) {
        json_t *entry = add_entry(journal, "writes", journal->context->at,
                                  json_pack("{so so sI sf sb}", "database", json_or_null(database), "table",
                                            json_or_null(name), "rows", (json_int_t)rows, "seconds", seconds,
                                            "committed", committed));
        if (entry && !committed)
            PUSH(&journal->context->arena, journal->pending, {database, entry});
    }
    text_printf(&line, "wrote %s: %" PRId64 " row%s in %.2f s\n", name, rows, rows == 1 ? "" : "s", seconds);
    close_line(journal, LOG_NOTICE, &line);
}

void journal_end_transaction(Journal *journal, const char *database, bool committed) {
    size_t kept = 0;
    for (size_t i = 0; i < journal->pending.count; i++) {
        PendingWrite write = journal->pending.items[i];
        if (write.database != database)
            journal->pending.items[kept++] = write;
        else
            merge(journal, write.entry, json_pack("{sb}", "committed", committed));
    }
    journal->pending.count = kept;
}

void journal_fallback(Journal *journal, Span place, const char *reason, int64_t rows) {
    if (journal->report)
        add_entry(journal, "fallbacks", place,
                  json_pack("{so sI}", "reason", json_or_null(reason), "rows", (json_int_t)rows));
    Arena *scratch = arena_open_child(&journal->context->arena);
    journal_note(
        journal, LOG_NOTICE, place,
        arena_printf(scratch, "fetching %" PRId64 " row%s, because %s", rows, rows == 1 ? "" : "s", reason));
    arena_close_child(scratch);
}
