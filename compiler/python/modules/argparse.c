// The argparse module, without subcommands.
#include "compiler/base/number.h"
#include "compiler/python/eval/classes.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"
#include "compiler/python/modules/records.h"
#include "compiler/script.h"

typedef struct Option {
    Values flags; // none for a positional
    Value *destination;
    Str action;
    Value *fallback;
    Value *constant;
    Value *type; // this and the next three may be NULL
    Value *choices;
    Value *help;
    Value *placeholder;
    size_t fewest; // words
    size_t most;
    bool as_list;
    bool required;
} Option;

typedef struct ArgumentParser {
    Value base;
    const char *program;
    Value *description;
    VECTOR(Option) options;
    Value *defaults; // a dict
} ArgumentParser;

static const char *label(const Option *option) {
    return text_of(option->flags.count ? option->flags.items[0] : option->destination).bytes;
}

static void add_operands(Text *out, const Option *option) {
    const char *name = text_of(option->placeholder).bytes;
    for (size_t i = 0; i < option->fewest; i++)
        text_printf(out, " %s", name);
    if (option->most > option->fewest)
        text_printf(out, option->most == 1 ? " [%s]" : " [%s ...]", name);
}

static void add_usage(Text *out, const ArgumentParser *parser) {
    text_printf(out, "usage: %s [-h]", parser->program);
    for (size_t i = 0; i < 2 * parser->options.count; i++) {
        const Option *option =
            &parser->options.items[i < parser->options.count ? i : i - parser->options.count];
        bool flagged = option->flags.count > 0;
        if (flagged != (i < parser->options.count))
            continue;
        if (flagged)
            text_printf(out, option->required ? " %s" : " [%s", label(option));
        add_operands(out, option);
        text_add(out, flagged && !option->required ? "]" : "");
    }
    text_add_byte(out, '\n');
}

static Value *print_help(Vm *vm, const Call *call) {
    const ArgumentParser *parser = (ArgumentParser *)call->self;
    Text out = {vm->heap};
    add_usage(&out, parser);
    if (parser->description)
        text_printf(&out, "\n%s\n", text_of(parser->description).bytes);
    text_printf(&out, "\narguments:\n  %-20s  show this help message and exit\n", "-h, --help");
    for (size_t i = 0; i < parser->options.count; i++) {
        const Option *option = &parser->options.items[i];
        Text form = {vm->heap};
        for (size_t k = 0; k < option->flags.count; k++)
            text_printf(&form, "%s %s", k ? "," : "", text_of(option->flags.items[k]).bytes);
        add_operands(&form, option);
        text_printf(&out, " %-21s  %s\n", text_str(&form).bytes,
                    option->help ? text_of(option->help).bytes : "");
    }
    return none_if(vm, py_write(vm, sys_stdout(vm), text_str(&out)));
}

static Value *leave(Vm *vm, int status) {
    return exception_raise(vm, exception_new(vm, "SystemExit", VALUES(py_int(vm, status))));
}

static Value *reject(Vm *vm, const ArgumentParser *parser, Value *message) {
    Text out = {vm->heap};
    add_usage(&out, parser);
    text_printf(&out, "%s: error: %s\n", parser->program, text_of(message).bytes);
    return py_write(vm, *sys_stream(vm, STREAM_ERROR), text_str(&out)) ? leave(vm, 2) : NULL;
}

static Value *report_error(Vm *vm, const Call *call) {
    return reject(vm, (ArgumentParser *)call->self, arg(call, "message"));
}

static bool read_count(Vm *vm, Option *option, Value *count) {
    option->fewest = option->most = names_include("store append extend", option->action);
    option->as_list = count && !(py_is_str(count) && str_is(text_of(count), "?"));
    if (count && py_is_int(count) && int_of(count) > 0) {
        option->fewest = option->most = (size_t)int_of(count);
    } else if (count && py_is_str(count) && names_include("? * +", text_of(count))) {
        option->fewest = str_is(text_of(count), "+");
        option->most = option->as_list ? SIZE_MAX : 1;
    } else if (count) {
        return refuse(vm->context, "nargs=%s is not supported", py_show(vm, count));
    }
    return true;
}

