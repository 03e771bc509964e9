// `to_datetime`, and text where a time is expected.
#include "compiler/base/timeformat.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/members.h"
#include "compiler/pandas/time/period.h"
#include "compiler/pandas/time/shapes.h"

#include <string.h>
#include <strings.h>

typedef struct Parsing {
    Str format; // empty to infer one
    Str unit;   // empty if none is given
    Value *origin;
    bool coerces;
    bool day_first;
    bool to_utc;
} Parsing;

// What text says: a time on some wall clock, and that clock's offset, which is NULL if no text can name one.
typedef struct Reading {
    const Expr *wall;
    const Expr *offset;
} Reading;

static const Expr *offset_in(Ir *ir, const Expr *text, Str format) {
    if (!timeformat_has(format, "z"))
        return timeformat_has(format, "Z") ? ir_int(ir, 0) : NULL;
    const char *pattern = str_ends_with(format, STR("%z")) ? "([+-][0-9:]+)\\Z" : ":[0-9.]+ *([+-][0-9:]+)";
    const Expr *written = IR(ir, REGEX_EXTRACT, text, ir_text(ir, str_of(pattern)), ir_int(ir, 1));
    written = IR(ir, CONCAT, IR(ir, REPLACE, written, ir_text(ir, STR(":")), ir_text(ir, STR(""))),
                 ir_text(ir, STR("00")));
    // As a number, "-0530" has 40 too many for each hour.
    const Expr *number = IR(ir, TO_INT, IR(ir, SUBSTRING, written, ir_int(ir, 0), ir_int(ir, 5)));
    const Expr *hours = IR(ir, TO_INT, IR(ir, SUBSTRING, written, ir_int(ir, 0), ir_int(ir, 3)));
    return IR(ir, COALESCE,
              int_times(ir, IR(ir, SUBTRACT, number, int_times(ir, hours, 40)), MICROS_PER_MINUTE),
              ir_int(ir, 0));
}

static const Expr *parsed_with(Vm *vm, const Frame *frame, const Expr *text, Str format) {
    Ir *ir = vm->ir;
    const Expr *wall = IR(ir, PARSE_TIME, text, ir_text(ir, format));
    if (!timeformat_has(format, "f"))
        return wall;
    const Expr *is_finer = IR(ir, AND, IR(ir, REGEX_SEARCH, text, ir_text(ir, STR("[.,][0-9]{6}0*[1-9]"))),
                              ir_is_known(ir, wall));
    return frame_check(vm, frame, wall, ir_only_if(ir, is_finer, text),
                       (Complaint){NULL, "the time {}, which is finer than a microsecond"});
}

static Reading read_by_format(Vm *vm, const Frame *frame, const Expr *text, Str format) {
    ParsedTime ignored;
    if (timeformat_parse(format, STR(""), PANDAS_FRACTION_DIGITS, &ignored) == TIME_BAD_FORMAT)
        refuse(vm->context, "reading times in the format \"%.*s\"", STR_ARGS(format));
    return (Reading){parsed_with(vm, frame, text, format), offset_in(vm->ir, text, format)};
}

static const Expr *read_shape(Vm *vm, const Frame *frame, const Expr *text, const Shape *shape) {
    Ir *ir = vm->ir;
    const Expr *walls[COUNT_OF(shape->formats)] = {0};
    for (size_t i = 0; i < shape->count; i++)
        walls[i] = parsed_with(vm, frame, text, str_of(shape->formats[i]));
    if (shape->may_be_year) {
        const Expr *leading = IR(ir, TO_INT, IR(ir, SUBSTRING, text, ir_int(ir, 0), ir_int(ir, 2)));
        walls[shape->count - 1] =
            ir_only_if(ir, IR(ir, GREATER, leading, ir_int(ir, 31)), walls[shape->count - 1]);
    }
    return shape_complete(vm, shape, ir_call(ir, OP_COALESCE, (Exprs){walls, shape->count}));
}

