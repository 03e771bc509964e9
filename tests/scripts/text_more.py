# The .str accessor at its edges, and regular expressions on which engines would disagree.

# %% the_earliest_alternative_wins
s = products.title
result = pd.DataFrame({"a": s.str.extract(r"(e|en|ens)", expand=False), "b": s.str.replace("a|an|and", "_", regex=True), "c": s.str.findall(r"[a-z]|[a-z]{2}").str.join(".")})

# %% lazy_and_greedy_groups
result = pd.concat([customers.email.str.extract(r"(.*?)(\w)\.(.*)"), customers.email.str.extract(r"(.+)(\w{1,3})@(.+?)$")], axis=1, ignore_index=True).head(12)

# %% empty_groups_differ_from_absent_ones
result = edges.s.str.extract(r"^(a*)(x)?(\s*)").fillna("absent")

# %% classes_are_ascii_in_arrow_and_unicode_in_re
import re
s = customers.name
result = pd.DataFrame({"arrow": s.str.replace(r"\W", "_", regex=True), "re": s.str.replace(r"\W", "_", regex=True, flags=re.M), "word": s.str.extract(r"(\w+)", expand=False)}).head(20)

# %% word_boundaries
s = customers.name
result = pd.DataFrame({"has": s.str.contains(r"\b[A-M]\w*\b"), "last": s.str.extract(r"\b(\w+)$", expand=False), "words": s.str.findall(r"\b[A-Za-z]+\b").str.join("/"), "n": s.str.count(r"\b\w+\b")}).head(20)

# %% dollar_allows_a_final_newline_only_in_re
import re
s = edges.s + "\n"
result = pd.DataFrame({"arrow": s.str.contains("e$"), "re": s.str.extract("(e)$", expand=False), "cut": s.str.replace("E$", "!", case=False, regex=True), "lines": (s + s).str.count("^a", flags=re.M)})

# %% looking_around_at_the_ends
result = pd.DataFrame({"domain": customers.email.str.extract(r"(?<=@)(\w+)(?=\.)", expand=False), "has": customers.email.str.contains(r"a(?!n)")}).head(12)

# %% back_references local
result = edges[["s"]].assign(double=edges.s.str.contains(r"(\w)\1"), single=edges.s.str.replace(r"(\w)\1", r"\1", regex=True))

# %% empty_matches local
result = edges[["s"]].assign(arrow=edges.s.str.replace("p*", "-", regex=True), re=edges.s.str.replace("p*", "-", regex=True, case=False), parts=edges.s.str.split("p*").str.join("/"))

# %% replacements_with_names_and_backslashes
s = customers.email
result = pd.DataFrame({"named": s.str.replace(r"(?P<user>[^@]+)@(.*)", r"\2\t\g<user>\g<0>", regex=True), "slash": s.str.replace("@", r"\\&\0", regex=True), "plain": s.str.replace("@", r"\1", n=1)}).head(6)

# %% replace_counts_and_dicts
s = edges.s
result = pd.DataFrame({"none": s.str.replace("p", "P", n=0), "two": s.str.replace("p", "P", n=2), "between": s.str.replace("", "."), "dict": s.str.replace({"a": "b", "b": "c"}), "case": s.str.replace("A", ".", case=False)})

# %% compiled_patterns_and_flags
import re
verbose = re.compile(r"(\d{5})  # the code", re.X)
s = messy["Zip.Code"].drop_duplicates()
result = pd.DataFrame({"code": s.str.extract(verbose, expand=False), "full": s.str.fullmatch(verbose), "any": s.str.contains(re.compile("N", re.I)), "start": s.str.match("n", case=False)})

# %% a_bad_pattern_for_arrow
try:
    edges.s.str.replace("(", "", regex=True)
except ValueError:
    print("invalid")

# %% a_pattern_without_groups raises
result = edges.s.str.extract("a")

# %% numbers_have_no_str raises
result = edges.id.str.len()

# %% index_raises_where_absent raises
result = edges.s.str.index("a")

# %% extractall_numbers_its_matches
result = products.title.str.extractall(r"(?P<vowel>[aeiou])(n|r)?").reset_index().head(25)

# %% limited_splits
s = " " + customers.name + "  x - y "
parts = {"left": s.str.split(n=1), "right": s.str.rsplit(n=2), "space": s.str.rsplit(" ", n=3), "pattern": s.str.split(r"\s+", n=2), "dash": s.str.rsplit(" - ", n=1), "class": s.str.split("[aeiou]")}
result = pd.DataFrame({name: part.str.join("|") for name, part in parts.items()}).head(12)

