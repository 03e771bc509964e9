// The public API. Each call that allocates sets the landing, and runs in the C locale.
#include "compiler/script.h"
#include "dialects/sql.h"
#include "runtime/drivers/url.h"
#include "runtime/engine/engine.h"
#include "runtime/facts/facts.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A span counts bytes in 32 bits.
enum {
    LONGEST_SCRIPT = 64 * 1024 * 1024
};

// Whatever must be released after memory runs out is held here.
struct downframe_session {
    downframe_options options;
    unsigned disabled_passes;
    Arena option_texts;
    locale_t locale;
    bool is_usable;
    bool is_running;
    Context context;
    Journal journal;
    Engine engine;
    Vm *vm;
    FILE *file;
    Arena results; // holds `error`'s text
    downframe_error error;
    int exit_status;
    char *report;
};

static const downframe_error no_memory = {DOWNFRAME_NO_MEMORY, "MemoryError", "out of memory",
                                          .text = "error: MemoryError: out of memory\n"};

typedef struct Job {
    Mode mode;
    const char *command;
    const downframe_script *script;
    bool only_checks;
} Job;

const char *downframe_version(void) {
    return DOWNFRAME_VERSION;
}

static downframe_status public_status(Status status) {
    switch (status) {
    case STATUS_OK:
        return DOWNFRAME_OK;
    case STATUS_RAISED:
        return DOWNFRAME_FAILED;
    case STATUS_USAGE:
        return DOWNFRAME_USAGE;
    case STATUS_UNSUPPORTED:
        return DOWNFRAME_UNSUPPORTED;
    case STATUS_CANCELLED:
        return DOWNFRAME_CANCELLED;
    case STATUS_INTERNAL:
        break;
    }
    return DOWNFRAME_INTERNAL;
}

static const char *copy_text(Arena *arena, const char *text) {
    return text ? str_copy(arena, str_of(text)).bytes : NULL;
}

static const char *keep(downframe_session *session, const char *text) {
    return copy_text(&session->results, text);
}

static void keep_error(downframe_session *session) {
    const Error *error = &session->context.error;
    Text text = {&session->results};
    error_render(&text, error);
    session->error = (downframe_error){
        .status = public_status(error->status),
        .exception = keep(session, error->exception),
        .message = keep(session, error->message),
        .hint = keep(session, error->hint),
        .file = error->span.file ? keep(session, error->span.file->name) : NULL,
        .line = error->span.file ? error->span.line : 0,
        .column = error->span.file ? span_column(error->span) : 0,
        .text = text_str(&text).bytes,
    };
}

static void release_run(downframe_session *session) {
    script_close(session->vm);
    session->vm = NULL;
    engine_close(&session->engine);
    facts_close(&session->engine);
    session->engine = (Engine){0};
    if (session->file)
        (void)fclose(session->file);
    session->file = NULL;
    session->report = journal_close(&session->journal, downframe_last_error(session), session->exit_status);
    context_clear_error(&session->context);
    context_free(&session->context);
    session->context.at = (Span){0};
}

static downframe_status guard(downframe_session *session, bool (*work)(downframe_session *, const void *),
                              const void *argument) {
    locale_t host_locale = uselocale(session->locale);
    arena_free(&session->results);
    free(session->report);
    session->error = (downframe_error){0};
    session->exit_status = 0;
    session->is_running = true;
    jmp_buf landing;
    session->context.landing.target = &landing;
    if (setjmp(landing) != 0) {
        session->error = no_memory;
    } else if (!work(session, argument)) {
        fail_internal(&session->context, "a step failed without saying why");
        keep_error(session);
    }
    release_run(session);
    session->context.landing.target = NULL;
    session->is_running = false;
    uselocale(host_locale);
    return session->error.status;
}

#define misuse(context, ...) context_fail(context, STATUS_USAGE, NULL, __VA_ARGS__)

static bool take_options(downframe_session *session, const void *argument) {
    const downframe_options *options = argument;
    Context *context = &session->context;
    if (options->version != DOWNFRAME_OPTIONS_VERSION)
        return misuse(context, "the options have version %u, and not %d: start from DOWNFRAME_OPTIONS_INIT",
                      options->version, DOWNFRAME_OPTIONS_VERSION);
    if (options->fallback_limit < 0)
        return misuse(context, "the fallback limit is negative");
    if (options->threads > DOWNFRAME_MOST_THREADS)
        return misuse(context, "there may be at most %d threads", DOWNFRAME_MOST_THREADS);
    const Dialect *dialect = options->dialect ? dialect_find(str_of(options->dialect)) : NULL;
    if (options->dialect && !dialect)
        return misuse(context, "there is no such dialect; there are %s", dialect_names(&context->arena));
    if (options->local && options->verify)
        return misuse(context, "--verify compares SQL with the local executor, so it cannot go with --local");
    if (!passes_parse(context, options->disabled_passes, &session->disabled_passes))
        return false;
    Url url;
    if (options->database && !url_parse(context, &context->arena, options->database, &url)) {
        context->error.status = STATUS_USAGE;
        context->error.exception = NULL;
        return false;
    }
    session->options = *options;
    session->options.database = copy_text(&session->option_texts, options->database);
    session->options.facts = copy_text(&session->option_texts, options->facts);
    session->options.save_facts = copy_text(&session->option_texts, options->save_facts);
    session->options.dialect = dialect ? dialect_name(dialect) : NULL;
    session->options.disabled_passes = NULL;
    session->is_usable = true;
    return true;
}

