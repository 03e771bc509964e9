// usage: fault_test BINARY SCRIPT PRELOAD SEED [SOURCE_URL TARGET_URL KINDS]...
//
// Each kind of write first runs undisturbed, which counts the points at which it could be struck. After each
// fault, the tables must be wholly old or wholly new, as the job reported; none of downframe's own may be
// left; and a rerun must give the new ones.
#include "tests/faults/faults.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_STRIKES = 200,
    FIXED_ARGUMENTS = 5,
    KILLED = 128 + SIGKILL,
};

static const struct {
    const char *name;
    int points; // for each kind of write
} faults[FAULT_COUNT] = {
    [FAULT_KILL] = {"SIGKILL", 5},
    [FAULT_CUT] = {"a cut connection", 6},
    [FAULT_TERMINATE] = {"a terminated session", 5},
    [FAULT_RESTART] = {"a server restart", 1},
    [FAULT_KILL_ON_DISK] = {"SIGKILL between writes to a file", 3},
    [FAULT_FULL_DISK] = {"a full disk", 3},
};

// `source` has the ids 1 to 4000, and `earlier` has 0 to 999 with other values. Both targets start as
// `earlier`.
static const char *const fixtures[] = {
    "DROP TABLE IF EXISTS digits",
    "DROP TABLE IF EXISTS source",
    "DROP TABLE IF EXISTS earlier",
    "CREATE TABLE digits (d BIGINT)",
    "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
    ("CREATE TABLE source AS SELECT 1 + a.d * 1000 + b.d * 100 + c.d * 10 + e.d AS id, e.d + 2 AS n, 'new' "
     "AS note"
     " FROM digits a, digits b, digits c, digits e WHERE a.d < 4"),
    "CREATE TABLE earlier AS SELECT id - 1 AS id, -n AS n, 'older' AS note FROM source WHERE id <= 1000",
};

#define EARLIER "SELECT * FROM earlier"
#define REPLACED "SELECT * FROM source"
#define MERGED REPLACED " UNION ALL " EARLIER " WHERE id = 0"

typedef struct Kind {
    const char *name;
    const char *target; // the rows that it should leave
    const char *sibling;
} Kind;

static const Kind kinds[] = {
    {"replace", REPLACED, EARLIER},
    {"delete_rows", REPLACED, EARLIER},
    {"append", EARLIER " UNION ALL " REPLACED " WHERE id > 999", EARLIER},
    {"upsert", MERGED, EARLIER},
    {"atomic", REPLACED, MERGED},
};

typedef struct Tally {
    long left_old;
    long left_new;
    long in_doubt;
} Tally;

typedef struct Trial {
    Bench *bench;
    const Kind *kind;
    const char *old_state;
    const char *new_state;
    const char *title; // of the run in progress
} Trial;

void give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

static const char *state_of(Connection *connection, const char *target, const char *sibling) {
    Arena *arena = &connection->context->arena;
#define SUMMARY "SELECT count(*), sum(id), sum(id * n), sum(length(note)) FROM (%s) AS r"
    return arena_printf(arena, "%s/ %s", side_ask(connection, arena_printf(arena, SUMMARY, target)),
                        side_ask(connection, arena_printf(arena, SUMMARY, sibling)));
}

static void reset_targets(Connection *connection) {
    side_ask(connection, "DROP TABLE IF EXISTS target");
    side_ask(connection, "DROP TABLE IF EXISTS sibling");
    side_ask(connection, "CREATE TABLE target AS " EARLIER);
    side_ask(connection, "CREATE TABLE sibling AS " EARLIER);
}

static void require(const Trial *trial, bool holds, const Outcome *outcome, const char *otherwise,
                    const char *state) {
    if (!holds)
        give_up("%s: %s\nstatus %d, state %s\nold %s\nnew %s\n%s", trial->title, otherwise, outcome->status,
                state, trial->old_state, trial->new_state, outcome->log);
}

// Returns whether the tables are new. With `resets`, leaves them old.
static bool inspect(const Trial *trial, const Outcome *outcome, Fault fault, bool resets) {
    const Side *side = &trial->bench->target;
    Connection *connection = side_connect(trial->bench, side);
    side_await_quiet(side, connection);
    if ((fault == FAULT_RESTART || fault == FAULT_FULL_DISK) && side->product->after_crash)
        side_ask(connection, side->product->after_crash);
    const char *state = state_of(connection, "SELECT * FROM target", "SELECT * FROM sibling");
    bool is_new = strcmp(state, trial->new_state) == 0;
    bool was_killed = outcome->status == KILLED && (fault == FAULT_KILL || fault == FAULT_KILL_ON_DISK);
    require(trial, is_new || strcmp(state, trial->old_state) == 0, outcome, "neither old nor new", state);
    require(trial, outcome->status == 0 || was_killed || (outcome->status == 1 && outcome->struck), outcome,
            "a wrong exit status", state);
    require(trial, is_new || outcome->status != 0, outcome, "success was reported, but nothing written",
            state);
    require(trial, !is_new || outcome->status != 1 || strstr(outcome->log, "outcome is unknown"), outcome,
            "failure was reported, but the write is there", state);
    // Where making a table commits, it is the next write that clears up.
    if (fault == FAULT_NONE || !connection->driver->ddl_commits)
        require(trial, strcmp(side_ask(connection, side->product->leftovers), "0 ") == 0, outcome,
                "a table is left", state);
    if (resets)
        reset_targets(connection);
    connection->driver->close(connection);
    return is_new;
}

