// What the parts of the Trino driver share.
#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/drivers/http.h"

// Rows on their way into a table, as the text of a JSON array.
typedef struct TrinoLoad {
    const Load *load;
    Arena *arena;
    Text pending;
    int64_t sent;
    int64_t acknowledged;
} TrinoLoad;

typedef struct Trino {
    Connection base;
    Http http;
    const char *origin;
    bool has_secret; // so requests may go only to `origin`
    // The protocol keeps a session in the client: each request header's name, and its text or, for a list of
    // settings, an object of them.
    json_t *session;
    char *next_page; // of the statement in progress, or NULL
    json_t *scratch; // any other JSON in use
    TrinoLoad loading;
} Trino;

const char *trino_place(Arena *arena, const Url *url);
bool trino_open(Connection *connection, bool create);
void trino_close(Connection *connection);
// What a statement is sent with.
HttpHeaders trino_headers(Trino *self, Arena *arena);
// Takes in the changes to the session that the last answer made.
void trino_follow_session(Trino *self, Arena *arena);
// The session's catalog or schema; empty if it has none.
Str trino_catalog(const Trino *self);
Str trino_schema(const Trino *self);

bool trino_run(Connection *connection, Request *request);
// Stops the statement in progress, if any.
bool trino_recover(Connection *connection);

// A column of the type that Trino spells so. Its text is copied.
Field trino_field(Arena *arena, Str name, Str type);
// Appends a cell of a result, which is of the `stored` field, to a column of the same IR type.
bool trino_append(Trino *self, Arena *arena, Column *column, const Field *stored, const json_t *cell);

bool trino_describe_table(Connection *connection, TableName name, Arena *arena, Description *description);
bool trino_describe_query(Connection *connection, Str sql, Arena *arena, Fields *fields);
bool trino_list_tables(Connection *connection, Str schema, bool views, Arena *arena, TableNames *names);

bool trino_load_begin(Connection *connection, const Load *load, Arena *arena);
bool trino_load_rows(Connection *connection, const Table *batch, Arena *arena);
bool trino_load_end(Connection *connection, int64_t *loaded);
