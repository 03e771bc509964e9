// The pprint module.
#include "compiler/python/eval/classes.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

typedef struct Printer {
    Vm *vm;
    bool sorts;
    size_t width;
} Printer;

static bool add_pretty(const Printer *printer, Text *out, Value *value, size_t column, size_t allowance);

// A `column` of SIZE_MAX keeps to one line. `allowance` is the room that closing brackets will need.
static bool add_items(const Printer *printer, Text *out, Value *container, size_t column, size_t allowance) {
    Vm *vm = printer->vm;
    bool is_dict = py_is_dict(container);
    bool flat = column == SIZE_MAX;
    Values items;
    if (!py_to_values(vm, container, &items) ||
        (((is_dict && printer->sorts) || py_is_set(container)) && !py_sort(vm, items, NULL, false)))
        return false;
    const char *brackets = py_is_list(container)     ? "[]"
                           : !py_is_tuple(container) ? "{}"
                           : items.count == 1        ? "(,)"
                                                     : "()";
    text_add_byte(out, *brackets);
    for (size_t i = 0; i < items.count; i++) {
        text_add(out, i == 0 ? "" : flat ? ", " : ",\n");
        text_repeat(out, ' ', i == 0 || flat ? 0 : column + 1);
        const char *key = is_dict ? arena_printf(vm->heap, "%s: ", py_show(vm, items.items[i])) : "";
        text_add(out, key);
        if (!add_pretty(printer, out, is_dict ? dict_get(vm, container, items.items[i]) : items.items[i],
                        flat ? column : column + 1 + utf8_length(str_of(key)),
                        i + 1 < items.count ? 1 : allowance + strlen(brackets + 1)))
            return false;
    }
    text_add(out, brackets + 1);
    return true;
}

static bool add_pretty(const Printer *printer, Text *out, Value *value, size_t column, size_t allowance) {
    Vm *vm = printer->vm;
    if (!py_enter(vm))
        return false;
    bool splits = value->cls == &dict_class || value->cls == &list_class || value->cls == &tuple_class;
    Text line = {vm->heap};
    bool added = splits ? add_items(printer, &line, value, SIZE_MAX, 0) : py_add_repr(vm, &line, value);
    bool fits = column == SIZE_MAX || column + utf8_length(text_str(&line)) + allowance <= printer->width;
    bool is_whole = py_is_str(value) ? !strpbrk(text_of(value).bytes, ASCII_BLANKS)
                                     : !py_is_dict(value) && !py_is_set(value) && !script_class_of(value);
    if (fits || (!splits && is_whole))
        text_add_str(out, text_str(&line));
    else if (added)
        added = splits || value->cls == &set_class
                    ? add_items(printer, out, value, column, allowance)
                    : refuse(vm->context, "pprint of a long %s is not supported", py_type_name(value));
    py_leave(vm);
    return added;
}

// The variant is true for `pformat`.
static Value *pretty_print(Vm *vm, const Call *call) {
    Printer printer = {vm, arg_bool(call, "sort_dicts"), (size_t)arg_int(call, "width")};
    Text out = {vm->heap};
    if (!add_pretty(&printer, &out, arg_or_none(call, "object"), 0, 0))
        return NULL;
    if (call->method->variant)
        return py_text(vm, &out);
    text_add_byte(&out, '\n');
    return none_if(vm, py_write(vm, arg_or(call, "stream", sys_stdout(vm)), text_str(&out)));
}

static const Method pprint_members[] = {
    {"pprint", "object, stream = None, *, width: int = 80, sort_dicts: bool = True", pretty_print,
     METHOD_EFFECT},
    {"pp", "object, stream = None, *, width: int = 80, sort_dicts: bool = False", pretty_print,
     METHOD_EFFECT},
    {"pformat", "object, *, width: int = 80, sort_dicts: bool = True", pretty_print, .variant = true},
    {0},
};

const Module pprint_module = {"pprint", TABLES(pprint_members)};
