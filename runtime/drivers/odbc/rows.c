// Fetches results, in blocks wherever a value that overflows its buffer can still be had whole.
#include "compiler/base/number.h"
#include "runtime/drivers/odbc/odbc.h"
#include "runtime/drivers/postgres_values.h"

#include <string.h>
#include <unicode/ustring.h>

enum {
    LONGEST_NAME = 1024,
    SHORT_CELL = 64, // bytes, for anything but text, bytes, decimals and lists
    LONG_CELL = 512,
    BLOCK_BYTES = 1 << 18,
};

static const struct {
    int sql_type;
    Type type;
    Storage storage;
} sql_types[] = {
    {SQL_BIT, TYPE_BOOL},
    {SQL_TINYINT, TYPE_INT, STORED_INT16}, // it may have no sign
    {SQL_SMALLINT, TYPE_INT, STORED_INT16},
    {SQL_INTEGER, TYPE_INT, STORED_INT32},
    {SQL_BIGINT, TYPE_INT},
    {SQL_REAL, TYPE_FLOAT, STORED_FLOAT32},
    {SQL_FLOAT, TYPE_FLOAT},
    {SQL_DOUBLE, TYPE_FLOAT},
    {SQL_DECIMAL, TYPE_DECIMAL},
    {SQL_NUMERIC, TYPE_DECIMAL},
    {SQL_CHAR, TYPE_TEXT},
    {SQL_VARCHAR, TYPE_TEXT},
    {SQL_LONGVARCHAR, TYPE_TEXT},
    {SQL_WCHAR, TYPE_TEXT},
    {SQL_WVARCHAR, TYPE_TEXT},
    {SQL_WLONGVARCHAR, TYPE_TEXT},
    {SQL_BINARY, TYPE_BYTES},
    {SQL_VARBINARY, TYPE_BYTES},
    {SQL_LONGVARBINARY, TYPE_BYTES},
    {SQL_TYPE_DATE, TYPE_TIMESTAMP, STORED_DATE},
    {SQL_TYPE_TIMESTAMP, TYPE_TIMESTAMP},
};

// ODBC has no type for a time with a zone, and some drivers call a boolean text.
// Sets a field's type and storage, from ODBC's number and the database's name for its type.
static void odbc_classify(Field *field, int sql_type, const char *type_name) {
    bool has_zone = (strcasestr(type_name, "tz") && !strcasestr(type_name, "_ntz")) ||
                    strcasestr(type_name, "with time zone");
    sql_type = strncasecmp(type_name, "bool", strlen("bool")) == 0 ? SQL_BIT : sql_type;
    field->type = TYPE_OPAQUE;
    field->storage = STORED_OTHER;
    for (size_t i = 0; i < COUNT_OF(sql_types) && !has_zone; i++) {
        if (sql_types[i].sql_type == sql_type) {
            field->type = sql_types[i].type;
            field->storage = sql_types[i].storage;
        }
    }
    if (field->type == TYPE_INT && strcasestr(type_name, "unsigned"))
        field->storage = STORED_OTHER;
}

bool odbc_result_fields(Odbc *self, Arena *arena, Fields *fields) {
    SQLHSTMT statement = self->statement;
    SQLSMALLINT count = 0;
    *fields = (Fields){0};
    if (!odbc_check(self, SQLNumResultCols(statement, &count), true))
        return false;
    for (SQLSMALLINT column = 1; column <= count; column++) {
        char name[LONGEST_NAME] = "";
        char type_name[LONGEST_NAME] = "";
        SQLLEN sql_type = 0;
        SQLLEN is_unsigned = 0;
        SQLSMALLINT length = 0;
        if (!odbc_check(self,
                        SQLColAttribute(statement, column, SQL_DESC_LABEL, name, sizeof name, &length, NULL),
                        true))
            return false;
        SQLColAttribute(statement, column, SQL_DESC_TYPE_NAME, type_name, sizeof type_name, &length, NULL);
        SQLColAttribute(statement, column, SQL_DESC_CONCISE_TYPE, NULL, 0, NULL, &sql_type);
        SQLColAttribute(statement, column, SQL_DESC_UNSIGNED, NULL, 0, NULL, &is_unsigned);
        Field field = {str_copy(arena, str_of(name)), .nullable = true};
        odbc_classify(&field, (SQLSMALLINT)sql_type, type_name);
        field.storage = field.type == TYPE_INT && is_unsigned ? STORED_OTHER : field.storage;
        PUSH(arena, *fields, field);
    }
    return true;
}

// One column's cells, as the ODBC driver leaves them.
typedef struct Buffer {
    SQLSMALLINT c_type;
    size_t ending; // bytes of the NUL after a value
    size_t stride;
    char *cells;
    SQLLEN *lengths;
} Buffer;

