# Containers, classes, files and command lines, on plain values.

# %% containers
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple

counts = Counter("banana")
print(counts, counts["z"], counts - Counter(a=5, n=1), counts.total(), defaultdict(int, a=1), OrderedDict(a=1))
queue = deque(range(9), maxlen=3)
queue.appendleft("x")
queue.rotate()
Point = namedtuple("Point", "x y", defaults=[0])
print(queue, queue.popleft(), Point(1), Point(1, y=2)._replace(x=5)._asdict(), Point(1, 2).y)

# %% iterators
import itertools as it, operator
from functools import lru_cache, partial, reduce

print(list(it.islice(it.count(3, 2), 1, 7, 2)), list(it.chain.from_iterable(["ab", [], [1]])), list(it.accumulate([1, 2, 3])))
print(list(it.permutations("abc", 2)), list(it.combinations("abcd", 3)), list(it.product("ab", repeat=2)), list(it.zip_longest("ab", "c")))
print([(k, list(g)) for k, g in it.groupby("aabca")], list(it.pairwise("abc")), list(it.batched("abc", 2)))


@lru_cache(maxsize=None)
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


print(fib(80), partial(int, base=2)("11"), reduce(operator.or_, [1, 4]), operator.itemgetter(1, 0)("ab"))

# %% declared_classes
import copy
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple, Optional


class Kind(str, Enum):
    A = "a"


class Size(Enum):
    S = auto()
    M = auto()


class Pair(NamedTuple):
    a: int
    b: Optional[str] = None


@dataclass(frozen=True, order=True)
class Job:
    n: int
    tags: list = field(default_factory=list)


job = Job(1, [[2]])
twin = copy.deepcopy(job)
twin.tags[0].append(3)
print(job, asdict(twin), replace(job, n=2) > job, Pair(1), list(Size), Size(2), Size["S"].value, Kind.A == "a", f"{Kind.A}")

# %% files_and_paths
import csv, glob, shutil, tempfile
from contextlib import suppress
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    before = os.getcwd()
    os.chdir(folder)
    path = Path("a/./b") / "x.tar.csv"
    path.parent.mkdir(parents=True)
    with open(path, "w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, ["k", "v"])
        writer.writeheader()
        writer.writerows([{"k": 'é"\n', "v": 1.5}, {"k": None}])
    print(path.read_bytes(), list(csv.DictReader(path.open(newline="", encoding="utf-8-sig"))))
    shutil.copy(path, "a")
    print(sorted(glob.glob("**/*.csv", recursive=True)), sorted(Path("a").rglob("*")), path.with_suffix(".gz"), path.suffixes)
    with suppress(FileNotFoundError):
        os.remove("absent")
    print(os.path.relpath("a/b", "a/c"), os.path.splitext(".a.b"), os.path.normpath("/a/../../b//"), os.path.split("/a"))
    os.chdir(before)
print(os.path.exists(folder))

# %% command_line_and_logging
import argparse, logging, sys

parser = argparse.ArgumentParser()
parser.add_argument("tables", nargs="+")
parser.add_argument("-n", "--row-limit", type=int, default="5")
parser.add_argument("-v", action="count")
parser.add_argument("--mode", choices=["a", "b"])
print(parser.parse_args(["-vv", "x", "y", "--mo=b"]), parser.parse_args(["-n", "-3", "t"]).row_limit)
try:
    parser.parse_args(["t", "--mode", "c"])
except SystemExit as error:
    print("exit", error.code)
log = logging.getLogger("job")
handler = logging.StreamHandler(sys.stdout)
handler.setFormatter(logging.Formatter("%(levelname)-8s %(name)s: %(message)s"))
log.addHandler(handler)
log.setLevel("INFO")
log.debug("hidden")
logging.getLogger("job.load").info("%d rows", 3)

# %% context_managers_and_streams
import io, warnings
from contextlib import contextmanager, redirect_stdout


@contextmanager
def forgiving():
    try:
        yield
    except KeyError:
        print("caught")


with redirect_stdout(io.StringIO()) as buffer, forgiving():
    {}[1]
buffer.seek(0)
print(buffer.readlines())
with warnings.catch_warnings():
    warnings.simplefilter("error")
    try:
        warnings.warn("raised")
    except UserWarning as error:
        print(error)
