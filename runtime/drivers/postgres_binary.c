// Converts between the IR's values and PostgreSQL's binary format. A row is a count of cells, and a cell is a
// length, or -1 if it is missing, and that many bytes. Numbers have their high byte first.
#include "runtime/drivers/postgres_binary.h"

#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "runtime/drivers/driver.h"
#include "runtime/drivers/postgres_values.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    EPOCH_DAYS = 10957,  // PostgreSQL counts from 2000
    FIRST_DAY = -719162, // of the year 1
    PAST_DAY = 2932897,  // the first of the year 10000
    // A numeric is four words (count, weight, sign and scale), and then a word for each four digits.
    NUMERIC_HEADER = 8,
    NUMERIC_NEGATIVE = 0x4000,
    NUMERIC_NAN = 0xC000,
    LONGEST_FIXED_CELL = 16,
};

bool postgres_can_decode(unsigned oid, Type type) {
    Field field;
    if (type == TYPE_NULL)
        return true;
    if (!postgres_classify(oid, &field) || type_is_list(type))
        return false;
    bool is_plain = field.storage == STORED_PLAIN || field.storage == STORED_INT16 ||
                    field.storage == STORED_INT32 || field.storage == STORED_INSTANT;
    return is_plain && (field.type == type || (field.type == TYPE_INT && type == TYPE_POSITION) ||
                        (field.type == TYPE_TEXT && type == TYPE_OPAQUE));
}

// A signed integer of 2, 4 or 8 bytes.
static int64_t integer_at(const char *at, size_t size) {
    union {
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } bits;
    if (size == sizeof bits.eight) {
        memcpy(&bits, at, sizeof bits.eight);
        return (int64_t)be64toh(bits.eight);
    }
    if (size == sizeof bits.four) {
        memcpy(&bits, at, sizeof bits.four);
        return (int32_t)be32toh(bits.four);
    }
    memcpy(&bits, at, sizeof bits.two);
    return (int16_t)be16toh(bits.two);
}

// The four digits that count 10000 to the power `place`.
static int numeric_group(Str cell, int64_t place) {
    int64_t index = integer_at(cell.bytes + 2, 2) - place;
    bool is_stored = index >= 0 && (size_t)(NUMERIC_HEADER + 2 * index) < cell.length;
    return is_stored ? (int)integer_at(cell.bytes + NUMERIC_HEADER + 2 * index, 2) : 0;
}

static bool decode_numeric(Context *context, Arena *scratch, Str cell, Datum *value) {
    int64_t weight = integer_at(cell.bytes + 2, 2);
    unsigned sign = (uint16_t)integer_at(cell.bytes + 4, 2);
    int64_t scale = integer_at(cell.bytes + 6, 2);
    if (sign >= NUMERIC_NAN) {
        *value = datum_missing(TYPE_DECIMAL);
        return sign == NUMERIC_NAN || refuse_value(context, "an infinite decimal");
    }
    static const int powers[] = {1, 10, 100, 1000};
    Text text = {scratch};
    text_repeat(&text, '-', sign == NUMERIC_NEGATIVE);
    bool has_begun = false;
    for (int64_t power = weight > 0 ? weight * 4 + 3 : 3; power >= -scale; power--) {
        int digit = numeric_group(cell, floor_div(power, 4)) / powers[power & 3] % 10;
        has_begun |= digit != 0 || power == 0;
        if (power == -1)
            text_add_byte(&text, '.');
        if (has_begun)
            text_add_byte(&text, (char)('0' + digit));
    }
    value->text = text_str(&text);
    return true;
}

static bool decode_timestamp(Context *context, Str cell, Datum *value) {
    int64_t micros = integer_at(cell.bytes, cell.length);
    if (micros < (FIRST_DAY - EPOCH_DAYS) * MICROS_PER_DAY ||
        micros >= (PAST_DAY - EPOCH_DAYS) * MICROS_PER_DAY)
        return refuse_value(context, "a date outside the years 1 to 9999");
    value->integer = micros + EPOCH_DAYS * MICROS_PER_DAY;
    return true;
}

