// Names, fields and rows as JSON. Every spelling here is part of the file's format.
#include "runtime/facts/book.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const type_names[] = {
    [TYPE_NULL] = "null",          [TYPE_BOOL] = "bool",           [TYPE_INT] = "int",
    [TYPE_FLOAT] = "float",        [TYPE_DECIMAL] = "decimal",     [TYPE_TEXT] = "text",
    [TYPE_BYTES] = "bytes",        [TYPE_TIMESTAMP] = "timestamp", [TYPE_POSITION] = "position",
    [TYPE_OPAQUE] = "opaque",      [TYPE_BOOL_LIST] = "bool[]",    [TYPE_INT_LIST] = "int[]",
    [TYPE_FLOAT_LIST] = "float[]", [TYPE_TEXT_LIST] = "text[]",    [TYPE_TIMESTAMP_LIST] = "timestamp[]",
};

static const char *const storage_names[] = {
    [STORED_PLAIN] = "plain",     [STORED_INT8] = "int8",         [STORED_INT16] = "int16",
    [STORED_INT32] = "int32",     [STORED_FLOAT32] = "float32",   [STORED_DATE] = "date",
    [STORED_INSTANT] = "instant", [STORED_INTERVAL] = "interval", [STORED_OTHER] = "other",
};

_Static_assert(COUNT_OF(storage_names) == STORED_OTHER + 1, "a storage has no name");

static int find_name(const char *const *names, size_t count, const json_t *name) {
    for (size_t i = 0; i < count; i++) {
        if (names[i] && str_is(json_text(name), names[i]))
            return (int)i;
    }
    return -1;
}

json_t *json_of_text(Str text) {
    return json_stringn_nocheck(text.length ? text.bytes : "", text.length);
}

void book_set_names(Book *book, json_t *entry, const char *name, Strs names) {
    json_t *array = book_set(book, entry, name, json_array());
    for (size_t i = 0; i < names.count; i++)
        book_append(book, array, json_of_text(names.items[i]));
}

bool names_match_json(Strs names, const json_t *array) {
    bool match = names.count == json_array_size(array);
    for (size_t i = 0; match && i < names.count; i++)
        match = str_equal(names.items[i], json_text(json_array_get(array, i)));
    return match;
}

void book_set_fields(Book *book, json_t *entry, Fields fields) {
    json_t *array = book_set(book, entry, "fields", json_array());
    for (size_t i = 0; i < fields.count; i++) {
        const Field *field = &fields.items[i];
        json_t *object = book_append(book, array, json_object());
        book_set(book, object, "name", json_of_text(field->name));
        book_set(book, object, "type", json_string(type_names[field->type]));
        if (field->storage != STORED_PLAIN)
            book_set(book, object, "storage", json_string(storage_names[field->storage]));
        if (field->native_type)
            book_set(book, object, "native", json_of_text(str_of(field->native_type)));
        if (!field->nullable)
            book_set(book, object, "nullable", json_false());
    }
}

bool book_get_fields(const Book *book, const json_t *entry, bool keeps_spelling, Arena *arena,
                     Fields *fields) {
    const json_t *array = json_object_get(entry, "fields");
    *fields = (Fields){0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *object = json_array_get(array, i);
        const json_t *stored = json_object_get(object, "storage");
        const json_t *native = json_object_get(object, "native");
        int type = find_name(type_names, COUNT_OF(type_names), json_object_get(object, "type"));
        int storage = stored ? find_name(storage_names, COUNT_OF(storage_names), stored) : STORED_PLAIN;
        if (type < 0 || storage < 0 || !json_is_string(json_object_get(object, "name")))
            return book_is_damaged(book);
        Field field = {str_copy(arena, json_text(json_object_get(object, "name"))), type, storage,
                       .nullable = !json_is_false(json_object_get(object, "nullable"))};
        if (keeps_spelling && json_is_string(native))
            field.native_type = str_copy(arena, json_text(native)).bytes;
        else if (storage == STORED_OTHER)
            field.storage = STORED_PLAIN;
        PUSH(arena, *fields, field);
    }
    return json_is_array(array) || book_is_damaged(book);
}

