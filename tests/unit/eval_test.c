// What the evaluator promises to C code and cannot be compared with Python: liveness, memory and refusals.
#include "compiler/python/eval/eval.h"
#include "compiler/python/slots.h"
#include "compiler/script.h"

// cmocka has a `fail` of its own.
#undef fail
#include <cmocka.h>

// A backend that records what is printed and logged.
typedef struct Recorder {
    Backend backend;
    Text out;
} Recorder;

static void record_print(Backend *backend, Str text) {
    text_add_str(&((Recorder *)backend)->out, text);
}

static void record_log(Backend *backend, LogLevel level, Str message) {
    (void)level;
    text_printf(&((Recorder *)backend)->out, "[%.*s]", STR_ARGS(message));
}

// Stands for a frame: it has a letter, operators, and columns that are made when they are read.
typedef struct Marker {
    Value base;
    char letter;
} Marker;

static const Class marker_class;

static Value *marker_binary(Vm *vm, Operator op, Value *left, Value *right) {
    (void)op;
    (void)left;
    (void)right;
    return vm->not_implemented;
}

static Value *marker_get_item(Vm *vm, Value *self, Value *key) {
    (void)key;
    return value_alloc(vm, self->cls, sizeof(Marker));
}

static bool marker_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    (void)self;
    (void)key;
    (void)value;
    record_print(vm->backend, vm_target_is_temporary(vm) ? STR("temporary ") : STR("named "));
    return true;
}

static const Class marker_class = {
    .name = "Marker",
    .module = "probe",
    .binary = marker_binary,
    .get_item = marker_get_item,
    .set_item = marker_set_item,
};

static Value *probe_marker(Vm *vm, const Call *call) {
    Marker *marker = NEW_VALUE(vm, Marker, &marker_class);
    marker->letter = arg_str(call, "letter").bytes[0];
    return &marker->base;
}

static void note_marker(Value *value, void *letters) {
    if (value->cls == &marker_class)
        ((bool *)letters)[((Marker *)value)->letter - 'a'] = true;
}

// Prints the letters of the live markers.
static Value *probe_live(Vm *vm, const Call *call) {
    (void)call;
    bool letters[26] = {0};
    vm_visit_live(vm, note_marker, letters);
    for (size_t i = 0; i < COUNT_OF(letters); i++)
        if (letters[i])
            text_add_byte(&((Recorder *)vm->backend)->out, (char)('a' + i));
    record_print(vm->backend, STR(";"));
    return vm->none;
}

static Value *probe_heap_bytes(Vm *vm, const Call *call) {
    (void)call;
    heap_collect(vm);
    return py_int(vm, (int64_t)heap_bytes(vm));
}

static Value *probe_in_try(Vm *vm, const Call *call) {
    (void)call;
    return py_bool(vm, vm_is_in_try(vm));
}

static const Method probe_members[] = {
    {"marker", "letter: str", probe_marker},
    {"live", "*operands", probe_live},
    {"heap_bytes", "", probe_heap_bytes},
    {"in_try", "", probe_in_try},
    {0},
};

static const Module probe_module = {"probe", TABLES(probe_members), "hidden"};

// `expected` is the output, followed by any error or exit status.
static void expect(const char *source, const char *expected) {
    Context context;
    context_init(&context);
    Recorder recorder = {{&context, .print = record_print, .log = record_log}, {&context.arena}};
    SourceFile file = {"t.py", str_of(arena_printf(&context.arena, "from probe import *\n%s", source))};
    Vm *vm = NULL;
    script_open(&recorder.backend, &vm);
    vm->modules = (const Module *const[]){&probe_module, NULL};
    int status = 0;
    if (!script_run(vm, &(Script){&file}, &status))
        text_printf(&recorder.out, "%s at %u:%zu: %s",
                    context.error.exception ? context.error.exception : "refused",
                    context.error.span.line - 1, span_column(context.error.span), context.error.message);
    if (status)
        text_printf(&recorder.out, "exit %d", status);
    assert_string_equal(text_str(&recorder.out).bytes, expected);
    script_close(vm);
    context_free(&context);
}

static void only_what_later_code_reads_is_live(void **state) {
    (void)state;
    expect("a, b = marker('a'), [marker('b')]\nlive(a)\nb\nlive()", "b;;");
    expect("a = marker('a')\nlive(a)\na = 1\na", ";");
    expect("a = marker('a')\nfor _ in range(2):\n    a\n    live()\nlive()", "a;a;;");
    expect("for x in [marker('a')]:\n    live()\nlive()", "a;;");
    expect("a = marker('a')\ntry:\n    live()\n    a = 1\nexcept KeyError:\n    a", "a;");
    expect("[marker('a'), live()]", "a;");
    expect("a = marker('a')\nlive()\n'x > @a'", "a;");
    expect("a = marker('a')\nlive()\nglobals()", "a;");
}

