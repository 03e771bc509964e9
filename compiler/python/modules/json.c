// The json module. jansson reads; writing is done here, since it must match Python's to the byte.
#include "compiler/base/number.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <unicode/utf16.h>

typedef struct Document {
    Value base;
    json_t *root;
} Document;

static void release(Value *self) {
    json_decref(((Document *)self)->root);
    ((Document *)self)->root = NULL;
}

// jansson bounds the depth.
static Value *convert(Vm *vm, json_t *json) {
    Value *result = vm->none;
    const char *key = NULL;
    size_t index = 0;
    json_t *item = NULL;
    if (json_is_object(json)) {
        result = py_dict(vm);
        json_object_foreach(json, key, item) {
            dict_set_str(vm, result, key, convert(vm, item));
        }
    } else if (json_is_array(json)) {
        result = py_list(vm, NO_VALUES);
        json_array_foreach(json, index, item) {
            list_append(vm, result, convert(vm, item));
        }
    } else if (json_is_string(json)) {
        result = py_str(vm, (Str){json_string_value(json), json_string_length(json)});
    } else if (json_is_number(json)) {
        result = json_is_integer(json) ? py_int(vm, json_integer_value(json))
                                       : py_float(vm, json_real_value(json));
    } else if (json_is_boolean(json)) {
        result = py_bool(vm, json_is_true(json));
    }
    return result;
}