// Each text by itself, as with `format="mixed"`.
static Reading read_by_shapes(Vm *vm, const Frame *frame, const Expr *text, const Parsing *parsing) {
    Ir *ir = vm->ir;
    bool needs_iso = str_is(parsing->format, "ISO8601");
    Values shapes;
    const Expr *own = shapes_in_column(vm, frame, text, &shapes);
    Choices walls = {0};
    Choices offsets = {0};
    for (size_t i = 0; i < shapes.count; i++) {
        Shape shape;
        if (!shape_of_text(vm, text_of(shapes.items[i]), parsing->day_first && !needs_iso, &shape))
            break;
        if (!shape.count || (needs_iso && !shape.is_iso))
            continue;
        const Expr *key = ir_text(ir, text_of(shapes.items[i]));
        choices_add(vm, &walls, key, read_shape(vm, frame, text, &shape));
        if (shape.has_zone)
            choices_add(vm, &offsets, key, offset_in(ir, text, str_of(shape.formats[0])));
    }
    return (Reading){choices_pick(vm, walls, own, TYPE_TIMESTAMP),
                     offsets.count ? choices_pick(vm, offsets, own, TYPE_INT) : NULL};
}

// The format of the first text that is not missing; empty if pandas finds none.
static Str inferred_format(Vm *vm, const Frame *frame, const Expr *text, bool day_first) {
    Frame *first =
        frame_limit(vm, frame_filter(vm, time_rows(vm, frame, text), time_is_written(vm, text)), 0, 1);
    Value *sample = first ? time_resolve(vm, col_of(ir_question(vm->ir, first->rows, text))) : NULL;
    TimeText read = {0};
    if (sample && py_is_str(sample) && !time_read_text(vm, text_of(sample), day_first, &read))
        py_catch(vm, "ValueError");
    return str_of(read.format ? read.format : "");
}

// The zone that all the readings share.
static const char *common_zone(Vm *vm, const Frame *frame, Reading reading) {
    Ir *ir = vm->ir;
    const Frame *rows = time_rows(vm, frame, reading.wall);
    const Expr *naive = ir_int(ir, MICROS_PER_DAY);
    const Expr *offset =
        ir_only_if(ir, ir_is_known(ir, reading.wall), IR(ir, COALESCE, reading.offset, naive));
    const Expr *highest = REDUCE(vm, rows, MAX, offset);
    int64_t least = 0;
    int64_t most = 0;
    if (ask_int(vm, REDUCE(vm, rows, MIN, offset), &least) && ask_int(vm, highest, &most) && least != most)
        fail(vm->context, "ValueError",
             "Mixed timezones detected. Pass utc=True in to_datetime or tz='UTC' in DatetimeIndex to convert "
             "to a common timezone.");
    return least == MICROS_PER_DAY ? NULL : py_fixed_zone(vm, least);
}

static Col from_constant_text(Vm *vm, Col col, const Parsing *parsing) {
    Ir *ir = vm->ir;
    Str text = col.expr->constant.text;
    TimeText read;
    if (names_include("now today", text))
        return col_of_value(vm, py_call_method(vm, py_class(vm, &datetime_class), "now",
                                               parsing->to_utc ? VALUES(py_zone(vm, "UTC")) : NO_VALUES));
    if (time_is_nat_text(text) || !time_read_text(vm, text, parsing->day_first, &read)) {
        if (parsing->coerces)
            py_catch(vm, "ValueError");
        return col_computed(col, ir_missing(ir, TYPE_TIMESTAMP));
    }
    return time_from_wall(vm, NULL, (Col){col.label, NULL, {DT_DATETIME, .zone = read.zone}},
                          ir_timestamp(ir, read.wall));
}

