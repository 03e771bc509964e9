# Text, formatting, regular expressions, JSON and dates, on plain values.

# %% str_methods
s = "  Straße ΟΔΟΣ l'été\t"
print(s.upper(), s.lower(), s.title(), s.swapcase(), s.strip().capitalize(), s.casefold(), repr(s), ascii(s))
print(s.split(None, 1), s.rsplit(None, 1), "a,,b".split(","), "a\r\nb\x0bc".splitlines(True), s[::-2], s.rfind("é"))
print("ab".center(5, "é"), "abc".replace("", "-", 2), "abc".count("", 5), "a\tb".expandtabs(4), "a.b".rpartition("x"))
print("abc".translate(str.maketrans("a", "é", "c")), "Ab Cd".istitle(), "²".isdigit(), "é".encode("latin-1"), b"\xff".decode(errors="replace"))

# %% format_specs
for spec in ["", "010,", "+.3", ".1", "^12.2e", "_.1f", "#.0f", "z.1f", ".2%", "G"]:
    print([format(x, spec) for x in (1234.5, -0.04, 100.0, 1e22, float("inf"))])
print([format(-1234567, spec) for spec in ["012,", "#_x", "=+12", "b", ".2f"]], f"{True:>5} {True}")
print("%5s|%-5d|%+.2e|%#x|%c|%.3d|%*d|%%" % ("é", 3.9, 12.5, 255, 233, 7, 4, 1), "{0[a]:{w}}{{".format({"a": 1}, w=3))

# %% regular_expressions
import re

print(re.sub(r"(?P<a>\w)(\d)?", r"\2\g<a>\n", "é1b"), re.split(r"(-)|\b", "a-b c"), re.findall(r"x*", "axb"))
match = re.compile(r"(?P<y>\d{,4})-(x)?[[:]\Z", re.I).search("é2024-:")
print(match, match.groupdict(), match.groups("?"), match.span(1), re.escape("a.b c"))
print(re.subn("[aeiou]", lambda m: m[0].upper(), "queue", count=2), re.fullmatch("a|ab", "ab").group())

# %% json_output
import json

value = json.loads('{"b": [1, 2.50, null, {}], "a": "é\\n\\ud83d\\ude00", "c": true}')
print(value, json.dumps(value), json.dumps({1: float("nan")}), json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False))

# %% dates_and_zones
from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

moment = datetime(2024, 3, 30, 12, 5, tzinfo=ZoneInfo("Europe/Berlin"))
later = moment + timedelta(days=1)
print(later, repr(later.astimezone(timezone.utc)), later - moment, later.strftime("%a %-d %b %y %I%p %j %U %V %z %Z"))
print(timedelta(hours=-1.5), repr(timedelta(1, 2) / 4), date(2021, 1, 3).isocalendar(), time(6, 30).isoformat("minutes"))
print(datetime.strptime("2024131 1:2pm", "%Y%m%d %I:%M%p"), datetime.fromisoformat("2024-03-01T06:30:00.5+05:30"), moment.timestamp())

# %% impossible_date raises
from datetime import datetime

datetime.strptime("2023-02-29", "%Y-%m-%d")

# %% small_text_modules
import calendar, math, pprint, statistics, string, textwrap, unicodedata
from urllib.parse import quote_plus

print(textwrap.dedent("  a\n   b\n \n"), quote_plus("p@ss é/"), string.capwords("a  bC"), ascii(unicodedata.normalize("NFKD", "éﬁ")))
print(calendar.month_abbr[2], calendar.isleap(1900), math.comb(9, 4), math.fsum([0.1] * 10), math.log(8, 2), math.isclose(1, 1 + 1e-12))
print(statistics.mean([1, 3]), statistics.median([4, 1]), statistics.stdev([1, 2, 4]), statistics.variance([1, 2, 3]), statistics.mode("abb"))
pprint.pprint({"z": list(range(9)), "a": {"k": ("x" * 30,), "b": "y" * 20}}, width=50)
