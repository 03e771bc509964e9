// The methods that take regular expressions.
//
// pandas gives a pattern to Arrow, and so to RE2, unless it has flags or needs what RE2 lacks, or the method
// is one that Arrow does not serve. Then Python's `re` reads it. Each choice here follows pandas' own.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/text/accessor.h"
#include "compiler/python/modules/modules.h"
#include "compiler/python/modules/re.h"

#include <ctype.h>
#include <string.h>

typedef struct Spelled {
    Str text;
    int flags;
    bool is_compiled;
} Spelled;

static bool read_source(Vm *vm, Value *source, int flags, Spelled *spelled) {
    if (source->cls != &pattern_class) {
        *spelled = (Spelled){.flags = flags & ~RE_UNICODE};
        return py_to_text(vm, source, &spelled->text);
    }
    *spelled = (Spelled){re_source(source), re_flags(source) & ~RE_UNICODE, true};
    return !flags || fail(vm->context, "ValueError", "cannot process flags argument with a compiled pattern");
}

static Str escaped(Vm *vm, Str text) {
    Text out = {vm->heap};
    regex_add_escaped(&out, text);
    return text_str(&out);
}

static bool check_pattern(Vm *vm, Str source, TextPattern *pattern) {
    RegexPattern parsed = regex_parse(vm->heap, source);
    *pattern = (TextPattern){ir_text(vm->ir, source)};
    if (parsed.is_unsupported)
        return refuse(vm->context, "the regular expression has %s", parsed.error);
    if (parsed.error)
        return fail(vm->context, parsed.is_re2 ? "ValueError" : "re.error", "%s%s",
                    parsed.is_re2 ? "Invalid regular expression: " : "", parsed.error);
    for (size_t i = 0; i < parsed.groups.count; i++)
        PUSH(vm->heap, pattern->groups,
             parsed.groups.items[i].length ? py_str(vm, parsed.groups.items[i]) : vm->none);
    return true;
}

static bool python_pattern(Vm *vm, Spelled spelled, Anchoring anchoring, TextPattern *pattern) {
    static const struct {
        int flag;
        const char *inline_form;
    } flags[] = {{RE_IGNORECASE, "(?i)"},
                 {RE_MULTILINE, "(?m)"},
                 {RE_DOTALL, "(?s)"},
                 {RE_VERBOSE, "(?x)"},
                 {RE_ASCII, "(?a)"}};
    Text source = {vm->heap};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        text_add(&source, spelled.flags & flags[i].flag ? flags[i].inline_form : "");
        spelled.flags &= ~flags[i].flag;
    }
    if (spelled.flags)
        return refuse(vm->context, "the regular expression flags %d are not supported", spelled.flags);
    if (str_starts_with(spelled.text, STR(RE2_PREFIX)))
        return fail(vm->context, "re.error", "nothing to repeat at position 1");
    text_add_str(&source, spelled.text);
    if (!check_pattern(vm, text_str(&source), pattern))
        return false;
    if (anchoring == ANCHOR_NOWHERE)
        return true;
    Text anchored = {vm->heap};
    text_add(&anchored, "\\A(?:");
    text_add_str(&anchored, text_str(&source));
    // A comment may run to the end.
    text_add(&anchored, regex_parse(vm->heap, text_str(&source)).is_verbose ? "\n" : "");
    text_add(&anchored, anchoring == ANCHOR_BOTH ? ")\\Z" : ")");
    return check_pattern(vm, text_str(&anchored), pattern);
}

bool text_pattern(Vm *vm, Value *source, int flags, Anchoring anchoring, TextPattern *pattern) {
    Spelled spelled;
    return read_source(vm, source, flags, &spelled) && python_pattern(vm, spelled, anchoring, pattern);
}

