// Copies an Arrow stream into a literal frame.
#include "compiler/base/number.h"
#include "compiler/base/zone.h"
#include "compiler/pandas/compute/dtypes.h"
#include "runtime/api/arrow.h"

#include <stdlib.h>
#include <string.h>

enum {
    INLINE_VIEW_BYTES = 12,
    MOST_DECIMAL_DIGITS = 38,
};

typedef struct Layout Layout;

// Reads a cell that is present. `row` includes the array's offset.
typedef Datum Reader(const Layout *layout, const struct ArrowArray *array, int64_t row);

// How the cells of one type are stored, and what they become.
struct Layout {
    Reader *read;
    int bytes;   // of a value or an offset
    int buffers; // the fewest that an array has
    Type type;
    Dtype dtype;
    int64_t scale; // of a time, as `arrow_unit_micros` has it; of a decimal, its places
    Layout *inner; // of a list's items or a dictionary's values
    Vm *vm;
    Arena *scratch;
    const char *name; // of the column
};

static Datum refuse_cell(const Layout *layout, const char *what) {
    refuse(layout->vm->context, "%s, in the Arrow column \"%s\"", what, layout->name);
    return datum_missing(layout->type);
}

static Datum read_cell(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    row += array->offset;
    const uint8_t *validity = layout->read && array->null_count ? array->buffers[0] : NULL;
    if (!layout->read || (validity && !(validity[row / 8] >> row % 8 & 1)))
        return datum_missing(layout->type);
    return layout->read(layout, array, row);
}

static int64_t integer_at(const struct ArrowArray *array, int bytes, int64_t row) {
    const void *values = array->buffers[1];
    switch (bytes) {
    case 1:
        return ((const int8_t *)values)[row];
    case 2:
        return ((const int16_t *)values)[row];
    case 4:
        return ((const int32_t *)values)[row];
    default:
        return ((const int64_t *)values)[row];
    }
}

static Datum read_bool(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    (void)layout;
    return datum_bool(((const uint8_t *)array->buffers[1])[row / 8] >> row % 8 & 1);
}

static Datum read_integer(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    int64_t value = integer_at(array, layout->bytes, row);
    if (value >= 0 || !layout->dtype.is_unsigned)
        return datum_int(value);
    if (layout->bytes == sizeof value)
        return refuse_cell(layout, "an integer beyond 63 bits");
    return datum_int(value + (INT64_C(1) << 8 * layout->bytes));
}

static Datum read_float(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    const void *values = array->buffers[1];
    return datum_float(layout->bytes == 4 ? ((const float *)values)[row] : ((const double *)values)[row]);
}

static Datum read_time(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    int64_t count = integer_at(array, layout->bytes, row);
    int64_t micros = layout->scale < 0 ? count / -layout->scale : 0;
    if (layout->scale < 0 && count % layout->scale)
        return refuse_cell(layout, "a time finer than a microsecond");
    if (layout->scale > 0 && __builtin_mul_overflow(count, layout->scale, &micros))
        return refuse_cell(layout, "a time beyond 290,000 years");
    return (Datum){layout->type, .integer = micros};
}

