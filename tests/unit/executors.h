// Runs one query on a real engine and in the local executor, and compares the rows.
#pragma once

#include "compiler/base/calendar.h"
#include "runtime/drivers/driver.h"

#include <duckdb.h>
#include <libpq-fe.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// cmocka has a macro of this name too.
#undef fail
#include <cmocka.h>

typedef struct Bench {
    Supplier supplier; // first, so that the supplier finds its bench
    Context context;
    Arena *arena;
    Ir *ir;
    SqlTarget target;
    duckdb_database database;
    duckdb_connection duckdb;
    PGconn *postgres;
    // Any other engine is reached by its driver. It may decline a query, or give up on the rows.
    Connection *connection;
    bool lacks_infinity;
    size_t given_up;
    Map contents;     // of each Source
    double tolerance; // relative, for floats
    size_t differences;
} Bench;

static inline bool bench_supplies(Supplier *supplier, const Plan *node) {
    (void)supplier;
    return node->kind == PLAN_SCAN;
}

static inline bool bench_supply(Supplier *supplier, const Plan *node, Sink *sink) {
    Bench *bench = (Bench *)supplier;
    const Table *stored = map_get(&bench->contents, node->source);
    Table batch = {NEW_ARRAY(bench->arena, Column, node->outputs.count), node->outputs.count, stored->length};
    for (size_t i = 0; i < batch.width; i++) {
        const Expr *output = node->outputs.items[i].value;
        batch.columns[i] =
            output->kind == EXPR_FIELD ? stored->columns[output->index] : (Column){output->type};
        for (size_t row = 0; output->kind == EXPR_POSITION && row < batch.length; row++)
            column_append(bench->arena, &batch.columns[i], (Datum){output->type, .integer = (int64_t)row});
    }
    return sink->accept(sink, &batch);
}

static inline Bench *bench_new(const char *dialect) {
    Bench *bench = calloc(1, sizeof(Bench));
    bench->supplier = (Supplier){bench_supplies, bench_supply};
    context_init(&bench->context);
    bench->arena = &bench->context.arena;
    bench->ir = ir_new(&bench->context);
    bench->target = (SqlTarget){bench->ir, bench->arena, dialect_find(str_of(dialect))};
    return bench;
}

static inline int open_duckdb(void **state) {
    Bench *bench = *state = bench_new("duckdb");
    return duckdb_open(NULL, &bench->database) != DuckDBSuccess ||
           duckdb_connect(bench->database, &bench->duckdb) != DuckDBSuccess;
}

static inline int open_postgres(void **state) {
    Bench *bench = *state = bench_new("postgresql");
    const char *url = getenv("DOWNFRAME_TEST_POSTGRES");
    if (!url || !*url)
        return 0;
    bench->postgres = PQconnectdb(url);
    // Literals must not depend on the first setting, nor conversions on the second.
    PQclear(PQexec(bench->postgres, "SET standard_conforming_strings = off; SET TimeZone = 'Asia/Kolkata'; "
                                    "SET jit = off; SET client_encoding = 'UTF8'"));
    return PQstatus(bench->postgres) != CONNECTION_OK;
}

// `url` is NULL or empty for an engine that is not there.
static inline int open_by_driver(void **state, const char *url) {
    Bench *bench = *state = bench_new("ansi");
    if (!url || !*url)
        return 0;
    Url *parts = NEW(bench->arena, Url);
    const Driver *driver = url_parse(&bench->context, bench->arena, url, parts)
                               ? driver_find(&bench->context, parts->dialect)
                               : NULL;
    bench->connection = driver ? connection_new(&bench->context, driver, parts) : NULL;
    if (!driver || !driver->open(bench->connection, true)) {
        print_error("%s\n", bench->context.error.message);
        return 1;
    }
    bench->target.dialect = bench->connection->dialect;
    Text infinity = {bench->arena};
    text_add(&infinity, "SELECT ");
    sql_add_literal(bench->target, &infinity, datum_float(INFINITY), STORED_PLAIN);
    bench->lacks_infinity = !connection_query(bench->connection, text_str(&infinity), (ColumnTypes){0},
                                              bench->arena, &(Table){0});
    return !bench->connection->driver->recover(bench->connection);
}

static inline int open_sqlite(void **state) {
    return open_by_driver(state, "sqlite://");
}

static inline int open_mariadb(void **state) {
    return open_by_driver(state, getenv("DOWNFRAME_TEST_MARIADB"));
}

