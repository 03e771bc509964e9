// What BigQuery refuses and ZetaSQL by itself would accept.
import { readFileSync } from 'node:fs';
import { invalidQuery } from './errors.js';

/** @import {Column, Proto} from './zetasql.js' */

const FUNCTIONS = new Set(readFileSync(new URL('functions.txt', import.meta.url), 'utf8').split(/\s+/));
const COLUMN_NAME = /^[\p{L}\p{N}\p{Pc}\p{Pd}\p{M}\s&%=+:'<>#|]{1,300}$/u;
const RESERVED_PREFIX =
  /^(_TABLE_|_FILE_|_PARTITION|_ROW_TIMESTAMP|__ROOT__|_COLIDENTIFIER|_CHANGE_(SEQUENCE_NUMBER|TYPE|TIMESTAMP))/i;
const LONGEST_QUERY = 1024 * 1024;

/** Calls `visit` on each message within, with its field's name. @param {Proto} node @param {(name: string, node: Proto) => void} visit */
export function walk(node, visit) {
  for (const [name, value] of Object.entries(node)) {
    for (const child of Array.isArray(value) ? value : [value]) {
      if (typeof child !== 'object' || Buffer.isBuffer(child) || name === 'signature') continue;
      visit(name, child);
      walk(child, visit);
    }
  }
}

/** @param {Proto} node @param {string} wanted a field's name @returns {Proto[]} its values, outermost first */
export function findAll(node, wanted) {
  /** @type {Proto[]} */
  const found = [];
  walk(node, (name, child) => name === wanted && found.push(child));
  return found;
}

/** @param {Proto} reference */
const nameOf = (reference) => String(reference.name).replace(/^\w+:/, '');

/** @param {Proto} condition @returns {boolean} */
function hasEquality(condition) {
  const call = condition.resolvedFunctionCallBaseNode?.resolvedFunctionCallNode?.parent;
  const name = call && nameOf(call.function);
  return name === '$equal' || (name === '$and' && call.argumentList.some(hasEquality));
}

/** @param {Proto[]} [keys] */
const movesNulls = (keys = []) =>
  keys.some((key) => key.nullOrder === (key.isDescending ? 'NULLS_FIRST' : 'NULLS_LAST'));

/** @type {Record<string, (node: Proto) => string | false | undefined>} Each gives its objection, if it has one. */
const OBJECTIONS = {
  function: (node) =>
    !nameOf(node).startsWith('$') && !FUNCTIONS.has(nameOf(node)) && `Function not found: ${nameOf(node)}`,
  resolvedAggregateFunctionCallNode(node) {
    if (/^percentile_/.test(nameOf(node.parent.parent.function)))
      return 'percentile aggregate function is not supported';
    return (
      movesNulls(node.orderByItemList) && 'NULLS LAST not supported with ascending sort order in aggregate functions'
    );
  },
  partitionByList: (node) =>
    node.column.type.typeKind === 'TYPE_DOUBLE' && 'Partitioning by expressions of type FLOAT64 is not allowed',
  resolvedJoinScanNode: ({ joinType, joinExpr }) =>
    (joinType === 'FULL' || joinType === 'LEFT') &&
    !joinExpr.resolvedLiteralNode &&
    !hasEquality(joinExpr) &&
    `${joinType} OUTER JOIN cannot be used without a condition that is an equality of fields from both sides of the join`,
  resolvedCastNode: (node) =>
    Object.keys(node.typeModifiers?.typeParameters ?? {}).length > 0 &&
    'Parameterized types are not allowed in CAST expressions',
};

/** @param {string} sql @param {Proto} resolved */
export function checkStatement(sql, resolved) {
  if (sql.length > LONGEST_QUERY) throw invalidQuery('The query is too large');
  walk(resolved, (name, node) => {
    const objection = Object.hasOwn(OBJECTIONS, name) && OBJECTIONS[name](node);
    if (objection) throw invalidQuery(objection);
  });
}

/** @param {Column[]} columns of a table or a result */
export function checkColumnNames(columns) {
  for (const { name } of columns) {
    if (!COLUMN_NAME.test(name) || RESERVED_PREFIX.test(name)) throw invalidQuery(`Invalid field name "${name}"`);
  }
}