static Datum read_decimal(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    __int128 value = 0;
    memcpy(&value, (const char *)array->buffers[1] + row * (int64_t)sizeof value, sizeof value);
    char digits[2 * MOST_DECIMAL_DIGITS];
    char *end = digits + sizeof digits;
    char *start = end;
    unsigned __int128 rest = value < 0 ? -(unsigned __int128)value : (unsigned __int128)value;
    for (int64_t place = 0; rest || place <= layout->scale; place++, rest /= 10) {
        if (place && place == layout->scale)
            *--start = '.';
        *--start = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--start = '-';
    return (Datum){TYPE_DECIMAL, .text = str_copy(layout->scratch, (Str){start, (size_t)(end - start)})};
}

static Datum datum_of_bytes(const Layout *layout, Str text) {
    if (layout->type == TYPE_TEXT && !utf8_is_valid(text))
        return refuse_cell(layout, "text that is not UTF-8");
    return (Datum){layout->type, .text = text};
}

static Datum read_text(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    int64_t start = integer_at(array, layout->bytes, row);
    int64_t end = integer_at(array, layout->bytes, row + 1);
    return datum_of_bytes(layout, end > start
                                      ? (Str){(const char *)array->buffers[2] + start, (size_t)(end - start)}
                                      : STR(""));
}

// A view is a length and then the text itself, or else its first bytes, its buffer and its offset there.
static Datum read_view(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    const int32_t *view = (const int32_t *)array->buffers[1] + 4 * row;
    const char *bytes = view[0] <= INLINE_VIEW_BYTES ? (const char *)(view + 1)
                                                     : (const char *)array->buffers[2 + view[2]] + view[3];
    return datum_of_bytes(layout, (Str){bytes, (size_t)view[0]});
}

static Datum read_list(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    int64_t start = integer_at(array, layout->bytes, row);
    size_t count = (size_t)(integer_at(array, layout->bytes, row + 1) - start);
    Datum *items = NEW_ARRAY(layout->scratch, Datum, count);
    for (size_t i = 0; i < count; i++)
        items[i] = read_cell(layout->inner, array->children[0], start + (int64_t)i);
    return (Datum){layout->type, .list = {items, count}};
}

static Datum read_code(const Layout *layout, const struct ArrowArray *array, int64_t row) {
    int64_t code = read_integer(layout, array, row).integer;
    if (code < 0 || code >= array->dictionary->length)
        return refuse_cell(layout, "a code outside its dictionary");
    return read_cell(layout->inner, array->dictionary, code);
}

// A format that ends in a colon is followed by parameters.
static const struct {
    const char *format;
    Layout layout;
} layouts[] = {
    {"n", {NULL, 0, 0, TYPE_NULL, {DT_RAW}}},
    {"b", {read_bool, 0, 2, TYPE_BOOL, {DT_BOOL}}},
    {"c", {read_integer, 1, 2, TYPE_INT, {DT_INT, 8}}},
    {"s", {read_integer, 2, 2, TYPE_INT, {DT_INT, 16}}},
    {"i", {read_integer, 4, 2, TYPE_INT, {DT_INT, 32}}},
    {"l", {read_integer, 8, 2, TYPE_INT, {DT_INT}}},
    {"C", {read_integer, 1, 2, TYPE_INT, {DT_INT, 8, true}}},
    {"S", {read_integer, 2, 2, TYPE_INT, {DT_INT, 16, true}}},
    {"I", {read_integer, 4, 2, TYPE_INT, {DT_INT, 32, true}}},
    {"L", {read_integer, 8, 2, TYPE_INT, {DT_INT, 0, true}}},
    {"f", {read_float, 4, 2, TYPE_FLOAT, {DT_FLOAT, 32}}},
    {"g", {read_float, 8, 2, TYPE_FLOAT, {DT_FLOAT}}},
    {"d:", {read_decimal, 16, 2, TYPE_DECIMAL, {DT_FLOAT}}},
    {"u", {read_text, 4, 3, TYPE_TEXT, {DT_STR}}},
    {"U", {read_text, 8, 3, TYPE_TEXT, {DT_STR}}},
    {"vu", {read_view, 16, 3, TYPE_TEXT, {DT_STR}}},
    {"z", {read_text, 4, 3, TYPE_BYTES, {DT_RAW}}},
    {"Z", {read_text, 8, 3, TYPE_BYTES, {DT_RAW}}},
    {"vz", {read_view, 16, 3, TYPE_BYTES, {DT_RAW}}},
    {"tdD", {read_time, 4, 2, TYPE_TIMESTAMP, {DT_DATE}, MICROS_PER_DAY}},
    {"tdm", {read_time, 8, 2, TYPE_TIMESTAMP, {DT_DATE}, 1000}},
    {"tss:", {read_time, 8, 2, TYPE_TIMESTAMP, {DT_DATETIME, .unit = "s"}}},
    {"tsm:", {read_time, 8, 2, TYPE_TIMESTAMP, {DT_DATETIME, .unit = "ms"}}},
    {"tsu:", {read_time, 8, 2, TYPE_TIMESTAMP, {DT_DATETIME}}},
    {"tsn:", {read_time, 8, 2, TYPE_TIMESTAMP, {DT_DATETIME, .unit = "ns"}}},
    {"tDs", {read_time, 8, 2, TYPE_INT, {DT_TIMEDELTA, .unit = "s"}}},
    {"tDm", {read_time, 8, 2, TYPE_INT, {DT_TIMEDELTA, .unit = "ms"}}},
    {"tDu", {read_time, 8, 2, TYPE_INT, {DT_TIMEDELTA}}},
    {"tDn", {read_time, 8, 2, TYPE_INT, {DT_TIMEDELTA, .unit = "ns"}}},
    {"+l", {read_list, 4, 2, TYPE_NULL, {DT_RAW}}},
    {"+L", {read_list, 8, 2, TYPE_NULL, {DT_RAW}}},
};

// "PRECISION,SCALE", and perhaps ",BITS".
static bool take_places(Layout *layout, const char *parameters) {
    const char *comma = strchr(parameters, ',');
    char *end = NULL;
    layout->scale = comma ? strtol(comma + 1, &end, 10) : -1;
    return layout->scale >= 0 && layout->scale <= MOST_DECIMAL_DIGITS && (!*end || strcmp(end, ",128") == 0);
}

static bool take_format(Layout *layout, const char *format) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        Str known = str_of(layouts[i].format);
        if (!(str_ends_with(known, STR(":")) ? str_starts_with : str_equal)(str_of(format), known))
            continue;
        const char *parameters = format + known.length;
        *layout = layouts[i].layout;
        if (layout->read == read_time && !layout->scale)
            layout->scale = arrow_unit_micros(format[2]);
        if (layout->read == read_decimal)
            return take_places(layout, parameters);
        layout->dtype.zone = *parameters ? parameters : NULL;
        return !*parameters || zone_is_valid(parameters);
    }
    return false;
}

