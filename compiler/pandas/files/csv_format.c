// The options of `read_csv` that say how text divides into records and fields.
#include "compiler/pandas/files/csv.h"

#include <string.h>

enum {
    QUOTE_NONNUMERIC = 2,
    QUOTE_NONE = 3
};

// Stands for a separator that is longer than a byte.
#define UNIT_SEPARATOR "\x1f"

static char character(Vm *vm, const Call *call, const char *name) {
    if (!arg(call, name))
        return 0;
    Str text = arg_str(call, name);
    if (utf8_length(text) != 1)
        fail(vm->context, "ValueError", "Only length-1 values are supported for %s", name);
    else if (text.length != 1)
        refuse(vm->context, "a %s that is not ASCII", name);
    return text.bytes[0];
}

static Strs words(Vm *vm, Values values) {
    Strs texts = {0};
    for (size_t i = 0; i < values.count; i++) {
        Str text = {0};
        if (py_to_text(vm, values.items[i], &text))
            PUSH(vm->heap, texts, text);
    }
    return texts;
}

// Each ends in its line break, if it has one.
static Strs lines_of(Vm *vm, const FileInput *input) {
    Value *whole = input_text(vm, input);
    Strs lines = {0};
    for (Str rest = whole ? text_of(whole) : STR(""); rest.length;) {
        ptrdiff_t feed = str_find(rest, STR("\n"), 0);
        size_t length = feed < 0 ? rest.length : (size_t)feed + 1;
        PUSH(vm->heap, lines, str_slice(rest, 0, length));
        rest = str_slice(rest, length, rest.length);
    }
    return lines;
}

static void replace_input(FileInput *input, Text *text) {
    *input = (FileInput){input->name, .content = text_str(text), .errors = "strict"};
}

static void drop_footer(Vm *vm, FileInput *input, int64_t count) {
    Strs lines = lines_of(vm, input);
    Text text = {vm->heap};
    for (int64_t i = 0; i + count < (int64_t)lines.count; i++)
        text_add_str(&text, lines.items[i]);
    replace_input(input, &text);
}

// As in pandas, a pattern divides each stripped line, whatever quotes it has.
static void split_by_pattern(Vm *vm, FileInput *input, Value *pattern) {
    Value *re = vm_import(vm, STR("re"));
    Value *compiled = re ? py_call_method(vm, re, "compile", VALUES(pattern)) : NULL;
    Strs lines = compiled ? lines_of(vm, input) : (Strs){0};
    Text *text = NEW(vm->heap, Text);
    *text = (Text){vm->heap};
    for (size_t i = 0; i < lines.count && context_may_continue(vm->context); i++) {
        size_t mark = vm_mark(vm);
        if (str_find(lines.items[i], STR(UNIT_SEPARATOR), 0) >= 0)
            refuse(vm->context, "a separator of several characters, in text that holds the character 0x1f");
        Value *line = py_call_method(vm, py_str(vm, lines.items[i]), "strip", NO_VALUES);
        Value *fields = line ? py_call_method(vm, compiled, "split", VALUES(line)) : NULL;
        line = fields ? py_call_method(vm, py_cstr(vm, UNIT_SEPARATOR), "join", VALUES(fields)) : NULL;
        if (!line)
            return;
        text_add_str(text, text_of(line));
        text_add_byte(text, '\n');
        vm_release(vm, mark);
    }
    replace_input(input, text);
}

static void read_separator(Vm *vm, const Call *call, FileInput *input, CsvFormat *format) {
    if (arg(call, "delimiter") && arg_given(call, "sep") && arg(call, "sep"))
        fail(vm->context, "ValueError", "Specified a sep and a delimiter; you can only specify one.");
    Value *given = arg(call, "delimiter") ? arg(call, "delimiter") : arg(call, "sep");
    Str separator = STR(",");
    if (given && !py_to_text(vm, given, &separator))
        return;
    if (arg_bool(call, "delim_whitespace") || str_is(separator, "\\s+")) {
        format->separator = 0;
    } else if (str_is(separator, "\\t")) {
        format->separator = '\t';
    } else if (separator.length == 1 && !strchr("\r\n", separator.bytes[0])) {
        format->separator = separator.bytes[0];
    } else if (separator.length <= 1) {
        fail(vm->context, "ValueError", "%s cannot be a separator", py_show(vm, given));
    } else {
        split_by_pattern(vm, input, given);
        format->separator = UNIT_SEPARATOR[0];
        format->quote = 0;
    }
}