static inline int open_mysql(void **state) {
    return open_by_driver(state, getenv("DOWNFRAME_TEST_MYSQL"));
}

static inline int close_bench(void **state) {
    Bench *bench = *state;
    if (bench->connection)
        bench->connection->driver->close(bench->connection);
    duckdb_disconnect(&bench->duckdb);
    duckdb_close(&bench->database);
    PQfinish(bench->postgres);
    context_free(&bench->context);
    free(bench);
    return 0;
}

// Skips the test if its engine is not there.
static inline Bench *bench_begin(void **state) {
    Bench *bench = *state;
    if (!bench->duckdb && !bench->postgres && !bench->connection)
        skip();
    bench->tolerance = 0;
    bench->differences = 0;
    context_clear_error(&bench->context);
    return bench;
}

// What an engine answered, as text. A missing cell is NULL.
typedef struct Answer {
    const char *error;
    bool gave_up; // the error is one after which the plan would run locally
    size_t width;
    size_t length;
    VECTOR(const char *) cells;
    VECTOR(Type) types; // TYPE_OPAQUE for any that is not the plain one of an IR type
} Answer;

static inline Type postgres_type(Oid oid) {
    static const Oid oids[] = {
        [TYPE_BOOL] = 16, [TYPE_INT] = 20,   [TYPE_FLOAT] = 701,     [TYPE_DECIMAL] = 1700,
        [TYPE_TEXT] = 25, [TYPE_BYTES] = 17, [TYPE_TIMESTAMP] = 1114};
    Type type = TYPE_BOOL;
    while (type < COUNT_OF(oids) && oids[type] != oid)
        type++;
    return type < COUNT_OF(oids) ? type : TYPE_OPAQUE;
}

static inline Type duckdb_plain_type(duckdb_type id) {
    static const duckdb_type ids[] = {
        [TYPE_BOOL] = DUCKDB_TYPE_BOOLEAN,       [TYPE_INT] = DUCKDB_TYPE_BIGINT,
        [TYPE_FLOAT] = DUCKDB_TYPE_DOUBLE,       [TYPE_DECIMAL] = DUCKDB_TYPE_DECIMAL,
        [TYPE_TEXT] = DUCKDB_TYPE_VARCHAR,       [TYPE_BYTES] = DUCKDB_TYPE_BLOB,
        [TYPE_TIMESTAMP] = DUCKDB_TYPE_TIMESTAMP};
    Type type = TYPE_BOOL;
    while (type < COUNT_OF(ids) && ids[type] != id)
        type++;
    return type < COUNT_OF(ids) ? type : TYPE_OPAQUE;
}

static inline Answer ask_postgres(Bench *bench, const char *sql) {
    PGresult *result = PQexec(bench->postgres, sql);
    Answer answer = {.width = (size_t)PQnfields(result), .length = (size_t)PQntuples(result)};
    if (*PQresultErrorMessage(result))
        answer.error = arena_printf(bench->arena, "%s", PQresultErrorMessage(result));
    for (int i = 0; i < PQnfields(result); i++)
        PUSH(bench->arena, answer.types, postgres_type(PQftype(result, i)));
    for (int row = 0; row < PQntuples(result); row++) {
        for (int i = 0; i < PQnfields(result); i++)
            PUSH(bench->arena, answer.cells,
                 PQgetisnull(result, row, i) ? NULL
                                             : arena_printf(bench->arena, "%s", PQgetvalue(result, row, i)));
    }
    PQclear(result);
    return answer;
}

static inline Answer ask_duckdb(Bench *bench, const char *sql) {
    duckdb_result result;
    Answer answer = {0};
    if (duckdb_query(bench->duckdb, sql, &result) != DuckDBSuccess)
        answer.error = arena_printf(bench->arena, "%s", duckdb_result_error(&result));
    answer.width = answer.error ? 0 : duckdb_column_count(&result);
    answer.length = answer.error ? 0 : duckdb_row_count(&result);
    for (size_t i = 0; i < answer.width; i++)
        PUSH(bench->arena, answer.types, duckdb_plain_type(duckdb_column_type(&result, i)));
    for (size_t i = 0; i < answer.width * answer.length; i++) {
        char *cell = duckdb_value_varchar(&result, i % answer.width, i / answer.width);
        PUSH(bench->arena, answer.cells, cell ? arena_printf(bench->arena, "%s", cell) : NULL);
        duckdb_free(cell);
    }
    duckdb_destroy_result(&result);
    return answer;
}