// pandas anchors by editing the text: it wraps what it does not find anchored already.
static bool arrow_pattern(Vm *vm, Spelled spelled, Anchoring anchoring, TextPattern *pattern) {
    Str text = spelled.text;
    bool has_start = anchoring != ANCHOR_NOWHERE && str_starts_with(text, STR("^"));
    bool has_end =
        anchoring == ANCHOR_BOTH && str_ends_with(text, STR("$")) && !str_ends_with(text, STR("\\$"));
    bool adds_end = anchoring == ANCHOR_BOTH && !(has_start && has_end);
    Text source = {vm->heap};
    text_add(&source, spelled.flags & RE_IGNORECASE ? RE2_PREFIX "(?i)" : RE2_PREFIX);
    text_add(&source, anchoring == ANCHOR_NOWHERE ? "" : "^(?:");
    text_add_str(&source, str_slice(text, has_start, text.length - (adds_end && has_end)));
    text_add(&source, anchoring == ANCHOR_NOWHERE ? "" : adds_end ? ")$" : ")");
    return check_pattern(vm, text_str(&source), pattern);
}

static bool needs_python(Vm *vm, const Call *call, Str source) {
    const Regex *root = regex_parse(vm->heap, source).root;
    unsigned kinds = root ? root->kinds : 0;
    // The parser's own lookahead, for \B, does not count.
    bool looks_ahead = kinds & KIND_BIT(AHEAD) &&
                       (str_find(source, STR("(?="), 0) >= 0 || str_find(source, STR("(?!"), 0) >= 0);
    return subject_of(call)->as_python || looks_ahead || kinds & (KIND_BIT(BEHIND) | KIND_BIT(REFERENCE));
}

static int flags_of(const Call *call) {
    return arg(call, "flags") ? (int)arg_int(call, "flags") : 0;
}

static bool ignores_case(const Call *call) {
    return arg(call, "case") && !arg_bool(call, "case");
}

// Searching.

static const Expr *has_substring(Ir *ir, const Expr *text, const Expr *sought) {
    return IR(ir, GREATER_EQUAL, IR(ir, FIND, text, sought), ir_int(ir, 0));
}

// The variant is an Anchoring.
static Value *search(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *text = subject_of(call)->text;
    Anchoring anchoring = (Anchoring)call->method->variant;
    Spelled spelled;
    if (!read_source(vm, arg_or_none(call, "pat"), flags_of(call), &spelled))
        return NULL;
    bool is_literal = anchoring == ANCHOR_NOWHERE && !arg_bool(call, "regex");
    // `match` compiles its flags in, and Arrow takes a compiled pattern whose only flag is for case.
    int harmless = spelled.is_compiled || anchoring == ANCHOR_START ? RE_IGNORECASE : 0;
    bool as_python = spelled.flags & ~harmless || needs_python(vm, call, is_literal ? STR("") : spelled.text);
    const Expr *sought = ir_text(ir, spelled.text);
    if (is_literal && !ignores_case(call))
        return text_result(vm, call, has_substring(ir, text, sought));
    if (is_literal && as_python)
        return text_result(vm, call, has_substring(ir, IR(ir, FULL_UPPER, text), IR(ir, FULL_UPPER, sought)));
    spelled.text = is_literal ? escaped(vm, spelled.text) : spelled.text;
    spelled.flags |= ignores_case(call) ? RE_IGNORECASE : 0;
    TextPattern pattern;
    if (!(as_python ? python_pattern : arrow_pattern)(vm, spelled, anchoring, &pattern))
        return NULL;
    return text_result(vm, call, IR(ir, REGEX_SEARCH, text, pattern.expr));
}

