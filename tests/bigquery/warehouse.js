// Datasets and tables in memory, and the statements and loads that work on them.
import { ROW, insert, merge, remove, update } from './changes.js';
import { ApiError, invalidQuery } from './errors.js';
import { checkColumnNames, checkStatement, findAll } from './rules.js';
import { flattenPaths, split } from './syntax.js';
import { sizeOf, sqlType, stored } from './values.js';

/** @import {Column, Proto, Rows, ZetaSql} from './zetasql.js' */
/** @typedef {Rows & {view?: string}} Table */
/** @typedef {{projectId: string, datasetId: string, tableId: string}} TableReference */
/** @typedef {{projectId: string, datasetId?: string}} Scope What names are relative to. */
/** @typedef {{result?: Rows, affected?: number, target?: TableReference}} Outcome */
/**
 * @typedef {object} Statement One that has been analyzed.
 * @property {string} sql
 * @property {string} type as in a job's statistics
 * @property {Scope} scope
 * @property {Proto} resolved
 * @property {Map<string, Rows>} tables
 * @property {number} bytes that it reads
 * @property {Column[]} [columns] of a query
 */

/** @type {Record<string, typeof insert>} */
const CHANGES = {
  INSERT: insert,
  UPDATE: update,
  DELETE: remove,
  MERGE: merge,
  TRUNCATE_TABLE: async (_sql, table) => ({ rows: [], affected: table.rows.length }),
};

/** @type {Record<string, string>} */
const STATEMENT_TYPES = {
  resolvedQueryStmtNode: 'SELECT',
  resolvedInsertStmtNode: 'INSERT',
  resolvedUpdateStmtNode: 'UPDATE',
  resolvedDeleteStmtNode: 'DELETE',
  resolvedMergeStmtNode: 'MERGE',
  resolvedTruncateStmtNode: 'TRUNCATE_TABLE',
  resolvedCreateTableStmtNode: 'CREATE_TABLE',
  resolvedCreateTableAsSelectStmtNode: 'CREATE_TABLE_AS_SELECT',
  resolvedCreateViewStmtNode: 'CREATE_VIEW',
  resolvedCreateSchemaStmtNode: 'CREATE_SCHEMA',
  resolvedDropStmtNode: 'DROP',
};

/** @param {Proto} any @returns {[string, Proto]} the statement's type, and its fields with those of its bases */
function unwrap(any) {
  const [[name, node]] = Object.entries(any);
  if (!STATEMENT_TYPES[name]) return unwrap(node);
  /** @type {Proto} */
  const fields = {};
  for (let base = node; base; base = base.parent) Object.assign(fields, base);
  return [STATEMENT_TYPES[name], fields];
}

/** @param {string} path @param {Scope} scope @returns {TableReference} */
function locate(path, scope) {
  const [tableId, datasetId = scope.datasetId, projectId = scope.projectId] = path.split('.').reverse();
  if (!datasetId)
    throw new ApiError('invalid', `Table "${path}" must be qualified with a dataset (e.g. dataset.table).`);
  return { projectId, datasetId, tableId };
}

/** Anonymous and repeated names become distinct. @param {Proto[]} outputs @returns {Column[]} */
function resultColumns(outputs) {
  const taken = new Set();
  let anonymous = 0;
  return outputs.map((output) => {
    const stem = output.name.startsWith('$') ? `f${anonymous++}_` : output.name;
    let name = stem;
    for (let suffix = 1; taken.has(name.toLowerCase()); suffix++) name = `${stem}_${suffix}`;
    taken.add(name.toLowerCase());
    return { name, type: output.column.type };
  });
}

/** @param {Proto} resolved @param {Map<string, Rows>} tables */
function bytesRead(resolved, tables) {
  let bytes = 0;
  const scans = findAll(resolved, 'resolvedTableScanNode');
  for (const [name, { rows }] of tables) {
    const read = new Set(
      scans.filter((scan) => scan.table.name === name).flatMap((scan) => scan.columnIndexList ?? []),
    );
    for (const index of read) bytes += rows.reduce((sum, row) => sum + sizeOf(row[Number(index)]), 0);
  }
  return bytes;
}

