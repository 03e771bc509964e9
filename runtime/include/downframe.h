// downframe: runs a pandas script inside the database that holds its tables.
//
// A session is used by one thread at a time, except for `downframe_cancel`. Sessions are independent, so
// several may run at once. The library prints nothing, installs no signal handler and never exits. All
// text is UTF-8.
#ifndef DOWNFRAME_H
#define DOWNFRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DOWNFRAME_API __attribute__((visibility("default")))

typedef struct downframe_session downframe_session;

typedef enum downframe_status {
    DOWNFRAME_OK,
    DOWNFRAME_FAILED,      // the script raised an exception
    DOWNFRAME_USAGE,       // a wrong option or call, or a script that cannot be read
    DOWNFRAME_UNSUPPORTED, // the script needs something that is refused
    DOWNFRAME_CANCELLED,
    DOWNFRAME_NO_MEMORY,
    DOWNFRAME_INTERNAL, // a fault in downframe
} downframe_status;

typedef enum downframe_log_level {
    DOWNFRAME_LOG_DETAIL, // each statement
    DOWNFRAME_LOG_NOTICE, // each write, step and fallback
    DOWNFRAME_LOG_WARNING,
    DOWNFRAME_LOG_SCRIPT, // what the script itself sends to standard error
} downframe_log_level;

// Callbacks run on the calling thread, in the C locale. `text` lasts until they return, need not end in
// NUL, and includes its newlines. The only call they may make on the session is `downframe_cancel`.
typedef void downframe_print_callback(void *user, const char *text, size_t length);
typedef void downframe_log_callback(void *user, downframe_log_level level, const char *text, size_t length);

// What a run is doing. Its text lasts until the callback returns.
typedef struct downframe_progress {
    const char *activity; // "writing orders"; NULL once that has ended
    const char *step;     // may be NULL
    size_t line;
    int64_t rows; // moved so far. If they stay in their database, those that it says it has scanned, or 0
} downframe_progress;

// Called when a write, a question or a statement begins or ends, and for each batch of rows, so it should be
// quick.
typedef void downframe_progress_callback(void *user, const downframe_progress *progress);

#define DOWNFRAME_OPTIONS_VERSION 1
#define DOWNFRAME_MOST_THREADS 256

// Start from DOWNFRAME_OPTIONS_INIT.
typedef struct downframe_options {
    unsigned version;
    // A URL that takes the place of every connection the script opens. If NULL, the script's own are used,
    // and the default database is DuckDB in memory.
    const char *database;
    // The SQL to write for ODBC connections, such as "ansi". If NULL, it follows the server's name.
    const char *dialect;
    // A facts file to use: with it `compile` opens no database and takes any `dialect`, and `run`
    // keeps the columns that it records. May be NULL.
    const char *facts;
    const char *save_facts; // where to save the facts of a script that succeeds; may be NULL
    bool local;             // compute everything in this process; databases only supply and receive rows
    bool verify;            // compute each result both ways, and fail on a difference
    bool no_fallback;       // refuse to pull a table's rows out to compute on them
    int64_t fallback_limit; // refuse a fallback or a fetch of more rows than this
    unsigned threads;       // that compute in this process; 0 for one on each processor
    uint64_t memory_limit; // bytes, past which sorts, groups and joins use temporary files; 0 for the default
    bool atomic;           // publish all of the script's writes or none
    unsigned connect_retries;    // of a server that is not answering yet, with pauses that double from 0.25 s
    bool report;                 // keep what `downframe_report` returns
    const char *disabled_passes; // optimisations to leave out, between commas, or "all"; may be NULL
    bool explain_as_dot;         // `downframe_explain` draws each plan in Graphviz's language
    downframe_log_level log_level;         // the least that reaches `log`
    downframe_print_callback *print;       // the script's output, or the SQL or plans asked for; may be NULL
    downframe_log_callback *log;           // may be NULL
    downframe_progress_callback *progress; // may be NULL
    void *user;                            // passed to the callbacks
} downframe_options;

#define DOWNFRAME_OPTIONS_INIT                                                                               \
    {                                                                                                        \
        .version = DOWNFRAME_OPTIONS_VERSION, .fallback_limit = 10000000, .connect_retries = 5,              \
        .log_level = DOWNFRAME_LOG_NOTICE                                                                    \
    }

// Borrowed for the length of a call.
typedef struct downframe_script {
    const char *path;             // names the script in messages, and says where its own modules are
    const char *text;             // the source, ending in NUL; if NULL, it is read from `path`
    const char *const *arguments; // `sys.argv[1:]`
    size_t argument_count;
} downframe_script;

// Made only by the library, which may add members at the end.
typedef struct downframe_error {
    downframe_status status;
    const char *exception; // the Python class, such as "KeyError"; NULL if it is no exception
    const char *message;
    const char *hint; // may be NULL
    const char *file; // NULL if the error has no place; then `line` and `column` are 0
    size_t line;      // from 1
    size_t column;    // from 1, in characters
    const char *text; // all of the above for a person, with the source line and a caret
} downframe_error;

// Such as "0.1.0".
DOWNFRAME_API const char *downframe_version(void);

// Copies `options`, which may be NULL for the defaults. Nothing is connected to yet. Sets `*session` even
// if the options are wrong, so that `downframe_last_error` can say why, and to NULL only if memory ran
// out. Close it in any case.
DOWNFRAME_API downframe_status downframe_open(const downframe_options *options, downframe_session **session);
// Accepts NULL.
DOWNFRAME_API void downframe_close(downframe_session *session);

// Each of these four starts afresh, and closes the script's connections before it returns.
DOWNFRAME_API downframe_status downframe_run(downframe_session *session, const downframe_script *script);
// Prints the SQL that does the script's writes, and changes nothing.
DOWNFRAME_API downframe_status downframe_compile(downframe_session *session, const downframe_script *script);
// Prints each plan, where it runs and why, and changes nothing.
DOWNFRAME_API downframe_status downframe_explain(downframe_session *session, const downframe_script *script);
// Prints what the script uses that is not supported, and what only running it can tell. Needs no database.
// Returns DOWNFRAME_UNSUPPORTED if there is any of the first.
DOWNFRAME_API downframe_status downframe_check(downframe_session *session, const downframe_script *script);

// Stops the script in progress, or else the next one: its statement is cancelled and its open transactions
// are rolled back. Safe in a signal handler and from any thread, until the session is closed.
DOWNFRAME_API void downframe_cancel(downframe_session *session);

// These describe the latest script. What they return lasts until the next one, or `downframe_close`.

// NULL if there was none. For a NULL session, the error is that memory ran out.
DOWNFRAME_API const downframe_error *downframe_last_error(const downframe_session *session);
// What the script gave to `sys.exit`, which is not an error; otherwise 0.
DOWNFRAME_API int downframe_exit_status(const downframe_session *session);
// JSON, whether the script succeeded or not. NULL without the `report` option, or if memory ran out.
DOWNFRAME_API const char *downframe_report(const downframe_session *session);

#ifdef __cplusplus
}
#endif

#endif
