// What the cloud warehouses' libraries add to a connection.
#pragma once

#include "compiler/pandas/io/link.h"

// The URL, with any credentials that the script's own environment names. Passes NULL through.
Value *warehouse_complete_url(Vm *vm, Value *url);
// Adds to a dict of a URL's options the call's `location`, and the key in its parameter named `credentials`.
bool warehouse_add_options(Vm *vm, const Call *call, const char *credentials, Value *options);
// The table that a name stands for. BigQuery's libraries take "dataset.table" and "project.dataset.table".
TableName warehouse_table_name(const Link *link, TableName name);
