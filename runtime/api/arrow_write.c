// Fetches a frame into an Arrow stream.
//
// A consumer may move any child out of its parent, so each array and each schema owns an arena of its own. It
// is hung in its tree before it is filled, and so is released with the rest if memory runs out.
#include "compiler/base/calendar.h"
#include "compiler/base/number.h"
#include "compiler/pandas/core/frame.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/io/io.h"
#include "runtime/api/arrow.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// One column of the result.
typedef struct Outgoing {
    const char *name;
    const char *format;
    int bytes;     // of a number
    int64_t scale; // of a time, as `arrow_unit_micros` has it; otherwise 1
    bool is_ordered;
    struct Outgoing *items;      // of a list
    struct Outgoing *categories; // of codes
    Table values;                // of categories
} Outgoing;

typedef struct Batches {
    Arena arena;
    struct ArrowSchema schema;
    VECTOR(struct ArrowArray) arrays;
    size_t next;
} Batches;

typedef struct Writer {
    Export export;
    Vm *vm;
    Outgoing *columns;
    Batches *batches;
} Writer;

static Arena *open_arena(Arena *parent) {
    Arena *arena = malloc(sizeof *arena);
    if (!arena)
        arena_exhausted(parent);
    arena_init(arena, parent->landing);
    return arena;
}

static void close_arena(Arena *arena) {
    arena_free(arena);
    free(arena);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i <= schema->n_children; i++) {
        struct ArrowSchema *part = i < schema->n_children ? schema->children[i] : schema->dictionary;
        if (part && part->release)
            part->release(part);
    }
    close_arena(schema->private_data);
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i <= array->n_children; i++) {
        struct ArrowArray *part = i < array->n_children ? array->children[i] : array->dictionary;
        if (part && part->release)
            part->release(part);
    }
    close_arena(array->private_data);
    array->release = NULL;
}

// `like` need own nothing.
static void copy_schema(Arena *parent, struct ArrowSchema *schema, const struct ArrowSchema *like) {
    Arena *arena = open_arena(parent);
    *schema = (struct ArrowSchema){.flags = like->flags, .release = release_schema, .private_data = arena};
    schema->format = str_copy(arena, str_of(like->format)).bytes;
    schema->name = str_copy(arena, str_of(like->name)).bytes;
    schema->children = NEW_ARRAY(arena, struct ArrowSchema *, (size_t)like->n_children);
    schema->n_children = like->n_children;
    for (int64_t i = 0; i < like->n_children; i++) {
        schema->children[i] = NEW(arena, struct ArrowSchema);
        copy_schema(arena, schema->children[i], like->children[i]);
    }
    if (like->dictionary) {
        schema->dictionary = NEW(arena, struct ArrowSchema);
        copy_schema(arena, schema->dictionary, like->dictionary);
    }
}