static void strike(Trial *trial, Fault fault, long point, Tally *tally) {
    Bench *bench = trial->bench;
    trial->title =
        arena_printf(&bench->context.arena, "%s from %s to %s, with %s at point %ld", trial->kind->name,
                     bench->source.parts.dialect, bench->target.parts.dialect, faults[fault].name, point);
    Outcome outcome = run_job(bench, trial->kind->name, fault, point);
    bool is_new = inspect(trial, &outcome, fault, false);
    *(is_new ? &tally->left_new : &tally->left_old) += outcome.struck;
    tally->in_doubt += strstr(outcome.log, "outcome is unknown") != NULL;
    trial->title = arena_printf(&bench->context.arena, "the rerun after %s", trial->title);
    outcome = run_job(bench, trial->kind->name, FAULT_NONE, 0);
    inspect(trial, &outcome, FAULT_NONE, true);
}

static void try_kind(Bench *bench, const Kind *kind, unsigned short seed[3], Tally *tallies) {
    Connection *connection = side_connect(bench, &bench->target);
    Trial trial = {bench, kind, state_of(connection, EARLIER, EARLIER),
                   state_of(connection, kind->target, kind->sibling), kind->name};
    reset_targets(connection);
    connection->driver->close(connection);
    Outcome calm = run_job(bench, kind->name, FAULT_NONE, 0);
    long writes = bench->disk->writes;
    long growths = bench->disk->growths;
    inspect(&trial, &calm, FAULT_NONE, true);
    for (Fault fault = FAULT_KILL; fault < FAULT_COUNT; fault++) {
        long range = fault == FAULT_FULL_DISK ? growths : fault == FAULT_KILL_ON_DISK ? writes : calm.turns;
        // Just before the commit and just after it; then one point in each equal stretch of the run.
        int at_commit = fault <= FAULT_TERMINATE && calm.commit_turn ? 2 : 0;
        int stretches = faults[fault].points - at_commit;
        for (int i = 0; i < at_commit; i++)
            strike(&trial, fault, calm.commit_turn + i, &tallies[fault]);
        for (int i = 0; range > 0 && i < stretches; i++)
            strike(&trial, fault, 1 + (long)((i + erand48(seed)) * (double)range / stretches),
                   &tallies[fault]);
    }
}

static void make_fixtures(Bench *bench, const Side *side) {
    Connection *connection = side_connect(bench, side);
    for (size_t i = 0; i < COUNT_OF(fixtures); i++)
        side_ask(connection, fixtures[i]);
    connection->driver->close(connection);
}

static Disk *map_disk(void) {
    const char *path = getenv(DISK_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *mapped = mmap(NULL, sizeof(Disk), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        give_up("cannot map $" DISK_VARIABLE ": %m");
    close(file);
    return mapped;
}

// A fault that never stopped a write would show nothing.
static void sum_up(const Tally *tallies) {
    long strikes = 0;
    for (Fault fault = FAULT_KILL; fault < FAULT_COUNT; fault++) {
        const Tally *tally = &tallies[fault];
        (void)fprintf(stderr, "%-33s left %3ld old and %3ld new; %2ld were reported as unknown\n",
                      faults[fault].name, tally->left_old, tally->left_new, tally->in_doubt);
        if (tally->left_old == 0)
            give_up("%s never stopped a write", faults[fault].name);
        strikes += tally->left_old + tally->left_new;
    }
    if (strikes < LEAST_STRIKES || tallies[FAULT_CUT].in_doubt == 0)
        give_up("only %ld faults struck, or no commit was cut", strikes);
}

int main(int count, char **words) {
    if (count < FIXED_ARGUMENTS || (count - FIXED_ARGUMENTS) % 3)
        give_up("run this through tests/cli/faults.sh");
    Bench bench = {.binary = words[1], .script = words[2], .preload = words[3], .disk = map_disk()};
    context_init(&bench.context);
    unsigned short seed[3] = {0, 0, (unsigned short)strtoul(words[4], NULL, 10)};
    Tally tallies[FAULT_COUNT] = {0};
    for (int i = FIXED_ARGUMENTS; i < count; i += 3) {
        bench.source = side_of(&bench, words[i]);
        bench.target = side_of(&bench, words[i + 1]);
        make_fixtures(&bench, &bench.source);
        make_fixtures(&bench, &bench.target);
        for (size_t j = 0; j < COUNT_OF(kinds); j++) {
            if (strstr(words[i + 2], kinds[j].name))
                try_kind(&bench, &kinds[j], seed, tallies);
        }
    }
    sum_up(tallies);
    context_free(&bench.context);
    return EXIT_SUCCESS;
}
