// The logging and warnings modules.
#include "compiler/python/eval/eval.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/format.h"
#include "compiler/python/modules/datetime.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

#include <inttypes.h>

enum {
    NOTSET = 0,
    DEBUG = 10,
    INFO = 20,
    WARNING = 30,
    ERROR = 40,
    CRITICAL = 50
};

typedef struct Formatter {
    Value base;
    Value *pattern;
    Value *date_pattern; // or NULL
    bool braces;
} Formatter;

// A logger or a handler.
typedef struct Sink {
    Value base;
    int64_t level;
    Value *name;
    Value *handlers; // a list
    bool propagates;
    Value *stream; // NULL for a handler that drops everything
    const Formatter *formatter;
} Sink;

typedef struct Logging {
    Value *loggers; // by name
    int64_t disabled_through;
} Logging;

static const Class logger_class, handler_class, formatter_class;

static const Method levels[] = {
    {"NOTSET", "", member_int, METHOD_PROPERTY, NOTSET},
    {"DEBUG", "", member_int, METHOD_PROPERTY, DEBUG},
    {"INFO", "", member_int, METHOD_PROPERTY, INFO},
    {"WARNING", "", member_int, METHOD_PROPERTY, WARNING},
    {"ERROR", "", member_int, METHOD_PROPERTY, ERROR},
    {"CRITICAL", "", member_int, METHOD_PROPERTY, CRITICAL},
    {"WARN", "", member_int, METHOD_PROPERTY, WARNING},
    {"FATAL", "", member_int, METHOD_PROPERTY, CRITICAL},
    {0},
};

static Value *level_name(Vm *vm, int64_t level) {
    const Method *row = levels;
    while (row->name && row->variant != level)
        row++;
    return row->name ? py_cstr(vm, row->name) : py_strf(vm, "Level %" PRId64, level);
}

static bool read_level(Vm *vm, Value *value, int64_t *level) {
    if (!py_is_str(value))
        return py_to_int(vm, value, level);
    const Method *row = module_find_member(&(Module){"logging", TABLES(levels)}, text_of(value));
    *level = row ? row->variant : *level;
    return row || fail(vm->context, "ValueError", "Unknown level: %s", py_show(vm, value));
}

static Logging *logging(Vm *vm) {
    Logging *state = vm_state(vm, &logging_module, sizeof *state);
    state->loggers = state->loggers ? state->loggers : py_dict(vm);
    return state;
}

static Sink *logger_named(Vm *vm, Str name) {
    name = name.length ? name : STR("root");
    Sink *logger = (Sink *)dict_get_str(vm, logging(vm)->loggers, name);
    if (!logger) {
        logger = NEW_VALUE(vm, Sink, &logger_class);
        *logger = (Sink){logger->base, str_is(name, "root") ? WARNING : NOTSET, py_str(vm, name),
                         py_list(vm, NO_VALUES), true};
        dict_set(vm, logging(vm)->loggers, logger->name, &logger->base);
    }
    return logger;
}

// NULL for the root.
static Sink *parent_of(Vm *vm, const Sink *logger) {
    Str name = text_of(logger->name);
    const char *dot = strrchr(name.bytes, '.');
    return str_is(name, "root") ? NULL
                                : logger_named(vm, str_slice(name, 0, dot ? (size_t)(dot - name.bytes) : 0));
}

static int64_t effective_level(Vm *vm, const Sink *logger) {
    while (logger && logger->level == NOTSET)
        logger = parent_of(vm, logger);
    return logger ? logger->level : NOTSET;
}

static bool is_enabled(Vm *vm, const Sink *logger, int64_t level) {
    return level > logging(vm)->disabled_through && level >= effective_level(vm, logger);
}

static Value *get_logger(Vm *vm, const Call *call) {
    return &logger_named(vm, arg(call, "name") ? arg_str(call, "name") : STR(""))->base;
}