typedef struct Reader {
    Odbc *odbc;
    Receiver receiver;
    Buffer *buffers;
    bool is_bound;
    Arena *scratch; // emptied after each block
} Reader;

static Buffer buffer_for(const Flavor *flavor, Type type) {
    if (type == TYPE_FLOAT && !flavor->floats_as_text)
        return (Buffer){SQL_C_DOUBLE, 0, sizeof(double)};
    if (type == TYPE_BYTES)
        return (Buffer){SQL_C_BINARY, 0, LONG_CELL};
    if (type == TYPE_TEXT && flavor->is_unknown)
        return (Buffer){SQL_C_WCHAR, sizeof(SQLWCHAR), LONG_CELL};
    return (Buffer){SQL_C_CHAR, 1, type_is_held_as_text(type) || type_is_list(type) ? LONG_CELL : SHORT_CELL};
}

static bool bind_buffers(Reader *reader, SQLULEN *fetched, Arena *arena) {
    Odbc *odbc = reader->odbc;
    const Table *table = &reader->receiver.table;
    reader->buffers = NEW_ARRAY(arena, Buffer, table->width);
    size_t row_bytes = 1;
    bool may_overflow = false;
    for (size_t i = 0; i < table->width; i++) {
        reader->buffers[i] = buffer_for(odbc->flavor, table->columns[i].type);
        row_bytes += reader->buffers[i].stride + sizeof(SQLLEN);
        may_overflow |= reader->buffers[i].stride == LONG_CELL;
    }
    reader->is_bound = table->width > 0 && (odbc->flavor->rereads_cells || !may_overflow);
    SQLULEN rows = reader->is_bound ? BLOCK_BYTES / row_bytes + 1 : 1;
    // A driver may take fewer, and never takes more.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    SQLSetStmtAttr(odbc->statement, SQL_ATTR_ROW_ARRAY_SIZE, (SQLPOINTER)rows, 0);
    if (!odbc_check(odbc, SQLSetStmtAttr(odbc->statement, SQL_ATTR_ROWS_FETCHED_PTR, fetched, 0), false))
        return false;
    for (size_t i = 0; i < table->width; i++) {
        Buffer *buffer = &reader->buffers[i];
        buffer->cells = arena_array(arena, rows, buffer->stride);
        buffer->lengths = NEW_ARRAY(arena, SQLLEN, rows);
        if (reader->is_bound &&
            !odbc_check(odbc,
                        SQLBindCol(odbc->statement, (SQLUSMALLINT)(i + 1), buffer->c_type, buffer->cells,
                                   (SQLLEN)buffer->stride, buffer->lengths),
                        false))
            return false;
    }
    return true;
}

static bool overflows(const Buffer *buffer, SQLLEN length, size_t room) {
    return length == SQL_NO_TOTAL || (length > 0 && (size_t)length + buffer->ending > room);
}

// Reads a cell of the current row, in as many pieces as it takes. `bytes` is NULL for a missing one.
static bool get_cell(Reader *reader, size_t column, Str *cell) {
    const Buffer *buffer = &reader->buffers[column];
    size_t room = buffer->stride;
    char *bytes = arena_alloc(reader->scratch, room);
    for (size_t have = 0;;) {
        SQLLEN length = 0;
        SQLRETURN result = SQLGetData(reader->odbc->statement, (SQLUSMALLINT)(column + 1), buffer->c_type,
                                      bytes + have, (SQLLEN)(room - have), &length);
        if (!odbc_check(reader->odbc, result, false))
            return false;
        if (result == SQL_NO_DATA || !overflows(buffer, length, room - have)) {
            *cell = length == SQL_NULL_DATA ? (Str){0} : (Str){bytes, have + (size_t)length};
            return true;
        }
        size_t wanted = length == SQL_NO_TOTAL ? room * 2 : have + (size_t)length + buffer->ending;
        have = room - buffer->ending;
        bytes = memcpy(arena_alloc(reader->scratch, wanted), bytes, have);
        room = wanted;
    }
}

static bool find_cell(Reader *reader, size_t column, size_t row, Str *cell) {
    const Buffer *buffer = &reader->buffers[column];
    SQLLEN length = buffer->lengths[row];
    if (reader->is_bound && !overflows(buffer, length, buffer->stride)) {
        *cell =
            length == SQL_NULL_DATA ? (Str){0} : (Str){buffer->cells + row * buffer->stride, (size_t)length};
        return true;
    }
    return (!reader->is_bound ||
            odbc_check(reader->odbc,
                       SQLSetPos(reader->odbc->statement, row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE),
                       false)) &&
           get_cell(reader, column, cell);
}