# %% slices_of_lists
parts = products.tags.str.split("|")
result = pd.DataFrame({"tail": parts.str[1:].str.join(","), "head": parts.str[:-1].str.join(","), "back": parts.str[-3], "n": parts.str[5:].str.len()})

# %% slices_with_steps
s = edges.s
result = pd.DataFrame({"back": s.str[::-1], "even": s.str[::2], "both": s.str[4:0:-2], "tail": s.str[-2:-9:-1], "none": s.str[3:1], "far": s.str[-7], "put": s.str.slice_replace(1, -1, "~")})

# %% finding_within_bounds
s = edges.s
result = pd.DataFrame({"last": s.str.rfind("p"), "from": s.str.find("p", 2), "within": s.str.rfind("p", -4, -3), "empty": s.str.find("", 5)})

# %% rpartition_and_missing_separators
result = edges.s.str.rpartition("p")

# %% centering_odd_and_even
result = pd.DataFrame({width: edges.s.str.center(width, "*") for width in (1, 4, 7, 8)})

# %% other_case_changes
s = pd.concat([edges.s, customers.name + " Straße ǅ 1st ΟΔΟΣ"], ignore_index=True).head(24)
result = pd.DataFrame({"swap": s.str.swapcase(), "fold": s.str.casefold(), "title": s.str.title(), "nfc": (s + "e\u0301").str.normalize("NFC").str.len()})

# %% every_character_test
s = pd.concat([edges.s, customers.name.head(10), messy["Zip.Code"].head(5)], ignore_index=True)
result = pd.DataFrame({name: getattr(s.str, name)() for name in "isalnum isdecimal isnumeric isspace isupper istitle isascii".split()})

# %% translate_drops_and_lengthens
result = edges[["s"]].assign(one=edges.s.str.translate(str.maketrans("ap", "AP", "e")), many=edges.s.str.translate({97: "<a>", 112: None, 101: 51}))

# %% repeat_and_remove_prefix
result = edges[["s"]].assign(twice=edges.s.str.repeat(2), each=edges.s.str.repeat(edges.id % 3), bare=edges.s.str.removeprefix("ap"))

# %% cat_several_columns
result = customers.name.str.cat([customers.country, customers.email], sep=",", na_rep="-").to_frame().assign(frame=customers.name.str.cat(customers[["country", "segment"]])).head(10)

# %% cat_within_groups
result = orders.head(30).groupby("channel").coupon.agg(lambda s: s.str.cat(sep="+")).reset_index()

# %% dummies_keep_an_empty_tag
result = (edges.s.str[:2] + ", x").str.get_dummies(", ")

# %% masked_text_keeps_missing_answers
s = edges.s.astype("string")
result = pd.DataFrame({"has": s.str.contains("a"), "len": s.str.len(), "up": s.str.upper()})
print(result.dtypes.astype(str).tolist())

# %% categories_act_as_their_text
result = customers.country.astype("category").str.lower().str.startswith("u").head(10)

# %% on_an_index
index = pd.Index(["a_b", "c_d", "e"], name="key")
print(index.str.upper().tolist(), index.str.contains("_").tolist(), index.str.split("_").str[0].tolist(), index[:2].str.split("_", expand=True).tolist())

# %% python_methods_inside_apply
s = customers.name.dropna().head(12) + " Straße ΟΔΟΣ"
result = pd.DataFrame({"up": s.apply(lambda v: v.upper()), "low": s.apply(lambda v: v.lower()), "cap": s.apply(lambda v: v.capitalize()), "n": s.apply(lambda v: v.count("a")), "join": s.apply(lambda v: "-".join(v.split()[:2])), "digit": s.apply(lambda v: v.isdigit())})

# %% format_specifications
numbers = (orders.id.head(8) - 4) * 123457
result = pd.DataFrame({spec: numbers.apply(lambda v: format(v, spec)) for spec in [",", "+09d", "*^11,", ">12,.2f", ".1%"]})

# %% parts_of_lists_follow_python
part = (customers.name + " Straße").str.split().str[-1]
result = pd.DataFrame({"up": part.str.upper(), "has": part.str.contains("a"), "word": part.str.replace(r"\w", "x", regex=True)}).head(20)
