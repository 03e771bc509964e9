// Options: `pd.set_option` and its kin, `pd.options`, and `np.set_printoptions`.
#include "compiler/pandas/io/options.h"

#include "compiler/base/number.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef enum OptionKind {
    OPTION_COUNT,
    OPTION_LIMIT, // a count, or None
    OPTION_FLAG,
    OPTION_FUNCTION, // or None
    OPTION_SIDE,     // "left" or "right"
    OPTION_FREE,     // anything
    OPTION_FIXED,    // a flag that must keep its default
} OptionKind;

typedef struct Option {
    const char *name;
    OptionKind kind;
    const char *initial; // a number, True, False, None or text
} Option;

static const Option options[] = {
    {"display.max_rows", OPTION_LIMIT, "60"},
    {"display.min_rows", OPTION_LIMIT, "10"},
    {"display.max_columns", OPTION_LIMIT, "0"},
    {"display.max_colwidth", OPTION_LIMIT, "50"},
    {"display.max_seq_items", OPTION_LIMIT, "100"},
    {"display.max_categories", OPTION_COUNT, "8"},
    {"display.max_info_columns", OPTION_COUNT, "100"},
    {"display.max_info_rows", OPTION_COUNT, "1690785"},
    {"display.width", OPTION_LIMIT, "80"},
    {"display.precision", OPTION_COUNT, "6"},
    {"display.float_format", OPTION_FUNCTION, "None"},
    {"display.expand_frame_repr", OPTION_FLAG, "True"},
    {"display.multi_sparse", OPTION_FLAG, "True"},
    {"display.colheader_justify", OPTION_SIDE, "right"},
    {"display.show_dimensions", OPTION_FREE, "truncate"},
    {"display.memory_usage", OPTION_FREE, "True"},
    {"display.date_dayfirst", OPTION_FIXED, "False"},
    {"display.date_yearfirst", OPTION_FIXED, "False"},
    {"display.unicode.east_asian_width", OPTION_FIXED, "False"},
    {"future.infer_string", OPTION_FIXED, "True"},
    {"mode.use_inf_as_na", OPTION_FIXED, "False"},
    // These change nothing that a script can see.
    {"display.encoding", OPTION_FREE, "utf-8"},
    {"display.notebook_repr_html", OPTION_FREE, "True"},
    {"display.html.table_schema", OPTION_FREE, "False"},
    {"display.html.use_mathjax", OPTION_FREE, "True"},
    {"display.unicode.ambiguous_as_wide", OPTION_FREE, "False"},
    {"compute.use_bottleneck", OPTION_FREE, "True"},
    {"compute.use_numexpr", OPTION_FREE, "True"},
    {"future.no_silent_downcasting", OPTION_FREE, "False"},
    {"mode.chained_assignment", OPTION_FREE, "warn"},
    {"mode.copy_on_write", OPTION_FREE, "True"},
    {"mode.performance_warnings", OPTION_FREE, "True"},
    {"plotting.backend", OPTION_FREE, "matplotlib"},
    // NumPy's come last, and pandas' functions do not see them.
    {"numpy.precision", OPTION_COUNT, "8"},
    {"numpy.threshold", OPTION_COUNT, "1000"},
    {"numpy.edgeitems", OPTION_COUNT, "3"},
    {"numpy.linewidth", OPTION_COUNT, "75"},
    {"numpy.suppress", OPTION_FLAG, "False"},
};

enum {
    NUMPY_OPTIONS = 5,
    PANDAS_OPTIONS = COUNT_OF(options) - NUMPY_OPTIONS,
};

// A value for each option; NULL while it has its default.
static Value **settings(Vm *vm) {
    return (Value **)vm_state(vm, options, COUNT_OF(options) * sizeof(Value *));
}

static Value *initial_value(Vm *vm, const Option *option) {
    Str text = str_of(option->initial);
    int64_t number = 0;
    if (number_parse_int(text, &number))
        return py_int(vm, number);
    if (names_include("True False", text))
        return py_bool(vm, str_is(text, "True"));
    return str_is(text, "None") ? vm->none : py_str(vm, text);
}

static Value *current_value(Vm *vm, const Option *option) {
    Value *value = settings(vm)[option - options];
    return value ? value : initial_value(vm, option);
}

static const Option *option_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (strcasecmp(options[i].name, name) == 0)
            return &options[i];
    }
    return NULL;
}