static void append_datum(Book *book, json_t *array, Datum datum, Arena *scratch) {
    if (datum.missing) {
        book_append(book, array, json_null());
    } else if (type_is_list(datum.type)) {
        json_t *items = book_append(book, array, json_array());
        for (size_t i = 0; i < datum.list.count; i++)
            append_datum(book, items, datum.list.items[i], scratch);
    } else if (datum.type == TYPE_BYTES) {
        Text digits = {scratch};
        text_add_hex(&digits, datum.text);
        book_append(book, array, json_of_text(text_str(&digits)));
    } else if (type_is_held_as_text(datum.type)) {
        book_append(book, array, json_of_text(datum.text));
    } else if (datum.type == TYPE_FLOAT) {
        book_append(book, array,
                    isinf(datum.real) ? json_string(datum.real > 0 ? "inf" : "-inf") : json_real(datum.real));
    } else {
        book_append(book, array,
                    datum.type == TYPE_BOOL ? json_boolean(datum.boolean) : json_integer(datum.integer));
    }
}

void book_set_rows(Book *book, json_t *entry, const Table *rows) {
    Arena *scratch = arena_open_child(&book->context->arena);
    json_t *types = book_set(book, entry, "types", json_array());
    for (size_t i = 0; i < rows->width; i++)
        book_append(book, types, json_string(type_names[rows->columns[i].type]));
    json_t *array = book_set(book, entry, "rows", json_array());
    for (size_t row = 0; row < rows->length; row++) {
        json_t *cells = book_append(book, array, json_array());
        for (size_t i = 0; i < rows->width; i++)
            append_datum(book, cells, column_get(scratch, &rows->columns[i], row), scratch);
    }
    arena_close_child(scratch);
}

static bool read_bytes(Str digits, Arena *arena, Str *bytes) {
    Text text = {arena};
    for (size_t i = 0; i + 1 < digits.length; i += 2) {
        char *end = NULL;
        const char pair[] = {digits.bytes[i], digits.bytes[i + 1], '\0'};
        text_add_byte(&text, (char)strtol(pair, &end, 16));
        if (end != pair + 2)
            return false;
    }
    *bytes = text_str(&text);
    return digits.length % 2 == 0;
}

static bool is_decimal(Str text) {
    size_t sign = str_starts_with(text, STR("-"));
    return text.length > sign && sign + strspn(text.bytes + sign, "0123456789.") == text.length;
}

static bool read_datum(const json_t *cell, Type type, Arena *arena, Datum *datum) {
    *datum = (Datum){type, json_is_null(cell)};
    if (datum->missing)
        return true;
    if (type_is_list(type)) {
        Datum *items = NEW_ARRAY(arena, Datum, json_array_size(cell));
        datum->list.items = items;
        datum->list.count = json_array_size(cell);
        for (size_t i = 0; i < datum->list.count; i++) {
            if (!read_datum(json_array_get(cell, i), type_element(type), arena, &items[i]))
                return false;
        }
        return json_is_array(cell);
    }
    if (type_is_held_as_text(type)) {
        datum->text = json_text(cell);
        return json_is_string(cell) && (type != TYPE_BYTES || read_bytes(datum->text, arena, &datum->text)) &&
               (type != TYPE_DECIMAL || is_decimal(datum->text));
    }
    if (type == TYPE_FLOAT) {
        bool is_low = str_is(json_text(cell), "-inf");
        datum->real = json_is_number(cell) ? json_number_value(cell) : is_low ? -INFINITY : INFINITY;
        return json_is_number(cell) || is_low || str_is(json_text(cell), "inf");
    }
    if (type == TYPE_BOOL) {
        datum->boolean = json_is_true(cell);
        return json_is_boolean(cell);
    }
    datum->integer = json_integer_value(cell);
    return json_is_integer(cell) && type != TYPE_NULL;
}

bool book_get_rows(const Book *book, const json_t *entry, Arena *arena, Table *rows) {
    const json_t *types = json_object_get(entry, "types");
    const json_t *array = json_object_get(entry, "rows");
    *rows = (Table){NEW_ARRAY(arena, Column, json_array_size(types)), json_array_size(types),
                    json_array_size(array)};
    for (size_t i = 0; i < rows->width; i++) {
        int type = find_name(type_names, COUNT_OF(type_names), json_array_get(types, i));
        if (type < 0)
            return book_is_damaged(book);
        rows->columns[i] = table_new(arena, &(Type){type}, 1).columns[0];
        for (size_t row = 0; row < rows->length; row++) {
            Datum datum;
            if (!read_datum(json_array_get(json_array_get(array, row), i), type, arena, &datum))
                return book_is_damaged(book);
            column_append(arena, &rows->columns[i], datum);
        }
    }
    return (json_is_array(types) && json_is_array(array)) || book_is_damaged(book);
}