static inline const char *datum_string(Bench *bench, Datum datum) {
    Text text = {bench->arena};
    datum_print(&text, datum);
    return text_str(&text).bytes;
}

// Reads columns of the types that `like` has.
static inline Answer ask_driver(Bench *bench, const char *sql, const Table *like) {
    Connection *connection = bench->connection;
    Answer answer = {.width = like->width};
    for (size_t i = 0; i < like->width; i++)
        PUSH(bench->arena, answer.types, like->columns[i].type);
    Request request = {str_of(sql), .types = answer.types.items, .width = like->width, .arena = bench->arena};
    connection->gave_up = NULL;
    if (!connection->driver->run(connection, &request)) {
        answer.error = arena_printf(bench->arena, "%s", bench->context.error.message);
        answer.gave_up = connection->gave_up != NULL;
        context_clear_error(&bench->context);
        connection->driver->recover(connection);
        return answer;
    }
    answer.length = request.reply.rows.length;
    for (size_t i = 0; i < answer.width * answer.length; i++) {
        Datum cell =
            column_get(bench->arena, &request.reply.rows.columns[i % answer.width], i / answer.width);
        PUSH(bench->arena, answer.cells, cell.missing ? NULL : datum_string(bench, cell));
    }
    return answer;
}

static inline Answer ask(Bench *bench, const char *sql) {
    if (context_failed(&bench->context))
        fail_msg("%s", bench->context.error.message);
    if (bench->connection)
        return ask_driver(bench, sql, &(Table){0});
    return bench->postgres ? ask_postgres(bench, sql) : ask_duckdb(bench, sql);
}

static inline Answer execute(Bench *bench, const char *sql) {
    Answer answer = ask(bench, sql);
    if (answer.error)
        fail_msg("%s\n%s", answer.error, sql);
    return answer;
}

static inline Order order_of(Bench *bench, Exprs keys, bool descending) {
    Order order = {0};
    for (size_t i = 0; i < keys.count; i++)
        PUSH(bench->arena, order, (SortKey){keys.items[i], descending, descending && i % 2});
    return order;
}

static inline const Plan *plan_of(Bench *bench, Query query) {
    const Plan *plan = plan_query(bench->ir, bench->arena, &query, (PlanOptions){0});
    if (!plan)
        fail_msg("%s", bench->context.error.message);
    return plan;
}

static inline const char *sql_of(Bench *bench, Query query) {
    return sql_select(bench->target, plan_of(bench, query)).bytes;
}

static inline bool is_declined(Bench *bench, const Plan *plan) {
    Plans nodes = plan_nodes(bench->arena, plan);
    for (size_t i = 0; i < nodes.count; i++) {
        if (sql_obstacle(bench->ir, bench->arena, bench->target.dialect, nodes.items[i]))
            return true;
    }
    return false;
}

// Stores the rows in a new table, whose columns are named "c0" and so on, and returns its scan. NULL if the
// engine has no such types.
static inline const Rel *store(Bench *bench, Table rows) {
    Source *source = NEW(bench->arena, Source);
    source->table.name = str_of(arena_printf(bench->arena, "stored_%zu", bench->contents.count));
    Query query = {ir_rows(bench->ir, (int64_t)rows.length)};
    for (size_t i = 0; i < rows.width; i++) {
        const Column *column = &rows.columns[i];
        PUSH(bench->arena, query.columns, ir_data(bench->ir, query.rows, column));
        PUSH(
            bench->arena, source->fields,
            (Field){str_of(arena_printf(bench->arena, "c%zu", i)), column->type,
                    .native_type = bench->connection && column->type == TYPE_DECIMAL ? "DECIMAL(12,2)" : NULL,
                    .nullable = column->validity || column->type == TYPE_FLOAT});
    }
    query.order = order_of(bench, EXPRS(ir_position(bench->ir, query.rows)), false);
    const Plan *plan = plan_of(bench, query);
    if (bench->connection && is_declined(bench, plan))
        return NULL;
    if (!dialect_has_position(bench->target.dialect, source->fields))
        source->order = ORDER_BY_ARRIVAL;
    execute(bench, sql_create_as(bench->target, source->table, true, source->fields, NULL, plan).bytes);
    map_put(bench->arena, &bench->contents, source, arena_copy(bench->arena, &rows, sizeof(rows)));
    return ir_scan(bench->ir, source);
}