static Value *new_formatter(Vm *vm, Value *pattern, const Call *call) {
    Formatter *formatter = NEW_VALUE(vm, Formatter, &formatter_class);
    formatter->pattern = pattern;
    formatter->date_pattern = arg(call, "datefmt");
    formatter->braces = arg(call, "style") && arg_is(call, "style", "{");
    if (arg(call, "style") && arg_is(call, "style", "$"))
        return py_refuse(vm, "the logging style '$' is not supported");
    return &formatter->base;
}

static Value *construct_formatter(Vm *vm, const Call *call) {
    return new_formatter(vm, arg(call, "fmt"), call);
}

static Sink *new_handler(Vm *vm, Value *stream) {
    Sink *handler = NEW_VALUE(vm, Sink, &handler_class);
    handler->stream = stream;
    return handler;
}

// Takes its stream from the call's `filename` or `stream`.
static Value *construct_handler(Vm *vm, const Call *call) {
    Value *stream = arg_exists(call, "stream") ? arg_or(call, "stream", *sys_stream(vm, STREAM_ERROR)) : NULL;
    if (arg(call, "filename"))
        stream = file_open(
            vm, py_path(vm, arg(call, "filename")),
            (OpenOptions){text_of(arg_or(call, "mode", arg(call, "filemode"))).bytes, arg(call, "encoding")});
    return py_failed(vm) ? NULL : &new_handler(vm, stream)->base;
}

static bool add_handler_to(Vm *vm, Sink *logger, Value *handler) {
    if (!handler || handler->cls != &handler_class)
        return handler &&
               refuse(vm->context, "a %s as a logging handler is not supported", py_type_name(handler));
    if (py_contains(vm, logger->handlers, handler) == vm->false_value)
        list_append(vm, logger->handlers, handler);
    return true;
}

static Value *configure(Vm *vm, const Call *call) {
    Sink *root = logger_named(vm, STR(""));
    if (items_of(root->handlers).count && !arg_bool(call, "force"))
        return vm->none;
    root->handlers = py_list(vm, NO_VALUES);
    Values handlers =
        arg(call, "handlers") ? arg_list(call, "handlers") : VALUES(construct_handler(vm, call));
    Value *formatter =
        new_formatter(vm, arg_or(call, "format", py_cstr(vm, "%(levelname)s:%(name)s:%(message)s")), call);
    for (size_t i = 0; i < handlers.count && add_handler_to(vm, root, handlers.items[i]); i++) {
        Sink *handler = (Sink *)handlers.items[i];
        handler->formatter = handler->formatter ? handler->formatter : (Formatter *)formatter;
    }
    return none_if(vm, !py_failed(vm) &&
                           (!arg(call, "level") || read_level(vm, arg(call, "level"), &root->level)));
}

static Value *new_record(Vm *vm, const Sink *logger, int64_t level, Value *message) {
    Value *record = py_dict(vm);
    Span at = vm->context->at;
    const char *path = at.file ? at.file->name : "";
    const char *file = basename(path);
    dict_set_str(vm, record, "name", logger->name);
    dict_set_str(vm, record, "message", message);
    dict_set_str(vm, record, "levelno", py_int(vm, level));
    dict_set_str(vm, record, "levelname", level_name(vm, level));
    dict_set_str(vm, record, "lineno", py_int(vm, at.line));
    dict_set_str(vm, record, "pathname", py_cstr(vm, path));
    dict_set_str(vm, record, "filename", py_cstr(vm, file));
    dict_set_str(vm, record, "module", py_str(vm, (Str){file, strcspn(file, ".")}));
    dict_set_str(vm, record, "funcName", py_cstr(vm, "(unknown function)"));
    dict_set_str(vm, record, "threadName", py_cstr(vm, "MainThread"));
    dict_set_str(vm, record, "processName", py_cstr(vm, "MainProcess"));
    return record;
}

