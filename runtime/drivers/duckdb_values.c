// Converts between the IR's values and DuckDB's.
#include "runtime/drivers/duckdb_values.h"

#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "compiler/ir/decimal.h"
#include "runtime/drivers/driver.h"
#include "runtime/local/cells.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct KnownType {
    const char *name;
    duckdb_type id;
    Type type;
    Storage storage;
} KnownType;

static const KnownType known_types[] = {
    {"BOOLEAN", DUCKDB_TYPE_BOOLEAN, TYPE_BOOL},
    {"TINYINT", DUCKDB_TYPE_TINYINT, TYPE_INT, STORED_INT8},
    {"SMALLINT", DUCKDB_TYPE_SMALLINT, TYPE_INT, STORED_INT16},
    {"INTEGER", DUCKDB_TYPE_INTEGER, TYPE_INT, STORED_INT32},
    {"BIGINT", DUCKDB_TYPE_BIGINT, TYPE_INT},
    {"HUGEINT", DUCKDB_TYPE_HUGEINT, TYPE_INT, STORED_OTHER},
    {"UTINYINT", DUCKDB_TYPE_UTINYINT, TYPE_INT, STORED_OTHER},
    {"USMALLINT", DUCKDB_TYPE_USMALLINT, TYPE_INT, STORED_OTHER},
    {"UINTEGER", DUCKDB_TYPE_UINTEGER, TYPE_INT, STORED_OTHER},
    {"UBIGINT", DUCKDB_TYPE_UBIGINT, TYPE_INT, STORED_OTHER},
    {"FLOAT", DUCKDB_TYPE_FLOAT, TYPE_FLOAT, STORED_FLOAT32},
    {"DOUBLE", DUCKDB_TYPE_DOUBLE, TYPE_FLOAT},
    {"DECIMAL", DUCKDB_TYPE_DECIMAL, TYPE_DECIMAL},
    {"VARCHAR", DUCKDB_TYPE_VARCHAR, TYPE_TEXT},
    {"ENUM", DUCKDB_TYPE_ENUM, TYPE_TEXT, STORED_OTHER},
    {"BLOB", DUCKDB_TYPE_BLOB, TYPE_BYTES},
    {"DATE", DUCKDB_TYPE_DATE, TYPE_TIMESTAMP, STORED_DATE},
    {"TIMESTAMP", DUCKDB_TYPE_TIMESTAMP, TYPE_TIMESTAMP},
    {"TIMESTAMP_S", DUCKDB_TYPE_TIMESTAMP_S, TYPE_TIMESTAMP, STORED_OTHER},
    {"TIMESTAMP_MS", DUCKDB_TYPE_TIMESTAMP_MS, TYPE_TIMESTAMP, STORED_OTHER},
    {"TIMESTAMP_NS", DUCKDB_TYPE_TIMESTAMP_NS, TYPE_TIMESTAMP, STORED_OTHER},
    {"TIMESTAMP WITH TIME ZONE", DUCKDB_TYPE_TIMESTAMP_TZ, TYPE_TIMESTAMP, STORED_INSTANT},
    {"INTERVAL", DUCKDB_TYPE_INTERVAL, TYPE_INT, STORED_INTERVAL},
};

static void set_type(Field *field, const KnownType *known, bool is_list) {
    field->type = TYPE_OPAQUE;
    field->storage = STORED_OTHER;
    if (known && !is_list) {
        field->type = known->type;
        field->storage = known->storage;
    } else if (known && type_list_of(known->type) != TYPE_NULL && known->storage < STORED_DATE) {
        field->type = type_list_of(known->type);
        field->storage = known->storage == STORED_PLAIN ? STORED_PLAIN : STORED_OTHER;
    }
}

