// `downframe check`: finds what a script uses that is not supported, without running it.
//
// Nothing is known of types but what imports and assignments plainly show, so a method is reported only if no
// class that its receiver could be of has it. What this misses, running the script still refuses.
#include "compiler/pandas/core/real_names.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/builtins.h"
#include "compiler/python/eval/interpreter.h"
#include "compiler/python/signature.h"
#include "compiler/script.h"
#include "compiler/syntax/ast.h"

#include <string.h>
#include <unistd.h>

typedef enum GuessKind {
    GUESS_UNKNOWN,
    GUESS_UNCHECKED, // a plain value, a drawing, or what has been reported; with a name, a module's member
    GUESS_PANDAS,    // made by pandas
    GUESS_ACCESSOR,  // `.str`, `.dt` or `.cat`
    GUESS_MODULE,
    GUESS_FOREIGN, // from a module that downframe does not have
} GuessKind;

typedef struct Guess {
    GuessKind kind;
    Str name;
    VECTOR(const Method *) rows; // that a call of it may run
    bool is_from_pandas;
    const char *classes; // the names of those that it may be of, or that calling it gives; NULL for any
} Guess;

typedef struct Checker {
    Vm *vm;
    Arena *arena;
    const SourceFile *file;
    VECTOR(Guess) guesses;
    Value *variables; // a dict from each name to its place in `guesses`
    Value *defined;   // a set of what the script itself calls functions and attributes
    Errors *unsupported;
    Errors *unknown;
} Checker;

static const Guess unchecked = {GUESS_UNCHECKED};
// What an unsupported function of pandas gives, so that the lines after it are still checked.
static const Guess from_pandas = {GUESS_PANDAS, .is_from_pandas = true};

static Guess guess(Checker *checker, const Node *node, bool is_called);

static void note(Checker *checker, Errors *list, Span span, const char *message) {
    for (size_t i = 0; i < list->count; i++) {
        Span noted = list->items[i].span;
        if (noted.file == span.file && noted.line == span.line &&
            strcmp(list->items[i].message, message) == 0)
            return;
    }
    PUSH(checker->arena, *list, (Error){STATUS_UNSUPPORTED, .message = message, .span = span});
}

static Guess report(Checker *checker, Span span, const char *message) {
    note(checker, checker->unsupported, span, message);
    return unchecked;
}

static void bind(Checker *checker, Str name, Guess value) {
    Vm *vm = checker->vm;
    dict_set(vm, checker->variables, py_str(vm, name), py_int(vm, (int64_t)checker->guesses.count));
    PUSH(checker->arena, checker->guesses, value);
}

static Str dotted(Checker *checker, Str outer, Str inner) {
    return str_of(arena_printf(checker->arena, "%.*s.%.*s", STR_ARGS(outer), STR_ARGS(inner)));
}

static bool is_beside_script(Checker *checker, Str name) {
    const char *path = checker->file->name;
    const char *slash = strrchr(path, '/');
    const char *stem =
        arena_printf(checker->arena, "%.*s%.*s", slash ? (int)(slash - path + 1) : 0, path, STR_ARGS(name));
    return !checker->vm->backend->denies_files &&
           (access(stem, F_OK) == 0 || access(arena_printf(checker->arena, "%s.py", stem), F_OK) == 0);
}

static Guess guess_module(Checker *checker, Str name, Span span) {
    ptrdiff_t dot = str_find(name, STR("."), 0);
    Str package = dot < 0 ? name : str_slice(name, 0, (size_t)dot);
    if (import_is_native(checker->vm, name))
        return (Guess){GUESS_MODULE, name};
    if (is_plotting_module(package))
        return unchecked;
    if (dot != 0 && !is_beside_script(checker, package))
        return (Guess){GUESS_FOREIGN, name};
    note(checker, checker->unknown, span,
         arena_printf(checker->arena, "what %.*s uses: check that file too", STR_ARGS(name)));
    return (Guess){GUESS_UNCHECKED, name};
}

// A row that names no parameter hands them all to a frame's method, whose row has been added before it.
static void add_rows(Checker *checker, Guess *result, const Class *const *classes, Str name) {
    for (; *classes; classes++) {
        const Method *row = class_find_method(*classes, name);
        if (row && !(result->rows.count && str_starts_with(str_of(row->signature), STR("*args, **"))))
            PUSH(checker->arena, result->rows, row);
    }
}

