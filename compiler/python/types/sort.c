// A stable sort by Python's `<`.
//
// With a NaN among the keys there is no right order, and the result depends on which comparisons are made.
// For a short list these are CPython's own: find the leading run, then insert the rest by bisection.
#include "compiler/python/slots.h"

#include <math.h>

enum {
    SHORTEST_MERGED = 64
};

typedef struct Keyed {
    Value *key;
    Value *item;
} Keyed;

// After a failure nothing is less than anything, so the sort runs quickly to its end.
static bool less(Vm *vm, Keyed a, Keyed b) {
    size_t mark = vm_mark(vm);
    bool is_less = false;
    bool compared =
        !py_failed(vm) && context_may_continue(vm->context) && py_less(vm, a.key, b.key, &is_less);
    vm_release(vm, mark);
    return compared && is_less;
}

static void reverse_keyed(Keyed *items, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        Keyed item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

static size_t extend_ascent(Vm *vm, const Keyed *items, size_t end, size_t count) {
    while (end < count && !less(vm, items[end], items[end - 1]))
        end++;
    return end;
}

// The length of the leading run, which is turned round if it descends. Equal items keep their order.
static size_t take_run(Vm *vm, Keyed *items, size_t count) {
    size_t end = extend_ascent(vm, items, 1, count);
    if (end >= count || (end > 1 && less(vm, items[0], items[end - 1])))
        return end;
    reverse_keyed(items, end);
    size_t equal_from = end++;
    for (; end < count; end++) {
        if (less(vm, items[end], items[end - 1])) {
            reverse_keyed(items + equal_from, end - equal_from);
            equal_from = end;
        } else if (less(vm, items[end - 1], items[end])) {
            break;
        }
    }
    reverse_keyed(items + equal_from, end - equal_from);
    reverse_keyed(items, end);
    return extend_ascent(vm, items, end, count);
}

static void insertion_sort(Vm *vm, Keyed *items, size_t count) {
    for (size_t next = take_run(vm, items, count); next < count; next++) {
        Keyed item = items[next];
        size_t low = 0;
        for (size_t high = next; low < high;) {
            size_t middle = (low + high) / 2;
            if (less(vm, item, items[middle]))
                high = middle;
            else
                low = middle + 1;
        }
        memmove(items + low + 1, items + low, (next - low) * sizeof *items);
        items[low] = item;
    }
}

static void merge_sort(Vm *vm, Keyed *items, size_t count, Keyed *spare) {
    if (count < SHORTEST_MERGED) {
        insertion_sort(vm, items, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(vm, items, half, spare);
    merge_sort(vm, items + half, count - half, spare);
    if (!less(vm, items[half], items[half - 1]))
        return;
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, out = 0; left < half; out++)
        items[out] = right < count && less(vm, items[right], spare[left]) ? items[right++] : spare[left++];
}

static bool is_nan(const Value *key) {
    if (py_is_tuple(key) && items_of(key).count)
        key = items_of(key).items[0];
    return py_is_float(key) && isnan(float_of(key));
}

bool py_sort(Vm *vm, Values values, Value *key, bool reverse) {
    Keyed *items = NEW_ARRAY(vm->heap, Keyed, values.count + values.count / 2);
    size_t mark = vm_mark(vm);
    for (size_t i = 0; i < values.count; i++) {
        Value *item = values.items[i];
        items[i] = (Keyed){key ? py_call(vm, key, VALUES(item)) : item, item};
        if (items[i].key && !py_varies(items[i].key))
            items[i].key = py_resolve(vm, items[i].key);
        if (!items[i].key)
            return false;
        if (values.count >= SHORTEST_MERGED && is_nan(items[i].key)) {
            refuse(vm->context, "sorting %d or more values among which is a NaN", SHORTEST_MERGED);
            return context_hint(vm->context, "Python leaves such a list out of order; drop the NaN first");
        }
        vm_release(vm, mark);
    }
    reverse_keyed(items, reverse ? values.count : 0);
    merge_sort(vm, items, values.count, items + values.count);
    reverse_keyed(items, reverse ? values.count : 0);
    for (size_t i = 0; i < values.count; i++)
        values.items[i] = items[i].item;
    return !py_failed(vm);
}