Field duck_field_of_name(Arena *arena, Str name, Str type) {
    Field field = {
        .name = str_copy(arena, name), .native_type = str_copy(arena, type).bytes, .nullable = true};
    bool is_list = str_ends_with(type, STR("[]"));
    Str base = str_slice(type, 0, type.length - (is_list ? 2 : 0));
    if (str_ends_with(base, STR(")")))
        base.length = (size_t)str_find(base, STR("("), 0);
    const KnownType *known = NULL;
    for (size_t i = 0; i < COUNT_OF(known_types); i++) {
        if (str_is(base, known_types[i].name))
            known = &known_types[i];
    }
    set_type(&field, known, is_list);
    return field;
}

Field duck_field_of_layout(Str name, const DuckLayout *layout) {
    Field field = {.name = name, .nullable = true};
    const KnownType *known = NULL;
    for (size_t i = 0; i < COUNT_OF(known_types); i++) {
        if (known_types[i].id == (layout->element ? layout->element : layout)->type)
            known = &known_types[i];
    }
    set_type(&field, known, layout->element != NULL);
    return field;
}

void duck_release_held(DuckHeld *held) {
    duckdb_destroy_logical_type(&held->type);
    duckdb_free(held->label);
    held->label = NULL;
}

static const Str *read_labels(Arena *arena, DuckHeld *held) {
    size_t count = duckdb_enum_dictionary_size(held->type);
    Str *labels = NEW_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) {
        duckdb_free(held->label);
        held->label = duckdb_enum_dictionary_value(held->type, i);
        labels[i] = str_copy(arena, str_of(held->label));
    }
    return labels;
}

static DuckLayout scalar_layout(Arena *arena, DuckHeld *held) {
    DuckLayout layout = {duckdb_get_type_id(held->type), duckdb_get_type_id(held->type)};
    if (layout.type == DUCKDB_TYPE_DECIMAL) {
        layout.stored = duckdb_decimal_internal_type(held->type);
        layout.scale = duckdb_decimal_scale(held->type);
    } else if (layout.type == DUCKDB_TYPE_ENUM) {
        layout.stored = duckdb_enum_internal_type(held->type);
        layout.labels = read_labels(arena, held);
    }
    return layout;
}

DuckLayout duck_layout(Arena *arena, DuckHeld *held) {
    DuckLayout layout = scalar_layout(arena, held);
    if (layout.type == DUCKDB_TYPE_LIST) {
        duckdb_logical_type list = held->type;
        held->type = duckdb_list_type_child_type(list);
        duckdb_destroy_logical_type(&list);
        DuckLayout element = scalar_layout(arena, held);
        layout.element = arena_copy(arena, &element, sizeof element);
    }
    duck_release_held(held);
    return layout;
}

typedef struct Reader {
    Context *context;
    Arena *scratch;
    const DuckLayout *layout;
    duckdb_vector vector;
    void *data;
    const uint64_t *validity;
} Reader;