// The classes of what a member of a frame gives, where its name alone tells.
static const char *classes_given_by(Str name) {
    static const struct {
        const char *members;
        const char *classes;
    } results[] = {
        {"groupby", "DataFrameGroupBy SeriesGroupBy"},
        {"rolling expanding", "Rolling"},
        {"ewm", "ExponentialMovingWindow"},
        {"index columns", "Index"},
        {"str", "StringMethods"},
        {"cat", "CategoricalAccessor"},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (names_include(results[i].members, name))
            return results[i].classes;
    }
    return NULL;
}

// The name of the first of the classes, if none of them has the member; otherwise NULL.
static const char *class_lacking(const char *classes, Str name) {
    const char *first = NULL;
    for (const Class *const *cls = pandas_classes; classes && *cls; cls++) {
        if (!names_include(classes, str_of((*cls)->name)))
            continue;
        if (class_find_method(*cls, name))
            return NULL;
        first = first ? first : (*cls)->name;
    }
    return first;
}

static Guess report_member(Checker *checker, Span span, Str owner, Str name) {
    report(checker, span, dotted(checker, owner, name).bytes);
    return from_pandas;
}

static Guess guess_member(Checker *checker, Str module_name, Str name, Span span) {
    Str full = dotted(checker, module_name, name);
    if (import_is_native(checker->vm, full))
        return (Guess){GUESS_MODULE, full};
    Guess result = {GUESS_UNCHECKED, full,
                    .is_from_pandas =
                        str_ends_with(module_name, STR("pandas")) || str_is(module_name, "numpy")};
    for (const Module *const *module = checker->vm->modules; *module; module++) {
        const Method *row = str_is(module_name, (*module)->name) ? module_find_member(*module, name) : NULL;
        if (!row || method_is_refused_format(row))
            continue;
        // A class is a property, and its constructor is what a call runs.
        for (const Class *const *cls = pandas_classes; *cls && (row->flags & METHOD_PROPERTY); cls++) {
            if (result.is_from_pandas && str_is(name, (*cls)->name) && (*cls)->constructor)
                PUSH(checker->arena, result.rows, (*cls)->constructor);
        }
        if (!(row->flags & METHOD_PROPERTY))
            PUSH(checker->arena, result.rows, row);
        return result;
    }
    report(checker, span, full.bytes);
    return str_ends_with(module_name, STR("pandas")) ? from_pandas : unchecked;
}

static Guess guess_attribute(Checker *checker, const Node *node, bool is_called) {
    static const Class *const builtin_classes[] = {&str_class, &list_class,  &dict_class,
                                                   &set_class, &float_class, NULL};
    Guess owner = guess(checker, node->subject, false);
    Str name = node->text;
    if (owner.kind == GUESS_MODULE)
        return guess_member(checker, owner.name, name, node->focus);
    if (owner.kind == GUESS_UNCHECKED)
        return (Guess){GUESS_UNCHECKED, owner.name};
    if (names_include("plot hist boxplot style", name))
        return unchecked;
    if (owner.kind != GUESS_ACCESSOR && !is_called && names_include("str dt cat", name))
        return (Guess){GUESS_ACCESSOR, name, .classes = classes_given_by(name)};
    const char *lacking = class_lacking(owner.classes, name);
    // On a grouping or a window, a name that is not called is a column, and the class stays.
    if (lacking && !is_called && owner.kind == GUESS_PANDAS && strcmp(lacking, "Index") != 0)
        return owner;
    if (lacking)
        return report_member(checker, node->focus,
                             owner.kind == GUESS_ACCESSOR ? owner.name : str_of(lacking), name);
    bool is_known = owner.kind != GUESS_UNKNOWN;
    Guess result = {is_known ? GUESS_PANDAS : GUESS_UNKNOWN, name, .is_from_pandas = is_known,
                    .classes = is_known && owner.kind != GUESS_ACCESSOR ? classes_given_by(name) : NULL};
    add_rows(checker, &result, pandas_classes, name);
    if (owner.kind == GUESS_ACCESSOR)
        return result.rows.count ? result : report_member(checker, node->focus, owner.name, name);
    add_rows(checker, &result, builtin_classes, name);
    Vm *vm = checker->vm;
    if (!is_known && (!is_called || py_contains(vm, checker->defined, py_str(vm, name)) == vm->true_value))
        return (Guess){GUESS_UNKNOWN};
    bool is_of_frame = names_include(REAL_FRAME_NAMES, name);
    if (result.rows.count ? !method_is_refused_format(result.rows.items[0])
                          : !is_of_frame && !names_include(REAL_SERIES_NAMES, name))
        return result;
    return report_member(checker, node->focus, is_of_frame ? STR("DataFrame") : STR("Series"), name);
}