static Col from_text(Vm *vm, const Frame *frame, Col col, const Parsing *parsing) {
    Ir *ir = vm->ir;
    const Expr *text = col.expr;
    if (text->kind == EXPR_CONSTANT && !text->constant.missing &&
        (!parsing->format.length || str_is(parsing->format, "mixed")))
        return from_constant_text(vm, col, parsing);
    Str format =
        parsing->format.length ? parsing->format : inferred_format(vm, frame, text, parsing->day_first);
    bool is_fixed = format.length && !names_include("mixed ISO8601", format);
    Reading reading =
        is_fixed ? read_by_format(vm, frame, text, format) : read_by_shapes(vm, frame, text, parsing);
    Col result = col_computed(col, reading.wall);
    if (reading.offset && !py_failed(vm)) {
        result.expr =
            stamp_plus(ir, reading.wall, IR(ir, NEGATE, IR(ir, COALESCE, reading.offset, ir_int(ir, 0))));
        result.dtype.zone = parsing->to_utc ? "UTC" : common_zone(vm, frame, reading);
    }
    if (parsing->coerces)
        return result;
    Complaint complaint = {
        "ValueError",
        is_fixed ? arena_printf(vm->heap, "time data \"{}\" doesn't match format \"%.*s\"", STR_ARGS(format))
                 : "Unknown datetime string format, unable to parse: {}",
        "errors=\"coerce\" makes such values missing, and format=\"mixed\" reads each by itself"};
    const Expr *is_unread = IR(ir, AND, IR(ir, IS_MISSING, reading.wall), time_is_written(vm, text));
    return col_with(result, frame_check(vm, frame, result.expr, ir_only_if(ir, is_unread, text), complaint));
}

static Col from_count(Vm *vm, const Frame *frame, Col col, const Parsing *parsing) {
    Ir *ir = vm->ir;
    Col span = time_count_units(vm, frame, col, parsing->unit);
    Value *origin = parsing->origin;
    if (origin && py_is_str(origin) && str_is(text_of(origin), "julian"))
        refuse(vm->context, "origin=\"julian\"");
    const Expr *micros = span.expr;
    if (origin && py_is_number(origin))
        micros =
            IR(ir, ADD, micros, time_count_units(vm, NULL, col_of_value(vm, origin), parsing->unit).expr);
    else if (origin && !(py_is_str(origin) && str_is(text_of(origin), "unix")))
        micros = IR(ir, ADD, micros, stamp_micros(ir, time_of_scalar(vm, origin).expr));
    const Expr *is_inside =
        IR(ir, AND, IR(ir, GREATER_EQUAL, micros, ir_int(ir, calendar_days(1, 1, 1) * MICROS_PER_DAY)),
           IR(ir, LESS, micros, ir_int(ir, calendar_days(10000, 1, 1) * MICROS_PER_DAY)));
    const Expr *time =
        frame_check(vm, frame, stamp_of_micros(ir, ir_only_if(ir, is_inside, micros)),
                    ir_only_if(ir, IR(ir, NOT, is_inside), col.expr),
                    (Complaint){NULL, "the time {}, which is outside the years 1 to 9999", "check the unit"});
    return (Col){col.label, time, {DT_DATETIME, .unit = span.dtype.unit}};
}

static Col from_any(Vm *vm, const Frame *frame, Col col, Parsing parsing) {
    Ir *ir = vm->ir;
    col = object_unwrap(vm, col_plain(col));
    unsigned readable = 1U << TAG_STR | 1U << TAG_DATETIME | 1U << TAG_DATE;
    if (col.dtype.kind == DT_OBJECT && !(col.dtype.tags & ~readable) && !parsing.format.length) {
        col = object_text(vm, frame, col);
        parsing.format = STR("mixed");
    }
    if (dtype_is_number(col.dtype) && parsing.format.length)
        col = col_computed(col, IR(ir, TO_TEXT, ir_cast(ir, col.expr, TYPE_INT)));
    if (col.dtype.kind == DT_DATETIME)
        return col;
    if (col.dtype.kind == DT_DATE || col.expr->type == TYPE_NULL)
        return (Col){col.label, ir_cast(ir, col.expr, TYPE_TIMESTAMP), {DT_DATETIME, .unit = "s"}};
    if (dtype_is_number(col.dtype))
        return from_count(vm, frame, col, &parsing);
    if (col.dtype.kind == DT_STR)
        return from_text(vm, frame, col, &parsing);
    if (col.dtype.kind == DT_OBJECT || col.dtype.kind == DT_RAW)
        refuse(vm->context, "converting values of mixed or other kinds to datetimes");
    else
        fail(vm->context, "TypeError", "dtype %s cannot be converted to datetime64",
             dtype_name(vm, col.dtype));
    return col_failed(vm);
}

