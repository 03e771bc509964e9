# Lists, tuples, ranges, dicts, sets and the iterators over them.

# %% slices_read_assign_and_delete
bounds = [None, -9, -2, 0, 3, 9]
for step in (None, 2, -1, -3):
    seen = []
    for start in bounds:
        for stop in bounds:
            part = slice(start, stop, step)
            shorter, changed = list(range(5)), list(range(5))
            del shorter[part]
            changed[part] = [7, 8] if step is None else [9] * len(changed[part])
            seen.append(("".join(map(str, shorter + changed)), range(2, 12, 2)[part], (1, 2, 3)[part]))
    print(seen)

# %% list_methods_and_operators
items = [3, 1]
alias = items
items += (4, 1)
items *= 2
items.insert(-100, 0)
items.insert(100, 9)
items.remove(1)
items.extend(items[:2])
print(alias, items.pop(1), items.index(1, 3), items.count(1), 2 * [0] + [1], [1] * -1, [1, 2] < [1, 2, 0], (2,) > (1, 9))

# %% containers_that_hold_themselves
items, table = [], {}
items += [items, (items,), table]
table["self"] = table
table["view"] = table.values()
print(items, items == items, (), (1,), set(), frozenset(), frozenset([1]), slice(2), range(3), ..., NotImplemented)

# %% error_messages
for attempt in [
    lambda: [][0], lambda: (1,)["a"], lambda: [].pop(), lambda: [1].pop(3), lambda: [1].index("x"), lambda: range(2)[2],
    lambda: {}["k"], lambda: {}[1, 2], lambda: {[]: 1}, lambda: set().pop(), lambda: {1}.remove(2), lambda: dict([1]),
    lambda: dict(["abc"]), lambda: [1] + (2,), lambda: [1] * 1.5, lambda: 1 + "a", lambda: None < 1, lambda: len(5),
    lambda: None[0], lambda: None.name, lambda: 1 in 2, lambda: list(3), lambda: -"a", lambda: max([]),
    lambda: range(1.0), lambda: [1][::0], lambda: next([]), lambda: int.nothing, lambda: sorted([1, "a"]),
    lambda: list(zip([1], [1, 2], strict=True)), lambda: list(zip([1], [1], [], strict=True)), lambda: reversed({1}),
]:
    try:
        attempt()
    except Exception as error:
        print(repr(error), error)

# %% sorting_is_stable
words = [f"{n * 7919 % 503}" for n in range(300)]
print(sorted(words, key=len, reverse=True)[::23], sorted(words)[::29], sorted([(1, "b"), (1, "a"), (0, "z")]))

# %% sorting_with_nan_follows_cpython
nan, seed = float("nan"), 1
for size in [*range(2, 14), 40, 63]:
    values = []
    for _ in range(size):
        seed = seed * 48271 % 2147483647
        values.append(nan if seed % 5 == 0 else seed % 7)
    print(sorted(values), sorted(values, reverse=True), min(values), max(values))

# %% long_sort_with_nan refused
print(sorted([float("nan"), *range(100)]))

# %% sets_of_numbers_keep_cpythons_order
seed = 5
for size in (3, 5, 8, 20, 45):
    draws = []
    for _ in range(2 * size):
        seed = seed * 48271 % 2147483647
        draws.append(seed % 150 - 20)
    a, b = set(draws[:size]), set(draws[size - 2 :])
    print(a, a | b, a & b, a - b, b - a, a ^ b, a.copy(), a.difference(draws[:2]), b.intersection(draws), set(dict.fromkeys(draws)))
    a -= set(draws[1:size])
    b ^= a
    b.update(draws[:4])
    print(a, b.pop(), b.pop(), b, {x / 4 for x in draws[:6]}, set(zip(draws[:5], draws[1:])))

# %% set_relations
a = {1, 2}
print(a < {1, 2, 3}, a <= a, a > a, a == frozenset(a), a != {1, 3}, a.issubset(range(5)), a.isdisjoint([3]), a in {frozenset(a)})

# %% dict_views
a, b = {1: "x", 2: "y", 3: []}, {2: "y", 4: "z"}
print(a.keys(), a.values(), b.items(), a.keys() & b, a.keys() - b.keys(), [9] | a.keys(), a.keys() ^ {1, 7}, a.items() & b.items())
print(a.keys() == {1, 2, 3}, {2} < b.keys(), (3, []) in a.items(), "z" in b.values(), list(reversed(a.items())), len(a.keys()))
a |= [(5, 6)]
print(a.popitem(), a.setdefault(1), a.setdefault(8), dict(b, k=1), dict.fromkeys("ab", 0), a == a.copy(), max(b, key=b.get))

# %% changing_a_dict_while_iterating raises
table = {1: 1}
for key in table:
    table[key + 1] = 0

# %% ranges
r = range(10, -5, -3)
print(list(r), len(r), r[-1], 4 in r, 4.0 in r, 5 in r, "a" in r, r.index(1), list(reversed(r)), range(0) == range(3, 1))

# %% iterators_are_lazy
source = iter(range(100))
pairs = zip(source, map(str, source), enumerate("abc", 1))
print(next(pairs), next(source), list(pairs), next(pairs, "end"), list(filter(None, [0, 1, "", "a"])))
print(list(iter([1, 2, 0, 3].pop, 2)), list(map(pow, [2, 3], [3, 2, 1])), list(zip()), "".join(reversed("añb")))

# %% values_survive_collections
kept = {}
for n in range(30000):
    kept[n % 97] = sorted(map(lambda k: (str(k) * 20, [k]), range(n, n + 3)), key=lambda pair: [-pair[1][0]])
print(sum(len(text) + inner[0] for rows in kept.values() for text, inner in rows))

# %% deep_nesting refused
nested = []
for _ in range(5000):
    nested = [nested]
print(len(repr(nested)))

# %% extending_a_list
class Reflecting:
    def __radd__(self, other):
        return "reflected"


seen = []
seen.extend(letter for letter in "abab" if letter not in seen)
seen += seen
seen += "cd"
print(seen)
seen += Reflecting()
print(seen)