static bool decode_cell(Context *context, Arena *scratch, Str cell, Datum *value) {
    switch (value->type) {
    case TYPE_BOOL:
        value->boolean = cell.bytes[0];
        return true;
    case TYPE_INT:
    case TYPE_POSITION:
        value->integer = integer_at(cell.bytes, cell.length);
        return true;
    case TYPE_FLOAT:
        value->integer = integer_at(cell.bytes, cell.length); // the same bits
        value->missing = isnan(value->real);
        return true;
    case TYPE_DECIMAL:
        return decode_numeric(context, scratch, cell, value);
    case TYPE_TIMESTAMP:
        return decode_timestamp(context, cell, value);
    default:
        value->text = cell;
        return true;
    }
}

// Most cells are numbers or text, and go into buffers that an earlier batch has left large enough.
static bool append_as_it_is(Column *column, Str cell) {
    size_t row = column->length;
    if (row >= column->capacity)
        return false;
    if (column->type == TYPE_TEXT && (size_t)column->offsets[row] + cell.length < column->bytes_capacity) {
        memcpy(column->bytes + column->offsets[row], cell.bytes, cell.length);
        column->offsets[row + 1] = column->offsets[row] + (int64_t)cell.length;
    } else if (column->type == TYPE_INT || column->type == TYPE_FLOAT) {
        column->integers[row] = integer_at(cell.bytes, cell.length);
        if (column->type == TYPE_FLOAT && isnan(column->reals[row]))
            return false;
    } else {
        return false;
    }
    if (column->validity)
        column->validity[row / 8] |= 1U << (row % 8);
    column->length++;
    return true;
}

static bool fail_malformed(Context *context) {
    return fail(context, "sqlalchemy.exc.OperationalError", "the server sent a malformed row");
}

bool postgres_decode(Context *context, Arena *scratch, Str row, Arena *arena, Table *table) {
    size_t at = 2;
    for (size_t i = 0; i < table->width; i++) {
        Column *column = &table->columns[i];
        if (at + 4 > row.length)
            return fail_malformed(context);
        int64_t length = integer_at(row.bytes + at, 4);
        Str cell = {row.bytes + at + 4, length < 0 ? 0 : (size_t)length};
        at += 4 + cell.length;
        if (at > row.length)
            return fail_malformed(context);
        if (length >= 0 && append_as_it_is(column, cell))
            continue;
        Datum value = {column->type, .missing = length < 0 || column->type == TYPE_NULL};
        if (!value.missing && !decode_cell(context, scratch, cell, &value))
            return false;
        column_append(arena, column, value);
    }
    return true;
}

bool postgres_can_encode(Type type, const Field *field) {
    return type == TYPE_NULL || (type == field->type && field->storage != STORED_OTHER &&
                                 !type_is_list(type) && type != TYPE_OPAQUE);
}

// Each of these returns the end of what it put.

static char *put_16(char *at, int64_t value) {
    return mempcpy(at, &(uint16_t){htobe16((uint16_t)value)}, 2);
}

static char *put_32(char *at, int64_t value) {
    return mempcpy(at, &(uint32_t){htobe32((uint32_t)value)}, 4);
}

static char *put_64(char *at, int64_t value) {
    return mempcpy(at, &(uint64_t){htobe64((uint64_t)value)}, 8);
}

// The server drops the groups of zeroes at either end.
static char *put_numeric(char *at, Str text) {
    bool is_negative = str_starts_with(text, STR("-"));
    Str digits = str_slice(text, is_negative, text.length);
    ptrdiff_t point = str_find(digits, STR("."), 0);
    int64_t whole = point < 0 ? (int64_t)digits.length : point;
    int64_t scale = point < 0 ? 0 : (int64_t)digits.length - point - 1;
    int64_t whole_groups = (whole + 3) / 4;
    int64_t groups = whole_groups + (scale + 3) / 4;
    at = put_16(put_16(at, groups), whole_groups - 1);
    at = put_16(put_16(at, is_negative ? NUMERIC_NEGATIVE : 0), scale);
    for (int64_t next = whole - 4 * whole_groups; groups-- > 0;) {
        int group = 0;
        for (int i = 0; i < 4; i++, next++)
            group = group * 10 +
                    (next < 0 || next >= whole + scale ? 0 : digits.bytes[next + (next >= whole)] - '0');
        at = put_16(at, group);
    }
    return at;
}

