// A cmocka fixture: a Vm with a heap, and no interpreter.
#pragma once

#include "compiler/python/slots.h"

#undef fail // cmocka has a macro of that name
#include <cmocka.h>

typedef struct Fixture {
    Vm vm;
    Context context;
} Fixture;

static inline int open_vm(void **state) {
    Fixture *fixture = test_calloc(1, sizeof *fixture);
    context_init(&fixture->context);
    fixture->vm.context = &fixture->context;
    heap_open(&fixture->vm);
    *state = fixture;
    return 0;
}

static inline int close_vm(void **state) {
    Fixture *fixture = *state;
    heap_close(&fixture->vm);
    context_free(&fixture->context);
    test_free(fixture);
    return 0;
}

#define VM_TEST(test) cmocka_unit_test_setup_teardown(test, open_vm, close_vm)

// Checks the recorded error, and clears it.
static inline void expect_error(Vm *vm, Status status, const char *message) {
    assert_int_equal(vm->context->error.status, status);
    assert_string_equal(vm->context->error.message, message);
    context_clear_error(vm->context);
}
