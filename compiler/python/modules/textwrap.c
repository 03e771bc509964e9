// The textwrap module.
#include "compiler/base/unicode.h"
#include "compiler/python/modules/modules.h"

#include <string.h>

static const char *line_after(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static bool is_blank(const char *line) {
    return strspn(line, " \t") == strcspn(line, "\n");
}

static Value *dedent(Vm *vm, const Call *call) {
    Str margin = {0};
    for (const char *line = arg_str(call, "text").bytes; *line; line = line_after(line)) {
        margin = margin.bytes || is_blank(line) ? margin : (Str){line, strspn(line, " \t")};
        while (margin.bytes && !is_blank(line) && strncmp(line, margin.bytes, margin.length) != 0)
            margin.length--;
    }
    Text out = {vm->heap};
    for (const char *line = arg_str(call, "text").bytes; *line; line = line_after(line)) {
        const char *start = line + (is_blank(line) ? strspn(line, " \t") : margin.length);
        text_add_str(&out, (Str){start, (size_t)(line_after(line) - start)});
    }
    return py_text(vm, &out);
}

static Value *indent(Vm *vm, const Call *call) {
    Values lines = items_of(py_call_method(vm, arg(call, "text"), "splitlines", VALUES(vm->true_value)));
    Text out = {vm->heap};
    for (size_t i = 0; i < lines.count; i++) {
        text_add_str(&out, unicode_test(text_of(lines.items[i]), TEXT_IS_SPACE) ? STR("")
                                                                                : arg_str(call, "prefix"));
        text_add_str(&out, text_of(lines.items[i]));
    }
    return py_text(vm, &out);
}

// A line may end before or after a run of spaces or a dash between words, and after the hyphen of a compound.
#define LETTER "[^\\W\\d]"
#define BEFORE_DASH "(?<=[\\w!\"'&.,?])"
#define AFTER_HYPHEN "(?:(?<=" LETTER LETTER "-)|(?<=" LETTER "-" LETTER "-))(?=" LETTER "-?" LETTER ")"
#define WORD_ENDS "(?= |$)|" AFTER_HYPHEN "|" BEFORE_DASH "(?=--+\\w)"
#define PIECE " +|" BEFORE_DASH "--+(?=\\w)|[^ ]+?(?:" WORD_ENDS ")"

static Values pieces_of(Vm *vm, Value *text, bool breaks_on_hyphens) {
    Value *re = vm_import(vm, STR("re"));
    text = py_call_method(vm, text, "expandtabs", NO_VALUES);
    text = py_call_method(vm, re, "sub", VALUES(py_cstr(vm, "[\n\v\f\r]"), py_cstr(vm, " "), text));
    Value *pieces =
        py_call_method(vm, re, "findall", VALUES(py_cstr(vm, breaks_on_hyphens ? PIECE : " +|[^ ]+"), text));
    return pieces ? items_of(pieces) : NO_VALUES;
}

static int64_t width_of(const Value *text) {
    return (int64_t)((const String *)text)->length;
}

static bool is_space(const Value *piece) {
    return width_of(piece) == 0 || unicode_test(text_of(piece), TEXT_IS_SPACE);
}

// Takes from the front of a word as much as fits, up to its last hyphen if that is a good place.
static Value *break_word(Vm *vm, const Call *call, Value **word, int64_t room) {
    Value *head = py_get_item(vm, *word, py_slice(vm, vm->none, py_int(vm, room), vm->none));
    const char *start = text_of(head).bytes;
    const char *hyphen = strrchr(start, '-');
    if (arg_bool(call, "break_on_hyphens") && hyphen && start + strspn(start, "-") < hyphen)
        head = py_str(vm, (Str){start, (size_t)(hyphen + 1 - start)});
    *word = py_str(vm, str_slice(text_of(*word), text_of(head).length, text_of(*word).length));
    return head;
}

// The pieces from `*next` on that make a line of `width` characters.
static Values take_line(Vm *vm, const Call *call, Values pieces, size_t *next, int64_t width) {
    Values line = {0};
    int64_t room = width;
    for (; *next < pieces.count && width_of(pieces.items[*next]) <= room; ++*next) {
        PUSH(vm->heap, line, pieces.items[*next]);
        room -= width_of(pieces.items[*next]);
    }
    bool is_too_long = *next < pieces.count && width_of(pieces.items[*next]) > width;
    if (is_too_long && room > 0 && arg_bool(call, "break_long_words"))
        PUSH(vm->heap, line, break_word(vm, call, &pieces.items[*next], room));
    else if (is_too_long && line.count == 0)
        PUSH(vm->heap, line, pieces.items[(*next)++]);
    line.count -= line.count && is_space(line.items[line.count - 1]);
    return line;
}

// The variant is true for `fill`.
static Value *wrap(Vm *vm, const Call *call) {
    Values pieces = pieces_of(vm, arg(call, "text"), arg_bool(call, "break_on_hyphens"));
    Value *lines = py_list(vm, NO_VALUES);
    for (size_t next = 0; next < pieces.count && context_may_continue(vm->context);) {
        bool is_first = items_of(lines).count == 0;
        Value *margin = arg(call, is_first ? "initial_indent" : "subsequent_indent");
        if (arg_int(call, "width") <= width_of(margin))
            return py_raise(vm, "ValueError", "the width must be greater than the indent");
        next += !is_first && is_space(pieces.items[next]);
        Values line = take_line(vm, call, pieces, &next, arg_int(call, "width") - width_of(margin));
        Value *joined = py_call_method(vm, py_cstr(vm, ""), "join", VALUES(py_list(vm, line)));
        if (line.count)
            list_append(vm, lines, py_binary(vm, PY_ADD, margin, joined));
    }
    if (py_failed(vm))
        return NULL;
    return call->method->variant ? py_call_method(vm, py_cstr(vm, "\n"), "join", VALUES(lines)) : lines;
}

#define WRAPPING                                                                                             \
    "text: str, width: int = 70, *, initial_indent: str = '', subsequent_indent: str = '', "                 \
    "break_long_words: bool = True, break_on_hyphens: bool = True"

static const Method textwrap_members[] = {
    {"dedent", "text: str", dedent},
    {"indent", "text: str, prefix: str", indent},
    {"wrap", WRAPPING, wrap},
    {"fill", WRAPPING, wrap, .variant = true},
    {0},
};

const Module textwrap_module = {"textwrap", TABLES(textwrap_members)};
