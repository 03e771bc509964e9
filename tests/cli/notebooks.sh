#!/usr/bin/env bash
# Notebooks run, compile and are checked as scripts are. Messages name the cell.
set -euo pipefail
source tests/cli/helpers.bash
make_loans

# notebook SOURCE...: writes n.ipynb, with a cell of prose and then one of code for each JSON value.
notebook() {
    printf '{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "# Loans"}' >n.ipynb
    printf ', {"cell_type": "code", "source": %s}' "$@" >>n.ipynb
    echo ']}' >>n.ipynb
}

cp "$root/examples/loans.ipynb" .
expect 0 check loans.ipynb
has out "loans.ipynb: nothing unsupported found"
expect 0 compile --db "$DB_URL" loans.ipynb
has out 'CREATE' '-- loans.ipynb:cell 5:' 'of cell 5'
expect 0 run -v --no-fallback --db "$DB_URL" loans.ipynb
has out "600 settled loans"
has err "notice: %matplotlib is skipped" "loans.ipynb:cell 2:1:1" "wrote by_grade: 4 rows"
gives "SELECT sum(loans) FROM by_grade" 600

# What only looks like a command stays, and a command may be the whole of a block.
notebook '["%%time\n", "x = (7\n", "     % 4)\n", "s = \"\"\"\n%who\n!ls\n\"\"\""]' \
    '"if x\\\n != 0:\n    %who\n%time y = x + 1\r\n!pip install \"pandas>=2\"\nx?\n?x"' \
    '"%%html\n<b>it is not Python</b>"' '""' '"print(1)", "metadata": {"tags": ["skip-execution"]}' \
    '"print(x, y, s.split())\ndisplay(s[1:5])\ny"'
expect 0 run n.ipynb
[[ $(cat out) == $'3 4 [\'%who\', \'!ls\']\n\'%who\'' ]] || fail "the notebook printed: $(cat out)"
has err "%%time is skipped" "%who is skipped" "!pip is skipped" "x? is skipped" "%%html is skipped"

# What might change the result is refused before anything runs, and `check` lists all of it.
notebook '"print(1)"' '"%run other.py\n!ls > files.txt"' '"%%sql\nDELETE FROM accepted"' \
    '"import pandas as pd\npd.read_excel(\"x\")"'
expect 3 run n.ipynb
[[ ! -s out ]]
has err "the magic %run" "n.ipynb:cell 3:1:1"
expect 3 check n.ipynb
has out "the magic %run" "the shell command !ls" "the magic %%sql" "n.ipynb:cell 5:2:4"

notebook '"def f():\n    return 1 / 0"' '"f()"'
expect 1 run --report report.json n.ipynb
has report.json '"cell": 2'
has err ZeroDivisionError "n.ipynb:cell 2:2:" "2 |     return 1 / 0"
notebook '"print(1)"' '"x = = 5 % 2"'
expect 1 run n.ipynb
has err SyntaxError "n.ipynb:cell 3:1:5"

# A frame that no later cell reads costs no copy when its table is replaced.
notebook '"import pandas as pd\nold = pd.read_sql(\"by_grade\", con)"' \
    '"old.head(1).to_sql(\"by_grade\", con, if_exists=\"replace\", index=False)"'
expect 0 run -v --db "$DB_URL" n.ipynb
lacks err downframe_copy

printf '\xEF\xBB\xBF{"cells": []}' >n.ipynb
expect 0 run n.ipynb
echo 'print(1)' >n.ipynb
expect 2 run n.ipynb
has err "n.ipynb is not a notebook"
echo '{"nbformat": 3, "worksheets": []}' >n.ipynb
expect 2 run n.ipynb
has err "format 4"
echo '{"metadata": {"kernelspec": {"language": "R"}}, "cells": []}' >n.ipynb
expect 3 run n.ipynb
has err "a notebook in R"