// Where Arrow takes matches one by one, it starts afresh after each, on the rest of the text alone. That
// goes wrong for empty matches, and for what looks back: it counts three of "^a" in "aaa".
static bool check_restarts(Vm *vm, const Call *call, const TextPattern *pattern) {
    const Regex *root = regex_parse(vm->heap, pattern->expr->constant.text).root;
    Regexes items = regex_items(vm->heap, root);
    if (!root->may_be_empty) {
        const Regex *start = items.items[0];
        const Regex *end = items.items[items.count - 1];
        bool is_word = start->kind == REGEX_BOUNDARY && !start->negated && end->kind == REGEX_BOUNDARY &&
                       !end->negated && runes_include(start->word, root->first);
        if (!(root->kinds & BACKWARD_BITS) ||
            (is_word && !(root->kinds & (KIND_BIT(TEXT_START) | KIND_BIT(LINE_START)))))
            return true;
    }
    refuse(vm->context,
           "str.%s is not supported here with a pattern that can match nothing, or that has ^ or a lone \\b",
           call->method->name);
    return context_hint(vm->context, "pass flags=re.ASCII, with which pandas follows Python's rules");
}

static const Expr *all_matches(Ir *ir, const Expr *text, const TextPattern *pattern, size_t group) {
    return IR(ir, REGEX_FIND_ALL, text, pattern->expr, ir_int(ir, (int64_t)group));
}

static Value *count(Vm *vm, const Call *call) {
    Spelled spelled;
    TextPattern pattern;
    if (!read_source(vm, arg_or_none(call, "pat"), flags_of(call), &spelled))
        return NULL;
    bool as_python = flags_of(call) || needs_python(vm, call, spelled.text);
    spelled.flags = as_python ? spelled.flags : 0;
    if (!(as_python ? python_pattern : arrow_pattern)(vm, spelled, ANCHOR_NOWHERE, &pattern) ||
        (!as_python && !check_restarts(vm, call, &pattern)))
        return NULL;
    return text_result(vm, call,
                       IR(vm->ir, LIST_LENGTH, all_matches(vm->ir, subject_of(call)->text, &pattern, 0)));
}

static Value *find_all(Vm *vm, const Call *call) {
    TextPattern pattern;
    if (!text_pattern(vm, arg_or_none(call, "pat"), flags_of(call), ANCHOR_NOWHERE, &pattern))
        return NULL;
    if (pattern.groups.count > 1) {
        refuse(vm->context, "str.findall with several groups is not supported");
        return py_hint(vm, "use str.extractall, or write all but one group as (?:...)");
    }
    return text_result(vm, call, all_matches(vm->ir, subject_of(call)->text, &pattern, pattern.groups.count));
}

// Extracting.

static bool capturing_pattern(Vm *vm, const Call *call, TextPattern *pattern) {
    return text_pattern(vm, arg_or_none(call, "pat"), flags_of(call), ANCHOR_NOWHERE, pattern) &&
           (pattern->groups.count || fail(vm->context, "ValueError", "pattern contains no capture groups"));
}

static Col group_column(Vm *vm, const Call *call, const TextPattern *pattern, size_t index,
                        const Expr *text) {
    Value *name = pattern->groups.items[index];
    return col_labelled(text_col(vm, call, text), py_is_none(name) ? py_int(vm, (int64_t)index) : name);
}

static Value *extract(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    TextPattern pattern;
    if (!capturing_pattern(vm, call, &pattern))
        return NULL;
    Cols columns = {0};
    for (size_t i = 0; i < pattern.groups.count; i++) {
        const Expr *text =
            IR(vm->ir, REGEX_EXTRACT, subject_of(call)->text, pattern.expr, ir_int(vm->ir, (int64_t)i + 1));
        PUSH(vm->heap, columns, group_column(vm, call, &pattern, i, text));
    }
    if (!arg_bool(call, "expand") && columns.count == 1) {
        Value *name =
            py_is_none(pattern.groups.items[0]) ? subject_of(call)->col.label : pattern.groups.items[0];
        return frame_result(vm, frame_like(vm, frame, col_labelled(columns.items[0], name)));
    }
    Frame *table = frame_with(vm, frame, &frame_class, columns);
    if (frame->base.cls == &index_class && !arg_bool(call, "expand"))
        return py_raise(vm, "ValueError", "only one regex group is supported with Index");
    if (table && frame->base.cls == &index_class)
        frame_renumber(vm, table);
    return frame_result(vm, table);
}

