# Classes as values, exceptions and the builtins that inspect them.

# %% classes_and_their_methods
print(int, type(None), type(type), type(len).__name__, bool.__mro__, ValueError, list[str], dict[str, list[int]], int | None)
print(list(map(str.upper, "ab")), str.upper, len, len.__name__, [].append == [].append, max == max, (1).__class__)
print(isinstance(True, int), isinstance(1, bool), isinstance(None, int | None), isinstance(1.5, (str, (float,))))
print(issubclass(KeyError, LookupError), issubclass(int, object), isinstance(int, type), callable(int), callable(1))

# %% attributes
print(hasattr([], "append"), hasattr([], "__iter__"), hasattr(1, "__len__"), hasattr(1, "to_bytes"), getattr({}, "x", 0))
print(list(map("abc".__getitem__, [2, 0])), {1: 2}.__contains__(1), ord("é"), chr(0x20AC), ascii("é"), repr("a"))

# %% special_methods_of_a_class
class Size:
    def __index__(self):
        return 2

    def __round__(self, digits=None):
        return ("rounded", digits)

    def __reversed__(self):
        return iter("ba")


print([5, 6, 7][Size()], range(Size()), int(Size()), float(Size()), round(Size()), round(Size(), 1), list(reversed(Size())))

# %% derived_containers
class Shouting(dict):
    def __missing__(self, key):
        return key.upper()

    def __setitem__(self, key, value):
        super().__setitem__(key, value * 2)


class Stack(list):
    def __init__(self, *items):
        super().__init__(items)

    def append(self, item):
        super().append(-item)


table, stack = Shouting(a=1), Stack(1, 2)
table["b"] = 4
stack.append(3)
print(table, table["zz"], table.get("zz"), stack, stack + [0], isinstance(stack, list), type(stack).__name__)

# %% exception_objects
for error in [ValueError(), ValueError("a"), ValueError("a", 1), KeyError("k"), OSError(2, "gone", "f.csv"), OSError("x")]:
    print(repr(error), error, error.args)
error = OSError(13, "denied")
error.extra = 5
print(type(error), error.errno, error.strerror, error.filename, error.extra, IOError is OSError, SystemExit(3).code)

# %% exception_hierarchy
for raised in [FileNotFoundError, ZeroDivisionError, UnicodeError, KeyboardInterrupt, FutureWarning]:
    try:
        raise raised
    except (OSError, ArithmeticError) as error:
        print("first", repr(error))
    except Exception as error:
        print("second", repr(error))
    except BaseException as error:
        print("third", repr(error))

# %% print_options
class Sink:
    def write(self, text):
        parts.append(text)


parts = []
print(1, 2, sep="", end=None)
print("a", "b", sep="-", file=Sink())
print(parts, flush=True)

# %% missing_builtin refused
print(eval("1"))

# %% objects_own_methods_and_a_generators_result
class Doubling:
    def __setattr__(self, name, value):
        object.__setattr__(self, name, value * 2)


def finished():
    return 7
    yield


holder = Doubling()
holder.size = 4
try:
    next(finished())
except StopIteration as stop:
    print(holder.size, stop.value)
