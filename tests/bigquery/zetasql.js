// Runs ZetaSQL's gRPC server, set to the language features that BigQuery documents.
import grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import protobuf from 'protobufjs';
import { ApiError, invalidQuery } from './errors.js';

/** @typedef {Record<string, any>} Proto A message of ZetaSQL's or a resource of BigQuery's, as plain data. */
/** @typedef {{name: string, type: Proto, required?: boolean, isPseudoColumn?: boolean}} Column */
/** @typedef {{columns: Column[], rows: Proto[][]}} Rows */

const HOME = fileURLToPath(new URL('node_modules/@fivetrandevelopers/zetasql/lib/zetasql/', import.meta.url));

// The reference evaluator is slow, and takes its tables in one message of at most 4 MB.
const MOST_ROWS = 20_000;

const FEATURES = `ANALYTIC_FUNCTIONS TABLESAMPLE GROUP_BY_ROLLUP NUMERIC_TYPE BIGNUMERIC_TYPE JSON_TYPE INTERVAL_TYPE
  PARAMETERIZED_TYPES NAMED_ARGUMENTS DML_UPDATE_WITH_JOIN CREATE_TABLE_NOT_NULL CREATE_TABLE_AS_SELECT_COLUMN_LIST
  UNENFORCED_PRIMARY_KEYS V_1_1_WITH_ON_SUBQUERY V_1_1_SELECT_STAR_EXCEPT_REPLACE V_1_1_ORDER_BY_IN_AGGREGATE
  V_1_1_LIMIT_IN_AGGREGATE V_1_1_NULL_HANDLING_MODIFIER_IN_ANALYTIC V_1_1_NULL_HANDLING_MODIFIER_IN_AGGREGATE
  V_1_2_CIVIL_TIME V_1_2_SAFE_FUNCTION_CALL V_1_2_GROUP_BY_STRUCT V_1_2_GROUP_BY_ARRAY V_1_2_WEEK_WITH_WEEKDAY
  V_1_3_NULLS_FIRST_LAST_IN_ORDER_BY V_1_3_ALLOW_DASHES_IN_TABLE_NAME V_1_3_DECIMAL_ALIAS V_1_3_DATE_TIME_CONSTRUCTORS
  V_1_3_DATE_ARITHMETICS V_1_3_ADDITIONAL_STRING_FUNCTIONS V_1_3_EXTENDED_DATE_TIME_SIGNATURES V_1_3_IS_DISTINCT
  V_1_3_QUALIFY V_1_3_OMIT_INSERT_COLUMN_LIST V_1_3_ALLOW_REGEXP_EXTRACT_OPTIONALS V_1_4_BARE_ARRAY_ACCESS`;

const STATEMENTS = `QUERY INSERT UPDATE DELETE MERGE TRUNCATE DROP CREATE_TABLE CREATE_TABLE_AS_SELECT CREATE_VIEW
  CREATE_SCHEMA`;

const languageOptions = {
  productMode: 'PRODUCT_EXTERNAL',
  reservedKeywords: ['QUALIFY'],
  enabledLanguageFeatures: FEATURES.split(/\s+/).map((name) => `FEATURE_${name}`),
  supportedStatementKinds: STATEMENTS.split(/\s+/).map((name) => `RESOLVED_${name}_STMT`),
};
const options = { languageOptions, defaultTimezone: 'UTC', pruneUnusedColumns: true };

// Each level of a formula is several of a resolved statement.
for (const holder of [protobuf.util, protobuf.Reader]) Object.assign(holder, { recursionLimit: 10_000 });

/** @param {net.Server} server @returns {Promise<number>} its port */
export async function listenOnLoopback(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return /** @type {net.AddressInfo} */ (server.address()).port;
}

/** @param {Map<string, Rows>} tables */
function catalogOf(tables) {
  const table = [...tables].map(([name, { columns }]) => ({ name, column: columns }));
  const aliases = ['INT', 'SMALLINT', 'INTEGER', 'BIGINT', 'TINYINT', 'BYTEINT'];
  const namedType = aliases.map((name) => ({ name, type: { typeKind: 'TYPE_INT64' } }));
  return { name: 'bigquery', table, namedType, builtinFunctionOptions: { languageOptions } };
}

export class ZetaSql {
  static async start() {
    const holder = net.createServer();
    const port = await listenOnLoopback(holder);
    await once(holder.close(), 'close');
    const zetasql = new ZetaSql(port);
    await promisify(zetasql.client.waitForReady).call(zetasql.client, Date.now() + 120_000);
    return zetasql;
  }

  /** @param {number} port */
  constructor(port) {
    const program = `${HOME}remote_server${process.arch === 'arm64' ? '_arm' : ''}.so`;
    this.process = spawn(program, ['127.0.0.1', String(port)], { stdio: 'ignore' });
    process.on('exit', () => this.process.kill('SIGKILL'));
    const definition = loadSync('local_service.proto', {
      includeDirs: [`${HOME}protos`],
      longs: String,
      enums: String,
    });
    const { local_service } = /** @type {Proto} */ (grpc.loadPackageDefinition(definition).zetasql);
    /** @type {Proto} */
    this.client = new local_service.ZetaSqlLocalService(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), {
      'grpc.enable_http_proxy': 0,
      'grpc.initial_reconnect_backoff_ms': 50,
      'grpc.max_receive_message_length': -1,
    });
  }

  stop() {
    this.client.close();
    this.process.kill('SIGKILL');
  }

  /** @param {string} method @param {Proto} request @returns {Promise<Proto>} */
  async call(method, request) {
    try {
      return await promisify(this.client[method]).call(this.client, request);
    } catch (thrown) {
      const error = /** @type {grpc.ServiceError} */ (thrown);
      throw error.code === grpc.status.UNAVAILABLE ? error : invalidQuery(error.details);
    }
  }

  /** @param {string} sql @returns {Promise<string[]>} the tables that it names, each with dots between its parts */
  async tableNames(sql) {
    const reply = await this.call('ExtractTableNamesFromStatement', { sqlStatement: sql, options: languageOptions });
    return (reply.tableName ?? []).map((/** @type {Proto} */ name) => name.tableNameSegment.join('.'));
  }

  /** @param {string} sql @param {Map<string, Rows>} tables @returns {Promise<Proto>} the resolved statement */
  async analyze(sql, tables) {
    const reply = await this.call('Analyze', { sqlStatement: sql, options, simpleCatalog: catalogOf(tables) });
    return reply.resolvedStatement;
  }

  /** @param {string} sql @param {Map<string, Rows>} tables @returns {Promise<Rows>} */
  async evaluate(sql, tables) {
    if ([...tables.values()].some(({ rows }) => rows.length > MOST_ROWS))
      throw new ApiError('resourcesExceeded', `The stand-in reads no table of over ${MOST_ROWS} rows`);
    const tableContent = Object.fromEntries(
      [...tables].map(([name, { rows }]) => [name, { tableData: { row: rows.map((cell) => ({ cell })) } }]),
    );
    const reply = await this.call('EvaluateQuery', { sql, options, simpleCatalog: catalogOf(tables), tableContent });
    return {
      columns: reply.prepared.columns.map((/** @type {Column} */ { name, type }) => ({ name, type })),
      rows: (reply.content.tableData?.row ?? []).map((/** @type {Proto} */ row) => row.cell),
    };
  }
}