static Value *extract_all(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *text = subject_of(call)->text;
    TextPattern pattern;
    if (!frame_must_be_whole(vm, self_frame(call), "str.extractall") ||
        !capturing_pattern(vm, call, &pattern))
        return NULL;
    Frame *table = frame_with(vm, self_frame(call), &frame_class, (Cols){0});
    if (self_frame(call)->base.cls == &index_class)
        frame_renumber(vm, table);
    table->rows = ir_unnest(ir, table->rows, all_matches(ir, text, &pattern, 1));
    const Expr *number = ir_position(ir, table->rows);
    for (size_t i = 0; i < pattern.groups.count; i++) {
        const Expr *found = i ? IR(ir, LIST_GET, all_matches(ir, text, &pattern, i + 1), number)
                              : ir_element(ir, table->rows);
        found = ir_only_if(ir, IR(ir, NOT_EQUAL, found, ir_text(ir, STR(""))), found);
        PUSH(vm->heap, table->columns, group_column(vm, call, &pattern, i, found));
    }
    PUSH(vm->heap, table->index, col_labelled(col_of(number), py_cstr(vm, "match")));
    table->order.capacity = 0;
    PUSH(vm->heap, table->order, (SortKey){number});
    return frame_result(vm, frame_filter(vm, table, ir_is_known(ir, number)));
}

// Replacing.

static void add_plain(Text *template, Str text) {
    for (size_t i = 0; i < text.length; i++)
        text_repeat(template, text.bytes[i], text.bytes[i] == '\\' ? 2 : 1);
}

static bool add_reference(Vm *vm, Text *template, const TextPattern *pattern, Str name) {
    for (size_t group = 0; group <= pattern->groups.count; group++) {
        Value *label = group ? pattern->groups.items[group - 1] : vm->none;
        const char *digits = arena_printf(vm->heap, "%zu", group);
        if (!str_is(name, digits) && !(py_is_str(label) && str_equal(name, text_of(label))))
            continue;
        text_printf(template, "\\%s", digits);
        return strlen(digits) == 1 ||
               refuse(vm->context, "a replacement that uses a group after the ninth is not supported");
    }
    if (name.length && !isdigit((unsigned char)*name.bytes))
        return fail(vm->context, "IndexError", "unknown group name '%.*s'", STR_ARGS(name));
    return fail(vm->context, "re.error", "invalid group reference %.*s", STR_ARGS(name));
}

// Reads the escape of Python's that `*rest`, which ends in NUL, is just inside of.
static bool add_escape(Vm *vm, Text *template, const TextPattern *pattern, const char **rest) {
    static const char letters[] = "abfnrtv\\";
    const char *at = *rest;
    size_t octal = strspn(at, "01234567");
    if (*at == '0' || octal >= 3) {
        int32_t code = 0;
        for (size_t i = 0; i < octal && i < 3; i++)
            code = code * 8 + *(*rest)++ - '0';
        text_add(template, code == '\\' ? "\\" : "");
        text_add_rune(template, code);
        return true;
    }
    bool is_named = at[0] == 'g' && at[1] == '<' && strchr(at, '>');
    if (is_named || isdigit((unsigned char)*at)) {
        Str name =
            is_named ? (Str){at + 2, strcspn(at + 2, ">")} : (Str){at, isdigit((unsigned char)at[1]) ? 2 : 1};
        *rest += name.length + (is_named ? strlen("g<>") : 0);
        return add_reference(vm, template, pattern, name);
    }
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (!letter && (!*at || isalpha((unsigned char)*at)))
        return fail(vm->context, "re.error", "bad escape \\%.1s", at);
    add_plain(template, (Str){letter ? &"\a\b\f\n\r\t\v\\"[letter - letters] : "\\", 1});
    *rest += letter != NULL;
    return true;
}

