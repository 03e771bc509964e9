// Conversions that the script asks for: `astype` and `to_numeric`.
#include "compiler/pandas/apply/apply.h"
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/core/trace.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/time.h"
#include "compiler/python/slots.h"

// One conversion of one column.
typedef struct Cast {
    Vm *vm;
    const Frame *frame;
    Col col;
    Dtype to;
} Cast;

static const Expr *cannot_cast(Cast cast) {
    Vm *vm = cast.vm;
    const char *from = dtype_name(vm, cast.col.dtype);
    if (dtype_is_time(cast.col.dtype))
        fail(vm->context, "TypeError", "Cannot cast %s to dtype %s", from, dtype_name(vm, cast.to));
    else
        refuse(vm->context, "converting these %s values to %s", from, dtype_name(vm, cast.to));
    return col_failed(vm).expr;
}

// `value`, which raises if `is_bad` in any row.
static const Expr *unless(Cast cast, const Expr *value, const Expr *is_bad, Complaint complaint) {
    Ir *ir = cast.vm->ir;
    bool shows_cell = strstr(complaint.message, "{}") != NULL;
    const Expr *offender = ir_only_if(ir, is_bad, shows_cell ? cast.col.expr : ir_bool(ir, true));
    return frame_check(cast.vm, cast.frame, value, offender, complaint);
}

static const Expr *none_missing(Cast cast, const Expr *value) {
    bool is_float = dtype_is_number(cast.col.dtype) && !cast.col.dtype.masked && cast.frame;
    Complaint complaint = {is_float ? "pandas.errors.IntCastingNaNError" : "ValueError",
                           "Cannot convert non-finite values (NA or inf) to integer",
                           "fill or drop the missing values first, or use astype('Int64')"};
    if (cast.col.expr->type == TYPE_BOOL && !cast.col.dtype.masked)
        complaint.exception = "TypeError";
    bool sees_infinity = cast.col.dtype.kind == DT_FLOAT;
    return unless(cast, value, IR(cast.vm->ir, IS_MISSING, sees_infinity ? value : cast.col.expr), complaint);
}

// True for the parts of a time that every integer dtype holds.
static bool is_small_field(const Expr *value) {
    return expr_is_call(value, OP_MONTH) || expr_is_call(value, OP_DAY) || expr_is_call(value, OP_HOUR) ||
           expr_is_call(value, OP_MINUTE) || expr_is_call(value, OP_WEEKDAY);
}

// NumPy wraps an integer that is too wide, and the nullable dtypes raise.
static const Expr *narrowed(Cast cast, const Expr *value) {
    Ir *ir = cast.vm->ir;
    Dtype from = cast.col.dtype;
    bool is_kept = from.kind == DT_BOOL || (!cast.to.bits && !cast.to.is_unsigned);
    if (is_kept || is_small_field(cast.col.expr))
        return value;
    if (!cast.to.bits)
        return unless(cast, value, IR(ir, LESS, value, ir_int(ir, 0)),
                      (Complaint){"OverflowError", "{} as a uint64 does not fit 64 signed bits"});
    int64_t span = INT64_C(1) << cast.to.bits;
    const Expr *least = ir_int(ir, cast.to.is_unsigned ? 0 : -span / 2);
    const Expr *offset = IR(ir, SUBTRACT, IR(ir, BIT_AND, value, ir_int(ir, span - 1)), least);
    const Expr *wrapped = IR(ir, ADD, IR(ir, BIT_AND, offset, ir_int(ir, span - 1)), least);
    if (!cast.to.masked && from.kind != DT_STR)
        return wrapped;
    Complaint complaint = {cast.to.masked ? "TypeError" : "OverflowError",
                           "{} is out of bounds for the integer dtype"};
    return unless(cast, value, IR(ir, NOT_EQUAL, value, wrapped), complaint);
}

static const Expr *failed_to_read(Ir *ir, const Expr *source, const Expr *result) {
    return IR(ir, AND, ir_is_known(ir, source), IR(ir, IS_MISSING, result));
}