// The value of a literal, or NULL for any other expression.
static Value *literal_of(Vm *vm, const Node *node) {
    if (node->kind == NODE_STRING)
        return py_str(vm, node->text);
    if (node->kind == NODE_INT)
        return py_int(vm, node->integer);
    if (node->kind == NODE_TRUE || node->kind == NODE_FALSE)
        return py_bool(vm, node->kind == NODE_TRUE);
    return node->kind == NODE_NONE ? vm->none : NULL;
}

static bool row_accepts(Checker *checker, const Method *row, const Node *keyword) {
    Vm *vm = checker->vm;
    const Signature *signature = signature_of(vm, row);
    const Formal *formal = signature ? signature_find(signature, keyword->text) : NULL;
    if (!formal)
        return !signature || signature->takes_more_keywords || (row->flags & METHOD_PROPERTY);
    Value *value = literal_of(vm, keyword->value);
    bool is_default = false;
    if (value && formal->fallback)
        py_equal(vm, value, formal->fallback, &is_default);
    if (formal->kind == KIND_CHOICE && !value)
        note(checker, checker->unknown, keyword->span,
             arena_printf(checker->arena, "whether %s is one of %.*s", formal->name,
                          STR_ARGS(formal->choices)));
    if (formal->kind == KIND_CHOICE && value && py_is_str(value))
        return parameter_has_choice(formal, text_of(value));
    return formal->kind != KIND_REFUSED || is_default;
}

static Guess guess_call(Checker *checker, const Node *node) {
    Guess callee = guess(checker, node->subject, true);
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *item = node->items.items[i];
        bool is_accepted = item->kind != NODE_KEYWORD || callee.rows.count == 0;
        for (size_t j = 0; j < callee.rows.count && !is_accepted; j++)
            is_accepted = row_accepts(checker, callee.rows.items[j], item);
        // A receiver of unknown type may be of some library's class, with other parameters.
        if (!is_accepted)
            note(checker,
                 callee.kind == GUESS_UNKNOWN && !names_include(REAL_FRAME_NAMES, callee.name)
                     ? checker->unknown
                     : checker->unsupported,
                 item->span,
                 arena_printf(checker->arena, "%.*s with %.*s", STR_ARGS(callee.name),
                              STR_ARGS(node_source(item))));
        guess(checker, item, false);
        bool is_function = item->kind == NODE_LAMBDA || item->kind == NODE_NAME;
        if (is_function && callee.rows.count && names_include("apply applymap transform", callee.name))
            note(checker, checker->unknown, item->span,
                 "whether this function can become SQL, or runs row by row");
    }
    return (Guess){callee.is_from_pandas                                   ? GUESS_PANDAS
                   : callee.kind == GUESS_UNCHECKED && !callee.name.length ? GUESS_UNCHECKED
                                                                           : GUESS_UNKNOWN,
                   .classes = callee.classes};
}

static Guess guess_name(Checker *checker, const Node *node) {
    Value *place = dict_get_str(checker->vm, checker->variables, node->text);
    if (!place && !module_find_member(&builtins_module, node->text) &&
        names_include(builtins_module.unsupported, node->text))
        return report(checker, node->span, arena_printf(checker->arena, "the builtin %s", node->text.bytes));
    Guess known = place ? checker->guesses.items[int_of(place)] : (Guess){GUESS_UNKNOWN};
    if (known.kind == GUESS_FOREIGN)
        return report(checker, node->span,
                      arena_printf(checker->arena, "the module %.*s", STR_ARGS(known.name)));
    return known;
}

