// The IR's types, and comparing, hashing, copying and printing their values.
#include "compiler/ir/type.h"

#include "compiler/base/calendar.h"
#include "compiler/base/map.h"
#include "compiler/base/number.h"
#include "compiler/ir/decimal.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    Type element;
} types[] = {
    [TYPE_NULL] = {"null"},
    [TYPE_BOOL] = {"bool"},
    [TYPE_INT] = {"int"},
    [TYPE_FLOAT] = {"float"},
    [TYPE_DECIMAL] = {"decimal"},
    [TYPE_TEXT] = {"text"},
    [TYPE_BYTES] = {"bytes"},
    [TYPE_TIMESTAMP] = {"timestamp"},
    [TYPE_POSITION] = {"position"},
    [TYPE_OPAQUE] = {"opaque"},
    [TYPE_BOOL_LIST] = {"list of bool", TYPE_BOOL},
    [TYPE_INT_LIST] = {"list of int", TYPE_INT},
    [TYPE_FLOAT_LIST] = {"list of float", TYPE_FLOAT},
    [TYPE_TEXT_LIST] = {"list of text", TYPE_TEXT},
    [TYPE_TIMESTAMP_LIST] = {"list of timestamp", TYPE_TIMESTAMP},
};

const char *type_name(Type type) {
    return types[type].name;
}

bool type_is_list(Type type) {
    return types[type].element != TYPE_NULL;
}

Type type_element(Type list) {
    return types[list].element;
}

Type type_list_of(Type element) {
    // TYPE_NULL comes first and has no element, so it finds itself.
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].element == element)
            return (Type)i;
    }
    return TYPE_NULL;
}

bool type_is_number(Type type) {
    return type == TYPE_INT || type == TYPE_FLOAT || type == TYPE_DECIMAL;
}

bool type_is_held_as_text(Type type) {
    return type == TYPE_TEXT || type == TYPE_BYTES || type == TYPE_DECIMAL || type == TYPE_OPAQUE;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_lists(Datum a, Datum b) {
    for (size_t i = 0; i < a.list.count && i < b.list.count; i++) {
        int order = datum_compare(a.list.items[i], b.list.items[i]);
        if (order)
            return order;
    }
    return COMPARE(a.list.count, b.list.count);
}

int datum_compare(Datum a, Datum b) {
    if (a.missing || b.missing)
        return a.missing - b.missing;
    if (a.type == TYPE_BOOL)
        return a.boolean - b.boolean;
    if (a.type == TYPE_FLOAT)
        return COMPARE(a.real, b.real);
    if (a.type == TYPE_DECIMAL)
        return decimal_compare(a.text, b.text);
    if (type_is_held_as_text(a.type))
        return str_compare(a.text, b.text);
    return type_is_list(a.type) ? compare_lists(a, b) : COMPARE(a.integer, b.integer);
}

static uint64_t hash_float(double value) {
    uint64_t bits = 0;
    if (value != 0) // either zero
        memcpy(&bits, &value, sizeof bits);
    return hash_mix(hash_mix(1, bits), 0);
}

uint64_t datum_hash(Datum datum) {
    if (datum.missing)
        return 0;
    if (datum.type == TYPE_BOOL)
        return hash_mix(2, datum.boolean);
    if (datum.type == TYPE_FLOAT)
        return hash_float(datum.real);
    if (datum.type == TYPE_DECIMAL)
        return decimal_hash(datum.text);
    if (type_is_held_as_text(datum.type))
        return str_hash(datum.text);
    if (!type_is_list(datum.type))
        return hash_mix(1, (uint64_t)datum.integer);
    uint64_t hash = 1;
    for (size_t i = 0; i < datum.list.count; i++)
        hash = hash_mix(hash, datum_hash(datum.list.items[i]));
    return hash;
}

bool datum_identical(Datum a, Datum b) {
    if (a.type != b.type || datum_compare(a, b) != 0)
        return false;
    if (a.missing)
        return true;
    if (a.type == TYPE_DECIMAL)
        return str_equal(a.text, b.text);
    for (size_t i = 0; a.type == TYPE_FLOAT_LIST && i < a.list.count; i++) {
        if (!a.list.items[i].missing && !datum_identical(a.list.items[i], b.list.items[i]))
            return false;
    }
    return a.type != TYPE_FLOAT || !signbit(a.real) == !signbit(b.real);
}

Datum datum_copy(Arena *arena, Datum datum) {
    if (datum.missing)
        return datum_missing(datum.type);
    if (type_is_held_as_text(datum.type))
        datum.text = str_copy(arena, datum.text);
    if (type_is_list(datum.type)) {
        Datum *items = NEW_ARRAY(arena, Datum, datum.list.count);
        for (size_t i = 0; i < datum.list.count; i++)
            items[i] = datum_copy(arena, datum.list.items[i]);
        datum.list.items = items;
    }
    return datum;
}

// Quotes as Python's `repr` does. Text keeps its characters beyond ASCII, and bytes escape them.
static void print_quoted(Text *out, Datum datum) {
    static const char escaped[] = "\\\n\r\t";
    bool has_single = str_find(datum.text, STR("'"), 0) >= 0;
    char quote = has_single && str_find(datum.text, STR("\""), 0) < 0 ? '"' : '\'';
    text_printf(out, "%s%c", datum.type == TYPE_BYTES ? "b" : "", quote);
    for (size_t i = 0; i < datum.text.length; i++) {
        unsigned char byte = (unsigned char)datum.text.bytes[i];
        const char *escape = byte ? strchr(escaped, byte) : NULL;
        if (escape || byte == (unsigned char)quote)
            text_printf(out, "\\%c", escape ? "\\nrt"[escape - escaped] : quote);
        else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && datum.type == TYPE_BYTES))
            text_printf(out, "\\x%02x", byte);
        else
            text_add_byte(out, (char)byte);
    }
    text_add_byte(out, quote);
}

static void print_list(Text *out, Datum list) {
    text_add_byte(out, '[');
    for (size_t i = 0; i < list.list.count; i++) {
        Datum item = list.list.items[i];
        text_add(out, i ? ", " : "");
        if (item.type == TYPE_TEXT && !item.missing)
            print_quoted(out, item);
        else
            datum_print(out, item);
    }
    text_add_byte(out, ']');
}

void datum_print(Text *out, Datum datum) {
    switch (datum.missing ? TYPE_NULL : datum.type) {
    case TYPE_NULL:
        text_add(out, "NULL");
        break;
    case TYPE_BOOL:
        text_add(out, datum.boolean ? "True" : "False");
        break;
    case TYPE_INT:
    case TYPE_POSITION:
        number_add_int(out, datum.integer);
        break;
    case TYPE_FLOAT:
        number_add_float(out, datum.real);
        break;
    case TYPE_DECIMAL:
    case TYPE_TEXT:
    case TYPE_OPAQUE:
        text_add_str(out, datum.text);
        break;
    case TYPE_BYTES:
        print_quoted(out, datum);
        break;
    case TYPE_TIMESTAMP:
        calendar_add_timestamp(out, datum.integer);
        break;
    case TYPE_BOOL_LIST:
    case TYPE_INT_LIST:
    case TYPE_FLOAT_LIST:
    case TYPE_TEXT_LIST:
    case TYPE_TIMESTAMP_LIST:
        print_list(out, datum);
        break;
    }
}