static const Expr *to_integer(Cast cast) {
    Ir *ir = cast.vm->ir;
    const Expr *source = cast.col.expr;
    DtypeKind kind = cast.col.dtype.kind;
    if (dtype_is_time(cast.col.dtype) && kind != DT_DATE && !cast.to.bits) {
        const Expr *count = time_as_integer(cast.vm, cast.col).expr;
        return cast.to.masked ? count : IR(ir, COALESCE, count, ir_int(ir, INT64_MIN));
    }
    if (!dtype_is_numeric(cast.col.dtype) && kind != DT_STR && source->type != TYPE_BOOL &&
        source->type != TYPE_NULL)
        return cannot_cast(cast);
    const Expr *whole = ir_cast(ir, source, TYPE_INT);
    const Expr *value = narrowed(cast, whole);
    if (kind == DT_STR)
        value = unless(cast, value, failed_to_read(ir, source, whole),
                       (Complaint){"ValueError", "invalid literal for int() with base 10: '{}'",
                                   "pd.to_numeric(..., errors='coerce') makes such values missing"});
    if (!cast.to.masked)
        return none_missing(cast, value);
    if (kind != DT_FLOAT)
        return value;
    return unless(
        cast, value, IR(ir, NOT, IR(ir, SAME, whole, source)),
        (Complaint){"TypeError", "cannot safely cast non-equivalent float64 to int64: {}", "round it first"});
}

static const Expr *stripped(Ir *ir, const Expr *text) {
    const Expr *blanks = ir_text(ir, STR(ASCII_BLANKS));
    return IR(ir, STRIP_LEFT, IR(ir, STRIP_RIGHT, text, blanks), blanks);
}

static const Expr *to_float(Cast cast) {
    Ir *ir = cast.vm->ir;
    const Expr *source = cast.col.expr;
    bool is_text = cast.col.dtype.kind == DT_STR;
    if (!dtype_is_numeric(cast.col.dtype) && !is_text && source->type != TYPE_BOOL &&
        source->type != TYPE_NULL)
        return cannot_cast(cast);
    const Expr *real = ir_cast(ir, source, TYPE_FLOAT);
    const Expr *value = cast.to.bits ? IR(ir, TO_FLOAT32, real) : real;
    if (!is_text)
        return value;
    const Expr *spells_nan = IR(ir, IN, IR(ir, LOWER, stripped(ir, source)), ir_text(ir, STR("nan")),
                                ir_text(ir, STR("-nan")), ir_text(ir, STR("+nan")));
    return unless(cast, value, IR(ir, AND, failed_to_read(ir, source, real), IR(ir, NOT, spells_nan)),
                  (Complaint){"ValueError", "could not convert string to float: '{}'",
                              "pd.to_numeric(..., errors='coerce') makes such values missing"});
}

static const Expr *to_boolean(Cast cast) {
    Ir *ir = cast.vm->ir;
    const Expr *source = cast.col.expr;
    const Expr *truth = col_as_condition(cast.vm, cast.col);
    if (!cast.to.masked && cast.col.dtype.masked)
        return unless(cast, truth, IR(ir, IS_MISSING, source),
                      (Complaint){"ValueError", "cannot convert float NaN to bool"});
    if (!cast.to.masked)
        return truth;
    if (source->type == TYPE_BOOL || source->type == TYPE_NULL)
        return ir_cast(ir, source, TYPE_BOOL);
    const Expr *is_bad = ir_is_known(ir, source);
    if (dtype_is_number(cast.col.dtype))
        is_bad = cast.col.dtype.masked ? ir_bool(ir, false)
                                       : IR(ir, NOT, IR(ir, IN, source, ir_int(ir, 0), ir_int(ir, 1)));
    return unless(cast, ir_only_if(ir, ir_is_known(ir, source), truth), is_bad,
                  (Complaint){"TypeError", "Need to pass bool-like values"});
}

// 0 if pandas has no such resolution. Nanoseconds are held as microseconds.
static int64_t micros_in_unit(const char *unit) {
    if (!unit || strcmp(unit, "ns") == 0)
        return 1;
    if (strcmp(unit, "ms") == 0)
        return 1000;
    return strcmp(unit, "s") == 0 ? 1000000 : 0;
}

