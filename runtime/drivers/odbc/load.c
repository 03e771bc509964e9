// Inserts rows as arrays of parameters.
#include "compiler/base/calendar.h"
#include "runtime/drivers/odbc/odbc.h"
#include "runtime/drivers/postgres_values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unicode/ustring.h>

enum {
    // Each array is as wide as its longest value, so a long one makes for few rows at a time.
    ARRAY_BYTES = 1 << 20,
    LONGEST_VARCHAR = 4000,
    DATE_LENGTH = 10,
    TIMESTAMP_LENGTH = 26,
    FRACTION_DIGITS = 6,
};

// A column's values, in the form in which they are bound.
typedef struct Binding {
    SQLSMALLINT c_type;
    SQLSMALLINT sql_type;
    Str *values; // `bytes` is NULL for a missing one
} Binding;

bool odbc_load_begin(Connection *connection, const Load *load, Arena *arena) {
    Odbc *self = (Odbc *)connection;
    Text sql = {arena};
    text_add(&sql, "INSERT INTO ");
    sql_add_table(&sql, connection->dialect, load->table);
    for (size_t i = 0; i < load->fields.count; i++) {
        text_add(&sql, i ? ", " : " (");
        sql_add_name(&sql, connection->dialect, load->fields.items[i].name);
    }
    const char *numbering = sql_numbering_column(connection->dialect);
    if (numbering)
        text_printf(&sql, ", %s", numbering);
    size_t width = load->fields.count + (numbering != NULL);
    text_add(&sql, ") VALUES (?");
    for (size_t i = 1; i < width; i++)
        text_add(&sql, ", ?");
    text_add(&sql, ")");
    self->storages = NEW_ARRAY(&connection->context->arena, Storage, width);
    for (size_t i = 0; i < load->fields.count; i++)
        self->storages[i] = load->fields.items[i].storage;
    self->loaded = 0;
    return odbc_set_savepoint(self) && odbc_reset(self) &&
           odbc_check(self, SQLPrepare(self->statement, (SQLCHAR *)text_str(&sql).bytes, SQL_NTS), false);
}

static Binding parameter_for(const Flavor *flavor, Type type, Storage storage) {
    if (type == TYPE_BOOL)
        return (Binding){SQL_C_UTINYINT, SQL_BIT};
    if ((type == TYPE_INT || type == TYPE_POSITION) &&
        !(storage == STORED_INTERVAL && flavor->holds_intervals))
        return (Binding){SQL_C_SBIGINT, SQL_BIGINT};
    if (type == TYPE_FLOAT)
        return (Binding){SQL_C_DOUBLE, SQL_DOUBLE};
    if (type == TYPE_BYTES)
        return (Binding){SQL_C_BINARY, SQL_VARBINARY};
    if (type == TYPE_TIMESTAMP && flavor->is_unknown)
        return (Binding){SQL_C_CHAR, storage == STORED_DATE ? SQL_TYPE_DATE : SQL_TYPE_TIMESTAMP};
    if (type == TYPE_TEXT && flavor->is_unknown)
        return (Binding){SQL_C_WCHAR, SQL_WVARCHAR};
    return (Binding){SQL_C_CHAR, SQL_VARCHAR};
}

static Str to_utf16(Arena *arena, Str text) {
    UChar *units = NEW_ARRAY(arena, UChar, text.length + 1);
    int32_t count = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(units, (int32_t)text.length + 1, &count, text.bytes, (int32_t)text.length, &status);
    return (Str){(const char *)units, (size_t)count * sizeof(UChar)};
}

