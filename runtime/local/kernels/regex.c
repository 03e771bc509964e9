// Kernels for the regular expressions of ops/text.def, on PCRE2.
#include "compiler/ir/regex/regex.h"
#include "runtime/local/kernel.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct Matcher {
    pcre2_code *code;
    pcre2_match_data *match;
    bool is_re2;
} Matcher;

// A pass over one text's matches.
typedef struct Scan {
    KernelCall *call;
    Str text;
    size_t count; // of matches so far
    size_t start; // of the latest
    size_t end;
    size_t groups; // how many it set, counting itself
    size_t *offsets;
} Scan;

static void release(void *state) {
    Matcher *matcher = state;
    pcre2_match_data_free(matcher->match);
    pcre2_code_free(matcher->code);
}

static void prepare(KernelCall *call) {
    Arena *arena = call->workspace->arena;
    Matcher *matcher = workspace_hold(call->workspace, sizeof(Matcher), release);
    call->state = matcher;
    Str source = kernel_constant(call, 1).text;
    RegexPattern pattern = regex_parse(arena, source);
    Text printed = {arena};
    int error = 0;
    size_t offset = 0;
    // Python leaves such a loop after an empty pass, where PCRE2 goes on, so they find different matches.
    if (pattern.root && pattern.root->counts_empty && call->expr->op != OP_REGEX_SEARCH)
        pattern.error = "it has a range of counts for something that may be empty";
    else if (regex_print(&printed, pattern.root, SYNTAX_PCRE))
        matcher->code = pcre2_compile((PCRE2_SPTR)text_str(&printed).bytes, printed.length, PCRE2_UTF, &error,
                                      &offset, NULL);
    if (!matcher->code) {
        PCRE2_UCHAR reason[128] = "it is too large";
        if (error)
            pcre2_get_error_message(error, reason, sizeof reason);
        refuse(call->workspace->context, "the regular expression \"%.*s\" is not supported: %s",
               STR_ARGS(source), pattern.error ? pattern.error : (const char *)reason);
        return;
    }
    // Matching is interpreted wherever this fails.
    (void)pcre2_jit_compile(matcher->code, PCRE2_JIT_COMPLETE);
    matcher->is_re2 = pattern.is_re2;
    matcher->match = pcre2_match_data_create_from_pattern(matcher->code, NULL);
    if (!matcher->match)
        arena_exhausted(arena);
}

static bool match_from(Scan *scan, size_t start, uint32_t options) {
    const Matcher *matcher = scan->call->state;
    Context *context = scan->call->workspace->context;
    if (!matcher->match || context_failed(context))
        return false;
    PCRE2_SPTR subject = (PCRE2_SPTR)(scan->text.length ? scan->text.bytes : "");
    int outcome =
        pcre2_match(matcher->code, subject, scan->text.length, start, options, matcher->match, NULL);
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT)
        outcome = pcre2_match(matcher->code, subject, scan->text.length, start, options | PCRE2_NO_JIT,
                              matcher->match, NULL);
    if (outcome < 0)
        return outcome != PCRE2_ERROR_NOMATCH &&
               refuse(context,
                      "the regular expression \"%.*s\" cannot be matched against some text within the limits",
                      STR_ARGS(kernel_constant(scan->call, 1).text));
    scan->groups = (size_t)outcome;
    scan->offsets = pcre2_get_ovector_pointer(matcher->match);
    scan->start = scan->offsets[0];
    scan->end = scan->offsets[1];
    return true;
}

static bool next_match(Scan *scan) {
    const Matcher *matcher = scan->call->state;
    size_t from = scan->end;
    if (scan->count++ == 0)
        return match_from(scan, 0, 0);
    if (!matcher->is_re2)
        return match_from(scan, from,
                          PCRE2_NO_UTF_CHECK | (scan->start == from ? PCRE2_NOTEMPTY_ATSTART : 0));
    if (!match_from(scan, from, PCRE2_NO_UTF_CHECK))
        return false;
    if (scan->end > from)
        return true;
    return from < scan->text.length && utf8_next(scan->text, &from) >= 0 &&
           match_from(scan, from, PCRE2_NO_UTF_CHECK);
}

static Datum group_of(const Scan *scan, int64_t group) {
    if ((uint64_t)group >= scan->groups || scan->offsets[2 * group] == PCRE2_UNSET)
        return (Datum){.type = TYPE_TEXT, .missing = true, .text = STR("")};
    return datum_text(str_slice(scan->text, scan->offsets[2 * group], scan->offsets[2 * group + 1]));
}

static Datum search(KernelCall *call, const Datum *args) {
    return datum_bool(next_match(&(Scan){call, args[0].text}));
}

static Datum extract(KernelCall *call, const Datum *args) {
    Scan scan = {call, args[0].text};
    return next_match(&scan) ? group_of(&scan, args[2].integer) : datum_missing(TYPE_TEXT);
}

static void add_template(Text *out, const Scan *scan, Str template) {
    for (size_t i = 0; i < template.length; i++) {
        bool is_escape = template.bytes[i] == '\\' && i + 1 < template.length;
        char next = template.bytes[i += is_escape];
        if (is_escape && next >= '0' && next <= '9')
            text_add_str(out, group_of(scan, next - '0').text);
        else
            text_add_byte(out, next);
    }
}

static Datum replace(KernelCall *call, const Datum *args) {
    Scan scan = {call, args[0].text};
    size_t limit = args[3].integer > 0 ? (size_t)args[3].integer : SIZE_MAX;
    size_t copied = 0;
    for (; scan.count < limit && next_match(&scan); copied = scan.end) {
        text_add_str(&call->text, str_slice(scan.text, copied, scan.start));
        add_template(&call->text, &scan, args[2].text);
    }
    text_add_str(&call->text, str_slice(scan.text, copied, scan.text.length));
    return kernel_text(call);
}

static Datum find_all(KernelCall *call, const Datum *args) {
    VECTOR(Datum) found = {0};
    for (Scan scan = {call, args[0].text}; next_match(&scan);)
        PUSH(call->arena, found, datum_text(group_of(&scan, args[2].integer).text));
    return (Datum){.type = TYPE_TEXT_LIST, .list = {found.items, found.count}};
}

static Datum split(KernelCall *call, const Datum *args) {
    VECTOR(Datum) parts = {0};
    Scan scan = {call, args[0].text};
    size_t start = 0;
    for (; next_match(&scan); start = scan.end)
        PUSH(call->arena, parts, datum_text(str_slice(scan.text, start, scan.start)));
    PUSH(call->arena, parts, datum_text(str_slice(scan.text, start, scan.text.length)));
    return (Datum){.type = TYPE_TEXT_LIST, .list = {parts.items, parts.count}};
}

const Kernel regex_kernels[OP_COUNT] = {
    [OP_REGEX_SEARCH] = {.row = search, .prepare = prepare},
    [OP_REGEX_EXTRACT] = {.row = extract, .prepare = prepare},
    [OP_REGEX_REPLACE] = {.row = replace, .prepare = prepare},
    [OP_REGEX_FIND_ALL] = {.row = find_all, .prepare = prepare},
    [OP_REGEX_SPLIT] = {.row = split, .prepare = prepare},
};
