// Parses the command line. Options come before the script, and all that follows it is the script's own.
#include "runtime/cli/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Runs a pandas script inside the database that holds its tables.\n"
    "\n"
    "usage: downframe run     [OPTIONS] SCRIPT [ARG...]   run it\n"
    "       downframe compile [OPTIONS] SCRIPT [ARG...]   print the SQL of its writes\n"
    "       downframe explain [OPTIONS] SCRIPT [ARG...]   show each plan and where it runs\n"
    "       downframe check   SCRIPT...                   list what is not supported\n"
    "\n"
    "  --db URL               redirect every connection: duckdb:///FILE, postgresql://...\n"
    "  --dialect NAME         the SQL to write over ODBC, or to compile to from facts\n"
    "  --save-facts FILE      save the schemas and the answers that the script needed\n"
    "  --facts FILE           compile from them with no connection; run with the same columns\n"
    "  --no-fallback          refuse to pull a table's rows out to compute on them\n"
    "  --fallback-limit ROWS  refuse to pull more rows than this (default 10000000)\n"
    "  --local                compute everything here; databases only hold the rows\n"
    "  --verify               compute each result both ways, and fail on a difference\n"
    "  --threads COUNT        compute here on this many (default: every processor)\n"
    "  --memory-limit SIZE    such as 2GB; sorts, groups and joins beyond it use $TMPDIR\n"
    "  --atomic               publish all of the script's writes, or none\n"
    "  --timeout TIME         cancel and roll back after so long: 90, 15m, 2h\n"
    "  --connect-retries N    of a server that is not answering yet (default 5)\n"
    "  --max-bytes-billed SIZE  stop a BigQuery job that would bill more, such as 50GB\n"
    "  --disable-passes LIST  leave out these optimisations, or all\n"
    "  --format text|dot      how explain shows plans; dot is for Graphviz\n"
    "  --report FILE          write steps, statements, rows and the outcome as JSON\n"
    "  -v, -q                 log each statement; log nothing but errors\n"
    "  --help, --version\n"
    "\n"
    "example: downframe run --db duckdb:///loans.duckdb --no-fallback loans.py\n"
    "exit status: 0 done, 1 the script failed, 2 wrong usage, 3 unsupported\n";

static const struct {
    const char *name;
    downframe_status (*call)(downframe_session *session, const downframe_script *script);
} commands[] = {
    {"run", downframe_run},
    {"compile", downframe_compile},
    {"explain", downframe_explain},
    {"check", downframe_check},
};

enum {
    OPTION_DB = 256,
    OPTION_DIALECT,
    OPTION_FACTS,
    OPTION_SAVE_FACTS,
    OPTION_LOCAL,
    OPTION_VERIFY,
    OPTION_NO_FALLBACK,
    OPTION_FALLBACK_LIMIT,
    OPTION_THREADS,
    OPTION_MEMORY_LIMIT,
    OPTION_ATOMIC,
    OPTION_TIMEOUT,
    OPTION_CONNECT_RETRIES,
    OPTION_MAX_BYTES_BILLED,
    OPTION_DISABLE_PASSES,
    OPTION_FORMAT,
    OPTION_REPORT,
    OPTION_VERSION,
};

static const struct option long_options[] = {
    {"db", required_argument, NULL, OPTION_DB},
    {"dialect", required_argument, NULL, OPTION_DIALECT},
    {"facts", required_argument, NULL, OPTION_FACTS},
    {"save-facts", required_argument, NULL, OPTION_SAVE_FACTS},
    {"local", no_argument, NULL, OPTION_LOCAL},
    {"verify", no_argument, NULL, OPTION_VERIFY},
    {"no-fallback", no_argument, NULL, OPTION_NO_FALLBACK},
    {"fallback-limit", required_argument, NULL, OPTION_FALLBACK_LIMIT},
    {"threads", required_argument, NULL, OPTION_THREADS},
    {"memory-limit", required_argument, NULL, OPTION_MEMORY_LIMIT},
    {"atomic", no_argument, NULL, OPTION_ATOMIC},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"connect-retries", required_argument, NULL, OPTION_CONNECT_RETRIES},
    {"max-bytes-billed", required_argument, NULL, OPTION_MAX_BYTES_BILLED},
    {"disable-passes", required_argument, NULL, OPTION_DISABLE_PASSES},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"report", required_argument, NULL, OPTION_REPORT},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

// Quotes `word` only as far as it looks like a name, since the rest may be a URL with a password.
static bool complain(const char *problem, const char *word) {
    (void)fprintf(stderr, "error: %s%.*s\nhint: see `downframe --help`\n", problem, (int)strcspn(word, "=:"),
                  word);
    return false;
}

static bool parse_rows(const char *text, int64_t *rows) {
    char *end = NULL;
    errno = 0;
    *rows = strtoll(text, &end, 10);
    return (errno == 0 && end != text && !*end && *rows >= 0) ||
           complain("--fallback-limit takes a count of rows, and not ", text);
}

static bool parse_threads(const char *text, unsigned *threads) {
    char *end = NULL;
    long count = strtol(text, &end, 10);
    *threads = (unsigned)count;
    return (!*end && count >= 1 && count <= DOWNFRAME_MOST_THREADS) ||
           complain("--threads takes a count from 1 to 256, and not ", text);
}

