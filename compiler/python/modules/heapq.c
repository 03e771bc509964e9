// Lists that are kept in order: the heapq and bisect modules.
#include "compiler/python/modules/modules.h"

// The variant is true for `nlargest`.
static Value *extremes(Vm *vm, const Call *call) {
    Values values = {0};
    if (!py_to_values(vm, arg_or_none(call, "iterable"), &values) ||
        !py_sort(vm, values, arg(call, "key"), call->method->variant))
        return NULL;
    size_t wanted = arg_int(call, "n") < 0 ? 0 : (size_t)arg_int(call, "n");
    return py_list(vm, (Values){values.items, wanted < values.count ? wanted : values.count});
}

// A comparison is the script's code and may change the list, so the items are looked up anew each time.
static bool is_before(Vm *vm, Value *heap, size_t first, size_t second) {
    size_t count = items_of(heap).count;
    bool less = false;
    if (!py_less(vm, items_of(heap).items[first], items_of(heap).items[second], &less))
        return false;
    return items_of(heap).count == count
               ? less
               : fail(vm->context, "RuntimeError", "list changed size during iteration");
}

static void exchange(Value *heap, size_t first, size_t second) {
    Value **items = items_of(heap).items;
    Value *held = items[first];
    items[first] = items[second];
    items[second] = held;
}

static void rise(Vm *vm, Value *heap, size_t at, size_t top) {
    for (; at > top && is_before(vm, heap, at, (at - 1) / 2); at = (at - 1) / 2)
        exchange(heap, at, (at - 1) / 2);
}

// To a leaf and then back up, as CPython does, so that the list is laid out as there.
static void sink(Vm *vm, Value *heap, size_t top) {
    size_t at = top;
    for (size_t child = 2 * at + 1; child < items_of(heap).count; child = 2 * at + 1) {
        child += child + 1 < items_of(heap).count && !is_before(vm, heap, child, child + 1);
        if (py_failed(vm))
            return;
        exchange(heap, at, child);
        at = child;
    }
    rise(vm, heap, at, top);
}

static Value *heap_to_change(Vm *vm, const Call *call) {
    Value *heap = arg_or_none(call, "heap");
    if (!py_is_list(heap))
        return py_raise(vm, "TypeError", "heap argument must be a list");
    return vm_may_change(vm, heap) ? heap : NULL;
}

static Value *push(Vm *vm, const Call *call) {
    Value *heap = heap_to_change(vm, call);
    if (!heap)
        return NULL;
    list_append(vm, heap, arg_or_none(call, "item"));
    rise(vm, heap, items_of(heap).count - 1, 0);
    return py_failed(vm) ? NULL : vm->none;
}

static Value *pop(Vm *vm, const Call *call) {
    Value *heap = heap_to_change(vm, call);
    if (!heap || items_of(heap).count == 0)
        return py_raise(vm, "IndexError", "index out of range");
    exchange(heap, 0, items_of(heap).count - 1);
    Value *least = py_call_method(vm, heap, "pop", NO_VALUES);
    sink(vm, heap, 0);
    return py_failed(vm) ? NULL : least;
}

static Value *heapify(Vm *vm, const Call *call) {
    Value *heap = heap_to_change(vm, call);
    for (size_t top = heap ? items_of(heap).count / 2 : 0; top-- > 0 && !py_failed(vm);)
        sink(vm, heap, top);
    return py_failed(vm) ? NULL : vm->none;
}

static const Method heapq_members[] = {
    {"nlargest", "n: int, iterable, key: callable = None", extremes, .variant = true},
    {"nsmallest", "n: int, iterable, key: callable = None", extremes},
    {"heappush", "heap, item, /", push},
    {"heappop", "heap, /", pop},
    {"heapify", "heap, /", heapify},
    {0},
};

const Module heapq_module = {"heapq", TABLES(heapq_members)};

enum {
    BEFORE_EQUALS = 1,
    INSERTS = 2,
};

static Value *bisect(Vm *vm, const Call *call) {
    Value *sorted = arg_or_none(call, "a");
    Value *sought = arg_or_none(call, "x");
    bool stays_before = call->method->variant & BEFORE_EQUALS;
    int64_t low = arg_int(call, "lo");
    int64_t high = 0;
    if (low < 0)
        return py_raise(vm, "ValueError", "lo must be non-negative");
    if (!py_to_int(vm, arg(call, "hi") ? arg(call, "hi") : py_length(vm, sorted), &high))
        return NULL;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        Value *item = py_get_item(vm, sorted, py_int(vm, middle));
        bool less = false;
        if (!item || !py_less(vm, stays_before ? item : sought, stays_before ? sought : item, &less))
            return NULL;
        if (less == stays_before)
            low = middle + 1;
        else
            high = middle;
    }
    Value *place = py_int(vm, low);
    return call->method->variant & INSERTS ? py_call_method(vm, sorted, "insert", VALUES(place, sought))
                                           : place;
}

#define BISECTING "a, x, lo: int = 0, hi: int = None"

static const Method bisect_members[] = {
    {"bisect", BISECTING, bisect},
    {"bisect_right", BISECTING, bisect},
    {"bisect_left", BISECTING, bisect, .variant = BEFORE_EQUALS},
    {"insort", BISECTING, bisect, .variant = INSERTS},
    {"insort_right", BISECTING, bisect, .variant = INSERTS},
    {"insort_left", BISECTING, bisect, .variant = INSERTS | BEFORE_EQUALS},
    {0},
};

const Module bisect_module = {"bisect", TABLES(bisect_members)};
