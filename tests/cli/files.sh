#!/usr/bin/env bash
# Files as people save them give the clean file's result, and broken ones a message that names the place.
set -euo pipefail
source tests/cli/helpers.bash

script show.py <<<'print(pd.read_csv(sys.argv[1]).to_csv(index=False), end="")'
clean=$'town,n,note\nNîmes,1,"a, b"\nOrléans,2,c'

# reads_clean CONTENT [NOTICE]: the content is a format for printf.
reads_clean() {
    # shellcheck disable=SC2059
    printf "$1" >in.csv
    expect 0 run show.py in.csv
    [[ $(<out) == "$clean" ]] || fail "$1 was read as:"$'\n'"$(cat out)"
    if [[ ${2-} ]]; then has err "in.csv" "$2"; else lacks err "in.csv"; fi
}

reads_clean '\xef\xbb\xbftown,n,note\r\n\r\nNîmes,1,"a, b"\r\n  \r\n"Orléans","2",c'
reads_clean 'town;n;note\nNîmes;1;a, b\nOrléans;2;c\n' 'sep=";"'
reads_clean 'town\tn\tnote\nNîmes\t1\ta, b\nOrléans\t2\tc\n' 'sep="\t"'
reads_clean 'Towns of 2024\n\ntown,n,note\nNîmes,1,"a, b"\nOrléans,2,c\n' 'skiprows=2'
reads_clean 'Towns;;\n;;\ntown;n;note\nNîmes;1;a, b\nOrléans;2;c\n' 'skiprows=2'

# What pandas reads sensibly is left alone, and so is any file whose layout the script gives.
printf 'id,tags\n1,a;b;c\n2,d;e;f\n' >in.csv
expect 0 run show.py in.csv
cmp in.csv out
printf 'a;b\n1;2\n' >in.csv
script given.py <<<'print(pd.read_csv("in.csv", sep=",").shape)'
expect 0 run given.py
has out "(1, 1)"

# is_faulted STATUS CONTENT TEXT...
is_faulted() {
    # shellcheck disable=SC2059
    printf "$2" >in.csv
    expect "$1" run show.py in.csv
    has err "${@:3}"
}

is_faulted 1 'a,b\n"1\n1",2\n3,4,5\n' ParserError 'in.csv, line 4 has 3 fields' 'on_bad_lines="skip"'
is_faulted 1 'a,b\n1,2\n3,"4\n5,6\n' ParserError 'in.csv, line 3' 'quoting=3'
is_faulted 1 'a,b\n1,2\nN\xeemes,4\n' UnicodeDecodeError 'in.csv, line 3' 'encoding="cp1252"'
is_faulted 1 '\xff\xfea\0,\0b\0\n\0' UnicodeDecodeError 'encoding="utf-16"'
is_faulted 0 'a;b\nx;2\ny;1,5\n' 'in.csv, line 3' 'decimal=","'
is_faulted 3 'a,b\n99999999999999999999,1\n' 'beyond 64 bits' 'dtype={"a": str}'
printf 'day\n2024-01-02\n03/04/2024\n' >in.csv
script dates.py <<<'pd.read_csv("in.csv", parse_dates=["day"])'
expect 0 run dates.py
has err 'in.csv, line 3' 'date_format="mixed"'
is_faulted 0 'a,b\r\n1,2\r\n,\r\n3,4\r\n' 'in.csv, line 3 has only separators' 'dropna(how="all")'

# used_as FORMULA TEXT...: a cell that spoils a column is named when the column is used.
used_as() {
    script use.py <<<'df = pd.read_csv("in.csv")'$'\n'"print($1)"
    expect 1 run use.py
    has err "${@:2}"
}

printf 'name,price,day\n"a\nb",1.5,2024-01-02\nc,#REF!,2024-01-03\nd,2,03/04/2024\n' >in.csv
used_as 'df.price.mean()' TypeError 'in.csv, line 4 has "#REF!" under "price"' na_values=
used_as '1 < df[df.name > ""].price' TypeError 'in.csv, line 4 has "#REF!"'
used_as 'df.price.astype(float)' ValueError 'in.csv, line 4 has "#REF!"' "errors='coerce'"
used_as 'pd.to_datetime(df.day)' ValueError 'in.csv, line 5 has "03/04/2024" under "day"' 'format="mixed"'
used_as 'df.name.mean()' TypeError numeric_only

printf '{"a": 1}\n{"a": 2,}\n' >in.jsonl
script lines.py <<<'pd.read_json("in.jsonl", lines=True)'
expect 1 run lines.py
has err ValueError 'in.jsonl, line 2'
script parquet.py <<<'pd.read_parquet("in.csv")'
expect 1 run parquet.py
has err ValueError in.csv
script excel.py <<<'pd.read_excel("book.xlsx")'
expect 3 run excel.py
has err read_excel 'as CSV'

# `compile` spells a file's rows out, and writes no file.
printf 'town,n\nLyon,7\n' >in.csv
script load.py <<'PYTHON'
pd.read_csv("in.csv").to_sql("towns", con, index=False)
pd.read_csv("in.csv").to_parquet("towns.parquet")
pd.read_parquet("towns.parquet").to_sql("again", con, index=False)
PYTHON
expect 3 compile load.py
has out "'Lyon'"
has err "reading towns.parquet without writing it first"
expect 0 run --db duckdb:///other.duckdb load.py
expect 0 compile load.py
has err "would have written towns.parquet"

# Records with quoted line breaks straddle the chunks of a large file, on any number of threads.
awk 'BEGIN { print "n,note"; for (i = 0; i < 40000; i++) printf "%d,\"%d,x\n%d,\"\"y\"\"\"\n", i, i, i }' >large.csv
script copy.py <<<'pd.read_csv("large.csv").to_csv("copy.csv", index=False)'
for threads in 1 3; do
    expect 0 run --threads $threads copy.py
    cmp large.csv copy.csv
done
{ cat large.csv && echo 1,2,3; } >in.csv
expect 1 run show.py in.csv
has err 'in.csv, line 80002'
gzip <large.csv | head -c 5000 >cut.csv.gz || true
expect 1 run show.py cut.csv.gz
has err EOFError cut.csv.gz

# keeps_old FILE CODE ERROR: the code fails, and leaves the file as it was and no other behind.
keeps_old() {
    mkdir target
    echo old >"target/$1"
    script write.py <<<"df = pd.read_csv('large.csv')"$'\n'"$2"
    expect 1 run write.py
    has err "$3"
    [[ $(ls -A target) == "$1" && $(<"target/$1") == old ]] || fail "$2 left $(ls -lA target)"
    rm -r target
}

late='df.n.astype(str).replace("39999", "x").astype(int)'
keeps_old o.csv "df.assign(n=$late).to_csv('target/o.csv')" 'ValueError: invalid literal'
keeps_old o.parquet "df.assign(n=$late).to_parquet('target/o.parquet')" 'ValueError: invalid literal'

# A limit on the size of files fails a write as a full disk does.
trap '' XFSZ
ulimit -f 64
keeps_old o.csv "df.to_csv('target/o.csv')" OSError
keeps_old o.csv "df.to_csv('target/o.csv', mode='a')" OSError
keeps_old o.csv.gz "df.to_csv('target/o.csv.gz')" OSError
keeps_old o.json "df.to_json('target/o.json')" OSError
keeps_old o.parquet "df.to_parquet('target/o.parquet')" OSError