static Str as_bound(Arena *arena, const Binding *parameter, const Column *column, size_t row,
                    Storage storage) {
    if (parameter->c_type == SQL_C_UTINYINT)
        return (Str){(const char *)&column->booleans[row], 1};
    if (parameter->c_type == SQL_C_SBIGINT || parameter->c_type == SQL_C_DOUBLE)
        return (Str){(const char *)&column->integers[row], sizeof(int64_t)};
    if (type_is_held_as_text(column->type)) {
        Str text = column->bytes ? column_text(column, row) : STR("");
        return parameter->c_type == SQL_C_WCHAR ? to_utf16(arena, text) : text;
    }
    Text text = {arena};
    postgres_add_value(&text, column_get(arena, column, row));
    text_add(&text, storage == STORED_INTERVAL ? " microseconds" : "");
    return storage == STORED_DATE ? (Str){text.bytes, DATE_LENGTH} : text_str(&text);
}

static bool check_storable(Odbc *self, const Column *column, size_t row) {
    Context *context = self->base.context;
    const char *title = self->flavor->product ? self->flavor->product : "an unknown database";
    if (column->type == TYPE_FLOAT && isinf(column->reals[row]) && self->flavor->lacks_infinity) {
        refuse(context, "storing an infinity, which %s cannot hold", title);
        return context_hint(context, "replace it first, as with replace([np.inf, -np.inf], np.nan)");
    }
    if (column->type == TYPE_TEXT && !self->flavor->carries_nul &&
        str_find(column_text(column, row), STR("\0"), 0) >= 0)
        return fail(context, "ValueError", "text for %s cannot hold the character NUL", title);
    return true;
}

static bool convert(Odbc *self, const Column *column, Storage storage, Arena *arena, Binding *parameter) {
    *parameter = parameter_for(self->flavor, column->type, storage);
    parameter->values = NEW_ARRAY(arena, Str, column->length);
    for (size_t row = 0; row < column->length && column->type != TYPE_NULL; row++) {
        if (column_is_missing(column, row))
            continue;
        if (!check_storable(self, column, row))
            return false;
        parameter->values[row] = as_bound(arena, parameter, column, row, storage);
    }
    return true;
}

static size_t stride_for(const Binding *parameter, size_t longest) {
    if (parameter->c_type == SQL_C_UTINYINT)
        return 1;
    return parameter->c_type == SQL_C_SBIGINT || parameter->c_type == SQL_C_DOUBLE ? sizeof(int64_t)
                                                                                   : longest + sizeof(UChar);
}

static bool bind_array(Odbc *self, size_t index, const Binding *parameter, size_t first, size_t count,
                       Arena *arena) {
    size_t longest = 0;
    for (size_t row = first; row < first + count; row++)
        longest = parameter->values[row].length > longest ? parameter->values[row].length : longest;
    size_t stride = stride_for(parameter, longest);
    char *cells = arena_array(arena, count, stride);
    SQLLEN *lengths = NEW_ARRAY(arena, SQLLEN, count);
    for (size_t row = 0; row < count; row++) {
        Str value = parameter->values[first + row];
        lengths[row] = value.bytes ? (SQLLEN)value.length : SQL_NULL_DATA;
        if (value.bytes)
            memcpy(cells + row * stride, value.bytes, value.length);
    }
    SQLSMALLINT sql_type = parameter->sql_type;
    if (longest > LONGEST_VARCHAR && sql_type != SQL_VARCHAR)
        sql_type = sql_type == SQL_VARBINARY ? SQL_LONGVARBINARY : SQL_WLONGVARCHAR;
    bool is_timestamp = sql_type == SQL_TYPE_TIMESTAMP;
    return odbc_check(self,
                      SQLBindParameter(self->statement, (SQLUSMALLINT)(index + 1), SQL_PARAM_INPUT,
                                       parameter->c_type, sql_type, is_timestamp ? TIMESTAMP_LENGTH : stride,
                                       is_timestamp ? FRACTION_DIGITS : 0, cells, (SQLLEN)stride, lengths),
                      false);
}