static void functions_keep_what_they_may_read(void **state) {
    (void)state;
    expect("a, b = marker('a'), marker('b')\ndef f(): return a\nlive()", "a;");
    expect("def f(a, b):\n    live(a)\n    return b\nf(marker('a'), marker('b'))", "b;");
    expect("def f(a): return lambda: a\ng = f(marker('a'))\nlive()\ng()\nlive()", "a;;");
    expect("def f(a):\n    yield\n    a\ng = f(marker('a'))\nnext(g)\nlive()\ng", "a;");
    expect("sorted([marker('a')], key=lambda _: live())", "a;");
}

static void a_long_loop_does_not_grow(void **state) {
    (void)state;
    expect("class Box:\n"
           "    def __init__(self, n): self.cycle = [self, f'{n}', lambda: n]\n"
           "def turns(count):\n"
           "    for n in range(count):\n"
           "        try: raise ValueError(Box(n))\n"
           "        except ValueError: yield [k for k in range(3)]\n"
           "    yield heap_bytes()\n"
           "def measure(count):\n"
           "    for last in turns(count): pass\n"
           "    return last\n"
           "print(measure(20000) < 2 * measure(100))",
           "True\n");
}

static void chained_assignment_is_seen(void **state) {
    (void)state;
    expect("a = marker('a')\na[0] = 1\na[0][a[1]] = 1\n[a][0][0] = 1\nb = a[0]\nb[0] = 1",
           "named temporary named named ");
}

static void only_except_clauses_make_a_try(void **state) {
    (void)state;
    expect("def f(): print(in_try())\ntry: f()\nfinally: f()\ntry: f()\nexcept KeyError: pass\nelse: f()",
           "False\nFalse\nTrue\nFalse\n");
}

static void what_is_missing_is_refused_when_used(void **state) {
    (void)state;
    expect("import scipy.stats\nfrom sklearn.svm import SVC\nprint(1)\nSVC()",
           "1\nrefused at 4:1: the module sklearn");
    expect("import scipy\nisinstance(1, scipy)", "refused at 2:1: the module scipy");
    expect("print(1)\nhidden()", "1\nrefused at 2:1: probe.hidden");
    expect("try: 1j\nexcept BaseException: print(1)\nfinally: print(2)", "refused at 1:6: a complex number");
    expect("globals()['a'] = 1", "refused at 1:10: changing variables through globals() or locals()");
}

static void plots_are_skipped_and_never_leak(void **state) {
    (void)state;
    const char *start = "import matplotlib.pyplot as plt\nfigure, (ax, axes) = plt.subplots()\n";
    const char *warning = "[plots are skipped: nothing is drawn or saved]";
    const char *leak = "using a value that comes from a plot";
    const char *cases[][2] = {
        {"ax.spines['top'].visible = False\nwith plt.style.context('a'): plt.show()", NULL},
        {"for n, (a, b) in enumerate(zip(axes.flat, 'ab')):\n    if n: a.set_title(b)", NULL},
        {"for a in axes: print(1)", "3:10"},
        {"print([ax.get_xlim()])", "3:1"},
        {"1 + ax.width", "3:1"},
        {"if ax.lines: pass", "3:7"},
    };
    Context scratch;
    context_init(&scratch);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(arena_printf(&scratch.arena, "%s%s", start, cases[i][0]),
               cases[i][1] ? arena_printf(&scratch.arena, "%srefused at %s: %s", warning, cases[i][1], leak)
                           : warning);
    context_free(&scratch);
}

static void uncaught_exceptions_keep_their_place(void **state) {
    (void)state;
    expect("class Bad(Exception): pass\ndef f():\n    raise Bad('no')\ntry: f()\nfinally: print(1)",
           "1\nBad at 3:5: no");
    expect("x = ('a'\n  .upper()\n  .index('z'))", "ValueError at 3:4: substring not found");
    expect("print(1)\nbreak", "SyntaxError at 2:1: 'break' outside loop");
    expect("raise SystemExit(4)", "exit 4");
    expect("raise SystemExit('bye')", "[bye\n]exit 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_later_code_reads_is_live),
        cmocka_unit_test(functions_keep_what_they_may_read),
        cmocka_unit_test(a_long_loop_does_not_grow),
        cmocka_unit_test(chained_assignment_is_seen),
        cmocka_unit_test(only_except_clauses_make_a_try),
        cmocka_unit_test(what_is_missing_is_refused_when_used),
        cmocka_unit_test(plots_are_skipped_and_never_leak),
        cmocka_unit_test(uncaught_exceptions_keep_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
