# Classes that a script defines, against real Python.

# %% attributes_and_methods
class Account:
    """Holds money."""

    rate = 2
    doubled = [n * 2 for n in range(rate)]
    opened: int = 0

    def __init__(self, balance):
        self.__secret = 1
        self.balance = balance
        Account.opened += 1

    @property
    def balance(self):
        return self._balance

    @balance.setter
    def balance(self, value):
        self._balance = max(value, 0)

    @property
    def fixed(self):
        return self.__secret

    @staticmethod
    def fee(amount):
        return amount // 10

    @classmethod
    def empty(cls):
        return cls(0)


a = Account(-5)
a.balance += 7
a.rate = 3
print(vars(a), a.rate, Account.rate, Account.doubled, a.fee(50), Account.empty().balance, Account.opened)
print(Account, Account.__name__, a.__doc__, type(a) is a.__class__, list(Account.__annotations__), a.empty == a.empty)
del a.rate
for action in (lambda: a.missing, lambda: Account.missing, lambda: setattr(a, "fixed", 2), lambda: a[0], lambda: a()):
    try:
        action()
    except (AttributeError, TypeError) as error:
        print(error)

# %% diamond_and_super
class Base:
    registered = []

    def __init_subclass__(cls, tag="none", **keywords):
        super().__init_subclass__(**keywords)
        Base.registered.append((cls.__name__, tag))

    def __init__(self):
        super().__init__()

    def path(self):
        return ["Base"]

    @classmethod
    def make(cls):
        return cls.__name__


class Left(Base, tag="left"):
    def path(self):
        return ["Left"] + super().path()


class Right(Base):
    def path(self):
        return ["Right"] + super(Right, self).path()


class Both(Left, Right):
    @classmethod
    def make(cls):
        return super().make() + "!"


print(Both().path(), [c.__name__ for c in Both.__mro__], Both.make(), Base.registered, Base.__subclasses__())
print(isinstance(Both(), Right), issubclass(Left, Right), isinstance(Both, type), Left.path(Both()))
print((Left | None) is not None, {Left: 1}[Left], Left == Right, Left != Right)

# %% special_methods
class Vector:
    def __init__(self, *items):
        self.items = list(items)

    def __repr__(self):
        return f"Vector{tuple(self.items)}"

    def __format__(self, spec):
        return spec + "!"

    def __add__(self, other):
        return Vector(*(a + b for a, b in zip(self, other))) if isinstance(other, Vector) else NotImplemented

    def __rmul__(self, factor):
        return Vector(*(factor * a for a in self))

    def __neg__(self):
        return -1 * self

    def __eq__(self, other):
        return self.items == other.items

    def __lt__(self, other):
        return self.items < other.items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __setitem__(self, index, value):
        self.items[index] = value

    def __call__(self, scale=1):
        return sum(self) * scale


v = Vector(1, 2)
v[0] += 4
v += Vector(1, 1)
print(v, [-v], 2 * v, v != Vector(6, 3), v > Vector(1), sorted([v, -v]), 3 in v, bool(Vector()), v(scale=2), f"{v:x}")
for action in (lambda: v + 1, lambda: {v}):
    try:
        action()
    except TypeError as error:
        print(error)

# %% iterators_and_dynamic_attributes
class Countdown:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        if not self.n:
            raise StopIteration
        self.n -= 1
        return self.n


class Settings:
    def __init__(self, **values):
        object.__setattr__(self, "values", values)

    def __getattr__(self, name):
        if name not in self.values:
            raise AttributeError(name)
        return self.values[name]

    def __setattr__(self, name, value):
        self.values[name] = value


class Positive:
    def __set_name__(self, owner, name):
        self.name = "_" + name

    def __get__(self, instance, owner):
        return getattr(instance, self.name)

    def __set__(self, instance, value):
        setattr(instance, self.name, abs(value))


class Single:
    instance = None
    size = Positive()

    def __new__(cls):
        cls.instance = cls.instance or super().__new__(cls)
        return cls.instance


s = Settings(a=1)
s.b = 2
Single().size = -3
print(list(Countdown(3)), s.a, vars(s), getattr(s, "c", None), Single() is Single(), Single().size)

# %% derived_from_builtins
class Tally(dict):
    def __missing__(self, key):
        return 0

    def __setitem__(self, key, value):
        super().__setitem__(key.upper(), value)


class Stack(list):
    def top(self):
        return self[-1]


class Name(str):
    def shout(self):
        return self.upper() + "!"


tally, stack = Tally(A=1), Stack([1])
tally["b"] += 2
stack += [2]
print(tally, len(tally), isinstance(tally, dict), stack, stack.top(), Name("é").shout(), {Name("a"): 1}["a"])

# %% own_exceptions
class PipelineError(Exception):
    pass


class StepError(PipelineError, KeyError):
    def __init__(self, step, code):
        super().__init__(f"{step} failed")
        self.code = code


class Loud(PipelineError):
    def __str__(self):
        return "LOUD"


for error in (StepError("load", 2), PipelineError, PipelineError(1, 2), Loud("quiet")):
    try:
        raise error
    except KeyError as caught:
        print(caught.args, caught.code, repr(caught))
    except PipelineError as caught:
        print(repr(caught), str(caught))