// How many rows, from `first`, fit the arrays. At least one.
static size_t count_fitting(const Binding *parameters, const Table *batch, size_t first, Arena *arena) {
    size_t *longest = NEW_ARRAY(arena, size_t, batch->width);
    size_t row_bytes = batch->width * sizeof(SQLLEN);
    for (size_t row = first; row < batch->length; row++) {
        for (size_t i = 0; i < batch->width; i++) {
            size_t length = parameters[i].values[row].length;
            row_bytes += length > longest[i] ? length - longest[i] : 0;
            longest[i] = length > longest[i] ? length : longest[i];
        }
        if (row > first && row_bytes * (row - first + 1) > ARRAY_BYTES)
            return row - first;
    }
    return batch->length - first;
}

// A row that fails may show only in its status, while the call succeeds.
static bool execute_arrays(Odbc *self, size_t count, Arena *arena) {
    SQLHSTMT statement = self->statement;
    SQLUSMALLINT *statuses = NEW_ARRAY(arena, SQLUSMALLINT, count);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (!odbc_check(self, SQLSetStmtAttr(statement, SQL_ATTR_PARAMSET_SIZE, (SQLPOINTER)count, 0), false))
        return false;
    SQLSetStmtAttr(statement, SQL_ATTR_PARAM_STATUS_PTR, statuses, 0);
    watcher_mark(self);
    SQLRETURN result = SQLExecute(statement);
    watcher_mark(self);
    for (size_t row = 0; row < count; row++) {
        if (statuses[row] == SQL_PARAM_ERROR || statuses[row] == SQL_PARAM_UNUSED)
            result = SQL_ERROR;
    }
    bool ok = odbc_check(self, result, true);
    // Some drivers give one count, and some a count for each row.
    for (SQLLEN affected = 0; ok && SQL_SUCCEEDED(result); result = SQLMoreResults(statement)) {
        SQLRowCount(statement, &affected);
        self->loaded += affected;
    }
    ok = ok && odbc_check(self, result, true);
    SQLSetStmtAttr(statement, SQL_ATTR_PARAM_STATUS_PTR, NULL, 0);
    return ok;
}

// The batch with one more column, which counts up from `first`.
static const Table *numbered(const Table *batch, int64_t first, Arena *arena) {
    Table numbers = table_new(arena, (const Type[]){TYPE_INT}, 1);
    for (size_t row = 0; row < batch->length; row++)
        column_append(arena, numbers.columns, datum_int(first + (int64_t)row));
    Table *wider = arena_copy(arena, batch, sizeof *batch);
    wider->columns = NEW_ARRAY(arena, Column, ++wider->width);
    memcpy(wider->columns, batch->columns, batch->width * sizeof(Column));
    wider->columns[batch->width] = numbers.columns[0];
    return wider;
}

bool odbc_load_rows(Connection *connection, const Table *batch, Arena *arena) {
    Odbc *self = (Odbc *)connection;
    if (sql_numbering_column(connection->dialect))
        batch = numbered(batch, self->loaded, arena);
    Binding *parameters = NEW_ARRAY(arena, Binding, batch->width);
    bool ok = true;
    bool one_by_one = false;
    for (size_t i = 0; ok && i < batch->width; i++) {
        ok = convert(self, &batch->columns[i], self->storages[i], arena, &parameters[i]);
        one_by_one |= self->flavor->binds_one_blob && parameters[i].c_type == SQL_C_BINARY;
    }
    for (size_t first = 0; ok && first < batch->length;) {
        Arena *scratch = arena_open_child(arena);
        size_t count = one_by_one ? 1 : count_fitting(parameters, batch, first, scratch);
        for (size_t i = 0; ok && i < batch->width; i++)
            ok = bind_array(self, i, &parameters[i], first, count, scratch);
        ok = ok && context_may_continue(connection->context) && execute_arrays(self, count, scratch);
        arena_close_child(scratch);
        first += count;
    }
    return ok;
}

bool odbc_load_end(Connection *connection, int64_t *loaded) {
    Odbc *self = (Odbc *)connection;
    *loaded = self->loaded;
    return odbc_reset(self);
}