static Value *load(Vm *vm, const Call *call) {
    static const Class document_class = {"Document", "json", .finalize = release};
    Value *source = arg_exists(call, "fp") ? py_call_method(vm, arg_or_none(call, "fp"), "read", NO_VALUES)
                                           : arg_or_none(call, "s");
    if (source && source->cls == &bytes_class)
        source = py_call_method(vm, source, "decode", VALUES(py_cstr(vm, "utf-8-sig")));
    if (!source || !py_is_str(source))
        return source ? py_raise(vm, "TypeError", "the JSON object must be str, bytes or bytearray, not %s",
                                 py_type_name(source))
                      : NULL;
    Str text = text_of(source);
    json_error_t error;
    Document *document = NEW_VALUE(vm, Document, &document_class);
    document->root = json_loadb(text.bytes, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (document->root) {
        Value *result = convert(vm, document->root);
        release(&document->base);
        return result;
    }
    enum json_error_code code = json_error_code(&error);
    if (code == json_error_numeric_overflow || code == json_error_stack_overflow ||
        code == json_error_null_byte_in_key || strstr(error.text, "'NaN'") ||
        strstr(error.text, "invalid Unicode") ||
        (strstr(error.text, "invalid token") && strstr(text.bytes, "Infinity")))
        return py_refuse(vm, "this JSON is not supported: %s", error.text);
    return py_raise(vm, "json.JSONDecodeError", "%s: line %d column %d (char %d)", error.text, error.line,
                    error.column, error.position);
}

typedef struct Encoder {
    Vm *vm;
    const Call *call;
    Text out;
    Value *indent; // a str, or NULL
    Str comma;
    Str colon;
} Encoder;

static void add_string(Encoder *encoder, Str text) {
    static const char escaped[] = "\"\\\b\f\n\r\t";
    bool ascii = arg_bool(encoder->call, "ensure_ascii");
    Text *out = &encoder->out;
    text_add_byte(out, '"');
    for (size_t at = 0; at < text.length;) {
        int32_t rune = utf8_next(text, &at);
        const char *special = rune > 0 && rune < 0x80 ? strchr(escaped, rune) : NULL;
        if (special)
            text_printf(out, "\\%c", "\"\\bfnrt"[special - escaped]);
        else if (ascii && rune > 0xffff)
            text_printf(out, "\\u%04x\\u%04x", U16_LEAD(rune), U16_TRAIL(rune));
        else if (rune < ' ' || (ascii && rune > '~'))
            text_printf(out, "\\u%04x", (uint16_t)rune);
        else
            text_add_rune(out, rune);
    }
    text_add_byte(out, '"');
}

static bool is_atom(const Value *value) {
    return py_is_none(value) || py_is_number(value);
}

static bool add_atom(Encoder *encoder, Value *value) {
    Text *out = &encoder->out;
    if (py_is_none(value) || py_is_bool(value))
        text_add(out, py_is_none(value) ? "null" : int_of(value) ? "true" : "false");
    else if (py_is_int(value))
        text_printf(out, "%" PRId64, int_of(value));
    else if (isfinite(float_of(value)))
        number_add_float(out, float_of(value));
    else if (arg_bool(encoder->call, "allow_nan"))
        text_add(out, isnan(float_of(value)) ? "NaN" : float_of(value) < 0 ? "-Infinity" : "Infinity");
    else
        return fail(encoder->vm->context, "ValueError",
                    "Out of range float values are not JSON compliant: %s", py_show(encoder->vm, value));
    return true;
}

static bool add_key(Encoder *encoder, Value *key) {
    if (py_is_str(key)) {
        add_string(encoder, text_of(key));
    } else if (is_atom(key)) {
        text_add_byte(&encoder->out, '"');
        if (!add_atom(encoder, key))
            return false;
        text_add_byte(&encoder->out, '"');
    } else {
        return fail(encoder->vm->context, "TypeError", "keys must be str, int, float, bool or None, not %s",
                    py_type_name(key));
    }
    text_add_str(&encoder->out, encoder->colon);
    return true;
}

static void break_line(Encoder *encoder, int depth) {
    text_add(&encoder->out, encoder->indent ? "\n" : "");
    for (int i = 0; encoder->indent && i < depth; i++)
        text_add_str(&encoder->out, text_of(encoder->indent));
}

static bool add_value(Encoder *encoder, Value *value, int depth);

static bool add_container(Encoder *encoder, Value *container, int depth) {
    Vm *vm = encoder->vm;
    bool is_dict = py_is_dict(container);
    Values items;
    if (!py_to_values(vm, container, &items) ||
        (is_dict && arg_bool(encoder->call, "sort_keys") && !py_sort(vm, items, NULL, false)))
        return false;
    text_add_byte(&encoder->out, is_dict ? '{' : '[');
    for (size_t i = 0; i < items.count; i++) {
        text_add_str(&encoder->out, i ? encoder->comma : STR(""));
        break_line(encoder, depth + 1);
        if ((is_dict && !add_key(encoder, items.items[i])) ||
            !add_value(encoder, is_dict ? dict_get(vm, container, items.items[i]) : items.items[i],
                       depth + 1))
            return false;
    }
    if (items.count)
        break_line(encoder, depth);
    text_add_byte(&encoder->out, is_dict ? '}' : ']');
    return true;
}

static bool add_value(Encoder *encoder, Value *value, int depth) {
    Vm *vm = encoder->vm;
    value = py_resolve(vm, value);
    if (!value || is_atom(value))
        return value && add_atom(encoder, value);
    if (py_is_str(value)) {
        add_string(encoder, text_of(value));
        return true;
    }
    bool is_container = py_is_dict(value) || py_is_list(value) || py_is_tuple(value);
    Value *fallback = arg(encoder->call, "default");
    if (!is_container && !fallback)
        return fail(vm->context, "TypeError", "Object of type %s is not JSON serializable",
                    py_type_name(value));
    if (!py_enter(vm))
        return false;
    bool added = is_container ? add_container(encoder, value, depth)
                              : add_value(encoder, py_call(vm, fallback, VALUES(value)), depth);
    py_leave(vm);
    return added;
}

static Value *dump(Vm *vm, const Call *call) {
    Value *indent = arg(call, "indent");
    if (indent && !py_is_str(indent))
        indent = py_binary(vm, PY_MULTIPLY, py_cstr(vm, " "), indent);
    Encoder encoder = {vm, call, {vm->heap}, indent, indent ? STR(",") : STR(", "), STR(": ")};
    Values separators = arg_list(call, "separators");
    if (separators.count && separators.count != 2)
        return py_raise(vm, "ValueError", "separators must be a pair");
    if (py_failed(vm) ||
        (separators.count && !(py_to_text(vm, separators.items[0], &encoder.comma) &&
                               py_to_text(vm, separators.items[1], &encoder.colon))) ||
        !add_value(&encoder, arg_or_none(call, "obj"), 0))
        return NULL;
    if (!arg_exists(call, "fp"))
        return py_text(vm, &encoder.out);
    return none_if(vm, py_write(vm, arg_or_none(call, "fp"), text_str(&encoder.out)));
}

static Value *decode_error(Vm *vm, const Call *call) {
    (void)call;
    return py_exception_class(vm, "json.JSONDecodeError");
}

#define DUMP_OPTIONS                                                                                         \
    "*, ensure_ascii: bool = True, allow_nan: bool = True, indent = None, separators: list = None, "         \
    "default: callable = None, sort_keys: bool = False"

static const Method members[] = {
    {"loads", "s", load},
    {"load", "fp", load},
    {"dumps", "obj, " DUMP_OPTIONS, dump},
    {"dump", "obj, fp, " DUMP_OPTIONS, dump},
    {"JSONDecodeError", "", decode_error, METHOD_PROPERTY},
    {0},
};

const Module json_module = {"json", TABLES(members)};
