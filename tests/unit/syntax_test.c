// The parser: the shape of its trees, and its errors.
#include "compiler/syntax/ast.h"

#include <string.h>

// cmocka has a `fail` of its own.
#undef fail
#include <cmocka.h>

typedef struct Mistake {
    const char *source;
    const char *exception;
    const char *place; // "line:column"
    const char *message;
    const char *hint; // a part of it, or NULL for none
} Mistake;

static const Mistake mistakes[] = {
    {"x = f(1,\n  2\ny = 3\n", "SyntaxError", "1:6", "'(' was never closed", NULL},
    {"x = [1, (2]\n", "SyntaxError", "1:11", "']' does not match the '(' on line 1", NULL},
    {"x = 1)\n", "SyntaxError", "1:6", "unmatched ')'", NULL},
    {"if x > 1\n    pass\n", "SyntaxError", "1:9", "expected ':'", "colon"},
    {"def f(x)", "SyntaxError", "1:9", "expected ':'", "colon"},
    {"print \"x\"\n", "SyntaxError", "1:7", "unexpected string", "print(...)"},
    {"if x = 1:\n    pass\n", "SyntaxError", "1:6", "unexpected '='", "=="},
    {"df[df.a = 1]\n", "SyntaxError", "1:9", "unexpected '='", "=="},
    {"f(a b)\n", "SyntaxError", "1:5", "unexpected 'b'", "comma"},
    {"%matplotlib inline\n", "SyntaxError", "1:1", "unexpected '%'", "notebook"},
    {"x = 1 +\n", "SyntaxError", "1:8", "the statement is incomplete", NULL},
    {"df(\"a\") = 1\n", "SyntaxError", "1:1", "cannot assign to function call", "square brackets"},
    {"f(a=1, 2)\n", "SyntaxError", "1:8", "positional argument follows keyword argument", "before"},
    {"f(a=1, a=2)\n", "SyntaxError", "1:8", "keyword argument repeated: a", NULL},
    {"def f(a=1, b): pass\n", "SyntaxError", "1:12",
     "parameter without a default follows parameter with a default", NULL},
    {"def f(**k, a): pass\n", "SyntaxError", "1:12", "this parameter is out of order", NULL},
    {"try:\n    pass\nx = 1\n", "SyntaxError", "1:1", "expected 'except' or 'finally' block", NULL},
    {"x = 007\n", "SyntaxError", "1:5", "leading zeros in decimal integer literals are not permitted", "0o"},
    {"\nx = 'abc\n", "SyntaxError", "2:5", "unterminated string literal", "same line"},
    {"x = '''abc\n", "SyntaxError", "1:5", "unterminated triple-quoted string literal", NULL},
    {"x = 'C:\\Users'\n", "SyntaxError", "1:6", "malformed \\U escape", "Windows"},
    {"x = f'{a}}'\n", "SyntaxError", "1:10", "f-string: single '}' is not allowed", "}}"},
    {"x = f'{a!z}'\n", "SyntaxError", "1:10", "f-string: invalid conversion character", "!r"},
    {"é = “a”\n", "SyntaxError", "1:5", "invalid character '“' (U+201C)", "straight quote"},
    {"x = 1 \\ \n", "SyntaxError", "1:7", "unexpected character after line continuation character", "space"},
    {"x = 1\ny = 'caf\xe9'\n", "SyntaxError", "", "byte 0xe9 on line 2 of t.py is not UTF-8 text", "UTF-8"},
    {"if x:\npass\n", "IndentationError", "2:1", "expected an indented block", "indent"},
    {"x = df\n    .head()\n", "IndentationError", "2:5", "unexpected indent", "parentheses"},
    {"if x:\n    a\n  b\n", "IndentationError", "3:3", "unindent does not match any outer indentation level",
     "line it up"},
    {"if x:\n\ta\n        b\n", "TabError", "3:9", "inconsistent use of tabs and spaces in indentation",
     "spaces"},
    // The earlier of two is reported.
    {"a b\n'open\n", "SyntaxError", "1:3", "unexpected 'b'", NULL},
};

static const Node *parse(Context *context, Str source) {
    SourceFile *file = NEW(&context->arena, SourceFile);
    *file = (SourceFile){"t.py", source};
    context_clear_error(context);
    return syntax_parse(context, &context->arena, file);
}