static const Expr *to_time(Cast cast) {
    Vm *vm = cast.vm;
    Ir *ir = vm->ir;
    int64_t step = micros_in_unit(cast.to.unit);
    bool is_moment = cast.to.kind == DT_DATETIME;
    if (!step) {
        bool is_array = cast.frame && cast.frame->base.cls == &array_class;
        if (is_array && is_moment && time_unit_is_calendar(cast.to.unit) && !dtype_is_number(cast.col.dtype))
            return time_to_period(vm, cast.frame, col_of(time_to_datetime(vm, cast.frame, cast.col).expr),
                                  str_of(cast.to.unit))
                .expr;
        if (is_array)
            return cannot_cast((Cast){vm, NULL, {.dtype = {DT_OBJECT}}, cast.to});
        fail(vm->context, is_moment ? "TypeError" : "ValueError",
             "Cannot cast to %s. Supported resolutions are 's', 'ms', 'us', 'ns'", dtype_name(vm, cast.to));
        return col_failed(vm).expr;
    }
    if (dtype_is_number(cast.col.dtype)) {
        const Expr *count = ir_cast(ir, cast.col.expr, TYPE_INT);
        bool is_nanos = cast.to.unit && strcmp(cast.to.unit, "ns") == 0;
        const Expr *micros = is_nanos ? IR(ir, FLOOR_DIVIDE, count, ir_int(ir, 1000))
                                      : IR(ir, MULTIPLY, count, ir_int(ir, step));
        if (is_nanos)
            micros = unless(cast, micros,
                            IR(ir, NOT_EQUAL, IR(ir, MODULO, count, ir_int(ir, 1000)), ir_int(ir, 0)),
                            (Complaint){NULL, "a time of {} nanoseconds, which is finer than a microsecond"});
        return is_moment ? IR(ir, FROM_MICROS, micros) : micros;
    }
    Col time = (is_moment ? time_to_datetime : time_to_timedelta)(vm, cast.frame, cast.col);
    if (!time.dtype.zone != !cast.to.zone) {
        if (cast.col.dtype.kind == DT_STR)
            refuse(vm->context, "astype from text to or from a time zone");
        fail(vm->context, "TypeError",
             "Cannot use .astype to convert between timezone-aware and timezone-naive dtypes");
        context_hint(vm->context, "use .dt.tz_localize");
    }
    if (step == 1)
        return time.expr;
    const Expr *micros = is_moment ? IR(ir, TO_MICROS, time.expr) : time.expr;
    micros = IR(ir, SUBTRACT, micros, IR(ir, MODULO, micros, ir_int(ir, step)));
    return is_moment ? IR(ir, FROM_MICROS, micros) : micros;
}

// The numbers and booleans of a column of mixed kinds, and its text, as one column of text.
static Col mixed_as_text(Vm *vm, const Frame *frame, Col col, bool truncates) {
    Ir *ir = vm->ir;
    const Expr *booleans = ir_cast(ir, object_cells(vm, col, TAG_BOOL).expr, TYPE_INT);
    const Expr *floats =
        truncates ? IR(ir, TO_INT, object_cells(vm, col, TAG_FLOAT).expr) : ir_missing(ir, TYPE_INT);
    const Expr *numbers = IR(ir, TO_TEXT, IR(ir, COALESCE, booleans, floats));
    return col_computed(col, IR(ir, COALESCE, numbers, object_text(vm, frame, col).expr));
}

