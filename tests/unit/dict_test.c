// The hash table, against a plain array.
#include "compiler/base/map.h"
#include "tests/unit/vm_fixture.h"

enum {
    KEYS = 300,
    STEPS = 30000
};

// Multiples of a power of two, so that they collide.
static Value *key_for(Vm *vm, size_t index, bool as_float) {
    return as_float ? py_float(vm, (double)index * 1024) : py_int(vm, (int64_t)index * 1024);
}

// `inserted_at` is the step at which each key went in, which is also its value, or 0.
static void check_order(Value *dict, const int64_t *inserted_at) {
    size_t present = 0;
    for (size_t i = 0; i < KEYS; i++)
        present += inserted_at[i] != 0;
    assert_int_equal(dict_count(dict), present);
    int64_t previous = 0;
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(dict, &cursor, &key, &value); present--) {
        assert_int_equal(int_of(value), inserted_at[(size_t)float_of(key) / 1024]);
        assert_true(int_of(value) > previous);
        previous = int_of(value);
    }
    assert_int_equal(present, 0);
}

static void random_changes_keep_the_order_of_insertion(void **state) {
    Vm *vm = *state;
    Value *dict = py_dict(vm);
    size_t mark = vm_mark(vm);
    int64_t inserted_at[KEYS] = {0};
    for (int64_t step = 1; step < STEPS; step++) {
        uint64_t random = hash_mix(hash_mix(7, (uint64_t)step), 0);
        size_t index = random % KEYS;
        Value *key = key_for(vm, index, random >> 40 & 1);
        Value *removed = dict_remove(vm, dict, key);
        assert_int_equal(removed ? int_of(removed) : 0, inserted_at[index]);
        inserted_at[index] = random >> 41 & 3 ? step : 0;
        if (inserted_at[index])
            assert_true(dict_set(vm, dict, key, py_int(vm, step)));
        if (step % 500 == 0) {
            vm_release(vm, mark);
            heap_collect(vm);
            check_order(dict, inserted_at);
            assert_true(heap_bytes(vm) < 100000);
        }
    }
}

static void an_unhashable_key_is_an_error(void **state) {
    Vm *vm = *state;
    assert_null(dict_get(vm, py_dict(vm), py_int(vm, 1)));
    assert_false(py_failed(vm));
    assert_null(dict_get(vm, py_dict(vm), py_list(vm, NO_VALUES)));
    expect_error(vm, STATUS_RAISED, "unhashable type: 'list'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        VM_TEST(random_changes_keep_the_order_of_insertion),
        VM_TEST(an_unhashable_key_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