static Value *add_argument(Vm *vm, const Call *call) {
    Option option = {.action = arg_str(call, "action"),
                     .type = arg(call, "type"),
                     .choices = arg(call, "choices"),
                     .help = arg(call, "help")};
    Str name = {0};
    for (size_t i = 0; i < call->rest.count; i++) {
        Str flag;
        if (!py_to_text(vm, call->rest.items[i], &flag))
            return NULL;
        if (*flag.bytes == '-')
            PUSH(vm->heap, option.flags, py_str(vm, flag));
        name = !name.bytes || (!str_starts_with(name, STR("--")) && str_starts_with(flag, STR("--"))) ? flag
                                                                                                      : name;
    }
    if (!name.bytes)
        return py_raise(vm, "TypeError", "add_argument() needs a name");
    Value *derived = py_cstr(vm, name.bytes + strspn(name.bytes, "-"));
    derived = option.flags.count
                  ? py_call_method(vm, derived, "replace", VALUES(py_cstr(vm, "-"), py_cstr(vm, "_")))
                  : derived;
    option.destination = arg_or(call, "dest", derived);
    option.placeholder = arg_or(
        call, "metavar",
        option.flags.count ? py_call_method(vm, option.destination, "upper", NO_VALUES) : option.destination);
    bool is_switch = names_include("store_true store_false", option.action);
    option.constant =
        is_switch ? py_bool(vm, str_is(option.action, "store_true")) : arg_or_none(call, "const");
    option.fallback = is_switch && !arg_given(call, "default") ? py_bool(vm, !int_of(option.constant))
                                                               : arg_or_none(call, "default");
    if (!read_count(vm, &option, arg(call, "nargs")))
        return NULL;
    option.required = option.flags.count ? arg_bool(call, "required") : option.fewest > 0;
    PUSH(vm->heap, ((ArgumentParser *)call->self)->options, option);
    return vm->none;
}

static Value *set_defaults(Vm *vm, const Call *call) {
    for (size_t i = 0; i < call->more_keywords.count; i++)
        dict_set(vm, ((ArgumentParser *)call->self)->defaults, py_str(vm, call->more_keywords.items[i].name),
                 call->more_keywords.items[i].value);
    return vm->none;
}

typedef struct Parsing {
    Vm *vm;
    const ArgumentParser *parser;
    Value *results; // a dict
    bool *seen;     // for each option
    Values positional;
    Values unknown;
} Parsing;

static Value *convert(Parsing *parsing, const Option *option, Value *word, bool checked) {
    Vm *vm = parsing->vm;
    Value *value = option->type ? py_call(vm, option->type, VALUES(word)) : word;
    if (!value && (py_catch(vm, "ValueError") || py_catch(vm, "TypeError") ||
                   py_catch(vm, "argparse.ArgumentTypeError")))
        return reject(vm, parsing->parser,
                      py_strf(vm, "argument %s: invalid value: %s", label(option), py_show(vm, word)));
    if (value && checked && option->choices && py_contains(vm, option->choices, value) == vm->false_value)
        return reject(vm, parsing->parser,
                      py_strf(vm, "argument %s: invalid choice: %s (choose from %s)", label(option),
                              py_show(vm, word), py_show(vm, option->choices)));
    return py_failed(vm) ? NULL : value;
}

static bool store(Parsing *parsing, const Option *option, Values words) {
    Vm *vm = parsing->vm;
    if (words.count < option->fewest || words.count > option->most)
        return reject(vm, parsing->parser,
                      py_strf(vm, "argument %s: wrong number of values", label(option))) != NULL;
    Values values = {0};
    for (size_t i = 0; i < words.count && !py_failed(vm); i++)
        PUSH(vm->heap, values, convert(parsing, option, words.items[i], true));
    if (py_failed(vm))
        return false;
    Value *value = option->as_list ? py_list(vm, values) : values.count ? values.items[0] : option->constant;
    Value *before = dict_get(vm, parsing->results, option->destination);
    if (str_is(option->action, "count"))
        value = py_binary(vm, PY_ADD, py_is_none(before) ? py_int(vm, 0) : before, py_int(vm, 1));
    else if (names_include("append extend", option->action))
        value = py_binary(vm, PY_ADD, py_is_none(before) ? py_list(vm, NO_VALUES) : before,
                          str_is(option->action, "append") ? py_list(vm, VALUES(value)) : value);
    parsing->seen[option - parsing->parser->options.items] = true;
    return value && dict_set(vm, parsing->results, option->destination, value);
}

static bool is_flag(const Value *word) {
    Str text = text_of(word);
    double number = 0;
    bool is_negative = number_parse_float(text, &number) && !text.bytes[strspn(text.bytes, "-.0123456789")];
    return text.length > 1 && *text.bytes == '-' && !is_negative &&
           strcspn(text.bytes, " ") >= strcspn(text.bytes, "=");
}