// A categorical column on its way to text, which depends on whether any value is missing.
static Col as_laid_out(Vm *vm, const Frame *frame, Col col) {
    Values categories = col.dtype.categories->values;
    if (categories.count == 0 || categories.items[0]->cls != &interval_class)
        return col_may_gain_missing(vm, frame->rows, col_plain(col));
    Value *str = py_class(vm, &str_class);
    Values widened = {0};
    for (size_t i = 0; i < categories.count; i++)
        PUSH(vm->heap, widened, py_call(vm, str, VALUES(category_beside_nan(vm, categories.items[i]))));
    if (py_failed(vm) || labels_equal(vm, py_call(vm, str, VALUES(categories.items[0])), widened.items[0]))
        return col;
    bool has_gap = false;
    ask_bool(vm, frame_any(vm, &(Frame){.rows = frame->rows}, IR(vm->ir, IS_MISSING, col.expr)), &has_gap);
    return has_gap ? col_labelled(col_translate(vm, col, categories, widened), col.label) : col;
}

Col col_cast(Vm *vm, const Frame *frame, Col col, Dtype dtype) {
    if (dtype.kind == DT_CATEGORY)
        return col_categorize(vm, frame, col, dtype.categories);
    if (dtype.kind == DT_STR && col.dtype.kind == DT_CATEGORY && frame)
        col = as_laid_out(vm, frame, col);
    Cast cast = {vm, frame, object_unwrap(vm, col_plain(col)), dtype};
    if (cast.col.dtype.kind == DT_OBJECT && dtype_is_number(dtype))
        cast.col = mixed_as_text(vm, frame, cast.col, dtype.kind == DT_INT);
    switch (dtype.kind) {
    case DT_INT:
        return (Col){col.label, to_integer(cast), dtype};
    case DT_FLOAT:
        return (Col){col.label, to_float(cast), dtype};
    case DT_BOOL:
        return (Col){col.label, to_boolean(cast), dtype};
    case DT_STR:
        return (Col){col.label, col_text(vm, frame, cast.col).expr, dtype};
    case DT_DATETIME:
    case DT_TIMEDELTA:
        return (Col){col.label, to_time(cast), dtype};
    case DT_PERIOD:
        return col_labelled(time_to_period(vm, frame, cast.col, str_of(dtype.unit)), col.label);
    case DT_CATEGORY:
    case DT_RAW:
    case DT_DATE:
    case DT_OBJECT:
        break;
    }
    bool is_object = cast.col.dtype.kind == DT_RAW || cast.col.dtype.kind == DT_DATE;
    return is_object ? cast.col : object_wrap(vm, col_settle(vm, cast.col));
}

// Converts at once, so that an error in the data can leave the column as it is.
static Col try_cast(Vm *vm, const Frame *frame, Col col, Dtype dtype) {
    Col converted = col_cast(vm, frame, col, dtype);
    int64_t known = 0;
    ask_int(vm, REDUCE(vm, frame, COUNT, converted.expr), &known);
    return py_catch(vm, "ValueError") || py_catch(vm, "TypeError") ? col : converted;
}

static Col astype_column(Vm *vm, const Frame *frame, Col col, const void *user) {
    const Call *call = user;
    Value *spec = arg_or_none(call, "dtype");
    if (is_series(spec))
        spec = py_call_method(vm, spec, "to_dict", NO_VALUES);
    if (spec && py_is_dict(spec))
        spec = dict_get(vm, spec, col_label(vm, col));
    Dtype dtype;
    if (!spec || !dtype_parse(vm, spec, &dtype))
        return col;
    bool forgives = arg(call, "errors") && arg_is(call, "errors", "ignore");
    return (forgives ? try_cast : col_cast)(vm, frame, col, dtype);
}

static Value *astype(Vm *vm, const Call *call) {
    Value *specs = arg_or_none(call, "dtype");
    Value *label = NULL;
    Value *spec = NULL;
    for (size_t cursor = 0; py_is_dict(specs) && dict_next(specs, &cursor, &label, &spec);) {
        if (cols_find(vm, self_frame(call)->columns, label) < 0)
            return none_if(vm, frame_no_such_column(vm, self_frame(call), label));
    }
    return frame_map_method(vm, call, astype_column);
}

