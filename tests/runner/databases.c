// Makes, restores and drops each worker's databases.
#include "tests/runner/databases.h"

#include "tests/runner/files.h"
#include "tests/runner/process.h"
#include "tests/runner/tables.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// This module commits each statement by itself, and --db gives it any database.
static const char loader[] = "import duckdb\n"
                             "con = duckdb.connect()\n"
                             "for statement in open('statements.sql').read().split(';\\n'):\n"
                             "    con.execute(statement)\n";

static const char *filled(Arena *arena, const char *template, const char *value) {
    Text text = {arena};
    for (const char *mark; (mark = strstr(template, "{}")); template = mark + 2)
        text_printf(&text, "%.*s%s", (int)(mark - template), template, value);
    text_add(&text, template);
    return text_str(&text).bytes;
}

static void execute(const Sandbox *sandbox, const char *url, const char *statements) {
    Arena *arena = arena_open_child(sandbox->arena);
    char runner[PATH_MAX];
    if (!realpath("/proc/self/exe", runner))
        die("cannot tell where the runner is");
    *strrchr(runner, '/') = '\0';
    file_write(arena_printf(arena, "%s/load.py", sandbox->folder), str_of(loader));
    file_write(arena_printf(arena, "%s/statements.sql", sandbox->folder), str_of(statements));
    const char *arguments[] = {
        arena_printf(arena, "%s/downframe", runner), "run", "--db", url, "load.py", NULL};
    Outcome outcome = process_run(arena, sandbox->folder, sandbox->folder, url, arguments);
    if (outcome.status != 0)
        die("cannot prepare the tables on %s:\n%s", sandbox->engine->title, outcome.errors.bytes);
    arena_close_child(arena);
}

static const char *database_name(const Sandbox *sandbox, Arena *arena) {
    return arena_printf(arena, "downframe_cases_%d_%zu", (int)getpid(), engine_number(sandbox->engine));
}

static const char *database_url(const Sandbox *sandbox, Arena *arena) {
    const char *server = engine_server(sandbox->engine);
    bool is_odbc = str_starts_with(str_of(server), STR("odbc:"));
    const char *before =
        is_odbc ? strcasestr(server, "database=") : memrchr(server, '/', strcspn(server, "?"));
    if (!before || (!is_odbc && before[-1] == '/'))
        die("%s should name a database", sandbox->engine->variable);
    const char *start = before + (is_odbc ? strlen("database=") : 1);
    return arena_printf(arena, "%.*s%s%s", (int)(start - server), server, database_name(sandbox, arena),
                        strchrnul(start, is_odbc ? ';' : '?'));
}

static Wear wear_from(const char *program) {
    for (const char *at = program; (at = strstr(at, "to_sql(")); at++) {
        Str table = str_of(at + strlen("to_sql("));
        if (!str_starts_with(table, STR("\"scratch\"")) && !str_starts_with(table, STR("\"scratch2\"")))
            return WEAR_ANY;
    }
    if (strstr(program, "exec"))
        return WEAR_ANY;
    return strstr(program, "scratch") ? WEAR_SCRATCH : WEAR_NONE;
}

static const char *prepare_on_server(Sandbox *sandbox, Arena *arena, Str program) {
    const Engine *engine = sandbox->engine;
    const char *name = database_name(sandbox, arena);
    const char *url = database_url(sandbox, arena);
    if (sandbox->wear == WEAR_SCRATCH) {
        execute(sandbox, url, "DROP TABLE IF EXISTS scratch;\nDROP TABLE IF EXISTS scratch2");
    } else if (sandbox->wear != WEAR_NONE) {
        const char *tables = tables_for(arena, engine, sandbox->tables_sql).bytes;
        if (sandbox->wear == WEAR_ABSENT)
            execute(sandbox, engine_server(engine), filled(arena, engine->create, name));
        else
            tables = arena_printf(arena, "%s;\n%s", filled(arena, engine->empty, name), tables);
        execute(sandbox, url, tables);
    }
    sandbox->wear = wear_from(program.bytes);
    return url;
}

const char *sandbox_prepare(Sandbox *sandbox, Arena *arena, Str program, const char *case_folder) {
    const Engine *engine = sandbox->engine;
    if (engine->variable)
        return prepare_on_server(sandbox, arena, program);
    if (!sandbox->image.length) {
        const char *path = arena_printf(arena, "%s/%s.db", sandbox->folder, engine->name);
        execute(sandbox, filled(arena, engine->loading_url, path),
                tables_for(arena, engine, sandbox->tables_sql).bytes);
        sandbox->image = file_read(sandbox->arena, path);
    }
    const char *path = arena_printf(arena, "%s/cases.db", case_folder);
    file_write(path, sandbox->image);
    return filled(arena, engine->file_url, path);
}

void sandbox_drop(Sandbox *sandbox) {
    Arena *arena = sandbox->arena;
    if (sandbox->wear != WEAR_ABSENT)
        execute(sandbox, engine_server(sandbox->engine),
                filled(arena, sandbox->engine->drop, database_name(sandbox, arena)));
}