// The option with this flag, or the only one with a long flag that starts so.
static const Option *find_option(const ArgumentParser *parser, Str flag) {
    const Option *found = NULL;
    size_t matches = 0;
    for (const Option *option = parser->options.items;
         option && option < parser->options.items + parser->options.count; option++) {
        for (size_t i = 0; i < option->flags.count; i++) {
            if (str_equal(text_of(option->flags.items[i]), flag))
                return option;
            if (str_starts_with(flag, STR("--")) && str_starts_with(text_of(option->flags.items[i]), flag)) {
                matches += found != option;
                found = option;
            }
        }
    }
    return matches == 1 ? found : NULL;
}

// Handles the flag at `*at`, and steps past what it uses. "-vq" is handled a letter at a time.
static bool take_option(Parsing *parsing, Values words, size_t *at) {
    Vm *vm = parsing->vm;
    Value *word = words.items[(*at)++];
    Str text = text_of(word);
    size_t end = strcspn(text.bytes, "=");
    const Option *option = find_option(parsing->parser, str_slice(text, 0, end));
    if (option && end < text.length)
        return store(parsing, option, VALUES(py_cstr(vm, text.bytes + end + 1)));
    if (option) {
        Values operands = {words.items + *at};
        for (; *at < words.count && operands.count < option->most && !is_flag(words.items[*at]); ++*at)
            operands.count++;
        return store(parsing, option, operands);
    }
    option = text.bytes[1] == '-' ? NULL : find_option(parsing->parser, str_slice(text, 0, 2));
    if (option && option->most == 0)
        words.items[--*at] = py_strf(vm, "-%s", text.bytes + 2);
    if (option)
        return store(parsing, option, option->most ? VALUES(py_cstr(vm, text.bytes + 2)) : NO_VALUES);
    PUSH(vm->heap, parsing->unknown, word);
    return true;
}

// Each positional takes all the words it can while leaving enough for those after it.
static bool finish(Parsing *parsing) {
    Vm *vm = parsing->vm;
    const ArgumentParser *parser = parsing->parser;
    size_t needed = 0;
    size_t at = 0;
    for (size_t i = 0; i < parser->options.count; i++)
        needed += parser->options.items[i].flags.count ? 0 : parser->options.items[i].fewest;
    size_t spare = parsing->positional.count > needed ? parsing->positional.count - needed : 0;
    for (size_t i = 0; i < parser->options.count; i++) {
        const Option *option = &parser->options.items[i];
        Value *value = dict_get(vm, parsing->results, option->destination);
        size_t extra = option->most - option->fewest < spare ? option->most - option->fewest : spare;
        size_t count = option->fewest + extra;
        if (!option->flags.count && at + count <= parsing->positional.count &&
            (count || (option->as_list && py_is_none(value)))) {
            if (!store(parsing, option, (Values){count ? parsing->positional.items + at : NULL, count}))
                return false;
            at += count;
            spare -= extra;
        }
        if (!parsing->seen[i] && option->required)
            return reject(vm, parser,
                          py_strf(vm, "the following arguments are required: %s", label(option))) != NULL;
        if (!parsing->seen[i] && py_is_str(value) &&
            !((value = convert(parsing, option, value, false)) &&
              dict_set(vm, parsing->results, option->destination, value)))
            return false;
    }
    for (; at < parsing->positional.count; at++)
        PUSH(vm->heap, parsing->unknown, parsing->positional.items[at]);
    return true;
}

static bool read_words(Parsing *parsing, const Call *call, Values words) {
    Vm *vm = parsing->vm;
    for (size_t i = 0; i < words.count; i++) {
        if (!py_is_str(words.items[i]))
            return fail(vm->context, "TypeError", "arguments must be str, not %s",
                        py_type_name(words.items[i]));
    }
    bool flags_ended = false;
    for (size_t at = 0; at < words.count && !py_failed(vm);) {
        Value *word = words.items[at];
        if (flags_ended || !is_flag(word)) {
            PUSH(vm->heap, parsing->positional, words.items[at++]);
        } else if (str_is(text_of(word), "--")) {
            flags_ended = true;
            at++;
        } else if (names_include("-h --help", text_of(word))) {
            return print_help(vm, call) && leave(vm, 0);
        } else {
            take_option(parsing, words, &at);
        }
    }
    return !py_failed(vm) && finish(parsing);
}

