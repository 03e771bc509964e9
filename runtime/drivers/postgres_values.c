// Converts between the IR's values and PostgreSQL's text format, under the driver's session settings.
#include "runtime/drivers/postgres_values.h"

#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "runtime/drivers/driver.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The numbers are fixed by the server's pg_type.dat.
static const struct {
    unsigned oid;
    Type type;
    Storage storage;
} builtin_types[] = {
    {16, TYPE_BOOL},
    {17, TYPE_BYTES},
    {20, TYPE_INT},
    {21, TYPE_INT, STORED_INT16},
    {23, TYPE_INT, STORED_INT32},
    {25, TYPE_TEXT},
    {26, TYPE_INT, STORED_OTHER}, // oid
    {700, TYPE_FLOAT, STORED_FLOAT32},
    {701, TYPE_FLOAT},
    {1000, TYPE_BOOL_LIST},
    {1005, TYPE_INT_LIST, STORED_OTHER}, // smallint[]
    {1007, TYPE_INT_LIST, STORED_OTHER}, // integer[]
    {1009, TYPE_TEXT_LIST},
    {1015, TYPE_TEXT_LIST, STORED_OTHER}, // varchar[]
    {1016, TYPE_INT_LIST},
    {1021, TYPE_FLOAT_LIST, STORED_OTHER}, // real[]
    {1022, TYPE_FLOAT_LIST},
    {1042, TYPE_TEXT, STORED_OTHER}, // char(n)
    {1043, TYPE_TEXT},               // varchar
    {1082, TYPE_TIMESTAMP, STORED_DATE},
    {1114, TYPE_TIMESTAMP},
    {1115, TYPE_TIMESTAMP_LIST},
    {1184, TYPE_TIMESTAMP, STORED_INSTANT},
    {1186, TYPE_INT, STORED_INTERVAL},
    {1700, TYPE_DECIMAL},
    {19, TYPE_TEXT, STORED_OTHER}, // name
    {18, TYPE_TEXT, STORED_OTHER}, // "char"
};

bool postgres_classify(unsigned oid, Field *field) {
    for (size_t i = 0; i < COUNT_OF(builtin_types); i++) {
        if (builtin_types[i].oid == oid) {
            field->type = builtin_types[i].type;
            field->storage = builtin_types[i].storage;
            return true;
        }
    }
    field->type = TYPE_OPAQUE;
    field->storage = STORED_OTHER;
    return false;
}

// Reads a run of digits, and steps over the separator after it if there is one.
static int64_t take_number(const char **at, char separator) {
    int64_t value = 0;
    for (; isdigit((unsigned char)**at) && value < INT32_MAX * INT64_C(10); ++*at)
        value = value * 10 + (**at - '0');
    if (separator && **at == separator)
        ++*at;
    return value;
}

// Reads "13:05:00.25" as microseconds.
static __int128 take_clock(const char **at) {
    __int128 micros = (__int128)take_number(at, ':') * MICROS_PER_HOUR;
    micros += take_number(at, ':') * MICROS_PER_MINUTE;
    micros += take_number(at, '.') * MICROS_PER_SECOND;
    for (int64_t unit = MICROS_PER_SECOND / 10; isdigit((unsigned char)**at); unit /= 10)
        micros += (*(*at)++ - '0') * unit;
    return micros;
}

static bool read_timestamp(const char *at, int64_t *micros) {
    int64_t year = take_number(&at, '-');
    int64_t month = take_number(&at, '-');
    int64_t day = take_number(&at, ' ');
    if (year < 1 || year > 9999 || month < 1 || month > 12)
        return false;
    *micros = calendar_days((int)year, (int)month, (int)day) * MICROS_PER_DAY + (int64_t)take_clock(&at);
    if (*at == '+' || *at == '-') {
        int64_t sign = *at++ == '-' ? -1 : 1;
        *micros -= sign * (int64_t)take_clock(&at);
    }
    return *at == '\0';
}

// Reads an integer, or an interval such as "1 year 2 mons -3 days +04:05:06", whose years have 365 days and
// whose months have 30, as psycopg has it.
static bool read_integer(const char *at, int64_t *value) {
    __int128 total = 0;
    while (*at) {
        char *end = NULL;
        int64_t count = strtoll(at, &end, 10);
        if (end == at)
            return false;
        if (*end == ':') {
            int sign = *at == '-' ? -1 : 1;
            at += *at == '-' || *at == '+';
            total += sign * take_clock(&at);
        } else if (*end == ' ') {
            int days = end[1] == 'y' ? 365 : end[1] == 'm' ? 30 : 1;
            total += (__int128)count * days * MICROS_PER_DAY;
            at = end + 1 + strcspn(end + 1, " ");
            at += *at == ' ';
        } else {
            total += count;
            at = end;
        }
    }
    *value = (int64_t)total;
    return total == *value;
}

static Str read_bytes(Arena *arena, Str text) {
    Text bytes = {arena};
    for (size_t i = 2; i + 1 < text.length; i += 2)
        text_add_byte(&bytes, (char)strtol((char[]){text.bytes[i], text.bytes[i + 1], 0}, NULL, 16));
    return text_str(&bytes);
}

static bool read_value(Context *context, Arena *arena, Str text, Type type, Datum *value);

// Reads one element of an array, and the comma or brace after it.
static bool take_element(Context *context, Arena *arena, const char **at, Type type, Datum *value) {
    Text text = {arena};
    bool quoted = **at == '"';
    for (*at += quoted; **at && !strchr(quoted ? "\"" : ",}", **at); ++*at) {
        *at += **at == '\\';
        text_add_byte(&text, **at);
    }
    *at += quoted + 1;
    *value = datum_missing(type);
    return (!quoted && str_is(text_str(&text), "NULL")) ||
           read_value(context, arena, text_str(&text), type, value);
}