static const Expr *replace_matches(Ir *ir, const Expr *text, const Expr *pattern, Str template,
                                   int64_t count) {
    return IR(ir, REGEX_REPLACE, text, pattern, ir_text(ir, template), ir_int(ir, count > 0 ? count : 0));
}

const Expr *text_substitute(Vm *vm, const Expr *text, const TextPattern *pattern, Str replacement,
                            int64_t count) {
    Text template = {vm->heap};
    replacement = str_copy(vm->heap, replacement);
    for (const char *rest = replacement.bytes;
         rest < replacement.bytes + replacement.length && !py_failed(vm);) {
        char next = *rest++;
        if (next == '\\')
            add_escape(vm, &template, pattern, &rest);
        else
            text_add_byte(&template, next);
    }
    return count < 0 ? text : replace_matches(vm->ir, text, pattern->expr, text_str(&template), count);
}

// A negative `count` means all.
static const Expr *replace_plain(Vm *vm, const Expr *text, Str old, Str new, int64_t count) {
    Ir *ir = vm->ir;
    if (count == 0)
        return text;
    if (old.length && count < 0)
        return IR(ir, REPLACE, text, ir_text(ir, old), ir_text(ir, new));
    if (!old.length || count == 1) {
        Text template = {vm->heap};
        add_plain(&template, new);
        return replace_matches(ir, text, ir_text(ir, escaped(vm, old)), text_str(&template), count);
    }
    const Expr *parts = text_split(ir, text, ir_text(ir, old), count);
    return IR(ir, LIST_JOIN, parts, ir_text(ir, new));
}

static bool check_arrow_template(Vm *vm, const TextPattern *pattern, Str template) {
    for (size_t i = 0; i < template.length; i++) {
        if (template.bytes[i] != '\\' || template.bytes[++i] == '\\')
            continue;
        if (!isdigit((unsigned char)template.bytes[i]))
            return fail(vm->context, "ValueError",
                        "Invalid replacement string: '\\' must be followed by a digit or '\\'");
        if ((size_t)(template.bytes[i] - '0') > pattern->groups.count)
            return fail(vm->context, "ValueError", "Invalid replacement string: the pattern has no group %c",
                        template.bytes[i]);
    }
    return true;
}

static const Expr *replace_one(Vm *vm, const Call *call, const Expr *text, Value *old, Value *new) {
    int64_t count = arg_int(call, "n");
    bool is_regex = arg_bool(call, "regex");
    Spelled spelled;
    TextPattern pattern;
    if (!py_is_str(new)) {
        fail(vm->context, py_is_callable(new) ? "ValueError" : "TypeError",
             "repl must be a string, or with regex=True a callable");
    }
    if (py_failed(vm) || !read_source(vm, old, flags_of(call), &spelled))
        return text;
    if (spelled.is_compiled && (!is_regex || arg(call, "case")))
        fail(vm->context, "ValueError", "a compiled regex needs regex=True, and takes no case or flags");
    bool has_flags = flags_of(call) || ignores_case(call);
    if (!is_regex && !has_flags)
        return replace_plain(vm, text, spelled.text, text_of(new), count);
    bool as_python = has_flags || spelled.is_compiled || !spelled.text.length ||
                     str_find(text_of(new), STR("\\g<"), 0) >= 0 || needs_python(vm, call, spelled.text);
    spelled.text = is_regex ? spelled.text : escaped(vm, spelled.text);
    spelled.flags |= ignores_case(call) ? RE_IGNORECASE : 0;
    if (!(as_python ? python_pattern : arrow_pattern)(vm, spelled, ANCHOR_NOWHERE, &pattern))
        return text;
    if (as_python)
        return text_substitute(vm, text, &pattern, text_of(new), count > 0 ? count : 0);
    if (!check_arrow_template(vm, &pattern, text_of(new)) || count == 0 ||
        (count > 1 && !check_restarts(vm, call, &pattern)))
        return text;
    return replace_matches(vm->ir, text, pattern.expr, text_of(new), count);
}