Col time_to_datetime(Vm *vm, const Frame *frame, Col col) {
    return from_any(vm, frame, col,
                    (Parsing){.format = col_plain(col).dtype.kind == DT_STR ? STR("mixed") : STR("")});
}

Col time_of_scalar(Vm *vm, Value *value) {
    Col col = col_of_value(vm, value);
    return time_to_datetime(vm, NULL, col.dtype.kind == DT_STR ? time_known(vm, col) : col);
}

static Parsing parsing_of(const Call *call) {
    return (Parsing){arg(call, "format") ? arg_str(call, "format") : STR(""),
                     arg(call, "unit") ? arg_str(call, "unit") : STR(""),
                     arg(call, "origin"),
                     arg_is(call, "errors", "coerce"),
                     arg_bool(call, "dayfirst"),
                     arg_bool(call, "utc")};
}

static Col convert(Vm *vm, const Frame *frame, Col col, const void *user) {
    Parsing parsing = parsing_of(user);
    col.dtype.gaps_are_none = false;
    col = from_any(vm, frame, col, parsing);
    col.dtype.zone = parsing.to_utc ? "UTC" : col.dtype.zone;
    return col;
}

// The column that is named for a part, in either case and perhaps in the plural. It has no expression if
// there is none.
static Col find_part(Vm *vm, const Frame *frame, const char *name, size_t *found) {
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = col_plain(frame->columns.items[i]);
        const char *label = py_is_str(col_label(vm, col)) ? text_of(col.label).bytes : "";
        if (strcasecmp(label, name) != 0 && strcasecmp(label, arena_printf(vm->heap, "%ss", name)) != 0)
            continue;
        ++*found;
        return col.dtype.kind == DT_STR ? col_of(IR(vm->ir, TO_INT, col.expr)) : col;
    }
    return (Col){0};
}

static Value *assemble(Vm *vm, const Call *call, const Frame *frame) {
    static const char *const clock[] = {"hour", "minute", "second", "ms", "us"};
    Ir *ir = vm->ir;
    size_t found = 0;
    Col year = find_part(vm, frame, "year", &found);
    Col month = find_part(vm, frame, "month", &found);
    Col day = find_part(vm, frame, "day", &found);
    if (found < 3)
        return py_raise(vm, "ValueError",
                        "to assemble mappings requires at least that [year, month, day] be specified");
    const Expr *time = IR(ir, MAKE_DATE, ir_cast(ir, year.expr, TYPE_INT), ir_cast(ir, month.expr, TYPE_INT),
                          ir_cast(ir, day.expr, TYPE_INT));
    const Expr *number =
        IR(ir, ADD, int_times(ir, IR(ir, ADD, int_times(ir, year.expr, 100), month.expr), 100), day.expr);
    if (!arg_is(call, "errors", "coerce"))
        time = frame_check(vm, frame, time, ir_only_if(ir, IR(ir, IS_MISSING, time), number),
                           (Complaint){"ValueError", "cannot assemble the datetimes: {} is no date"});
    for (size_t i = 0; i < COUNT_OF(clock); i++) {
        Col part = find_part(vm, frame, clock[i], &found);
        time =
            part.expr ? stamp_plus(ir, time, time_count_units(vm, frame, part, str_of(clock[i])).expr) : time;
    }
    if (found < frame->columns.count)
        return py_raise(vm, "ValueError", "extra keys have been passed to the datetime assemblage");
    return frame_result(
        vm, frame_series(vm, frame,
                         (Col){NULL, time, {DT_DATETIME, .zone = arg_bool(call, "utc") ? "UTC" : NULL}}));
}

