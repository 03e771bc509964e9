// What the files of this folder share.
#pragma once

#include "runtime/facts/book.h"
#include "runtime/facts/facts.h"

typedef struct Facts {
    Engine *engine;
    Backend inner; // the engine's own functions
    Book given;    // each has no `document` unless its option was set
    Book saved;
    const json_t *described_query; // the answer for the query that is being opened with no connection
    bool doubted_script; // it has been said that the script differs from the one that the facts came from
} Facts;

// The topic of a query. False if it reads no database, and so needs no fact.
bool topic_of_query(Engine *engine, const Query *query, Arena *arena, Topic *topic);
// Whether the data only chooses among labels that the script already has, as when sparse columns are dropped.
bool query_chooses_labels(const Query *query);

// The given facts' next answer on the topic, or NULL with an error.
const json_t *facts_recall(Facts *facts, Topic topic);
// Reads an answer's rows, which must have the types of the query's columns.
bool facts_recall_rows(Facts *facts, const json_t *entry, const Query *query, Arena *arena, Table *rows);

// Fetches what the facts say, and warns if the data now says otherwise.
bool pinned_fetch(Facts *facts, Topic topic, const Fetch *fetch, Arena *arena, Table *rows);
// Fails unless the write has the columns that it had when the facts were saved.
bool pinned_check_write(Facts *facts, const Write *write);