Value *option_get(Vm *vm, const char *name) {
    Value *value = current_value(vm, option_named(name));
    return py_is_none(value) ? NULL : value;
}

int64_t option_int(Vm *vm, const char *name) {
    const Value *value = option_get(vm, name);
    return value ? int_of(value) : 0;
}

size_t terminal_columns(Vm *vm) {
    const char *given = os_getenv(vm, "COLUMNS");
    int64_t number = 0;
    if (given && number_parse_int(str_of(given), &number) && number > 0)
        return (size_t)number;
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

// The one option whose name holds the pattern.
static const Option *option_matching(Vm *vm, Value *pattern) {
    Str text;
    if (!py_to_text(vm, pattern, &text))
        return NULL;
    const Option *found = option_named(text.bytes);
    if (found && found < options + PANDAS_OPTIONS)
        return found;
    found = NULL;
    Suggestion suggestion = {text};
    // The pattern is a regular expression, and "max.rows" is a common spelling.
    for (size_t i = 0; i < PANDAS_OPTIONS; i++) {
        Str name = str_of(options[i].name);
        suggestion_offer(&suggestion, name);
        for (size_t start = 0; start + text.length <= name.length; start++) {
            size_t same = 0;
            while (same < text.length &&
                   (text.bytes[same] == '.' || text.bytes[same] == name.bytes[start + same]))
                same++;
            if (same == text.length && found && found != &options[i])
                fail(vm->context, "pandas.errors.OptionError", "Pattern matched multiple keys");
            if (same == text.length)
                found = &options[i];
        }
    }
    if (!found) {
        refuse(vm->context, "the option \"%s\"", text.bytes);
        context_suggest(vm->context, &suggestion);
    }
    return py_failed(vm) ? NULL : found;
}

static bool option_accepts(const Option *option, const Value *value) {
    bool is_count = py_is_int(value) && int_of(value) >= 0;
    switch (option->kind) {
    case OPTION_COUNT:
        return is_count;
    case OPTION_LIMIT:
        return is_count || py_is_none(value);
    case OPTION_FLAG:
    case OPTION_FIXED:
        return py_is_bool(value);
    case OPTION_FUNCTION:
        return py_is_callable(value) || py_is_none(value);
    case OPTION_SIDE:
        return py_is_str(value) && names_include("left right", text_of(value));
    case OPTION_FREE:
        break;
    }
    return true;
}

static bool option_set(Vm *vm, const Option *option, Value *value) {
    value = py_resolve(vm, value);
    if (!option || !value)
        return false;
    // Before pandas 1.0, -1 stood for no limit.
    if (option->kind == OPTION_LIMIT && py_is_int(value) && int_of(value) == -1)
        value = vm->none;
    if (!option_accepts(option, value))
        return fail(vm->context, "ValueError", "%s is not valid for %s", py_show(vm, value), option->name);
    if (option->kind == OPTION_FIXED && value != initial_value(vm, option))
        return refuse(vm->context, "setting %s to %s", option->name, py_show(vm, value));
    settings(vm)[option - options] = value;
    return true;
}

// `pairs` is a pattern, a value, a pattern and so on, or a single dict.
static bool options_set(Vm *vm, Values pairs) {
    if (pairs.count == 1 && py_is_dict(pairs.items[0])) {
        Value *pattern = NULL;
        Value *value = NULL;
        for (size_t cursor = 0; !py_failed(vm) && dict_next(pairs.items[0], &cursor, &pattern, &value);)
            option_set(vm, option_matching(vm, pattern), value);
        return !py_failed(vm);
    }
    if (pairs.count == 0 || pairs.count % 2)
        return fail(vm->context, "ValueError", "Must provide an even number of non-keyword arguments");
    for (size_t i = 0; i < pairs.count && !py_failed(vm); i += 2)
        option_set(vm, option_matching(vm, pairs.items[i]), pairs.items[i + 1]);
    return !py_failed(vm);
}

static Value *set_option(Vm *vm, const Call *call) {
    return options_set(vm, call->rest) ? vm->none : NULL;
}

static Value *get_option(Vm *vm, const Call *call) {
    const Option *option = option_matching(vm, arg(call, "pat"));
    return option ? current_value(vm, option) : NULL;
}

static Value *reset_option(Vm *vm, const Call *call) {
    Str pattern = arg_str(call, "pat");
    bool resets_all = str_is(pattern, "all");
    if (resets_all || names_include("display ^display display. ^display.", pattern)) {
        for (size_t i = 0; i < PANDAS_OPTIONS; i++) {
            if (resets_all || str_starts_with(str_of(options[i].name), STR("display.")))
                settings(vm)[i] = NULL;
        }
        return vm->none;
    }
    const Option *option = option_matching(vm, arg(call, "pat"));
    if (option)
        settings(vm)[option - options] = NULL;
    return option ? vm->none : NULL;
}

typedef struct OptionContext {
    Value base;
    Values pairs;
    Value *before[COUNT_OF(options)];
    Value *inside[COUNT_OF(options)];
} OptionContext;

static Value *context_enter(Vm *vm, const Call *call) {
    OptionContext *context = (OptionContext *)call->self;
    memcpy((void *)context->before, (void *)settings(vm), sizeof(context->before));
    bool set = options_set(vm, context->pairs);
    memcpy((void *)context->inside, (void *)settings(vm), sizeof(context->inside));
    return set ? vm->none : NULL;
}

static Value *context_exit(Vm *vm, const Call *call) {
    const OptionContext *context = (OptionContext *)call->self;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (context->inside[i] != context->before[i])
            settings(vm)[i] = context->before[i];
    }
    return vm->none;
}

