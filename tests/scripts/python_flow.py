# Statements, functions and generators, against real Python.

# %% literals
print(0x_fF, 0o17, 0b1_01, 1_000, 00, 1., .5, 1e3, 1_0.0_1e-0_1, -9223372036854775808, 1if 1else 2)
print("a\tb\x41\101\u00e9\U0001F600\N{BULLET}\
c", r"\n\"", b"\xff\n", Rb"\x", '''a'b''c
d''', "" "a" 'b', u"x", """q"\"""")
ﬁ, größe = 1, 2
print(fi, größe)

# %% f_strings
x, width, d = 3.14159, 9, {"k": "v"}
print(f"{x:{width}.{2}f}|{d["k"]!r:>{width}}|{x = }|{x=:.1f}|{d['k']=!s}|{{{width}}}|{f"{f"{width}"}"}")
print(f"{width:=5}|{(y := 2)}|{width != 1}|{'\n'.join("ab")}|{(lambda: 1)()}|{1, 2}|{ {'a': 1}['a'] }|{x:}")
print(rf"\d{width}\n", f"\N{BULLET}{width}" "{plain}" f"", f'''a'{
    width  # a comment
}"''', f"{'é'!a}")

# %% operators
print(2 ** 3 ** 2, -2 ** 2, 1 + 2 * 3 - 4 // 3 % 2, 1 | 2 ^ 3 & 4 << 1 >> 1, ~5, +-1, not 1 == 2)
print(1 < 2 < 3 > 4, 1 <= 1 >= 1 != 2, 1 in [1] not in [[1]], None is not None, 0 or "" or [], 1 and 2 and 0 or 5)


def noisy(value):
    print("evaluated", value)
    return value


print(noisy(1) < noisy(2) < noisy(0) < noisy(9), noisy(3) if noisy(0) or not noisy(0) else noisy(4))
n = 7
n += 1; n -= 2; n *= 3; n //= 2; n %= 5; n **= 2; n <<= 2; n >>= 1; n |= 1; n &= 63; n ^= 2; n /= 2
items = alias = [1]
items += [2]
items[noisy(0)] += 5
print(n, alias, {8, 1, 16}, {*range(2), 5}, (*items, *"ab"), {**{"a": 1}, "b": 2, **{"a": 3}})

# %% unpacking
a, (b, *c), [d] = 1, "xyz", {4}
*e, f = range(3)
g, *h, i = 1, 2
() = []
for j, *k in [(1, 2, 3), (4,)]:
    print(j, k)
print(a, b, c, d, e, f, g, h, i)
for value in ([1], iter("abc"), 5):
    try:
        a, b = value
    except (ValueError, TypeError) as error:
        print(type(error).__name__, error)
row = list(range(6))
del row[0], (row[::2], a)
print(row, "a" in globals())

# %% parameters
def f(a, b=2, /, c=3, *rest, d, e=5, **more):
    """Shows its arguments.

        Indented.
    """
    return a, b, c, rest, d, e, more


def g(a, b, c=1, *, k):
    pass


print(f(1, d=4), f(1, 2, 3, 4, d=0, a=9), f(*[1], *(2, 3), **{"d": 1}, z=2), f(d=1, *[7]))
print(f.__name__, repr(f.__doc__), (lambda: 0).__name__, g.__doc__)
for call in (lambda: g(), lambda: g(1, 2), lambda: g(1, 2, 3, 4), lambda: g(1, a=1), lambda: g(1, 2, k=1, zzz=2)):
    try:
        call()
    except TypeError as error:
        print(error)
f.calls = 1
f.calls += 1
print(f.calls, f.__dict__, hasattr(f, "other"))

# %% scopes
x = "global"


def outer():
    def read():
        return late

    def middle():
        def inner():
            nonlocal late
            late += 1
        inner()

    late = 1
    middle()
    squares = [x for x in range(3) if (last := x) < 2]
    return read(), squares, last, x, sum((total := n) for n in range(4)), total


def unbound():
    print(x)
    x = 1


print(outer(), [f() for f in [lambda: i for i in range(2)]], [x for x in x][:2], x)
print([f() for f in [[lambda: j for j in [n]][0] for n in range(3)]])
try:
    unbound()
except UnboundLocalError as error:
    print(error)

# %% finally_runs_on_every_way_out
def run(how):
    for turn in range(2):
        try:
            try:
                if how == "return":
                    return "returned"
                if how == "break":
                    break
                if how == "continue":
                    continue
                if how == "raise":
                    raise KeyError(how)
            finally:
                print("inner", how, turn)
        except KeyError as error:
            print("caught", error)
            return "handled"
        else:
            print("else")
        finally:
            print("outer")
    else:
        return "exhausted"
    return "broke"


def overridden():
    try:
        raise ValueError
    finally:
        return "finally"


print([run(how) for how in ("return", "break", "continue", "raise", "none")], overridden())

# %% chained_exceptions
def again():
    raise


try:
    try:
        1 / 0
    except ZeroDivisionError as error:
        raise ValueError("outer") from error
except ValueError as error:
    print(repr(error), repr(error.__cause__), repr(error.__context__))
try:
    try:
        raise KeyError
    except KeyError:
        try:
            [][0]
        except IndexError as inner:
            print(repr(inner.__context__))
        again()
except LookupError as error:
    print(repr(error))
try:
    error
except NameError as unbound:
    print(unbound)

# %% context_managers
class Manager:
    def __init__(self, name, swallow=False):
        self.name, self.swallow = name, swallow

    def __enter__(self):
        print("enter", self.name)
        return self.name, 1

    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind, error)
        return self.swallow