// NULL if the value is out of range.
static char *put_integer(char *at, int64_t value, Storage storage) {
    switch (storage) {
    case STORED_INT8:
    case STORED_INT16:
        return value == (int16_t)value ? put_16(at, value) : NULL;
    case STORED_INT32:
        return value == (int32_t)value ? put_32(at, value) : NULL;
    case STORED_INTERVAL: // microseconds, days and months
        return put_32(put_32(put_64(at, value % MICROS_PER_DAY), value / MICROS_PER_DAY), 0);
    default:
        return put_64(at, value);
    }
}

// Likewise.
static char *put_float(char *at, double value, Storage storage) {
    union {
        double wide;
        float narrow;
        int64_t eight;
        int32_t four;
    } bits = {value};
    if (storage != STORED_FLOAT32)
        return put_64(at, bits.eight);
    bits.narrow = (float)value;
    return isinf(bits.narrow) && !isinf(value) ? NULL : put_32(at, bits.four);
}

// Likewise.
static char *put_value(char *at, const Column *column, size_t row, Storage storage) {
    switch (column->type) {
    case TYPE_BOOL:
        *at = (char)column->booleans[row];
        return at + 1;
    case TYPE_INT:
    case TYPE_POSITION:
        return put_integer(at, column->integers[row], storage);
    case TYPE_FLOAT:
        return put_float(at, column->reals[row], storage);
    case TYPE_TIMESTAMP:
        if (storage == STORED_DATE)
            return put_32(at, floor_div(column->integers[row], MICROS_PER_DAY) - EPOCH_DAYS);
        return put_64(at, column->integers[row] - EPOCH_DAYS * MICROS_PER_DAY);
    case TYPE_DECIMAL:
        return put_numeric(at, column_text(column, row));
    default: {
        Str text = column_text(column, row);
        return text.length ? mempcpy(at, text.bytes, text.length) : at;
    }
    }
}

static size_t most_bytes(const Table *rows) {
    size_t size = rows->length * (2 + rows->width * (4 + LONGEST_FIXED_CELL));
    for (size_t i = 0; rows->length && i < rows->width; i++) {
        const Column *column = &rows->columns[i];
        if (type_is_held_as_text(column->type))
            size += (size_t)(column->offsets[rows->length] - column->offsets[0]);
    }
    return size;
}

static bool fail_range(Context *context, const Column *column, size_t row, const Field *field) {
    Text value = {&context->arena};
    datum_print(&value, column_get(NULL, column, row));
    return fail(context, "sqlalchemy.exc.DataError", "%s is out of range for the column \"%.*s\"",
                text_str(&value).bytes, STR_ARGS(field->name));
}

bool postgres_encode(Context *context, Arena *arena, const Table *rows, Fields fields, Str *data) {
    char *start = arena_alloc(arena, most_bytes(rows));
    char *at = start;
    for (size_t row = 0; row < rows->length; row++) {
        at = put_16(at, (int64_t)rows->width);
        for (size_t i = 0; i < rows->width; i++) {
            const Column *column = &rows->columns[i];
            if (column->type == TYPE_NULL || column_is_missing(column, row)) {
                at = put_32(at, -1);
                continue;
            }
            char *end = put_value(at + 4, column, row, fields.items[i].storage);
            if (!end)
                return fail_range(context, column, row, &fields.items[i]);
            put_32(at, end - at - 4);
            at = end;
        }
    }
    *data = (Str){start, (size_t)(at - start)};
    return true;
}