static Str from_utf16(Arena *arena, Str wide) {
    int32_t units = (int32_t)(wide.length / sizeof(UChar));
    int32_t length = 0;
    char *bytes = arena_array(arena, (size_t)units + 1, 3);
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8(bytes, units * 3 + 1, &length, (const UChar *)(const void *)wide.bytes, units, &status);
    return U_SUCCESS(status) ? (Str){bytes, (size_t)length} : STR("\xff");
}

// Whatever ODBC has no form of its own for is spelled as PostgreSQL spells it.
static bool append_cell(Reader *reader, const Buffer *buffer, Str cell, Column *column) {
    Context *context = reader->odbc->base.context;
    Type type = column->type;
    Datum value = {type, .missing = !cell.bytes || type == TYPE_NULL};
    if (value.missing) {
        value = datum_missing(type);
    } else if (buffer->c_type == SQL_C_DOUBLE) {
        memcpy(&value.real, cell.bytes, sizeof value.real);
        value = datum_float(value.real);
    } else if (type == TYPE_BOOL) {
        value.boolean = !strchr("0fF", cell.bytes[0]);
    } else if (type == TYPE_TEXT || type == TYPE_BYTES) {
        value.text = buffer->c_type == SQL_C_WCHAR ? from_utf16(reader->scratch, cell) : cell;
        if (type == TYPE_TEXT && !utf8_is_valid(value.text))
            return refuse_value(context, "text that is not valid Unicode");
    } else if ((type == TYPE_INT && !strpbrk(cell.bytes, ": ")) ||
               (type == TYPE_TIMESTAMP && reader->odbc->flavor->times_as_integers)) {
        if (!number_parse_int(cell, &value.integer))
            return fail(context, "OverflowError", "%s is no integer of 64 bits", cell.bytes);
    } else {
        return postgres_read(context, reader->scratch, cell, reader->receiver.arena, column);
    }
    column_append(reader->receiver.arena, column, value.missing ? datum_missing(type) : value);
    return true;
}

static bool read_block(Reader *reader, size_t count) {
    Table *table = &reader->receiver.table;
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < table->width; i++) {
            Str cell;
            if (!find_cell(reader, i, row, &cell) ||
                !append_cell(reader, &reader->buffers[i], cell, &table->columns[i]))
                return false;
        }
    }
    arena_free(reader->scratch);
    return receiver_add_rows(&reader->receiver, count);
}

static bool read_blocks(Odbc *self, Request *request, Fields fields, Arena *arena) {
    Reader reader = {self, receiver_start(request, fields), .scratch = arena_open_child(arena)};
    SQLULEN *fetched = NEW(arena, SQLULEN);
    if (!bind_buffers(&reader, fetched, arena))
        return false;
    while (context_may_continue(self->base.context)) {
        watcher_mark(self);
        SQLRETURN result = SQLFetch(self->statement);
        watcher_mark(self);
        if (result == SQL_NO_DATA)
            return receiver_finish(&reader.receiver);
        if (!odbc_check(self, result, request->from_script) || !read_block(&reader, *fetched))
            return false;
        // MariaDB's driver does this for ever, after a statement that MySQL cannot prepare.
        if (*fetched == 0)
            return refuse(self->base.context, "a statement whose rows the ODBC driver does not deliver");
    }
    return false;
}

bool odbc_receive(Odbc *self, Request *request) {
    Fields fields = {0};
    if (!request->types && !odbc_result_fields(self, request->arena, &fields))
        return false;
    if (!request->types && fields.count == 0) {
        SQLLEN affected = -1;
        SQLRowCount(self->statement, &affected);
        request->reply.affected = affected;
        return true;
    }
    Arena *scratch = arena_open_child(&self->base.context->arena);
    bool ok = read_blocks(self, request, fields, scratch);
    odbc_reset(self);
    arena_close_child(scratch);
    return ok;
}

bool odbc_receive_texts(Odbc *self, size_t width, Arena *arena, Table *rows) {
    Type *types = NEW_ARRAY(arena, Type, width);
    for (size_t i = 0; i < width; i++)
        types[i] = TYPE_TEXT;
    Request request = {.types = types, .width = width, .arena = arena};
    bool ok = odbc_receive(self, &request);
    *rows = request.reply.rows;
    return ok;
}

const char *odbc_cell(Arena *arena, const Table *rows, size_t column, size_t row) {
    const Column *cells = &rows->columns[column];
    return row >= rows->length || column_is_missing(cells, row)
               ? ""
               : str_copy(arena, column_text(cells, row)).bytes;
}