// The variant is true for `parse_known_args`.
static Value *parse(Vm *vm, const Call *call) {
    const ArgumentParser *parser = (ArgumentParser *)call->self;
    Value *space = py_call(vm, module_get_member(vm, &argparse_module, STR("Namespace")), NO_VALUES);
    if (!space)
        return NULL;
    Parsing parsing = {vm, parser, instance_attributes(vm, space),
                       NEW_ARRAY(vm->heap, bool, parser->options.count + 1)};
    for (size_t i = 0; i < parser->options.count; i++) {
        if (!dict_get(vm, parsing.results, parser->options.items[i].destination))
            dict_set(vm, parsing.results, parser->options.items[i].destination,
                     parser->options.items[i].fallback);
    }
    Value *words = arg(call, "args") ? py_list(vm, arg_list(call, "args"))
                                     : py_get_item(vm, module_get_member(vm, &sys_module, STR("argv")),
                                                   py_slice(vm, py_int(vm, 1), vm->none, vm->none));
    if (!dict_update(vm, parsing.results, parser->defaults) || !read_words(&parsing, call, items_of(words)))
        return NULL;
    if (call->method->variant)
        return py_tuple(vm, VALUES(space, py_list(vm, parsing.unknown)));
    return parsing.unknown.count
               ? reject(vm, parser,
                        py_strf(vm, "unrecognized arguments: %s", text_of(parsing.unknown.items[0]).bytes))
               : space;
}

static const Method parser_methods[] = {
    {"add_argument",
     "*names, action: store|store_true|store_false|store_const|append|extend|count = 'store', nargs = None, "
     "const = None, default = None, type: callable = None, choices = None, required: bool = False, help: str "
     "= None, metavar: str = None, dest: str = None",
     add_argument, METHOD_MUTATES},
    {"add_argument_group", "title: ignored = None, description: ignored = None", member_self},
    {"set_defaults", "**defaults", set_defaults, METHOD_MUTATES},
    {"parse_args", "args: list = None", parse, METHOD_EFFECT},
    {"parse_known_args", "args: list = None", parse, METHOD_EFFECT, true},
    {"print_help", "", print_help, METHOD_EFFECT},
    {"error", "message: str", report_error, METHOD_EFFECT},
    {0},
};

static Value *construct_parser(Vm *vm, const Call *call) {
    ArgumentParser *parser = NEW_VALUE(vm, ArgumentParser, py_class_of(call->self));
    parser->program = arg(call, "prog") ? arg_str(call, "prog").bytes : basename(vm->script->file->name);
    parser->description = arg(call, "description");
    parser->defaults = py_dict(vm);
    return &parser->base;
}

static const Class parser_class = {
    "ArgumentParser",
    "argparse",
    .methods = TABLES(parser_methods),
    .constructor = &(const Method){"ArgumentParser",
                                   "prog: str = None, usage: ignored = None, description: str = None, "
                                   "epilog: ignored = None, *, formatter_class: ignored = None",
                                   construct_parser},
};

static Value *fill_namespace(Vm *vm, const Call *call) {
    return none_if(vm, dict_update(vm, instance_attributes(vm, arg(call, "self")),
                                   py_call_with(vm, py_class(vm, &dict_class),
                                                &(Arguments){.keywords = call->more_keywords})));
}

static Value *show_namespace(Vm *vm, const Call *call) {
    Value *self = arg(call, "self");
    Arguments content = {0};
    Value *name = NULL;
    Value *value = NULL;
    Text out = {vm->heap};
    for (size_t cursor = 0; dict_next(instance_attributes(vm, self), &cursor, &name, &value);)
        PUSH(vm->heap, content.keywords, (Keyword){text_of(name), value});
    return py_add_arguments(vm, &out, &content)
               ? py_strf(vm, "%s(%s)", py_type_name(self), text_str(&out).bytes)
               : NULL;
}

static Value *namespace_class(Vm *vm, const Call *call) {
    static const Method methods[] = {
        {"__init__", "self, /, **attributes", fill_namespace}, {"__repr__", "self", show_namespace}, {0}};
    return library_class(vm, call, NO_VALUES, methods, NULL);
}

static Value *get_class(Vm *vm, const Call *call) {
    return call->method->variant ? py_exception_class(vm, "argparse.ArgumentTypeError")
                                 : py_class(vm, &parser_class);
}

static const Method members[] = {
    {"ArgumentParser", "", get_class, METHOD_PROPERTY},
    {"ArgumentTypeError", "", get_class, METHOD_PROPERTY, true},
    {"Namespace", "", namespace_class, METHOD_PROPERTY},
    {"ArgumentDefaultsHelpFormatter", "", member_none, METHOD_PROPERTY},
    {"RawDescriptionHelpFormatter", "", member_none, METHOD_PROPERTY},
    {"RawTextHelpFormatter", "", member_none, METHOD_PROPERTY},
    {0},
};

const Module argparse_module = {"argparse", TABLES(members)};
