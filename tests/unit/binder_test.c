// The binder, and the protocol's handling of symbolic values.
#include "compiler/python/builtins.h"
#include "tests/unit/vm_fixture.h"

static Value *echo(Vm *vm, const Call *call) {
    return py_tuple(vm, VALUES(arg_or_none(call, "n"), arg_or_none(call, "columns"),
                               arg_or_none(call, "keep"), arg_or_none(call, "axis")));
}

static const Method top = {"top",
                           "n: int, /, columns: list = None, level: refused = None, *, keep: first|last = "
                           "'first', axis: axis = 'index'",
                           echo};

static Value *call_top(Vm *vm, Values positional, const char *keyword, Value *value) {
    Keyword given = {str_of(keyword), value};
    return method_call_in(vm, "frame", &top, NULL, &(Arguments){positional, {&given, value != NULL}});
}

static void arguments_are_converted_and_defaults_filled(void **state) {
    Vm *vm = *state;
    Value *one = py_int(vm, 1);
    Value *text = py_cstr(vm, "ab");
    assert_string_equal(py_show(vm, call_top(vm, VALUES(one), "", NULL)), "(1, None, 'first', 0)");
    assert_string_equal(py_show(vm, call_top(vm, VALUES(one, text), "axis", py_cstr(vm, "columns"))),
                        "(1, ['ab'], 'first', 1)");
    assert_string_equal(py_show(vm, call_top(vm, VALUES(one), "columns", py_tuple(vm, VALUES(one, text)))),
                        "(1, [1, 'ab'], 'first', 0)");
}

static void wrong_calls_raise(void **state) {
    Vm *vm = *state;
    Value *one = py_int(vm, 1);
    assert_null(call_top(vm, NO_VALUES, "", NULL));
    expect_error(vm, STATUS_RAISED, "frame.top() missing 1 required positional argument: 'n'");
    assert_null(call_top(vm, VALUES(one, one, one, one), "", NULL));
    expect_error(vm, STATUS_RAISED, "frame.top() takes at most 3 positional arguments (4 given)");
    assert_null(call_top(vm, VALUES(one, one), "columns", one));
    expect_error(vm, STATUS_RAISED, "frame.top() got multiple values for argument 'columns'");
    assert_null(call_top(vm, VALUES(py_float(vm, 1)), "", NULL));
    expect_error(vm, STATUS_RAISED, "'float' object cannot be interpreted as an integer");
}

static void refusals_name_the_argument(void **state) {
    Vm *vm = *state;
    Value *one = py_int(vm, 1);
    assert_null(call_top(vm, VALUES(one), "keep", py_cstr(vm, "all")));
    assert_string_equal(vm->context->error.hint, "`keep` may be 'first', 'last'");
    expect_error(vm, STATUS_UNSUPPORTED, "frame.top(keep='all')");
    assert_null(call_top(vm, VALUES(one), "colums", one));
    assert_string_equal(vm->context->error.hint, "did you mean \"columns\"?");
    expect_error(vm, STATUS_UNSUPPORTED, "frame.top(colums=...)");
    assert_null(call_top(vm, VALUES(one), "level", one));
    expect_error(vm, STATUS_UNSUPPORTED, "frame.top(level=1)");
    assert_non_null(call_top(vm, VALUES(one), "level", vm->none));
}

static void signatures_are_checked(void **state) {
    Vm *vm = *state;
    static const Method malformed[] = {
        {"f", "a, a"}, {"f", "a = 'open"}, {"f", "**more, a"}, {"f", "a: x|y = 'z'"}, {"f", "a b"}};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_false(method_is_well_formed(vm, &malformed[i]));
        context_clear_error(vm->context);
    }
    for (const Method *const *table = builtins_module.members; *table; table++) {
        for (const Method *row = *table; row->name; row++)
            assert_true(method_is_well_formed(vm, row));
    }
}

// Stands for 3, and counts how often it is asked.
typedef struct Three {
    Value base;
    int resolved;
    bool varies;
} Three;

static Value *three_resolve(Vm *vm, Value *self) {
    ((Three *)self)->resolved++;
    return py_int(vm, 3);
}

static bool three_varies(const Value *self) {
    return ((const Three *)self)->varies;
}

static Value *three_intercept(Vm *vm, const char *name, const Arguments *arguments) {
    return py_strf(vm, "%s/%zu", name, arguments->positional.count);
}

static const Class three_class = {
    .name = "three", .resolve = three_resolve, .varies = three_varies, .intercept = three_intercept};

static void a_symbolic_value_is_resolved_only_when_needed(void **state) {
    Vm *vm = *state;
    Three *three = NEW_VALUE(vm, Three, &three_class);
    Value *list = py_list(vm, NO_VALUES);
    assert_non_null(py_call_method(vm, list, "append", VALUES(&three->base)));
    assert_true(dict_set_str(vm, py_dict(vm), "key", &three->base));
    assert_int_equal(three->resolved, 0);
    assert_string_equal(py_show(vm, py_binary(vm, PY_MULTIPLY, py_cstr(vm, "-"), &three->base)), "'---'");
    assert_string_equal(py_show(vm, call_top(vm, VALUES(&three->base, list), "", NULL)),
                        "(3, [3], 'first', 0)");
    assert_int_equal(three->resolved, 3);
}

static void a_varying_value_intercepts_calls(void **state) {
    Vm *vm = *state;
    Three *three = NEW_VALUE(vm, Three, &three_class);
    three->varies = true;
    Values arguments = VALUES(&three->base);
    assert_string_equal(text_of(py_call_method(vm, py_dict(vm), "get", arguments)).bytes, "dict.get/2");
    assert_string_equal(text_of(py_call(vm, builtins_find(vm, STR("len")), arguments)).bytes, "len/1");
    assert_string_equal(text_of(py_call(vm, builtins_find(vm, STR("int")), arguments)).bytes, "int/1");
    assert_string_equal(text_of(py_get_item(vm, py_dict(vm), &three->base)).bytes, "operator.getitem/2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VM_TEST(arguments_are_converted_and_defaults_filled),
        VM_TEST(wrong_calls_raise),
        VM_TEST(refusals_name_the_argument),
        VM_TEST(signatures_are_checked),
        VM_TEST(a_symbolic_value_is_resolved_only_when_needed),
        VM_TEST(a_varying_value_intercepts_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