static void read_skipped(Vm *vm, Value *skiprows, const FileInput *input, CsvFormat *format) {
    Values numbers = {0};
    if (py_is_int(skiprows)) {
        format->skip_first = int_of(skiprows);
    } else if (py_is_callable(skiprows)) {
        size_t count = lines_of(vm, input).count;
        for (size_t i = 0; i < count; i++) {
            bool skips = false;
            Value *answer = py_call(vm, skiprows, VALUES(py_int(vm, (int64_t)i)));
            if (!answer || !py_truth(vm, answer, &skips))
                return;
            if (skips)
                PUSH(vm->heap, format->skipped, (int64_t)i);
        }
    } else if (py_to_values(vm, skiprows, &numbers)) {
        numbers = items_of(py_list(vm, numbers));
        for (size_t i = 0; i < numbers.count && (i > 0 || py_sort(vm, numbers, NULL, false)); i++) {
            int64_t number = 0;
            if (py_to_int(vm, numbers.items[i], &number))
                PUSH(vm->heap, format->skipped, number);
        }
    }
}

static void read_header(Vm *vm, const Call *call, CsvFormat *format, Values *header) {
    Value *given = arg(call, "header");
    if (given && py_is_str(given) && str_is(text_of(given), "infer"))
        given = arg(call, "names") ? NULL : py_int(vm, 0);
    if (given && py_is_bool(given))
        fail(vm->context, "TypeError",
             "Passing a bool to header is invalid. Use header=None for no header or "
             "header=int or list-like of ints to specify the row(s) making up the column names");
    else if (given && value_is_scalar(given))
        PUSH(vm->heap, *header, given);
    else if (given)
        py_to_values(vm, given, header);
    for (size_t i = 0; i < header->count; i++) {
        if (!py_is_int(header->items[i]) || int_of(header->items[i]) < 0)
            fail(vm->context, "ValueError", "header must be a non-negative integer or a list of them");
        else if ((size_t)int_of(header->items[i]) >= format->header_rows)
            format->header_rows = (size_t)int_of(header->items[i]) + 1;
    }
}

static BadLines bad_lines(const Call *call) {
    Value *index = arg(call, "index_col");
    if (arg(call, "usecols"))
        return BAD_LINES_CUT;
    if (arg_is(call, "on_bad_lines", "skip"))
        return BAD_LINES_SKIP;
    if (arg_is(call, "on_bad_lines", "warn") || !arg_bool(call, "error_bad_lines"))
        return BAD_LINES_WARN;
    bool in_python = arg(call, "engine") && arg_is(call, "engine", "python");
    return in_python && index && py_is_bool(index) ? BAD_LINES_CUT : BAD_LINES_FAIL;
}

static bool gives_layout(const Call *call) {
    static const char *const options[] = {"delimiter", "header", "skiprows", "names", "delim_whitespace"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (arg_given(call, options[i]))
            return true;
    }
    return arg(call, "sep") && (arg_given(call, "sep") || !str_is(text_of(arg(call, "sep")), ","));
}

bool csv_read_format(Vm *vm, const Call *call, FileInput *input, CsvFormat *format, Values *header) {
    int64_t quoting = arg_int(call, "quoting");
    *format = (CsvFormat){
        .quote = (char)(quoting == QUOTE_NONE ? 0 : character(vm, call, "quotechar")),
        .escape = character(vm, call, "escapechar"),
        .comment = character(vm, call, "comment"),
        .decimal = character(vm, call, "decimal"),
        .thousands = character(vm, call, "thousands"),
        .double_quote = arg_bool(call, "doublequote"),
        .skip_initial_space = arg_bool(call, "skipinitialspace"),
        .skip_blank_lines = arg_bool(call, "skip_blank_lines"),
        .may_guess = !gives_layout(call),
        .row_limit = arg(call, "nrows") ? arg_int(call, "nrows") : INT64_MAX,
        .bad_lines = bad_lines(call),
        .true_words = words(vm, arg_list(call, "true_values")),
        .false_words = words(vm, arg_list(call, "false_values")),
    };
    if (quoting == QUOTE_NONNUMERIC || quoting > QUOTE_NONE)
        return refuse(vm->context, "reading with quoting=%d", (int)quoting);
    if (format->row_limit < 0)
        return fail(vm->context, "ValueError", "'nrows' must be an integer >=0");
    if (!arg(call, "sep") && !arg(call, "delimiter") && !format->may_guess)
        return refuse(vm->context, "sep=None with other options for the layout") ||
               context_hint(vm->context, "name the separator");
    if (arg(call, "lineterminator") && !str_is(arg_str(call, "lineterminator"), "\n"))
        return refuse(vm->context, "a lineterminator other than \"\\n\"");
    format->only_feeds = arg(call, "lineterminator") != NULL;
    if (arg_int(call, "skipfooter") > 0)
        drop_footer(vm, input, arg_int(call, "skipfooter"));
    read_separator(vm, call, input, format);
    if (arg(call, "skiprows"))
        read_skipped(vm, arg(call, "skiprows"), input, format);
    read_header(vm, call, format, header);
    return !py_failed(vm);
}