static struct ArrowSchema *sketch_schema(Arena *arena, const Outgoing *column, const Outgoing *children,
                                         size_t count) {
    struct ArrowSchema *schema = NEW(arena, struct ArrowSchema);
    *schema = (struct ArrowSchema){column->format, column->name, .n_children = (int64_t)count,
                                   .children = NEW_ARRAY(arena, struct ArrowSchema *, count)};
    schema->flags = ARROW_FLAG_NULLABLE | (column->is_ordered ? ARROW_FLAG_DICTIONARY_ORDERED : 0);
    for (size_t i = 0; i < count; i++)
        schema->children[i] =
            sketch_schema(arena, &children[i], children[i].items, children[i].items != NULL);
    if (column->categories)
        schema->dictionary = sketch_schema(arena, column->categories, NULL, 0);
    return schema;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    jmp_buf target;
    Landing landing = {&target};
    *schema = (struct ArrowSchema){0};
    if (setjmp(target) != 0) {
        if (schema->release)
            schema->release(schema);
        return ENOMEM;
    }
    copy_schema(&(Arena){&landing}, schema, &((Batches *)stream->private_data)->schema);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array) {
    Batches *batches = stream->private_data;
    *array = batches->next < batches->arrays.count ? batches->arrays.items[batches->next++]
                                                   : (struct ArrowArray){0};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static void release_stream(struct ArrowArrayStream *stream) {
    Batches *batches = stream->private_data;
    for (size_t i = batches->next; i < batches->arrays.count; i++) {
        if (batches->arrays.items[i].release)
            release_array(&batches->arrays.items[i]);
    }
    if (batches->schema.release)
        release_schema(&batches->schema);
    arena_free(&batches->arena);
    free(batches);
    stream->release = NULL;
}

static Arena *open_array(Arena *parent, struct ArrowArray *array, size_t length, int64_t buffers,
                         size_t children) {
    Arena *arena = open_arena(parent);
    *array = (struct ArrowArray){(int64_t)length, .n_buffers = buffers, .release = release_array,
                                 .private_data = arena};
    array->buffers = NEW_ARRAY(arena, const void *, (size_t)buffers);
    array->children = NEW_ARRAY(arena, struct ArrowArray *, children);
    for (; array->n_children < (int64_t)children; array->n_children++)
        array->children[array->n_children] = NEW(arena, struct ArrowArray);
    return arena;
}

static const void *pack_booleans(Arena *arena, const Column *cells) {
    uint8_t *bits = arena_alloc(arena, cells->length / 8 + 1);
    for (size_t row = 0; row < cells->length; row++)
        bits[row / 8] |= (uint8_t)((cells->booleans[row] != 0) << row % 8);
    return bits;
}

static const void *pack_floats(Arena *arena, const Column *cells) {
    float *values = NEW_ARRAY(arena, float, cells->length);
    for (size_t row = 0; row < cells->length; row++)
        values[row] = (float)cells->reals[row];
    return values;
}

// The low bytes of an integer come first.
static const void *pack_integers(Vm *vm, Arena *arena, const Outgoing *column, const Column *cells) {
    char *values = arena_array(arena, cells->length, (size_t)column->bytes);
    for (size_t row = 0; row < cells->length; row++) {
        int64_t value = column_is_missing(cells, row) ? 0 : cells->integers[row];
        if (column->scale > 0)
            value = floor_div(value, column->scale);
        else if (__builtin_mul_overflow(value, -column->scale, &value))
            fail(vm->context, "OverflowError", "a time in \"%s\" is too far for nanoseconds", column->name);
        memcpy(values + row * (size_t)column->bytes, &value, (size_t)column->bytes);
    }
    return values;
}

static const void *pack_values(Vm *vm, Arena *arena, const Outgoing *column, const Column *cells) {
    if (cells->type == TYPE_BOOL)
        return pack_booleans(arena, cells);
    if (column->bytes == sizeof(int64_t) && column->scale == 1)
        return arena_copy(arena, cells->integers, cells->length * sizeof(int64_t));
    return cells->type == TYPE_FLOAT ? pack_floats(arena, cells) : pack_integers(vm, arena, column, cells);
}

static void write_array(Vm *vm, Arena *parent, struct ArrowArray *array, const Outgoing *column,
                        const Column *cells, size_t length) {
    bool is_text = strchr("UZ", column->format[0]);
    int64_t buffers = column->format[0] == 'n' ? 0 : is_text ? 3 : 2;
    Arena *arena = open_array(parent, array, length, buffers, column->items != NULL);
    for (size_t row = 0; row < length; row++)
        array->null_count += buffers == 0 || column_is_missing(cells, row);
    if (buffers == 0)
        return;
    if (array->null_count)
        array->buffers[0] = arena_copy(arena, cells->validity, (length + 7) / 8);
    if (is_text || column->items)
        array->buffers[1] =
            length ? arena_copy(arena, cells->offsets, (length + 1) * sizeof(int64_t)) : NEW(arena, int64_t);
    else
        array->buffers[1] = pack_values(vm, arena, column, cells);
    size_t end = length && (is_text || column->items) ? (size_t)cells->offsets[length] : 0;
    if (is_text)
        array->buffers[2] = arena_copy(arena, cells->bytes, end);
    if (column->items) {
        Column items = end ? *cells->elements : (Column){type_element(cells->type)};
        items.length = end;
        write_array(vm, arena, array->children[0], column->items, &items, end);
    }
    if (column->categories) {
        const Table *values = &column->categories->values;
        array->dictionary = NEW(arena, struct ArrowArray);
        write_array(vm, arena, array->dictionary, column->categories, values->columns, values->length);
    }
}

static bool accept(Export *export, const Table *batch) {
    Writer *writer = (Writer *)export;
    Batches *batches = writer->batches;
    PUSH(&batches->arena, batches->arrays, (struct ArrowArray){0});
    struct ArrowArray *array = &batches->arrays.items[batches->arrays.count - 1];
    Arena *arena = open_array(&batches->arena, array, batch->length, 1, batch->width);
    for (size_t i = 0; i < batch->width; i++)
        write_array(writer->vm, arena, array->children[i], &writer->columns[i], &batch->columns[i],
                    batch->length);
    return !py_failed(writer->vm);
}

static void choose_format(Vm *vm, Type type, Dtype dtype, Outgoing *column) {
    const char *unit = dtype.unit ? dtype.unit : "us";
    column->bytes = dtype.bits ? dtype.bits / 8 : 8;
    column->scale = 1;
    if (type == TYPE_NULL) {
        column->format = "n";
    } else if (type_is_list(type)) {
        column->format = "+L";
        column->items = NEW(vm->heap, Outgoing);
        column->items->name = "item";
        choose_format(vm, type_element(type), dtype_of_type(type_element(type)), column->items);
    } else if (type_is_held_as_text(type)) {
        column->format = type == TYPE_BYTES ? "Z" : "U";
    } else if (type == TYPE_BOOL || type == TYPE_FLOAT) {
        column->format = type == TYPE_BOOL ? "b" : dtype.bits ? "f" : "g";
    } else if (dtype.kind == DT_DATE) {
        *column = (Outgoing){column->name, "tdD", sizeof(int32_t), MICROS_PER_DAY};
    } else if (dtype_is_time(dtype)) {
        column->scale = arrow_unit_micros(*unit);
        column->format = dtype.kind == DT_TIMEDELTA
                             ? arena_printf(vm->heap, "tD%c", *unit)
                             : arena_printf(vm->heap, "ts%c:%s", *unit, dtype.zone ? dtype.zone : "");
    } else {
        const char *letters = dtype.is_unsigned ? "CSIL" : "csil";
        column->format = arena_printf(vm->heap, "%c", letters[__builtin_ctz((unsigned)column->bytes)]);
    }
}

static const Expr *describe(Vm *vm, Col col, Outgoing *column);

static const Expr *describe_categories(Vm *vm, Col col, Outgoing *column) {
    Values values = {0};
    if (!col_categories(vm, col, &values))
        return NULL;
    Frame *frame = frame_of_values(vm, &series_class, values);
    Col listed = frame->columns.items[0];
    if (values.count == 0)
        listed.expr = ir_cast(vm->ir, listed.expr, col.expr->type);
    listed.dtype = col_plain(col).dtype;
    column->categories = NEW(vm->heap, Outgoing);
    column->categories->name = column->name;
    const Expr *stored = describe(vm, listed, column->categories);
    if (!stored ||
        !frame_fetch(vm, frame, COLS(col_of(stored)), FETCH_ANSWER, NULL, &column->categories->values))
        return NULL;
    column->is_ordered = col.dtype.categories->ordered;
    choose_format(vm, TYPE_INT, (Dtype){DT_INT, 32}, column);
    return col_codes(vm, col);
}

// Gives what to fetch for the column; NULL on failure.
static const Expr *describe(Vm *vm, Col col, Outgoing *column) {
    if (col.dtype.kind == DT_CATEGORY)
        return describe_categories(vm, col, column);
    if (col.dtype.kind == DT_OBJECT || col.dtype.kind == DT_PERIOD) {
        refuse(vm->context, "giving the %s values of \"%s\" to Arrow", dtype_name(vm, col.dtype),
               column->name);
        context_hint(vm->context, "convert them first, as with astype(str)");
        return NULL;
    }
    const Expr *expr = col.dtype.kind == DT_FLOAT ? ir_cast(vm->ir, col.expr, TYPE_FLOAT) : col.expr;
    choose_format(vm, expr->type, col.dtype, column);
    return expr;
}

Cols arrow_columns(Vm *vm, const Frame *frame) {
    frame = frame_as_table(vm, frame);
    Cols cols = {0};
    for (size_t i = 0; i < frame->index.count + frame->columns.count; i++) {
        bool is_level = i < frame->index.count;
        Col col = is_level ? frame->index.items[i] : frame->columns.items[i - frame->index.count];
        if (is_level && py_is_none(col_label(vm, col))) {
            if (frame->index.count == 1 && col.dtype.kind == DT_INT)
                continue;
            col.label = frame->index.count == 1 ? py_cstr(vm, "index") : py_strf(vm, "level_%zu", i);
        }
        if (col.dtype.kind == DT_BOOL)
            col.dtype.doubt = NULL;
        Text name = {vm->heap};
        py_add_str(vm, &name, col_label(vm, col));
        PUSH(vm->heap, cols, col_labelled(object_unwrap(vm, col), py_str(vm, text_str(&name))));
    }
    cols_settle(vm, cols);
    return cols;
}

bool arrow_write(Vm *vm, ArrowHeld *held, Value *value) {
    const Frame *frame = as_frame(value);
    Cols cols = arrow_columns(vm, frame);
    Writer writer = {
        {{frame->rows, .order = frame->order}, true, accept}, vm, NEW_ARRAY(vm->heap, Outgoing, cols.count)};
    for (size_t i = 0; i < cols.count && !py_failed(vm); i++) {
        writer.columns[i].name = text_of(cols.items[i].label).bytes;
        PUSH(vm->heap, writer.export.query.columns, describe(vm, cols.items[i], &writer.columns[i]));
    }
    if (py_failed(vm))
        return false;
    writer.batches = calloc(1, sizeof(Batches));
    if (!writer.batches)
        arena_exhausted(vm->heap);
    arena_init(&writer.batches->arena, &vm->context->landing);
    held->stream =
        (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, writer.batches};
    copy_schema(&writer.batches->arena, &writer.batches->schema,
                sketch_schema(vm->heap, &(Outgoing){"", "+s"}, writer.columns, cols.count));
    return vm->backend->files->export_rows(vm->backend->files, &writer.export);
}