static Value *to_datetime(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "arg");
    if (py_is_dict(value))
        value = py_call(vm, py_class(vm, &frame_class), VALUES(value));
    if (!value)
        return NULL;
    if (arg(call, "format") && arg(call, "unit"))
        return py_raise(vm, "ValueError", "cannot specify both format and unit");
    return is_dataframe(value) ? assemble(vm, call, as_frame(value))
                               : time_convert_argument(vm, call, value, convert);
}

const Method datetime_functions[] = {
    {"to_datetime",
     "arg: lazy, errors: raise|coerce = 'raise', dayfirst: bool = False, yearfirst: refused = False, "
     "utc: bool = False, format: str = None, exact: refused = True, unit: str = None, origin = None, "
     "cache: ignored = True, infer_datetime_format: ignored = None",
     to_datetime},
    {0},
};

// Text with no zone is on the clock of the times that it meets.
static Col text_as_time(Vm *vm, const Frame *frame, Col text, Dtype like) {
    if (like.kind == DT_TIMEDELTA)
        return time_to_timedelta(vm, frame, text);
    if (like.kind == DT_PERIOD)
        return time_to_period(vm, frame, text, str_of(like.unit));
    Col time = time_to_datetime(vm, frame, text);
    time.dtype.unit = like.unit;
    return time.dtype.zone ? time : time_from_wall(vm, frame, (Col){text.label, NULL, like}, time.expr);
}

Col time_coerce(Vm *vm, Col col, Dtype like) {
    if (col.dtype.kind != DT_STR || like.kind == DT_DATE || py_failed(vm))
        return col;
    if (col.expr->kind == EXPR_DATA)
        return text_as_time(vm, frame_literal(vm, (size_t)col.expr->rel->count), col, like);
    if (col.expr->varies) {
        refuse(vm->context, "a column of text where %s is expected", dtype_name(vm, like));
        context_hint(vm->context, "convert it first, with pd.to_datetime or pd.to_timedelta");
        return col;
    }
    Col time = text_as_time(vm, NULL, time_known(vm, col), like);
    return py_catch(vm, "ValueError") ? col : time;
}

bool time_partial_range(Vm *vm, Str text, Dtype like, const Expr **first, const Expr **past) {
    TimeText read;
    if (like.kind != DT_DATETIME && like.kind != DT_PERIOD)
        return false;
    if (!time_read_text(vm, text, false, &read)) {
        py_catch(vm, "ValueError");
        return false;
    }
    Col period = period_holding(vm, NULL, ir_timestamp(vm->ir, read.wall), read.resolution);
    int64_t bounds[2] = {read.wall};
    if (!time_resolve_micros(vm, period_shift(vm, period, ir_int(vm->ir, 1)), &bounds[1]))
        return false;
    const Expr **results[] = {first, past};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        Col clock = {.dtype = {DT_DATETIME, .zone = read.zone ? read.zone : like.zone}};
        Localizing how = {ir_bool(vm->ir, true), SKIPPED_GOES_FORWARD};
        *results[i] = time_localize(vm, NULL, clock, ir_timestamp(vm->ir, bounds[i]), how).expr;
    }
    if (like.kind == DT_DATETIME)
        return read.resolution.micros == 0 || read.resolution.micros >= MICROS_PER_SECOND;
    // A period that is no shorter than the text's own is a single label.
    Frequency own = period_frequency_of(vm, like);
    return read.resolution.months > own.months || (own.micros && read.resolution.micros > own.micros);
}

const Expr *time_is_finer(Vm *vm, Col col, Str text) {
    Ir *ir = vm->ir;
    TimeText read;
    if (col.dtype.kind != DT_DATETIME || !time_read_text(vm, text, false, &read) || !read.resolution.micros)
        return NULL;
    return IR(ir, NOT,
              int_is(ir, int_modulo(ir, stamp_micros(ir, time_wall(vm, col)), read.resolution.micros), 0));
}
