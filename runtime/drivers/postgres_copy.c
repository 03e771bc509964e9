// Bulk rows, in and out, by COPY. Its binary format is used unless a column has a type that only the server
// can parse or print.
#include "runtime/drivers/postgres_binary.h"
#include "runtime/drivers/postgres_link.h"
#include "runtime/drivers/postgres_values.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 1 << 20
};

// Waits for a result of this status, having sent what asks for it.
static bool expect_result(Postgres *self, int sent, ExecStatusType status) {
    if (sent != 1)
        return postgres_fail_link(self);
    return postgres_next_result(self) &&
           (PQresultStatus(self->result) == status || postgres_fail_result(self, false));
}

// The binary format does not name its types, so they are asked for first.
bool postgres_can_copy_out(Postgres *self, const Request *request, Arena *arena, bool *can) {
    const char *sql = str_copy(arena, request->sql).bytes;
    if (!expect_result(self, PQsendPrepare(self->link, "", sql, 0, NULL), PGRES_COMMAND_OK) ||
        !postgres_next_result(self) ||
        !expect_result(self, PQsendDescribePrepared(self->link, ""), PGRES_COMMAND_OK))
        return false;
    *can = (size_t)PQnfields(self->result) >= request->width;
    for (size_t i = 0; *can && i < request->width; i++)
        *can = postgres_can_decode(PQftype(self->result, (int)i), request->types[i]);
    return postgres_next_result(self);
}

// Sets `row->bytes` to NULL after the last.
static bool next_row(Postgres *self, Str *row) {
    PQfreemem(self->copied);
    self->copied = NULL;
    int length = 0;
    while ((length = PQgetCopyData(self->link, &self->copied, true)) == 0) {
        if (!postgres_exchange(self))
            return false;
    }
    *row = (Str){self->copied, length > 0 ? (size_t)length : 0};
    return length >= -1 || postgres_fail_link(self);
}

// The server sends one row at a time, and the header along with the first.
bool postgres_receive_copy(Postgres *self, Request *request, Arena *scratch) {
    Context *context = self->base.context;
    Receiver receiver = receiver_start(request, (Fields){0});
    Str row;
    for (size_t skipped = BINARY_COPY_HEADER.length; next_row(self, &row); skipped = 0) {
        if (!row.bytes)
            return expect_result(self, 1, PGRES_COMMAND_OK) && receiver_finish(&receiver);
        if (row.length <= skipped + BINARY_COPY_TRAILER.length)
            continue;
        row = (Str){row.bytes + skipped, row.length - skipped};
        if (!postgres_decode(context, scratch, row, receiver.arena, &receiver.table) ||
            !receiver_add_rows(&receiver, 1))
            return false;
        if (receiver.table.length == 0)
            arena_free(scratch);
    }
    return false;
}

// Returns once the socket has taken it all, so that a slow server slows the reading too.
static bool send_data(Postgres *self, Str data) {
    for (size_t sent = 0; sent < data.length; sent += PIECE_BYTES) {
        size_t left = data.length - sent;
        if (PQputCopyData(self->link, data.bytes + sent, left < PIECE_BYTES ? (int)left : PIECE_BYTES) != 1)
            return postgres_fail_link(self);
        int pending = 0;
        while ((pending = PQflush(self->link)) > 0) {
            if (!postgres_exchange(self))
                return false;
        }
        if (pending < 0)
            return postgres_fail_link(self);
    }
    return true;
}

// FREEZE shows the rows even to a snapshot that is older than their table, which would otherwise find it
// empty. It also spares the table's first reader from rewriting every page.
bool postgres_load_begin(Connection *connection, const Load *load, Arena *arena) {
    Postgres *self = (Postgres *)connection;
    self->load = *load;
    self->loads_binary = true;
    Text sql = {arena};
    text_add(&sql, "COPY ");
    sql_add_table(&sql, connection->dialect, load->table);
    for (size_t i = 0; i < load->fields.count; i++) {
        text_add(&sql, i ? ", " : " (");
        sql_add_name(&sql, connection->dialect, load->fields.items[i].name);
        self->loads_binary &= postgres_can_encode(load->types[i], &load->fields.items[i]);
    }
    text_printf(&sql, "%s FROM STDIN (FORMAT %s%s)", load->fields.count ? ")" : "",
                self->loads_binary ? "binary" : "text", load->is_new ? ", FREEZE" : "");
    return expect_result(self, PQsendQuery(self->link, text_str(&sql).bytes), PGRES_COPY_IN) &&
           (!self->loads_binary || send_data(self, BINARY_COPY_HEADER));
}

static bool check_no_nul(Context *context, const Column *column, size_t length) {
    if (column->type != TYPE_TEXT || length == 0 || column->offsets[length] == column->offsets[0])
        return true;
    size_t size = (size_t)(column->offsets[length] - column->offsets[0]);
    return !memchr(column->bytes + column->offsets[0], 0, size) || postgres_fail_nul(context);
}

bool postgres_load_rows(Connection *connection, const Table *batch, Arena *arena) {
    Postgres *self = (Postgres *)connection;
    Context *context = connection->context;
    if (!self->loads_binary) {
        Text text = {arena};
        return postgres_write(context, &text, batch, self->load.fields) && send_data(self, text_str(&text));
    }
    for (size_t i = 0; i < batch->width; i++) {
        if (!check_no_nul(context, &batch->columns[i], batch->length))
            return false;
    }
    Str data;
    return postgres_encode(context, arena, batch, self->load.fields, &data) && send_data(self, data);
}

bool postgres_load_end(Connection *connection, int64_t *loaded) {
    Postgres *self = (Postgres *)connection;
    if ((self->loads_binary && !send_data(self, BINARY_COPY_TRAILER)) ||
        !expect_result(self, PQputCopyEnd(self->link, NULL), PGRES_COMMAND_OK))
        return false;
    *loaded = strtoll(PQcmdTuples(self->result), NULL, 10);
    return postgres_next_result(self);
}