/** BigQuery keeps no order, so a query meets rows last to first, each with its place. @param {Rows} table @returns {Rows} */
const scanned = ({ columns, rows }) => ({
  columns: [...columns, { name: ROW, type: { typeKind: 'TYPE_INT64' }, isPseudoColumn: true }],
  rows: rows.map((row, i) => [...row, { int64Value: i }]).reverse(),
});

/** @param {Column[]} columns @param {Proto[][]} rows @returns {Rows} */
function storedRows(columns, rows) {
  checkColumnNames(columns);
  return { columns, rows: rows.map((row) => row.map((value, i) => stored(value, columns[i]))) };
}

/** @param {unknown} value from a line of JSON @returns {Proto} it as text */
function asText(value) {
  if (Array.isArray(value)) return { arrayValue: { element: value.map(asText) } };
  return value === null || value === undefined ? {} : { stringValue: String(value) };
}

/** @param {string} text @param {Proto} type @returns {string} */
function conversion(text, type) {
  if (type.arrayType)
    return `ARRAY(SELECT ${conversion('e', type.arrayType.elementType)} FROM UNNEST(${text}) e WITH OFFSET o ORDER BY o)`;
  return sqlType(type) === 'BYTES' ? `FROM_BASE64(${text})` : `CAST(${text} AS ${sqlType(type)})`;
}

export class Warehouse {
  /** @type {Map<string, Map<string, Table>>} by "project:dataset" */
  datasets = new Map();

  /** @param {ZetaSql} zetasql */
  constructor(zetasql) {
    this.zetasql = zetasql;
  }

  /** @param {Scope} reference */
  dataset({ projectId, datasetId }) {
    const dataset = this.datasets.get(`${projectId}:${datasetId}`);
    if (!dataset) throw new ApiError('notFound', `Not found: Dataset ${projectId}:${datasetId}`);
    return dataset;
  }

  /** @param {TableReference} reference */
  table(reference) {
    const { projectId, datasetId, tableId } = reference;
    const table = this.dataset(reference).get(tableId);
    if (!table) throw new ApiError('notFound', `Not found: Table ${projectId}:${datasetId}.${tableId}`);
    return table;
  }