// A number and a unit, "500MB", "1.5G" or "2GiB", or a count of bytes.
static bool parse_size(const char *text, double least, const char *complaint, uint64_t *bytes) {
    static const char prefixes[] = "KMGT";
    char *unit = NULL;
    double size = strtod(text, &unit);
    unit += *unit == ' ';
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    bool is_binary = prefix && strcasecmp(unit + 1, "iB") == 0;
    if (prefix)
        size *= pow(is_binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    bool has_known_unit = !*unit || (prefix && (!unit[1] || is_binary || strcasecmp(unit + 1, "B") == 0));
    if (!has_known_unit || !(size >= least && size < 1e18))
        return complain(complaint, text);
    *bytes = (uint64_t)size;
    return true;
}

static bool parse_time(const char *text, double *seconds) {
    char *unit = NULL;
    *seconds = strtod(text, &unit);
    *seconds *= *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1;
    return (*seconds >= 1e-3 && *seconds < 1e8 && (!*unit || (strchr("smh", *unit) && !unit[1]))) ||
           complain("--timeout takes seconds, or a time such as 15m or 2h, and not ", text);
}

static bool parse_retries(const char *text, unsigned *retries) {
    char *end = NULL;
    long count = strtol(text, &end, 10);
    *retries = (unsigned)count;
    return (end != text && !*end && count >= 0 && count <= INT_MAX) ||
           complain("--connect-retries takes a count, and not ", text);
}

static bool take_option(int option, const char *word, Arguments *arguments, int *exit_status) {
    downframe_options *options = &arguments->options;
    switch (option) {
    case OPTION_DB:
        options->database = optarg;
        return true;
    case OPTION_DIALECT:
        options->dialect = optarg;
        return true;
    case OPTION_FACTS:
        options->facts = optarg;
        return true;
    case OPTION_SAVE_FACTS:
        options->save_facts = optarg;
        return true;
    case OPTION_LOCAL:
        options->local = true;
        return true;
    case OPTION_VERIFY:
        options->verify = true;
        return true;
    case OPTION_NO_FALLBACK:
        options->no_fallback = true;
        return true;
    case OPTION_FALLBACK_LIMIT:
        return parse_rows(optarg, &options->fallback_limit);
    case OPTION_THREADS:
        return parse_threads(optarg, &options->threads);
    case OPTION_MEMORY_LIMIT:
        return parse_size(optarg, 1e6,
                          "--memory-limit takes a size of at least 1MB, such as 500MB or 4GB, and not ",
                          &options->memory_limit);
    case OPTION_MAX_BYTES_BILLED:
        return parse_size(optarg, 1, "--max-bytes-billed takes a size, such as 50GB, and not ",
                          &options->max_bytes_billed);
    case OPTION_ATOMIC:
        options->atomic = true;
        return true;
    case OPTION_TIMEOUT:
        return parse_time(optarg, &arguments->timeout);
    case OPTION_CONNECT_RETRIES:
        return parse_retries(optarg, &options->connect_retries);
    case OPTION_DISABLE_PASSES:
        options->disabled_passes = optarg;
        return true;
    case OPTION_FORMAT:
        options->explain_as_dot = strcmp(optarg, "dot") == 0;
        return options->explain_as_dot || strcmp(optarg, "text") == 0 ||
               complain("--format takes text or dot, and not ", optarg);
    case OPTION_REPORT:
        arguments->report_path = optarg;
        options->report = true;
        return true;
    case 'v':
        options->log_level = DOWNFRAME_LOG_DETAIL;
        return true;
    case 'q':
        options->log_level = DOWNFRAME_LOG_SCRIPT;
        return true;
    case 'h':
        (void)fputs(help, stdout);
        *exit_status = EXIT_SUCCESS;
        return false;
    case OPTION_VERSION:
        (void)printf("downframe %s\n", downframe_version());
        *exit_status = EXIT_SUCCESS;
        return false;
    case ':':
        return complain("a value must follow ", word);
    default:
        return complain("unknown option ", word);
    }
}

// Takes options up to the next word that is not one.
static bool take_options(int count, char **words, Arguments *arguments, int *exit_status) {
    while (optind < count) {
        const char *word = words[optind];
        int option = getopt_long(count, words, "+:hqv", long_options, NULL); // NOLINT(concurrency-mt-unsafe)
        if (option == -1)
            break;
        if (!take_option(option, word, arguments, exit_status))
            return false;
    }
    return true;
}

bool arguments_parse(int count, char **words, Arguments *arguments, int *exit_status) {
    *arguments = (Arguments){.options = DOWNFRAME_OPTIONS_INIT};
    *exit_status = EXIT_USAGE;
    if (!take_options(count, words, arguments, exit_status))
        return false;
    if (optind >= count) {
        (void)fputs(help, stderr);
        return false;
    }
    const char *name = words[optind++];
    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        if (strcmp(commands[i].name, name) == 0)
            arguments->command = commands[i].call;
    }
    if (!arguments->command)
        return complain("unknown command ", name);
    if (!take_options(count, words, arguments, exit_status))
        return false;
    if (optind >= count)
        return complain("a script must follow ", name);
    if (arguments->command == downframe_check && optind > 2)
        return complain("there are no options for ", name);
    arguments->script = (downframe_script){words[optind], NULL, (const char *const *)words + optind + 1,
                                           (size_t)(count - optind - 1)};
    return true;
}