// NULL for a type that a frame cannot hold. `outer` gives the members that do not depend on the type.
static Layout *layout_of(const Layout *outer, const struct ArrowSchema *schema) {
    Layout *layout = NEW(outer->vm->heap, Layout);
    if (!schema->format ||
        !take_format(layout, str_copy(&outer->vm->context->arena, str_of(schema->format)).bytes))
        return NULL;
    layout->vm = outer->vm;
    layout->scratch = outer->scratch;
    layout->name = outer->name;
    bool is_list = layout->read == read_list;
    if (!is_list && !schema->dictionary)
        return layout;
    if (outer->read || (is_list ? schema->n_children != 1 : layout->read != read_integer))
        return NULL;
    const Layout *inner = layout->inner =
        layout_of(layout, is_list ? schema->children[0] : schema->dictionary);
    if (!inner)
        return NULL;
    layout->read = is_list ? read_list : read_code;
    layout->type = is_list ? type_list_of(inner->type) : inner->type;
    bool items_are_plain = inner->dtype.kind == dtype_of_type(inner->type).kind && !inner->dtype.zone;
    return layout->type != TYPE_NULL && (!is_list || items_are_plain) ? layout : NULL;
}

static bool fits(const Layout *layout, const struct ArrowArray *array) {
    if (!array || array->n_buffers < layout->buffers)
        return false;
    if (layout->read == read_list)
        return array->n_children == 1 && fits(layout->inner, array->children[0]);
    return layout->read != read_code || fits(layout->inner, array->dictionary);
}

typedef struct Incoming {
    const Layout *layout;
    Column cells;
    Value *categories; // a dict whose keys are those of all batches so far, or NULL
} Incoming;

static void add_categories(Vm *vm, Incoming *column, const struct ArrowArray *dictionary) {
    const Layout *inner = column->layout->inner;
    size_t mark = vm_mark(vm);
    for (int64_t row = 0; row < dictionary->length; row++) {
        Datum cell = read_cell(inner, dictionary, row);
        Value *value = cell.missing ? NULL : value_of_datum(vm, cell, inner->dtype);
        if (value)
            dict_set(vm, column->categories, value, value);
    }
    vm_release(vm, mark);
}