// Text is read as integers if it all is, which is a question.
static Col text_to_numeric(Vm *vm, const Frame *frame, Col col, bool coerce) {
    Ir *ir = vm->ir;
    const Expr *has_underscore =
        IR(ir, GREATER_EQUAL, IR(ir, FIND, col.expr, ir_text(ir, STR("_"))), ir_int(ir, 0));
    const Expr *text = ir_only_if(ir, IR(ir, NOT, has_underscore), col.expr);
    const Expr *whole = IR(ir, TO_INT, text);
    const Expr *real = IR(ir, TO_FLOAT, text);
    const Expr *is_real = col.dtype.masked ? failed_to_read(ir, real, whole) : IR(ir, IS_MISSING, whole);
    const Frame *rows = frame ? frame : col.expr->varies ? trace_frame(vm) : NULL;
    bool has_reals = true;
    ask_bool(vm, rows ? frame_any(vm, &(Frame){.rows = rows->rows}, is_real) : is_real, &has_reals);
    Col number = col_computed(col, has_reals ? real : whole);
    number.dtype.masked = col.dtype.masked;
    if (coerce)
        return number;
    const Expr *is_bad =
        IR(ir, AND, IR(ir, NOT_EQUAL, col.expr, ir_text(ir, STR(""))), IR(ir, IS_MISSING, real));
    Complaint complaint = {"ValueError", "Unable to parse string \"{}\"",
                           "errors='coerce' makes such values missing"};
    return col_with(number, unless((Cast){vm, frame, col}, number.expr, is_bad, complaint));
}

// `pd.to_numeric`. With `coerce`, what is no number becomes missing.
static Col col_to_numeric(Vm *vm, const Frame *frame, Col col, bool coerce) {
    col = object_unwrap(vm, col_plain(col));
    if (col.dtype.kind == DT_OBJECT)
        col = mixed_as_text(vm, frame, col, false);
    if (col.dtype.kind == DT_STR)
        return text_to_numeric(vm, frame, col, coerce);
    if (dtype_is_numeric(col.dtype))
        return col;
    return col_cast(vm, frame, col, (Dtype){dtype_is_time(col.dtype) ? DT_INT : DT_FLOAT});
}

// The narrowest dtype of that family that holds every value.
static Col downcast(Vm *vm, const Frame *frame, Col col, Str family) {
    Ir *ir = vm->ir;
    if (!dtype_is_number(col.dtype))
        return col;
    bool loses = false;
    if (str_is(family, "float")) {
        const Expr *error = IR(ir, ABS, IR(ir, SUBTRACT, IR(ir, TO_FLOAT32, col.expr), col.expr));
        ask_bool(vm, frame_any(vm, frame, IR(ir, GREATER, error, ir_float(ir, 5e-4))), &loses);
        return loses ? col : col_cast(vm, frame, col, (Dtype){DT_FLOAT, 32, .masked = col.dtype.masked});
    }
    const Expr *whole = ir_cast(ir, col.expr, TYPE_INT);
    const Expr *is_whole =
        col.dtype.masked ? IR(ir, SAME, whole, col.expr) : ir_is_true(ir, IR(ir, EQUAL, whole, col.expr));
    const Expr *lowest = REDUCE(vm, frame, MIN, whole);
    const Expr *highest = REDUCE(vm, frame, MAX, whole);
    int64_t low = 0;
    int64_t high = 0;
    Dtype dtype = {DT_INT, .is_unsigned = str_is(family, "unsigned"), .masked = col.dtype.masked};
    if (!ask_bool(vm, frame_any(vm, frame, IR(ir, NOT, is_whole)), &loses) || loses ||
        !ask_int(vm, lowest, &low) || !ask_int(vm, highest, &high) || (dtype.is_unsigned && low < 0))
        return col;
    for (uint8_t bits = 32; bits >= 8; bits /= 2) {
        int64_t past = INT64_C(1) << (dtype.is_unsigned ? bits : bits - 1);
        if (low >= -past && high < past)
            dtype.bits = bits;
    }
    return (Col){col.label, whole, dtype};
}

// The dtype that pandas finds for a column that it held as objects, which only its present gaps decide.
static Col without_objects(Vm *vm, const Frame *frame, Col col) {
    if (col.dtype.kind != DT_BOOL && !col.dtype.gaps_are_none)
        return col;
    if (col.dtype.kind == DT_BOOL && col.expr->nullable)
        return col;
    col.dtype.doubt = NULL;
    return col_may_gain_missing(vm, frame->rows, col_reinferred(col));
}