static bool emit(Vm *vm, const Sink *handler, Value *record, Value *exception) {
    const Formatter *formatter = handler->formatter;
    Value *line = dict_get_str(vm, record, STR("message"));
    if (formatter && formatter->pattern) {
        int64_t now = clock_now();
        Text time = {vm->heap};
        if (!py_add_time(vm, &time,
                         formatter->date_pattern ? text_of(formatter->date_pattern) : STR("%F %T,%f"), now,
                         py_local_zone(vm)))
            return false;
        time.length -= formatter->date_pattern ? 0 : 3;
        dict_set_str(vm, record, "asctime", py_text(vm, &time));
        dict_set_str(vm, record, "created", py_float(vm, (double)now / MICROS_PER_SECOND));
        dict_set_str(vm, record, "msecs", py_int(vm, now / 1000 % 1000));
        line = (formatter->braces ? format_mapping : format_percent)(vm, text_of(formatter->pattern), record);
    }
    if (!line && py_catch(vm, "KeyError"))
        return refuse(vm->context, "a field of the logging format %s is not supported",
                      py_show(vm, formatter->pattern));
    Text out = {vm->heap};
    if (!line || !py_add_str(vm, &out, line))
        return false;
    if (exception)
        text_printf(&out, "\n%s: ", py_type_name(exception));
    if (exception && !py_add_str(vm, &out, exception))
        return false;
    text_add_byte(&out, '\n');
    return !handler->stream || py_write(vm, handler->stream, text_str(&out));
}

static bool dispatch(Vm *vm, const Sink *logger, int64_t level, Value *record, Value *exception) {
    size_t found = 0;
    for (; logger; logger = logger->propagates ? parent_of(vm, logger) : NULL) {
        Values handlers = items_of(logger->handlers);
        found += handlers.count;
        for (size_t i = 0; i < handlers.count; i++) {
            const Sink *handler = (Sink *)handlers.items[i];
            if (handler->base.cls == &handler_class && level >= handler->level &&
                !emit(vm, handler, record, exception))
                return false;
        }
    }
    return found || level < WARNING ||
           emit(vm, new_handler(vm, *sys_stream(vm, STREAM_ERROR)), record, exception);
}

// A message that is not shown leaves its arguments uncomputed.
static Value *log_message(Vm *vm, const Call *call) {
    if (!call->self && !py_call(vm, module_get_member(vm, &logging_module, STR("basicConfig")), NO_VALUES))
        return NULL;
    const Sink *logger = call->self ? (Sink *)call->self : logger_named(vm, STR(""));
    int64_t level = arg(call, "level") ? arg_int(call, "level") : call->method->variant;
    if (!is_enabled(vm, logger, level) || vm->backend->dry_run)
        return vm->none;
    Value *message = format_field(vm, arg_or_none(call, "msg"), 's', STR(""));
    if (message && call->rest.count)
        message = format_percent(vm, text_of(message),
                                 call->rest.count == 1 && py_is_dict(call->rest.items[0])
                                     ? call->rest.items[0]
                                     : py_tuple(vm, call->rest));
    if (!message && (py_catch(vm, "TypeError") || py_catch(vm, "ValueError"))) {
        py_warn(vm, "the logging message %s does not fit its arguments",
                py_show(vm, arg_or_none(call, "msg")));
        return vm->none;
    }
    Value *record = message ? new_record(vm, logger, level, message) : NULL;
    return none_if(vm, record && (!arg(call, "extra") || dict_update(vm, record, arg(call, "extra"))) &&
                           dispatch(vm, logger, level, record,
                                    arg_bool(call, "exc_info") ? vm_handled_exception(vm) : NULL));
}

static Value *set_level(Vm *vm, const Call *call) {
    return none_if(vm,
                   read_level(vm, arg_or_none(call, "level"),
                              call->self ? &((Sink *)call->self)->level : &logging(vm)->disabled_through));
}

static Value *get_level(Vm *vm, const Call *call) {
    const Sink *sink = (Sink *)call->self;
    if (arg(call, "level"))
        return sink ? py_bool(vm, is_enabled(vm, sink, arg_int(call, "level")))
                    : level_name(vm, arg_int(call, "level"));
    return py_int(vm, call->method->variant ? effective_level(vm, sink) : sink->level);
}

