#!/usr/bin/env bash
# The example jobs give what pandas does with the same input, from each engine to the other.
set -euo pipefail
source tests/cli/helpers.bash
need_postgres

# example NAME ARGUMENT...
example() {
    expect 0 run --no-fallback "$root/examples/$1.py" "${@:2}"
}

for route in "$postgres_url $duckdb_url" "$duckdb_url $postgres_url"; do
    read -r SOURCE_URL DB_URL <<<"$route"
    export SOURCE_URL
    for sizes in "2000 2000" "2500 500"; do
        example make_samples "${sizes% *}"
        example incremental_load
        has out "${sizes#* } orders loaded"
        example upsert
    done
    example incremental_load
    has err "wrote order_history: 0 rows"
    gives "SELECT count(*), sum(orders), sum(cents), max(latest) FROM customers" "49 2500 6253750 2024-06-17 09:40:00"

    sql "DELETE FROM order_history WHERE id IN (7, 2500)"
    expect 1 run "$root/examples/incremental_load.py"
    has err "the counts of rows differ"
    gives "SELECT count(*) FROM order_history" 2498

    DB_URL=$SOURCE_URL example sql_over_frames
    has out bronze,1 gold,6 silver,42

    expect 0 run --atomic "$root/examples/parking_tickets.py" tickets.csv
    has out "990 tickets, in 15 groups"
    gives "SELECT sum(tickets), sum(fines), max(fines) FROM tickets_by_month" "990 65635 6640"

    example taxi_trips trips-2024-01.csv trips-2024-02.csv trips-2024-01.csv
    has out "1874 trips, 532 of them at weekends"
    gives "SELECT sum(minutes) FROM trips" 46814.0
done