static const Method context_methods[] = {
    {"__enter__", "", context_enter, METHOD_EFFECT},
    {"__exit__", "*args", context_exit, METHOD_EFFECT},
    {0},
};

static const Class option_context_class = {"option_context", "pandas", .methods = TABLES(context_methods)};

static Value *option_context(Vm *vm, const Call *call) {
    OptionContext *context = NEW_VALUE(vm, OptionContext, &option_context_class);
    context->pairs = items_of(py_tuple(vm, call->rest));
    return &context->base;
}

// `pd.options`, or a group below it.
typedef struct OptionGroup {
    Value base;
    const char *prefix; // "display."
} OptionGroup;

static const Class option_group_class;

static Value *option_group(Vm *vm, const char *prefix) {
    OptionGroup *group = NEW_VALUE(vm, OptionGroup, &option_group_class);
    group->prefix = prefix;
    return &group->base;
}

static Value *group_get(Vm *vm, Value *self, Str name) {
    const char *full = arena_printf(vm->heap, "%s%.*s", ((OptionGroup *)self)->prefix, STR_ARGS(name));
    const char *prefix = arena_printf(vm->heap, "%s.", full);
    for (size_t i = 0; i < PANDAS_OPTIONS; i++) {
        if (strcmp(options[i].name, full) == 0)
            return current_value(vm, &options[i]);
        if (str_starts_with(str_of(options[i].name), str_of(prefix)))
            return option_group(vm, prefix);
    }
    return py_refuse(vm, "the option \"%s\"", full);
}

static bool group_set(Vm *vm, Value *self, Str name, Value *value) {
    Value *full = py_strf(vm, "%s%.*s", ((OptionGroup *)self)->prefix, STR_ARGS(name));
    return value ? option_set(vm, option_matching(vm, full), value)
                 : refuse(vm->context, "deleting an option");
}

static const Class option_group_class = {"DictWrapper", "pandas", .unsupported = "",
                                         .get_attribute = group_get, .set_attribute = group_set};

static Value *get_options(Vm *vm, const Call *call) {
    (void)call;
    return option_group(vm, "");
}

const Method option_functions[] = {
    {"set_option", "*args", set_option, METHOD_EFFECT},
    {"get_option", "pat: str", get_option},
    {"reset_option", "pat: str", reset_option, METHOD_EFFECT},
    {"option_context", "*args", option_context},
    {"options", "", get_options, METHOD_PROPERTY},
    {0},
};

static Value *set_printoptions(Vm *vm, const Call *call) {
    for (size_t i = PANDAS_OPTIONS; i < COUNT_OF(options); i++) {
        Value *value = arg(call, strchr(options[i].name, '.') + 1);
        // Infinity is the usual way to say "no limit".
        if (value && py_is_float(value) && float_of(value) > INT32_MAX)
            value = py_int(vm, INT32_MAX);
        if (value && !option_set(vm, &options[i], value))
            return NULL;
    }
    return vm->none;
}

const Method numpy_option_functions[] = {
    {"set_printoptions",
     "precision = None, threshold = None, edgeitems = None, linewidth = None, suppress = None",
     set_printoptions, METHOD_EFFECT},
    {0},
};