downframe_status downframe_open(const downframe_options *options, downframe_session **session) {
    if (!session)
        return DOWNFRAME_USAGE;
    *session = calloc(1, sizeof **session);
    if (*session)
        (*session)->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!*session || !(*session)->locale) {
        free(*session);
        *session = NULL;
        return DOWNFRAME_NO_MEMORY;
    }
    context_init(&(*session)->context);
    arena_init(&(*session)->results, &(*session)->context.landing);
    arena_init(&(*session)->option_texts, &(*session)->context.landing);
    return guard(*session, take_options, options ? options : &(downframe_options)DOWNFRAME_OPTIONS_INIT);
}

void downframe_close(downframe_session *session) {
    if (!session)
        return;
    arena_free(&session->results);
    freelocale(session->locale);
    free(session->report);
    arena_free(&session->option_texts);
    free(session);
}

static bool read_script(downframe_session *session, const char *path, Text *text) {
    session->file = fopen(path, "rbe");
    char buffer[BUFSIZ];
    while (session->file && !feof(session->file) && !ferror(session->file) && text->length <= LONGEST_SCRIPT)
        text_add_str(text, (Str){buffer, fread(buffer, 1, sizeof buffer, session->file)});
    if (!session->file || ferror(session->file))
        return misuse(&session->context, "cannot read %s: %s", path, strerror_l(errno, session->locale));
    return true;
}

static bool check_script(downframe_session *session, const SourceFile *file) {
    Context *context = &session->context;
    Errors unsupported = {0};
    Errors unknown = {0};
    if (!script_check(session->vm, file, &unsupported, &unknown))
        return false;
    Text text = {&context->arena};
    for (size_t i = 0; i < unsupported.count; i++)
        error_render(&text, &unsupported.items[i]);
    for (size_t i = 0; i < unknown.count; i++)
        text_printf(&text, "%s:%u: known only when it runs: %s\n", file->name, unknown.items[i].span.line,
                    unknown.items[i].message);
    if (unsupported.count == 0)
        text_printf(&text, "%s: nothing unsupported found\n", file->name);
    journal_print(&session->journal, text_str(&text));
    context->at = (Span){0};
    return unsupported.count == 0 || refuse(context, "%zu thing%s in %s", unsupported.count,
                                            unsupported.count == 1 ? "" : "s", file->name);
}

static bool run_job(downframe_session *session, const void *argument) {
    const Job *job = argument;
    const downframe_script *given = job->script;
    Context *context = &session->context;
    journal_open(&session->journal, context, &session->options, job->command, given ? given->path : NULL);
    if (!given || (!given->path && !given->text) || (given->argument_count && !given->arguments))
        return misuse(context, "the script has neither a path nor a text, or lacks its arguments");
    Text text = {&context->arena};
    if (given->text)
        text_add(&text, given->text);
    else if (!read_script(session, given->path, &text))
        return false;
    if (text.length > LONGEST_SCRIPT)
        return misuse(context, "the script is longer than %d MB", LONGEST_SCRIPT >> 20);
    SourceFile *file = NEW(&context->arena, SourceFile);
    *file = (SourceFile){given->path ? given->path : "<script>", text_str(&text)};
    engine_open(&session->engine, context, job->mode, &session->options, &session->journal);
    session->engine.disabled_passes = session->disabled_passes;
    script_open(&session->engine.backend, &session->vm);
    if (job->only_checks)
        return check_script(session, file);
    bool ok = context_may_continue(context) && facts_open(&session->engine) &&
              script_run(session->vm, &(Script){file, given->arguments, given->argument_count},
                         &session->exit_status);
    return context->error.status != STATUS_CANCELLED &&
           engine_finish(&session->engine, ok && session->exit_status == 0) && ok &&
           (session->exit_status != 0 || facts_save(&session->engine));
}

static downframe_status start(downframe_session *session, Job job) {
    if (!session || !session->is_usable || session->is_running)
        return DOWNFRAME_USAGE;
    downframe_status status = guard(session, run_job, &job);
    atomic_store(&session->context.cancelled, false);
    return status;
}

downframe_status downframe_run(downframe_session *session, const downframe_script *script) {
    return start(session, (Job){MODE_RUN, "run", script});
}

downframe_status downframe_compile(downframe_session *session, const downframe_script *script) {
    return start(session, (Job){MODE_COMPILE, "compile", script});
}

downframe_status downframe_explain(downframe_session *session, const downframe_script *script) {
    return start(session, (Job){MODE_EXPLAIN, "explain", script});
}

downframe_status downframe_check(downframe_session *session, const downframe_script *script) {
    return start(session, (Job){MODE_COMPILE, "check", script, .only_checks = true});
}

void downframe_cancel(downframe_session *session) {
    if (session)
        atomic_store(&session->context.cancelled, true);
}

const downframe_error *downframe_last_error(const downframe_session *session) {
    if (!session)
        return &no_memory;
    return session->error.status == DOWNFRAME_OK ? NULL : &session->error;
}

int downframe_exit_status(const downframe_session *session) {
    return session ? session->exit_status : 0;
}

const char *downframe_report(const downframe_session *session) {
    return session ? session->report : NULL;
}
