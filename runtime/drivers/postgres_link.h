// What the parts of the PostgreSQL driver share. No call blocks, so that each can watch the cancel flag.
#pragma once

#include "runtime/drivers/driver.h"

#include <libpq-fe.h>

enum {
    POLL_MILLISECONDS = 50
};

typedef struct Postgres {
    Connection base;
    PGconn *link; // NULL once it is lost
    PGresult *result;
    char *copied; // the row that COPY has just sent
    Load load;    // in progress
    bool loads_binary;
    const char *restore; // for a lent connection: the SQL that leaves it as it was
    bool was_nonblocking;
} Postgres;

// postgres.c

bool postgres_fail_link(Postgres *self);
bool postgres_fail_result(Postgres *self, bool from_script);
// Whether `self->result` is an error with this SQLSTATE.
bool postgres_state_is(const Postgres *self, const char *state);
bool postgres_socket_is_ready(Postgres *self, short events);
// Sends and receives what it can, waiting a moment at most. False if cancelled or disconnected.
bool postgres_exchange(Postgres *self);
// Sets `self->result`, to NULL after the last.
bool postgres_next_result(Postgres *self);
// Runs statements that return no rows. After a failure, `self->result` is the error, if the server sent one.
bool postgres_command(Postgres *self, const char *sql);

// postgres_connect.c

const char *postgres_place(Arena *arena, const Url *url);
bool postgres_open(Connection *connection, bool create);

// Rolls back, and returns a lent connection to its host.
void postgres_give_back(Postgres *self);

// postgres_copy.c

// Whether each of the request's columns can be read from COPY's binary format.
bool postgres_can_copy_out(Postgres *self, const Request *request, Arena *arena, bool *can);
// Reads the rows that `self->result` announces, and leaves that as the result that ends them.
bool postgres_receive_copy(Postgres *self, Request *request, Arena *scratch);
bool postgres_load_begin(Connection *connection, const Load *load, Arena *arena);
bool postgres_load_rows(Connection *connection, const Table *batch, Arena *arena);
bool postgres_load_end(Connection *connection, int64_t *loaded);

// postgres_claim.c

bool postgres_claim(Connection *connection, TableName table, Claim claim, Arena *arena);