static Col to_numeric_column(Vm *vm, const Frame *frame, Col col, const void *user) {
    const Call *call = user;
    Col number = col_to_numeric(vm, frame, without_objects(vm, frame, col), arg_is(call, "errors", "coerce"));
    if (arg_is(call, "errors", "ignore")) {
        int64_t known = 0;
        ask_int(vm, REDUCE(vm, frame, COUNT, number.expr), &known);
        if (py_catch(vm, "ValueError"))
            return col;
    }
    return arg(call, "downcast") ? downcast(vm, frame, number, arg_str(call, "downcast")) : number;
}

static Value *to_numeric(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "arg");
    if (value_is_scalar(value)) {
        if (arg(call, "downcast") || arg_is(call, "errors", "ignore"))
            return py_refuse(vm, "to_numeric of a single value with downcast or errors='ignore'");
        Col number = col_to_numeric(vm, NULL, col_of_value(vm, value), arg_is(call, "errors", "coerce"));
        return py_is_number(value) ? value : scalar_new(vm, number);
    }
    if (as_frame(value) && frame_is_table(as_frame(value)))
        return py_raise(vm, "TypeError", "arg must be a list, tuple, 1-d array, or Series");
    return frame_result(vm, frame_map(vm, vector_of(vm, value), to_numeric_column, call));
}

static Col inferred(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)user;
    if (col.dtype.kind != DT_OBJECT)
        return without_objects(vm, frame, col);
    bool has_booleans = col.dtype.tags & 1U << TAG_BOOL;
    Col plain = has_booleans ? object_unwrap(vm, col) : object_as_number(vm, col);
    return col_may_gain_missing(vm, frame->rows, plain);
}

static Value *infer_objects(Vm *vm, const Call *call) {
    return frame_map_method(vm, call, inferred);
}

static const Expr *has_fractions(Vm *vm, const Frame *frame, Col col) {
    Ir *ir = vm->ir;
    return frame_any(vm, frame, IR(ir, NOT, IR(ir, SAME, IR(ir, TO_INT, col.expr), col.expr)));
}

static Col made_nullable(Vm *vm, const Frame *frame, Col col, const void *user) {
    col = inferred(vm, frame, col, user);
    bool is_fractional = true;
    if (col.dtype.kind == DT_FLOAT && ask_bool(vm, has_fractions(vm, frame, col), &is_fractional) &&
        !is_fractional)
        col = col_of(IR(vm->ir, TO_INT, col.expr));
    if (col.expr->type == TYPE_BOOL && col.dtype.kind == DT_RAW)
        col.dtype.kind = DT_BOOL;
    col.dtype.masked = dtype_is_numeric(col.dtype) || col.dtype.kind == DT_STR;
    col.dtype.doubt = NULL;
    col.dtype.gaps_are_none = false;
    return col;
}

static Value *convert_dtypes(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    // Making every question first lets them share a statement.
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (frame->columns.items[i].dtype.kind == DT_FLOAT)
            has_fractions(vm, frame, frame->columns.items[i]);
    }
    return frame_map_method(vm, call, made_nullable);
}

const Method cast_methods[] = {
    {"astype", "dtype, copy: ignored = None, errors: raise|ignore = 'raise'", astype, ON_BOTH | PER_GROUP},
    {"astype", "dtype, copy: ignored = True", astype, ON_INDEX | ON_ARRAY | PER_GROUP},
    {"infer_objects", "copy: ignored = None", infer_objects, ON_BOTH | ON_INDEX | PER_GROUP},
    {"convert_dtypes", "", convert_dtypes, ON_BOTH},
    {0},
};

const Method cast_functions[] = {
    {"to_numeric",
     "arg: lazy, errors: raise|coerce|ignore = 'raise', downcast: integer|signed|unsigned|float = None",
     to_numeric},
    {0},
};