// The receiver is a tuple of the compiled pattern, the function and the count.
static Value *substitute_by_function(Vm *vm, const Call *call) {
    Values parts = items_of(call->self);
    return py_call_method(vm, parts.items[0], "sub",
                          VALUES(parts.items[1], arg(call, "text"), parts.items[2]));
}

// The function is given each match, so this runs row by row.
static Value *replace_by_function(Vm *vm, const Call *call) {
    static const Method substitute = {"sub", "text", substitute_by_function};
    Value *flags = py_int(vm, flags_of(call) | (ignores_case(call) ? RE_IGNORECASE : 0));
    Value *pattern =
        py_call_method(vm, vm_import(vm, STR("re")), "compile", VALUES(arg_or_none(call, "pat"), flags));
    if (!pattern)
        return NULL;
    Value *count = py_int(vm, arg_int(call, "n") > 0 ? arg_int(call, "n") : 0);
    Value *function = py_closure(vm, &substitute, VALUES(pattern, arg(call, "repl"), count));
    return py_call_method(vm, &self_frame(call)->base, "map", VALUES(function, py_cstr(vm, "ignore")));
}

static Value *replace(Vm *vm, const Call *call) {
    const Expr *text = subject_of(call)->text;
    Value *old = arg_or_none(call, "pat");
    Value *new = arg_or_none(call, "repl");
    if (py_is_callable(new) && arg_bool(call, "regex"))
        return replace_by_function(vm, call);
    if (!py_is_dict(old))
        return text_result(vm, call, replace_one(vm, call, text, old, new));
    if (!py_is_none(new))
        return py_raise(vm, "ValueError", "repl cannot be used when pat is a dictionary");
    Value *key = NULL;
    for (size_t cursor = 0; dict_next(old, &cursor, &key, &new);)
        text = replace_one(vm, call, text, key, new);
    return text_result(vm, call, text);
}

// Python's `str.replace`.
static Value *replace_text(Vm *vm, const Call *call) {
    const Expr *text = subject_of(call)->text;
    Value *new = arg_or_none(call, "new");
    Str old = arg_str(call, "old");
    int64_t count = arg_int(call, "count");
    if (py_varies(new) && old.length && count < 0)
        return text_result(vm, call,
                           IR(vm->ir, REPLACE, text, ir_text(vm->ir, old), text_operand(vm, new, TYPE_TEXT)));
    Str replacement;
    return py_to_text(vm, new, &replacement)
               ? text_result(vm, call, replace_plain(vm, text, old, replacement, count))
               : NULL;
}

#define MATCH_SIGNATURE "pat, case: bool = True, flags: int = 0, na = None"

const Method text_pattern_methods[] = {
    {"contains", MATCH_SIGNATURE ", regex: bool = True", search, OF_ACCESSOR, ANCHOR_NOWHERE},
    {"match", MATCH_SIGNATURE, search, OF_ACCESSOR, ANCHOR_START},
    {"fullmatch", MATCH_SIGNATURE, search, OF_ACCESSOR, ANCHOR_BOTH},
    {"count", "pat, flags: int = 0", count, OF_ACCESSOR},
    {"findall", "pat, flags: int = 0", find_all, OF_ACCESSOR},
    {"extract", "pat, flags: int = 0, expand: bool = True", extract, OF_ACCESSOR},
    {"extractall", "pat, flags: int = 0", extract_all, OF_ACCESSOR},
    {"replace", "pat, repl = None, n: int = -1, case: bool = None, flags: int = 0, regex: bool = False",
     replace, OF_ACCESSOR},
    {"replace", "old: str, new: lazy, /, count: int = -1", replace_text, OF_STR},
    {0},
};
