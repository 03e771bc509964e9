// INSERT, UPDATE, DELETE and MERGE, each as a query that ZetaSQL evaluates.
import { invalidQuery } from './errors.js';
import { split, takeAlias, takeList, unquoted } from './syntax.js';
import { isNull, sqlType, stored } from './values.js';

/** @import {Column, Proto, Rows} from './zetasql.js' */
/** @typedef {(sql: string) => Promise<Rows>} Evaluate */
/** @typedef {{rows: Proto[][], affected: number}} Change */
/** @typedef {{condition: string, action: 'insert' | 'update' | 'delete', names: string[], values: string[]}} Clause */

/** The column that numbers the rows of a table being changed. */
export const ROW = '_stand_in_row';

/** @param {Rows} table @param {string[]} names @returns {Column[]} */
const columnsNamed = (table, names) =>
  names.flatMap((name) => table.columns.filter((column) => column.name.toLowerCase() === unquoted(name).toLowerCase()));

/** @param {Column[]} columns */
const tupleType = (columns) => `STRUCT<${columns.map(({ type }) => sqlType(type)).join(', ')}>`;

/** @param {Rows} table @param {Column[]} given @param {Proto[]} values @param {Proto[]} [before] */
const rowOf = (table, given, values, before = []) =>
  table.columns.map((column, i) => stored(values[given.indexOf(column)] ?? before[i] ?? {}, column));

/** @param {Rows} table @param {string} text what follows INSERT's table @returns {[string[], string]} */
const takeColumns = (table, text) =>
  /^\((?!\s*(SELECT|WITH)\b)/i.test(text) ? takeList(text) : [table.columns.map(({ name }) => name), text];

/** @param {string} sql @param {Rows} table @param {Evaluate} evaluate @returns {Promise<Change>} */
export async function insert(sql, table, evaluate) {
  const [names, source] = takeColumns(table, sql.replace(/^INSERT\s+(INTO\s+)?(`[^`]+`|\w+)\s*/i, ''));
  const given = columnsNamed(table, names);
  const tuples = /^VALUES/i.test(source) && split(source.slice('VALUES'.length), ',');
  const { rows } = await evaluate(
    tuples
      ? `SELECT * FROM UNNEST([${tuples.map((tuple) => tupleType(given) + tuple).join(', ')}])`
      : `(SELECT * FROM UNNEST(ARRAY<${tupleType(given)}>[])) UNION ALL (${source})`,
  );
  return { rows: [...table.rows, ...rows.map((row) => rowOf(table, given, row))], affected: rows.length };
}

/**
 * Applies to each row of `from` the first clause whose condition holds.
 * @param {Rows} table @param {string} alias @param {string} from @param {Clause[]} clauses @param {Evaluate} evaluate
 * @returns {Promise<Change>}
 */
async function apply(table, alias, from, clauses, evaluate) {
  const outcomes = clauses.map(
    ({ condition, names, values }) => `IF(${condition}, ${tupleType(columnsNamed(table, names))}(${values}), NULL)`,
  );
  /** @type {(Proto[] | null)[]} */
  const rows = [...table.rows];
  const touched = new Set();
  for (const [number, ...cells] of (await evaluate(`SELECT ${alias}.${ROW}, ${outcomes} FROM ${from}`)).rows) {
    const chosen = cells.findIndex((cell) => !isNull(cell));
    if (chosen < 0) continue;
    const { action, names } = clauses[chosen];
    const at = action === 'insert' ? rows.length : Number(number.int64Value);
    if (touched.has(at)) throw invalidQuery('UPDATE/MERGE must match at most one source row for each target row');
    touched.add(at);
    const values = cells[chosen].structValue.field;
    rows[at] = action === 'delete' ? null : rowOf(table, columnsNamed(table, names), values, table.rows[at]);
  }
  return { rows: rows.filter((row) => row !== null), affected: touched.size };
}

/** @param {string} condition @param {string} assignments @returns {Clause} */
function updating(condition, assignments) {
  const pairs = split(assignments, ',').map((assignment) => split(assignment, '=', 2));
  const names = pairs.map(([target]) => split(target, '.').at(-1) ?? '');
  return { condition, action: 'update', names, values: pairs.map(([, value]) => value) };
}

/** @param {string} condition @returns {Clause} */
const deleting = (condition) => ({ condition, action: 'delete', names: [], values: [] });

/** @param {string} sql @param {Rows} table @param {Evaluate} evaluate */
export function update(sql, table, evaluate) {
  const [head, condition] = split(sql.slice('UPDATE'.length), 'WHERE', 2);
  const [target, rest] = split(head, 'SET', 2);
  const [assignments, ...others] = split(rest, 'FROM', 2);
  return apply(
    table,
    takeAlias(target)[1],
    [target, ...others].join(', '),
    [updating(condition, assignments)],
    evaluate,
  );
}

/** @param {string} sql @param {Rows} table @param {Evaluate} evaluate */
export function remove(sql, table, evaluate) {
  const [target, condition] = split(sql.replace(/^DELETE\s+(FROM\b)?/i, ''), 'WHERE', 2);
  return apply(table, takeAlias(target)[1], target, [deleting(condition)], evaluate);
}

/** @param {Rows} table @param {string} text what follows WHEN @param {string} inTarget @param {string} inSource @returns {Clause} */
function mergeClause(table, text, inTarget, inSource) {
  const [test, action] = split(text, 'THEN', 2);
  const [kind, also = 'TRUE'] = split(test, 'AND', 2);
  const sides = /SOURCE/i.test(kind)
    ? `NOT ${inSource}`
    : /NOT/i.test(kind)
      ? `NOT ${inTarget}`
      : `${inTarget} AND ${inSource}`;
  const condition = `${sides} AND (${also})`;
  if (/^DELETE/i.test(action)) return deleting(condition);
  if (/^UPDATE/i.test(action)) return updating(condition, split(action, 'SET', 2)[1]);
  const [names, values] = takeColumns(table, action.slice('INSERT'.length).trim());
  return { condition, action: 'insert', names, values: takeList(values.slice('VALUES'.length).trim())[0] };
}

/** @param {string} sql @param {Rows} table @param {Evaluate} evaluate */
export function merge(sql, table, evaluate) {
  const [head, ...whens] = split(sql.replace(/^MERGE\s+(INTO\b)?/i, ''), 'WHEN');
  const [target, rest] = split(head, 'USING', 2);
  const [item, condition] = split(rest, 'ON', 2);
  const [source, given] = takeAlias(item);
  const alias = takeAlias(target)[1];
  const present = (/** @type {string} */ side) => `(${side}.${ROW} IS NOT NULL)`;
  const clauses = whens.map((text) => mergeClause(table, text, present(alias), present(given)));
  const from = `${target} FULL JOIN (SELECT *, 0 AS ${ROW} FROM ${source}) AS ${given} ON ${condition}`;
  return apply(table, alias, from, clauses, evaluate);
}
