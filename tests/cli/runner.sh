#!/usr/bin/env bash
# The case runner fails what it should. A stand-in for downframe gives it each kind of answer.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/scripts"
echo 'SELECT 1;' >"$folder/tables.sql"
cat >"$folder/stand-in" <<'END'
#!/usr/bin/env bash
printf '%b\n' "$PRINTED"
echo "$SAID" >&2
exit "$STATUS"
END
chmod +x "$folder/stand-in"
runner=(build/case_runner --tests "$folder" --binary "$folder/stand-in" --on duckdb)
echo '# %% case' >"$folder/scripts/topic.py"
# A gzip file's trailer holds the CRC-32 of its contents.
checksum=$("${runner[@]}" --show | tail -n +2 | gzip | tail -c 8 | od -An -N4 -tx4 --endian=little | tr -d ' ')

# expect passes|fails RECORDED PRINTED [STATUS [SAID [RAISED]]]
expect() {
    local verdict=passes
    printf '# %%%% case %s %s\n%b\n' "$checksum" "${6:-}" "$2" >"$folder/scripts/topic.out"
    PRINTED=$3 STATUS=${4:-0} SAID=${5:-} "${runner[@]}" >"$folder/log" || verdict=fails
    [[ $verdict == "$1" ]] && grep -q ' passed, ' "$folder/log" && return
    echo "the runner $verdict: ${*:2}"
    exit 1
}

expect passes 'a,3,1500,2020-01-02,0.1,"x,y"' '"a",3.0,1.5e+03,2020-01-02 00:00:00,0.10000000001,"x,y"'
expect fails 0.1 0.1000001
expect fails 9007199254740993 9007199254740992.0
expect fails 3 -3
expect fails 30 3
expect fails 007 7
expect fails '"x,y"' x,y
expect fails 'a\nb' a
expect fails a 'a\nb'
expect fails a a 1 'error: KeyError: x'
expect fails a a 3
expect passes a a 1 'error: ValueError: x' 'MergeError ValueError'
expect passes a a 1 'error: pandas.errors.MergeError' 'MergeError ValueError'
expect fails a b 1 'error: KeyError: x' KeyError
expect fails a a 1 'error: TypeError: KeyError' KeyError
expect fails a a 0 'error: KeyError: x' KeyError
expect fails a a 99 'error: KeyError: x' KeyError
checksum=00000000 expect fails a a

echo topic/case >"$folder/scripts/pending.txt"
expect passes a b
expect fails a a
echo 'topic/case local' >"$folder/scripts/pending.txt"
expect fails a b

echo '# %% case refused' >"$folder/scripts/topic.py"
expect passes a b 3
expect fails a a
