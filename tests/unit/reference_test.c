// The method tables: each row is well formed and listed once, and docs/pandas.md says what they say.
// Run from the root with DOWNFRAME_UPDATE_DOCS=1 to rewrite that page.
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/pandas.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"
#include "compiler/python/signature.h"
#include "tests/unit/vm_fixture.h"

#include <stdio.h>
#include <stdlib.h>

static const char page_path[] = "docs/pandas.md";

typedef VECTOR(const Method *) Rows;

static int by_name(const void *a, const void *b) {
    return strcmp((*(const Method *const *)a)->name, (*(const Method *const *)b)->name);
}

// The rows for reading, sorted.
static Rows rows_of(Vm *vm, const Method *const *tables, unsigned receiver) {
    Rows rows = {0};
    for (; tables && *tables; tables++) {
        for (const Method *row = *tables; row->name; row++) {
            if (!method_is_well_formed(vm, row))
                fail_msg("%s: %s", row->name, vm->context->error.message);
            if ((!receiver || (row->flags & receiver)) && !(row->flags & METHOD_SETTER))
                PUSH(vm->heap, rows, row);
        }
    }
    if (rows.count)
        qsort((void *)rows.items, rows.count, sizeof(const Method *), by_name);
    return rows;
}

static void expect_distinct(const char *owner, Rows rows) {
    for (size_t i = 1; i < rows.count; i++) {
        if (strcmp(rows.items[i - 1]->name, rows.items[i]->name) == 0)
            fail_msg("%s has two rows for %s", owner, rows.items[i]->name);
    }
}

static void rows_are_well_formed_and_distinct(void **state) {
    Vm *vm = *state;
    for (const Class *const *cls = pandas_classes; *cls; cls++)
        expect_distinct((*cls)->name, rows_of(vm, (*cls)->methods, (*cls)->receiver));
    const Module *const *const lists[] = {pandas_modules, python_modules};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const Module *const *module = lists[i]; *module; module++)
            expect_distinct((*module)->name, rows_of(vm, (*module)->members, 0));
    }
}

static void add_row(Vm *vm, Text *page, const Method *row) {
    text_printf(page, "`%s", row->name);
    const Signature *signature = signature_of(vm, row);
    const char *separator = "(";
    for (size_t i = 0; i < signature->parameters.count; i++) {
        const Formal *formal = &signature->parameters.items[i];
        if (formal->kind == KIND_REFUSED)
            continue;
        text_printf(page, "%s%s", separator, formal->name);
        if (formal->kind == KIND_CHOICE)
            text_printf(page, "=%.*s", STR_ARGS(formal->choices));
        separator = ", ";
    }
    if (signature->takes_rest || signature->takes_more_keywords)
        text_printf(page, "%s...)", separator);
    else if (!(row->flags & METHOD_PROPERTY))
        text_add(page, *separator == '(' ? "()" : ")");
    text_add(page, "`");
}

static void add_section(Vm *vm, Text *page, const char *title, Rows rows) {
    Text members = {vm->heap};
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.items[i]->name[0] == '_' || method_is_refused_format(rows.items[i]))
            continue;
        text_add(&members, members.length ? ",\n" : "");
        add_row(vm, &members, rows.items[i]);
    }
    if (members.length)
        text_printf(page, "\n## %s\n\n%s\n", title, text_str(&members).bytes);
}

static Str reference_page(Vm *vm) {
    Text page = {vm->heap};
    text_add(
        &page,
        "# pandas reference\n\n"
        "Generated from the method tables. A name or a parameter that is not listed is refused, with exit "
        "status 3.\nSo are some combinations of those that are, and the file formats and connections that "
        "[files.md](files.md) and\n[databases.md](databases.md) leave out. `...` stands for arguments "
        "that are passed on, to a function or to the\nframe's method of the same name. "
        "[differences.md](differences.md) lists where results "
        "differ from pandas'.\n");
    for (const Class *const *cls = pandas_classes; *cls; cls++)
        add_section(vm, &page, (*cls)->name, rows_of(vm, (*cls)->methods, (*cls)->receiver));
    for (const Module *const *module = pandas_modules; *module; module++) {
        bool is_alias = false;
        for (const Module *const *earlier = pandas_modules; earlier != module; earlier++)
            is_alias |= (*earlier)->members == (*module)->members;
        if (!is_alias)
            add_section(vm, &page, (*module)->name, rows_of(vm, (*module)->members, 0));
    }
    return text_str(&page);
}

static void page_is_current(void **state) {
    Vm *vm = *state;
    Str page = reference_page(vm);
    FILE *file = fopen(page_path, getenv("DOWNFRAME_UPDATE_DOCS") ? "w+" : "r");
    assert_non_null(file);
    if (getenv("DOWNFRAME_UPDATE_DOCS")) {
        assert_int_equal(fwrite(page.bytes, 1, page.length, file), page.length);
        assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    }
    char *stored = arena_alloc(vm->heap, page.length + 1);
    size_t length = fread(stored, 1, page.length + 1, file);
    assert_int_equal(fclose(file), 0);
    if (!str_equal(page, (Str){stored, length}))
        fail_msg("%s is out of date; run this test with DOWNFRAME_UPDATE_DOCS=1", page_path);
}

int main(void) {
    const struct CMUnitTest tests[] = {VM_TEST(rows_are_well_formed_and_distinct), VM_TEST(page_is_current)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