static Reader reader_of(Context *context, Arena *scratch, duckdb_vector vector, const DuckLayout *layout) {
    return (Reader){
        context, scratch, layout, vector, duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
}

static __int128 widen(duckdb_hugeint value) {
    return (__int128)((unsigned __int128)value.upper << 64 | value.lower);
}

static __int128 read_integer(const Reader *reader, size_t row) {
    switch (reader->layout->stored) {
    case DUCKDB_TYPE_TINYINT:
        return ((const int8_t *)reader->data)[row];
    case DUCKDB_TYPE_SMALLINT:
        return ((const int16_t *)reader->data)[row];
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
        return ((const int32_t *)reader->data)[row];
    case DUCKDB_TYPE_UTINYINT:
        return ((const uint8_t *)reader->data)[row];
    case DUCKDB_TYPE_USMALLINT:
        return ((const uint16_t *)reader->data)[row];
    case DUCKDB_TYPE_UINTEGER:
        return ((const uint32_t *)reader->data)[row];
    case DUCKDB_TYPE_UBIGINT:
        return ((const uint64_t *)reader->data)[row];
    case DUCKDB_TYPE_HUGEINT:
        return widen(((const duckdb_hugeint *)reader->data)[row]);
    case DUCKDB_TYPE_INTERVAL: {
        duckdb_interval interval = ((const duckdb_interval *)reader->data)[row];
        return ((__int128)interval.months * 30 + interval.days) * MICROS_PER_DAY + interval.micros;
    }
    default:
        return ((const int64_t *)reader->data)[row];
    }
}

static Datum read_decimal(const Reader *reader, size_t row) {
    enum {
        ROOM = 48
    };
    __int128 value = read_integer(reader, row);
    unsigned __int128 rest = value < 0 ? -(unsigned __int128)value : (unsigned __int128)value;
    char *end = (char *)arena_alloc(reader->scratch, ROOM) + ROOM;
    char *at = end;
    for (int digits = 0; rest > 0 || digits <= reader->layout->scale; digits++, rest /= 10) {
        if (digits > 0 && digits == reader->layout->scale)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--at = '-';
    return (Datum){TYPE_DECIMAL, .text = {at, (size_t)(end - at)}};
}

static bool read_timestamp(const Reader *reader, size_t row, int64_t unit, Datum *value) {
    __int128 micros = read_integer(reader, row) * unit;
    if (micros < (__int128)calendar_days(1, 1, 1) * MICROS_PER_DAY ||
        micros >= (__int128)calendar_days(10000, 1, 1) * MICROS_PER_DAY)
        return refuse_value(reader->context, "a date outside the years 1 to 9999");
    *value = datum_timestamp((int64_t)micros);
    return true;
}

static Datum read_uuid(const Reader *reader, size_t row) {
    duckdb_hugeint bits = ((const duckdb_hugeint *)reader->data)[row];
    uint64_t high = (uint64_t)bits.upper ^ UINT64_C(1) << 63; // stored with its first bit flipped
    return datum_text(str_of(arena_printf(
        reader->scratch, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
        high >> 16 & 0xffff, high & 0xffff, bits.lower >> 48, bits.lower & 0xffffffffffff)));
}

static Datum read_time(const Reader *reader, size_t row) {
    Text text = {reader->scratch};
    calendar_add_timestamp(&text, (int64_t)read_integer(reader, row));
    return datum_text(str_slice(text_str(&text), sizeof "1970-01-01", text.length));
}

static bool read_scalar(const Reader *reader, size_t row, Datum *value) {
    switch (reader->layout->type) {
    case DUCKDB_TYPE_BOOLEAN:
        *value = datum_bool(((const bool *)reader->data)[row]);
        return true;
    case DUCKDB_TYPE_FLOAT:
        *value = datum_float(((const float *)reader->data)[row]);
        return true;
    case DUCKDB_TYPE_DOUBLE:
        *value = datum_float(((const double *)reader->data)[row]);
        return true;
    case DUCKDB_TYPE_DECIMAL:
        *value = read_decimal(reader, row);
        return true;
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB: {
        duckdb_string_t *string = (duckdb_string_t *)reader->data + row;
        *value = datum_text((Str){duckdb_string_t_data(string), duckdb_string_t_length(*string)});
        return true;
    }
    case DUCKDB_TYPE_ENUM:
        *value = datum_text(reader->layout->labels[read_integer(reader, row)]);
        return true;
    case DUCKDB_TYPE_UUID:
        *value = read_uuid(reader, row);
        return true;
    case DUCKDB_TYPE_TIME:
        *value = read_time(reader, row);
        return true;
    case DUCKDB_TYPE_DATE:
        return read_timestamp(reader, row, MICROS_PER_DAY, value);
    case DUCKDB_TYPE_TIMESTAMP_S:
        return read_timestamp(reader, row, MICROS_PER_SECOND, value);
    case DUCKDB_TYPE_TIMESTAMP_MS:
        return read_timestamp(reader, row, 1000, value);
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
        return read_timestamp(reader, row, 1, value);
    case DUCKDB_TYPE_TIMESTAMP_NS:
        *value = datum_timestamp(floor_div((int64_t)read_integer(reader, row), 1000));
        return true;
    default:
        break;
    }
    if (duck_field_of_layout((Str){0}, reader->layout).type != TYPE_INT)
        return refuse_value(reader->context, "a value of this type");
    __int128 integer = read_integer(reader, row);
    *value = datum_int((int64_t)integer);
    return integer == value->integer ||
           fail(reader->context, "OverflowError", "an integer is beyond 64 bits");
}

// DuckDB may give a number a narrower type than the IR's, or a position or an opaque value a plain one.
static bool conform(const Reader *reader, Type type, Datum *value) {
    if (value->missing || type == TYPE_NULL)
        *value = datum_missing(type);
    else if (value->type == TYPE_INT && type == TYPE_FLOAT)
        *value = datum_float((double)value->integer);
    else if (value->type == TYPE_DECIMAL && type == TYPE_FLOAT)
        *value = datum_float(decimal_to_double(value->text));
    else if (value->type == TYPE_INT && type == TYPE_DECIMAL)
        *value = (Datum){type, .text = str_of(arena_printf(reader->scratch, "%" PRId64, value->integer))};
    else if ((value->type == TYPE_INT && type == TYPE_POSITION) ||
             (value->type == TYPE_TEXT && type_is_held_as_text(type)))
        value->type = type;
    return value->type == type || fail_internal(reader->context, "DuckDB returned %s for %s",
                                                type_name(value->type), type_name(type));
}

static bool read_value(const Reader *reader, size_t row, Type type, Datum *value) {
    if (reader->validity && !(reader->validity[row / 64] >> (row % 64) & 1)) {
        *value = datum_missing(type);
        return true;
    }
    if (!reader->layout->element || !type_is_list(type))
        return read_scalar(reader, row, value) && conform(reader, type, value);
    duckdb_list_entry entry = ((const duckdb_list_entry *)reader->data)[row];
    Reader child = reader_of(reader->context, reader->scratch, duckdb_list_vector_get_child(reader->vector),
                             reader->layout->element);
    Datum *items = NEW_ARRAY(reader->scratch, Datum, entry.length);
    for (size_t i = 0; i < entry.length; i++) {
        if (!read_value(&child, entry.offset + i, type_element(type), &items[i]))
            return false;
    }
    *value = (Datum){type, .list = {items, entry.length}};
    return true;
}

// The commonest types, which need no conversion that could fail, are read a vector at a time.
static bool is_plain(const DuckLayout *layout, Type type) {
    Field field = duck_field_of_layout((Str){0}, layout);
    return field.type == type && field.storage < STORED_FLOAT32 &&
           (type == TYPE_INT || type == TYPE_FLOAT || type == TYPE_TEXT);
}

static void read_texts(const Reader *reader, Column *column) {
    const duckdb_string_t *strings = reader->data;
    Text bytes = {reader->scratch};
    for (size_t row = 0; row < column->length; row++) {
        const duckdb_string_t *string = &strings[row];
        size_t length = column_is_missing(column, row) ? 0 : string->value.inlined.length;
        bool is_inlined = length <= sizeof string->value.inlined.inlined;
        text_add_str(&bytes,
                     (Str){is_inlined ? string->value.inlined.inlined : string->value.pointer.ptr, length});
        column->offsets[row + 1] = (int64_t)bytes.length;
    }
    column->bytes = bytes.bytes;
}

static Column read_plain(const Reader *reader, Type type, size_t count) {
    Column column = cells_new(reader->scratch, type, count);
    if (reader->validity)
        column.validity = arena_copy(reader->scratch, reader->validity, (count + 7) / 8);
    if (type == TYPE_TEXT)
        read_texts(reader, &column);
    for (size_t row = 0; type == TYPE_INT && row < count; row++)
        column.integers[row] = column_is_missing(&column, row) ? 0 : (int64_t)read_integer(reader, row);
    for (size_t row = 0; type == TYPE_FLOAT && row < count; row++) {
        double real = ((const double *)reader->data)[row];
        if (column_is_missing(&column, row) || isnan(real))
            cells_set_missing(reader->scratch, &column, row);
        else
            column.reals[row] = real;
    }
    return column;
}

bool duck_read(Context *context, Arena *scratch, duckdb_vector vector, const DuckLayout *layout, size_t count,
               Arena *arena, Column *column) {
    if (layout->element && !type_is_list(column->type))
        return refuse_value(context, "a list of this type");
    Reader reader = reader_of(context, scratch, vector, layout);
    if (is_plain(layout, column->type)) {
        Column cells = read_plain(&reader, column->type, count);
        column_append_all(arena, column, &cells);
        return true;
    }
    for (size_t row = 0; row < count; row++) {
        Datum value;
        if (!read_value(&reader, row, column->type, &value))
            return false;
        column_append(arena, column, value);
    }
    return true;
}

static duckdb_type id_of(Type type) {
    switch (type) {
    case TYPE_BOOL:
        return DUCKDB_TYPE_BOOLEAN;
    case TYPE_INT:
    case TYPE_POSITION:
        return DUCKDB_TYPE_BIGINT;
    case TYPE_FLOAT:
        return DUCKDB_TYPE_DOUBLE;
    case TYPE_BYTES:
        return DUCKDB_TYPE_BLOB;
    case TYPE_TIMESTAMP:
        return DUCKDB_TYPE_TIMESTAMP;
    default:
        return DUCKDB_TYPE_VARCHAR;
    }
}

duckdb_logical_type duck_type_of(Type type) {
    if (!type_is_list(type))
        return duckdb_create_logical_type(id_of(type));
    duckdb_logical_type element = duck_type_of(type_element(type));
    duckdb_logical_type list = duckdb_create_list_type(element);
    duckdb_destroy_logical_type(&element);
    return list;
}

static bool write_lists(duckdb_vector vector, const Column *column, size_t first, size_t count) {
    const int64_t *offsets = column->offsets + first;
    size_t elements = (size_t)(offsets[count] - offsets[0]);
    duckdb_list_entry *entries = duckdb_vector_get_data(vector);
    for (size_t i = 0; i < count; i++)
        entries[i] = (duckdb_list_entry){offsets[i] - offsets[0], offsets[i + 1] - offsets[i]};
    return duckdb_list_vector_reserve(vector, elements) == DuckDBSuccess &&
           duckdb_list_vector_set_size(vector, elements) == DuckDBSuccess &&
           (elements == 0 ||
            duck_write(duckdb_list_vector_get_child(vector), column->elements, (size_t)offsets[0], elements));
}

// DuckDB would quietly store text that is not UTF-8 as NULL.
static bool write_texts(duckdb_vector vector, const Column *column, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Str text = column_text(column, first + i);
        if (column->type != TYPE_BYTES && !utf8_is_valid(text))
            return false;
        duckdb_vector_assign_string_element_len(vector, i, text.length ? text.bytes : "", text.length);
    }
    return true;
}

bool duck_write(duckdb_vector vector, const Column *column, size_t first, size_t count) {
    if (column->validity || column->type == TYPE_NULL) {
        duckdb_vector_ensure_validity_writable(vector);
        uint64_t *validity = duckdb_vector_get_validity(vector);
        for (size_t i = 0; i < count; i++) {
            if (column->type == TYPE_NULL || column_is_missing(column, first + i))
                validity[i / 64] &= ~(UINT64_C(1) << (i % 64));
        }
    }
    if (type_is_list(column->type))
        return write_lists(vector, column, first, count);
    if (type_is_held_as_text(column->type))
        return write_texts(vector, column, first, count);
    if (column->type == TYPE_BOOL)
        memcpy(duckdb_vector_get_data(vector), column->booleans + first, count);
    else if (column->type != TYPE_NULL)
        memcpy(duckdb_vector_get_data(vector), column->integers + first, count * sizeof *column->integers);
    return true;
}