static bool add_batch(Vm *vm, Arena *arena, Incoming *columns, const ArrowHeld *held) {
    const struct ArrowArray *batch = &held->batch;
    bool is_sound = batch->n_children == held->schema.n_children && batch->null_count <= 0;
    for (int64_t i = 0; is_sound && i < batch->n_children; i++)
        is_sound = fits(columns[i].layout, batch->children[i]) &&
                   batch->children[i]->length >= batch->offset + batch->length;
    if (!is_sound)
        return context_fail(vm->context, STATUS_USAGE, NULL,
                            "a batch of the Arrow stream does not fit its schema");
    for (int64_t i = 0; i < batch->n_children && context_may_continue(vm->context); i++) {
        Incoming *column = &columns[i];
        const struct ArrowArray *array = batch->children[i];
        if (column->categories)
            add_categories(vm, column, array->dictionary);
        for (int64_t row = 0; column->layout->read && row < batch->length; row++)
            column_append(arena, &column->cells, read_cell(column->layout, array, batch->offset + row));
    }
    return !py_failed(vm);
}

static bool check_stream(Vm *vm, struct ArrowArrayStream *stream, int error_number) {
    if (error_number == 0)
        return true;
    const char *message = stream->get_last_error(stream);
    return fail(vm->context, "OSError", "the Arrow stream failed: %s",
                message ? message : strerrordesc_np(error_number));
}

static Incoming *open_columns(Vm *vm, Arena *scratch, const struct ArrowSchema *schema) {
    if (!schema->format || strcmp(schema->format, "+s") != 0) {
        context_fail(vm->context, STATUS_USAGE, NULL, "the Arrow stream is not of record batches");
        return NULL;
    }
    Incoming *columns = NEW_ARRAY(vm->heap, Incoming, (size_t)schema->n_children);
    for (int64_t i = 0; i < schema->n_children; i++) {
        const struct ArrowSchema *child = schema->children[i];
        Layout outer = {.vm = vm, .scratch = scratch, .name = child->name ? child->name : ""};
        const Layout *layout = layout_of(&outer, child);
        if (!layout) {
            refuse_cell(&outer,
                        arena_printf(scratch, "the format \"%s\"", child->format ? child->format : ""));
            context_hint(vm->context, "cast the column, or leave it out");
            return NULL;
        }
        columns[i] = (Incoming){layout, {layout->type}, child->dictionary ? py_dict(vm) : NULL};
    }
    return columns;
}

static Col col_of_incoming(Vm *vm, const Frame *frame, const Incoming *column,
                           const struct ArrowSchema *schema) {
    const Layout *layout = column->layout;
    Col col = {py_cstr(vm, layout->name),
               layout->read ? ir_data(vm->ir, frame->rows, &column->cells) : ir_missing(vm->ir, TYPE_NULL),
               layout->dtype};
    Values values = {0};
    if (column->categories && py_to_values(vm, column->categories, &values)) {
        Categories *categories = categories_new(vm, values, schema->flags & ARROW_FLAG_DICTIONARY_ORDERED);
        if (categories)
            categories->dtype = layout->inner->dtype;
        col.dtype = (Dtype){DT_CATEGORY, .categories = categories};
    }
    return layout->type == TYPE_BOOL && !column->categories ? col_may_gain_missing(vm, frame->rows, col)
                                                            : col;
}

Value *arrow_read(Vm *vm, Arena *scratch, ArrowHeld *held, struct ArrowArrayStream *stream) {
    if (!check_stream(vm, stream, stream->get_schema(stream, &held->schema)))
        return NULL;
    Incoming *columns = open_columns(vm, scratch, &held->schema);
    size_t length = 0;
    while (columns && check_stream(vm, stream, stream->get_next(stream, &held->batch)) &&
           held->batch.release && add_batch(vm, scratch, columns, held)) {
        length += (size_t)held->batch.length;
        held->batch.release(&held->batch);
    }
    if (py_failed(vm))
        return NULL;
    Frame *frame = frame_literal(vm, length);
    for (int64_t i = 0; i < held->schema.n_children; i++)
        PUSH(vm->heap, frame->columns, col_of_incoming(vm, frame, &columns[i], held->schema.children[i]));
    return frame_result(vm, frame);
}

void arrow_release_held(ArrowHeld *held) {
    if (held->batch.release)
        held->batch.release(&held->batch);
    if (held->schema.release)
        held->schema.release(&held->schema);
    if (held->stream.release)
        held->stream.release(&held->stream);
    *held = (ArrowHeld){0};
}