def early():
    with (Manager("a") as (name, _), Manager("b"),):
        return name


with Manager("outer", True), Manager("inner") as pair:
    raise ValueError(pair)
with (Manager("c"), Manager("d")):
    print(early())

# %% generators
def echo():
    try:
        received = yield "ready"
        while received:
            try:
                received = yield received * 2
            except ValueError as error:
                received = yield f"caught {error}"
        return "done"
    finally:
        print("closing")


def relay():
    print((yield from echo()))
    yield from [1, 2]
    return 7


g = relay()
print(next(g), g.send(2), g.throw(ValueError("x")), g.send(0), next(g))
try:
    next(g)
except StopIteration as stop:
    print(stop.value, next(g, "empty"))
g = relay()
next(g)
g.close()
source = [1, 2]
lazy = (a * b for a in source for b in range(a + 1) if b)
source = None
print(list(lazy), list(lazy))
try:
    list(next(iter([])) for _ in [1])
except RuntimeError as error:
    print(error)

# %% match_statement
class Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y


def describe(value):
    match value:
        case None | True:
            return "singleton"
        case 0 | -1 | "zero": return "small"
        case [first, *rest] if first:
            return first, rest
        case (_, [1 | 2 as inner]):
            return inner
        case {"kind": str(kind), **others}:
            return kind, others
        case Point(0, y=y):
            return "axis", y
        case int() | float():
            return "number"
        case _:
            return "other"


match = case = type = 1
for value in (None, 1, -1, "zero", "ab", [1, 2], (0, [2]), {"kind": "a", "n": 1}, Point(0, 4), Point(1, 4), match):
    print(describe(value))

# %% recursion_is_bounded
def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)


print(depth(900))
try:
    depth(-1)
except RecursionError as error:
    print(error)

# %% optional_import
try:
    import no_such_module
except ImportError as error:
    print(type(error).__name__, error)
import os.path as paths
from os import path
from os.path import *

print(paths is path, basename("a/b"))

# %% unsupported_syntax_that_is_never_reached
def unused():
    async def fetch():
        async with a as b:
            return [await x async for x in b]

    type Alias = int
    try:
        n = 1j, 123456789012345678901234567890
    except* ValueError:
        pass


print("ran")