static bool read_list(Context *context, Arena *arena, Str text, Datum *value) {
    VECTOR(Datum) items = {0};
    const char *at = strchr(text.bytes, '{') + 1; // past any bounds, as in "[0:1]={4,5}"
    while (*at && *at != '}') {
        if (*at == '{')
            return refuse_value(context, "an array of several dimensions");
        Datum item;
        if (!take_element(context, arena, &at, type_element(value->type), &item))
            return false;
        PUSH(arena, items, item);
    }
    value->list.items = items.items;
    value->list.count = items.count;
    return true;
}

static bool read_value(Context *context, Arena *arena, Str text, Type type, Datum *value) {
    *value = (Datum){type};
    switch (type) {
    case TYPE_NULL:
        value->missing = true;
        return true;
    case TYPE_BOOL:
        value->boolean = text.bytes[0] == 't';
        return true;
    case TYPE_INT:
    case TYPE_POSITION:
        return read_integer(text.bytes, &value->integer) || refuse_value(context, "an interval this long");
    case TYPE_FLOAT:
        *value = datum_float(strtod(text.bytes, NULL));
        return true;
    case TYPE_DECIMAL:
        value->missing = str_is(text, "NaN");
        value->text = text;
        return !str_ends_with(text, STR("Infinity")) || refuse_value(context, "an infinite decimal");
    case TYPE_TEXT:
    case TYPE_OPAQUE:
        value->text = text;
        return true;
    case TYPE_BYTES:
        value->text = read_bytes(arena, text);
        return true;
    case TYPE_TIMESTAMP:
        return read_timestamp(text.bytes, &value->integer) ||
               refuse_value(context, "a date outside the years 1 to 9999");
    case TYPE_BOOL_LIST:
    case TYPE_INT_LIST:
    case TYPE_FLOAT_LIST:
    case TYPE_TEXT_LIST:
    case TYPE_TIMESTAMP_LIST:
        break;
    }
    if (!str_ends_with(text, STR("}")) || !strchr(text.bytes, '{'))
        return fail_internal(context, "PostgreSQL did not return an array");
    return read_list(context, arena, text, value);
}

bool postgres_read(Context *context, Arena *scratch, Str text, Arena *arena, Column *column) {
    Datum value;
    if (!read_value(context, scratch, text, column->type, &value))
        return false;
    column_append(arena, column, value.missing ? datum_missing(column->type) : value);
    return true;
}

static void add_list(Text *out, Datum list) {
    text_add_byte(out, '{');
    for (size_t i = 0; i < list.list.count; i++) {
        text_repeat(out, ',', i > 0);
        if (list.list.items[i].missing) {
            text_add(out, "NULL");
            continue;
        }
        Text item = {out->arena};
        postgres_add_value(&item, list.list.items[i]);
        text_add_byte(out, '"');
        for (size_t at = 0; at < item.length; at++) {
            text_repeat(out, '\\', item.bytes[at] == '"' || item.bytes[at] == '\\');
            text_add_byte(out, item.bytes[at]);
        }
        text_add_byte(out, '"');
    }
    text_add_byte(out, '}');
}

void postgres_add_value(Text *out, Datum value) {
    switch (value.type) {
    case TYPE_NULL:
        break;
    case TYPE_BOOL:
        text_add_byte(out, value.boolean ? 't' : 'f');
        break;
    case TYPE_INT:
    case TYPE_POSITION:
        text_printf(out, "%" PRId64, value.integer);
        break;
    case TYPE_FLOAT:
        number_add_float(out, value.real);
        break;
    case TYPE_DECIMAL:
    case TYPE_TEXT:
    case TYPE_OPAQUE:
        text_add_str(out, value.text);
        break;
    case TYPE_BYTES:
        text_add(out, "\\x");
        text_add_hex(out, value.text);
        break;
    case TYPE_TIMESTAMP:
        calendar_add_timestamp(out, value.integer);
        break;
    case TYPE_BOOL_LIST:
    case TYPE_INT_LIST:
    case TYPE_FLOAT_LIST:
    case TYPE_TEXT_LIST:
    case TYPE_TIMESTAMP_LIST:
        add_list(out, value);
        break;
    }
}

bool postgres_fail_nul(Context *context) {
    return fail(context, "ValueError", "PostgreSQL text fields cannot contain NUL (0x00) bytes");
}

static bool add_escaped(Context *context, Text *out, const Text *cell) {
    for (size_t i = 0; i < cell->length; i++) {
        char byte = cell->bytes[i];
        if (byte == '\0')
            return postgres_fail_nul(context);
        if (byte == '\\' || byte == '\t' || byte == '\n' || byte == '\r')
            text_add_byte(out, '\\');
        text_add_byte(out, (char)(byte == '\t' ? 't' : byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte));
    }
    return true;
}

bool postgres_write(Context *context, Text *out, const Table *rows, Fields fields) {
    Text cell = {out->arena};
    for (size_t row = 0; row < rows->length; row++) {
        for (size_t i = 0; i < rows->width; i++) {
            Datum value = column_get(out->arena, &rows->columns[i], row);
            text_repeat(out, '\t', i > 0);
            if (value.missing) {
                text_add(out, "\\N");
                continue;
            }
            cell.length = 0;
            if (value.type == TYPE_INT && fields.items[i].storage == STORED_INTERVAL)
                text_printf(&cell, "%" PRId64 " days %" PRId64 " microseconds",
                            value.integer / MICROS_PER_DAY, value.integer % MICROS_PER_DAY);
            else
                postgres_add_value(&cell, value);
            if (!add_escaped(context, out, &cell))
                return false;
        }
        text_add_byte(out, '\n');
    }
    return true;
}