static void bind_target(Checker *checker, const Node *target, Guess value) {
    if (target->kind == NODE_NAME) {
        bind(checker, target->text, value);
    } else if (target->kind == NODE_TUPLE || target->kind == NODE_LIST) {
        for (size_t i = 0; i < target->items.count; i++)
            bind_target(checker, target->items.items[i],
                        value.kind == GUESS_UNCHECKED ? value : (Guess){GUESS_UNKNOWN});
    } else if (target->kind == NODE_STAR) {
        bind_target(checker, target->value, (Guess){GUESS_UNKNOWN});
    } else {
        guess(checker, target->kind == NODE_ATTRIBUTE ? target->subject : target, false);
    }
}

static void bind_imports(Checker *checker, const Node *node) {
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *alias = node->items.items[i];
        Str name = alias->text;
        ptrdiff_t dot = str_find(name, STR("."), 0);
        if (node->kind == NODE_IMPORT && !alias->subject && dot >= 0)
            name = str_slice(name, 0, (size_t)dot);
        Guess value = guess_module(checker, node->kind == NODE_IMPORT ? name : node->text, alias->span);
        if (node->kind == NODE_IMPORT_FROM && value.kind == GUESS_MODULE)
            value = guess_member(checker, value.name, name, alias->span);
        bind(checker, alias->subject ? alias->subject->text : name, value);
    }
}

static bool visit_child(const Node *child, void *user) {
    Checker *checker = user;
    guess(checker, child, false);
    return true;
}

static Guess guess(Checker *checker, const Node *node, bool is_called) {
    NodeKind kind = node->kind;
    if (kind == NODE_UNSUPPORTED)
        return report(checker, node->span, node->text.bytes);
    if (kind == NODE_NAME)
        return guess_name(checker, node);
    if (kind == NODE_ATTRIBUTE)
        return guess_attribute(checker, node, is_called);
    if (kind == NODE_CALL)
        return guess_call(checker, node);
    if (kind == NODE_SUBSCRIPT || kind == NODE_BINARY) {
        Guess subject = guess(checker, node->subject, false);
        bool is_pandas = guess(checker, node->value, false).kind == GUESS_PANDAS && kind == NODE_BINARY;
        if (kind == NODE_SUBSCRIPT && subject.kind == GUESS_PANDAS && subject.classes &&
            strcmp(subject.classes, "Index") != 0)
            return subject;
        is_pandas |= subject.kind == GUESS_PANDAS || subject.kind == GUESS_ACCESSOR;
        return (Guess){is_pandas                         ? GUESS_PANDAS
                       : subject.kind == GUESS_UNCHECKED ? GUESS_UNCHECKED
                                                         : GUESS_UNKNOWN};
    }
    Node rest = *node;
    rest.annotation = NULL; // never evaluated
    if (kind == NODE_IMPORT || kind == NODE_IMPORT_FROM) {
        bind_imports(checker, node);
        rest.items = (Nodes){0};
    } else if (kind == NODE_ASSIGN) {
        Guess value = guess(checker, node->value, false);
        for (size_t i = 0; i < node->items.count; i++)
            bind_target(checker, node->items.items[i], value);
        rest = (Node){kind};
    } else if (kind == NODE_FOR || kind == NODE_CLAUSE || kind == NODE_ANNOTATED || kind == NODE_AS) {
        if (node->subject)
            bind_target(checker, node->subject, (Guess){GUESS_UNKNOWN});
        rest.subject = NULL;
    } else if (kind == NODE_PARAMETER || kind == NODE_FUNCTION || kind == NODE_CLASS) {
        bind(checker, node->text, (Guess){GUESS_UNKNOWN});
    }
    node_each_child(&rest, visit_child, checker);
    return kind == NODE_STRING || kind == NODE_FSTRING ? unchecked : (Guess){GUESS_UNKNOWN};
}

static bool collect_definitions(const Node *node, void *user) {
    Checker *checker = user;
    if (node->kind == NODE_FUNCTION)
        set_add(checker->vm, checker->defined, py_str(checker->vm, node->text));
    return node_each_child(node, collect_definitions, user);
}

bool script_check(Vm *vm, const Script *script, Errors *unsupported, Errors *unknown) {
    Arena *arena = &vm->context->arena;
    const SourceFile *file = script->file;
    const Node *root = script_parse(vm, script);
    if (!root)
        return false;
    Checker checker = {vm,          arena,  file, .variables = py_dict(vm), .defined = py_set(vm),
                       unsupported, unknown};
    collect_definitions(root, &checker);
    guess(&checker, root, false);
    return !py_failed(vm);
}