// The engines leave out the zeroes that end a fraction of a second.
static inline bool is_timestamp(Bench *bench, Datum expected, const char *cell) {
    const char *full = datum_string(bench, expected);
    size_t length = strlen(cell);
    return strncmp(full, cell, length) == 0 && strspn(full + length, "0") == strlen(full + length);
}

static inline bool cell_matches(Bench *bench, Datum expected, const char *cell) {
    if (expected.missing || !cell)
        return expected.missing && !cell;
    if (expected.type == TYPE_FLOAT) {
        double actual = strtod(cell, NULL);
        return actual == expected.real ||
               (isfinite(expected.real) &&
                fabs(actual - expected.real) <= bench->tolerance * fabs(expected.real));
    }
    if (expected.type == TYPE_DECIMAL)
        return datum_compare(expected, (Datum){TYPE_DECIMAL, .text = str_of(cell)}) == 0;
    if (expected.type == TYPE_BOOL)
        return expected.boolean == (*cell == 't' || *cell == 'T');
    if (expected.type == TYPE_TIMESTAMP)
        return is_timestamp(bench, expected, cell);
    return strcmp(datum_string(bench, expected), cell) == 0;
}

static inline void report_row(Bench *bench, const char *label, const Table *expected, size_t row,
                              size_t column, const char *cell) {
    Text line = {bench->arena};
    for (size_t i = 0; i < expected->width && i < 4; i++)
        text_printf(&line, "%s | ", datum_string(bench, column_get(NULL, &expected->columns[i], row)));
    print_error("%s: in the row %s column %zu is %s, and locally %s\n", label, text_str(&line).bytes, column,
                cell ? cell : "NULL", datum_string(bench, column_get(NULL, &expected->columns[column], row)));
}

static inline bool rows_match(Bench *bench, const char *label, const Table *expected, const Answer *answer) {
    if (answer->error || answer->length != expected->length) {
        print_error("%s: %zu rows, and locally %zu. %s\n", label, answer->length, expected->length,
                    answer->error ? answer->error : "");
        return false;
    }
    for (size_t i = 0; i < expected->width; i++) {
        if (answer->types.items[i] != expected->columns[i].type) {
            print_error("%s: column %zu is not a plain %s\n", label, i, type_name(expected->columns[i].type));
            return false;
        }
        for (size_t row = 0; row < expected->length; row++) {
            const char *cell = answer->cells.items[row * answer->width + i];
            if (!cell_matches(bench, column_get(NULL, &expected->columns[i], row), cell)) {
                report_row(bench, label, expected, row, i, cell);
                return false;
            }
        }
    }
    return true;
}

// A list is seen through its length and its first elements.
static inline Exprs without_lists(Bench *bench, Exprs columns) {
    Exprs plain = {0};
    for (size_t i = 0; i < columns.count; i++) {
        const Expr *column = columns.items[i];
        PUSH(bench->arena, plain, type_is_list(column->type) ? IR(bench->ir, LIST_LENGTH, column) : column);
        for (int64_t j = 0; type_is_list(column->type) && j < 3; j++)
            PUSH(bench->arena, plain, IR(bench->ir, LIST_GET, column, ir_int(bench->ir, j)));
    }
    return plain;
}

// Counts and reports a difference. Returns false, having compared nothing, if the dialect declines the query.
static inline bool compare_unless_declined(Bench *bench, const char *label, Query query) {
    query.columns = without_lists(bench, query.columns);
    const Plan *plan = plan_of(bench, query);
    if (is_declined(bench, plan))
        return false;
    Table expected;
    if (!local_run(bench->ir, plan, &bench->supplier, bench->arena, &expected))
        fail_msg("%s: %s", label, bench->context.error.message);
    const char *sql = sql_select(bench->target, plan).bytes;
    Answer answer = bench->connection ? ask_driver(bench, sql, &expected) : ask(bench, sql);
    bench->given_up += answer.gave_up;
    if (!answer.gave_up && !rows_match(bench, label, &expected, &answer)) {
        bench->differences++;
        if (getenv("DOWNFRAME_TEST_SHOW_SQL"))
            fprintf(stderr, "%s\n", sql);
    }
    return true;
}

static inline void compare(Bench *bench, const char *label, Query query) {
    if (!compare_unless_declined(bench, label, query) && !bench->connection)
        fail_msg("%s is declined", label);
}