  /** @param {string} text @param {Scope} scope @returns {Promise<Statement>} */
  async analyze(text, scope) {
    const made = /^CREATE\s+(?:OR\s+REPLACE\s+)?(?:TABLE|VIEW)\s+(?:IF\s+NOT\s+EXISTS\s+)?((?:`[^`]+`|[\w.-])+)/i.exec(
      text,
    );
    const paths = await this.zetasql.tableNames(text);
    const sql = flattenPaths(text, paths);
    const tables = new Map();
    for (const path of paths) {
      const table = this.table(locate(path, scope));
      tables.set(path, scanned(table.view ? await this.evaluate(await this.analyze(table.view, scope)) : table));
    }
    if (made && /[^\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}`.]/u.test(made[1]))
      throw invalidQuery(`Invalid table ID ${made[1]}`);
    const [type, resolved] = unwrap(await this.zetasql.analyze(sql, tables));
    checkStatement(sql, resolved);
    const columns = type === 'SELECT' ? resultColumns(resolved.outputColumnList) : undefined;
    return { sql, type, scope, resolved, tables, columns, bytes: bytesRead(resolved, tables) };
  }

  /** @param {Statement} query */
  async evaluate({ sql, tables, columns = [] }) {
    return { columns, rows: (await this.zetasql.evaluate(sql, tables)).rows };
  }

  /** @param {Statement} statement @returns {Promise<Outcome>} */
  async execute(statement) {
    const { sql, type, scope, resolved, tables } = statement;
    if (type === 'SELECT') {
      const { columns, rows } = await this.evaluate(statement);
      return { result: storedRows(columns, rows) };
    }
    if (!CHANGES[type]) return type === 'DROP' ? this.drop(statement) : this.create(statement);
    const table = this.table(locate(resolved.tableScan.table.name, scope));
    const { rows, affected } = await CHANGES[type](sql, table, (query) => this.zetasql.evaluate(query, tables));
    table.rows = rows;
    return { affected };
  }

  /** @param {Statement} statement @returns {Promise<Table>} */
  async define({ sql, type, resolved, tables }) {
    const query = split(sql, 'AS', 2)[1];
    if (type === 'CREATE_VIEW') return { columns: resultColumns(resolved.outputColumnList), rows: [], view: query };
    const columns = resolved.columnDefinitionList.map((/** @type {Proto} */ { name, type, annotations }) => ({
      name,
      type,
      required: annotations?.notNull,
    }));
    return storedRows(columns, query ? (await this.zetasql.evaluate(query, tables)).rows : []);
  }

  /** @param {Statement} statement @returns {Promise<Outcome>} */
  async create(statement) {
    const { type, scope, resolved } = statement;
    const path = resolved.namePath.join('.');
    const target = locate(type === 'CREATE_SCHEMA' ? `${path}.` : path, scope);
    const key = target.tableId || `${target.projectId}:${target.datasetId}`;
    const exists = (target.tableId ? this.dataset(target) : this.datasets).has(key);
    if (resolved.createScope === 'CREATE_TEMP')
      throw invalidQuery('Use of CREATE TEMPORARY TABLE requires a script or session');
    if (exists && resolved.createMode === 'CREATE_IF_NOT_EXISTS') return {};
    if (exists && resolved.createMode !== 'CREATE_OR_REPLACE')
      throw new ApiError('duplicate', `Already Exists: ${path}`);
    if (!target.tableId) this.datasets.set(key, new Map());
    else this.dataset(target).set(key, await this.define(statement));
    return target.tableId ? { target } : {};
  }

  /** @param {Statement} statement @returns {Outcome} */
  drop({ scope, resolved }) {
    const isSchema = resolved.objectType.toUpperCase() === 'SCHEMA';
    const target = locate(resolved.namePath.join('.') + (isSchema ? '.' : ''), scope);
    if (isSchema && resolved.dropMode !== 'CASCADE' && this.dataset(target).size)
      throw new ApiError('resourceInUse', `Dataset ${target.datasetId} is still in use`);
    if (!resolved.isIfExists && !isSchema) this.table(target);
    if (isSchema) this.datasets.delete(`${target.projectId}:${target.datasetId}`);
    else this.dataset(target).delete(target.tableId);
    return {};
  }

  /** Appends lines of JSON to a table that exists. @param {TableReference} target @param {string} lines */
  async load(target, lines) {
    const table = this.table(target);
    const records = lines.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
    const stranger = records.flatMap(Object.keys).find((key) => !table.columns.some(({ name }) => name === key));
    if (stranger) throw new ApiError('invalid', `Error while reading data: No such field: ${stranger}`);
    const text = { typeKind: 'TYPE_STRING' };
    const columns = table.columns.map(({ name, type }) => ({
      name,
      type: type.arrayType ? { typeKind: 'TYPE_ARRAY', arrayType: { elementType: text } } : text,
    }));
    const formulas = table.columns.map(({ name, type }) => conversion(`\`${name}\``, type));
    const added = [];
    // A gRPC message is limited in size.
    for (let start = 0; start < records.length; start += 1000) {
      const rows = records.slice(start, start + 1000).map((record) => columns.map(({ name }) => asText(record[name])));
      const converted = await this.zetasql.evaluate(
        `SELECT ${formulas} FROM _given`,
        new Map([['_given', { columns, rows }]]),
      );
      added.push(...storedRows(table.columns, converted.rows).rows);
    }
    table.rows = table.rows.concat(added);
    return added.length;
  }
}