static Value *add_handler(Vm *vm, const Call *call) {
    return none_if(vm, add_handler_to(vm, (Sink *)call->self, arg_or_none(call, "hdlr")));
}

static Value *remove_handler(Vm *vm, const Call *call) {
    Value *handlers = ((Sink *)call->self)->handlers;
    return none_if(vm, py_call_method(vm, handlers, "remove", VALUES(arg_or_none(call, "hdlr"))) ||
                           py_catch(vm, "ValueError"));
}

static Value *has_handlers(Vm *vm, const Call *call) {
    const Sink *logger = (Sink *)call->self;
    while (logger && !items_of(logger->handlers).count)
        logger = logger->propagates ? parent_of(vm, logger) : NULL;
    return py_bool(vm, logger != NULL);
}

static Value *logger_part(Vm *vm, const Call *call) {
    (void)vm;
    return call->method->variant ? ((Sink *)call->self)->handlers : ((Sink *)call->self)->name;
}

static Value *set_propagation(Vm *vm, const Call *call) {
    ((Sink *)call->self)->propagates = arg_bool(call, "value");
    return vm->none;
}

static Value *set_formatter(Vm *vm, const Call *call) {
    Value *formatter = arg(call, "fmt");
    if (formatter && formatter->cls != &formatter_class)
        return py_refuse(vm, "a %s as a logging formatter is not supported", py_type_name(formatter));
    ((Sink *)call->self)->formatter = (Formatter *)formatter;
    return vm->none;
}

#define MESSAGE "msg: lazy, *args, extra = None, exc_info: bool = "

static const Method message_methods[] = {
    {"debug", MESSAGE "False", log_message, METHOD_EFFECT, DEBUG},
    {"info", MESSAGE "False", log_message, METHOD_EFFECT, INFO},
    {"warning", MESSAGE "False", log_message, METHOD_EFFECT, WARNING},
    {"warn", MESSAGE "False", log_message, METHOD_EFFECT, WARNING},
    {"error", MESSAGE "False", log_message, METHOD_EFFECT, ERROR},
    {"exception", MESSAGE "True", log_message, METHOD_EFFECT, ERROR},
    {"critical", MESSAGE "False", log_message, METHOD_EFFECT, CRITICAL},
    {"log", "level: int, " MESSAGE "False", log_message, METHOD_EFFECT},
    {0},
};

static const Method level_methods[] = {
    {"setLevel", "level", set_level, METHOD_EFFECT},
    {"level", "", get_level, METHOD_PROPERTY},
    {0},
};

static const Method logger_methods[] = {
    {"name", "", logger_part, METHOD_PROPERTY},
    {"handlers", "", logger_part, METHOD_PROPERTY, true},
    {"propagate", "value: bool", set_propagation, METHOD_SETTER},
    {"getEffectiveLevel", "", get_level, .variant = true},
    {"isEnabledFor", "level: int", get_level},
    {"addHandler", "hdlr", add_handler, METHOD_EFFECT},
    {"removeHandler", "hdlr", remove_handler, METHOD_EFFECT},
    {"hasHandlers", "", has_handlers},
    {0},
};

static const Method handler_methods[] = {
    {"setFormatter", "fmt", set_formatter, METHOD_EFFECT},
    {"flush", "", member_none},
    {"close", "", member_none},
    {0},
};

static const Class logger_class = {"Logger", "logging",
                                   .methods = TABLES(message_methods, level_methods, logger_methods)};
static const Class handler_class = {"Handler", "logging", .methods = TABLES(level_methods, handler_methods)};
static const Class formatter_class = {
    "Formatter", "logging",
    .constructor = &(const Method){"Formatter", "fmt: str = None, datefmt: str = None, style: str = '%'",
                                   construct_formatter}};

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &logger_class, &formatter_class);
}