static void mistakes_are_explained(void **state) {
    Context *context = *state;
    for (const Mistake *mistake = mistakes; mistake < mistakes + COUNT_OF(mistakes); mistake++) {
        assert_null(parse(context, str_of(mistake->source)));
        Error error = context->error;
        assert_string_equal(error.message, mistake->message);
        assert_string_equal(error.exception, mistake->exception);
        assert_string_equal(error.span.file ? arena_printf(&context->arena, "%u:%zu", error.span.line,
                                                           span_column(error.span))
                                            : "",
                            mistake->place);
        assert_true(mistake->hint ? error.hint && strstr(error.hint, mistake->hint) : !error.hint);
    }
}

// Appends the names in a tree, with parentheses around each node that has children.
static bool outline(const Node *node, void *text) {
    if (node->kind == NODE_NAME || node->kind == NODE_STRING)
        text_add_str(text, node->text);
    else if (node->kind == NODE_UNSUPPORTED)
        text_printf(text, "<%s>", node->text.bytes);
    bool has_parentheses = node->height && node->kind != NODE_EXPRESSION;
    text_add(text, has_parentheses ? "(" : "");
    node_each_child(node, outline, text);
    text_add(text, has_parentheses ? ")" : "");
    return true;
}

static void trees_have_python_shapes(void **state) {
    static const char *const shapes[][2] = {
        {"", ""},
        {"a + b * -c ** d - e", "((a(b((cd))))e)"},
        {"a or b and not c < d", "(a(b((c(d)))))"},
        {"\xef\xbb\xbf"
         "if a:\r\n\tb\r\n\r\n  # note\r\n\f\tc \\\r\n.d\r\ne",
         "(a(b(c)))e"},
        {"'''a\r\nb'''", "a\nb"},
        {"with (a, b): c", "((a)(b)(c))"},
        {"with (a, b) as c: d", "((c(ab))(d))"},
        {"match(a); match[b]: c", "(matcha)((matchb)c)"},
        {"async def f(): await a", "<async def>"},
        {"def f[T: int, *U](): pass", "<type parameters>"},
        {"type A[T] = b", "<the type statement>"},
        {"2j; 18446744073709551616", "<a complex number><an integer beyond 64 bits>"},
    };
    Context *context = *state;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const Node *root = parse(context, str_of(shapes[i][0]));
        Text text = {&context->arena};
        assert_non_null(root);
        node_each_child(root, outline, &text);
        assert_string_equal(text_str(&text).bytes, shapes[i][1]);
    }
}

static void deep_nesting_is_refused(void **state) {
    static const char *const links[] = {"(",  "[",   "-",       "not ", "a+",
                                        "a.", "a**", "lambda:", "f'{",  "a if b else "};
    Context *context = *state;
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        Text source = {&context->arena};
        for (int depth = 0; depth < 20000; depth++)
            text_add(&source, links[i]);
        text_add(&source, "a\n");
        assert_null(parse(context, text_str(&source)));
        assert_int_equal(context->error.status, STATUS_UNSUPPORTED);
    }
}

// Every prefix of a program either parses or is a syntax error.
static void truncated_files_are_survived(void **state) {
    Str source = STR("@d\nclass A(B, k=1):\n\tdef f(a, /, *b, c=f'{x!r:>{w}}\\N{BULLET}é', **d):\n"
                     "\t\twith (a as b): return [*x[1:, ...], {**k}, rb'''\\'''']\n"
                     "match a:\n case [1, {'k': B(c=_)}] if a: pass\n");
    Context *context = *state;
    for (size_t length = 0; length < source.length; length++)
        if (!parse(context, (Str){arena_copy(&context->arena, source.bytes, length), length}))
            assert_int_equal(context->error.status, STATUS_RAISED);
    assert_non_null(parse(context, source));
}

int main(void) {
    Context context;
    context_init(&context);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(mistakes_are_explained, &context),
        cmocka_unit_test_prestate(trees_have_python_shapes, &context),
        cmocka_unit_test_prestate(deep_nesting_is_refused, &context),
        cmocka_unit_test_prestate(truncated_files_are_survived, &context),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    context_free(&context);
    return failures;
}