static const Method members[] = {
    {"getLogger", "name: str = None", get_logger, METHOD_EFFECT},
    {"root", "", get_logger, METHOD_PROPERTY},
    {"basicConfig",
     "*, level = None, format: str = None, datefmt: str = None, style: str = '%', stream = None, filename = "
     "None, filemode: str = 'a', encoding: str = None, handlers: list = None, force: bool = False",
     configure, METHOD_EFFECT},
    {"StreamHandler", "stream = None", construct_handler},
    {"FileHandler", "filename, mode: str = 'a', encoding: str = None", construct_handler, METHOD_EFFECT},
    {"NullHandler", "", construct_handler},
    {"getLevelName", "level: int", get_level},
    {"disable", "level = 50", set_level, METHOD_EFFECT},
    {"shutdown", "", member_none},
    {"Logger", "", get_class, METHOD_PROPERTY},
    {"Formatter", "", get_class, METHOD_PROPERTY},
    {0},
};

const Module logging_module = {"logging", TABLES(members, message_methods, levels)};

// The filters are a list of (action, message pattern, category), of which the last that matches decides.
static Value **filters(Vm *vm) {
    Value **list = vm_state(vm, &warnings_module, sizeof(Value *));
    *list = *list ? *list : py_list(vm, NO_VALUES);
    return list;
}

static Value *add_filter(Vm *vm, const Call *call) {
    list_append(
        vm, *filters(vm),
        py_tuple(vm, VALUES(arg(call, "action"),
                            py_strf(vm, "(?i)%s", arg(call, "message") ? arg_str(call, "message").bytes : ""),
                            arg_or(call, "category", py_exception_class(vm, "Warning")))));
    return vm->none;
}

static Value *warn(Vm *vm, const Call *call) {
    Value *warning = arg_or_none(call, "message");
    if (!value_is(warning, &exception_class))
        warning =
            py_call(vm, arg_or(call, "category", py_exception_class(vm, "UserWarning")), VALUES(warning));
    Value *text = format_field(vm, warning, 's', STR(""));
    Values rules = items_of(*filters(vm));
    for (size_t i = rules.count; text && i > 0; i--) {
        Value **rule = items_of(rules.items[i - 1]).items;
        bool applies = false;
        Value *match = py_call(vm, module_get_member(vm, &re_module, STR("match")), VALUES(rule[1], text));
        if (!match || !py_is_instance(vm, warning, rule[2], &applies))
            return NULL;
        if (!applies || py_is_none(match))
            continue;
        if (names_include("ignore error", text_of(rule[0])))
            return str_is(text_of(rule[0]), "error") ? exception_raise(vm, warning) : vm->none;
        break;
    }
    if (text)
        py_warn(vm, "%s: %s", py_type_name(warning), text_of(text).bytes);
    return none_if(vm, text);
}

// The receiver has the layout of a list, and holds the filters to restore.
static Value *swap_filters(Vm *vm, const Call *call) {
    List *saved = (List *)call->self;
    if (call->method->variant)
        saved->values = items_of(*filters(vm));
    *filters(vm) = py_list(vm, saved ? saved->values : NO_VALUES);
    return vm->none;
}

static const Method catcher_methods[] = {
    {"__enter__", "", swap_filters, METHOD_EFFECT, true},
    {"__exit__", "*args", swap_filters, METHOD_EFFECT},
    {0},
};

static const Class catcher_class = {"catch_warnings", "warnings", .methods = TABLES(catcher_methods)};

static Value *catch_warnings(Vm *vm, const Call *call) {
    (void)call;
    return value_alloc(vm, &catcher_class, sizeof(List));
}

#define ACTION "action: default|error|ignore|always|module|once"

static const Method warnings_members[] = {
    {"warn", "message, category = None, stacklevel: ignored = 1", warn, METHOD_EFFECT},
    {"filterwarnings", ACTION ", message: str = '', category = None, module: ignored = ''", add_filter,
     METHOD_EFFECT},
    {"simplefilter", ACTION ", category = None", add_filter, METHOD_EFFECT},
    {"resetwarnings", "", swap_filters, METHOD_EFFECT},
    {"catch_warnings", "", catch_warnings},
    {0},
};

const Module warnings_module = {"warnings", TABLES(warnings_members)};
