// Query and load jobs: their resources, their results page by page, and their bills.
import { randomUUID } from 'node:crypto';
import { ApiError } from './errors.js';
import { split } from './syntax.js';
import { restRow, restSchema } from './values.js';

/** @import {Proto, Rows} from './zetasql.js' */
/** @import {Warehouse} from './warehouse.js' */
/** @typedef {{resource: Proto, done: Promise<void>, result?: Rows, isCancelled?: boolean}} Job */

/** Every dataset is here. Outside the US and the EU, a job is found only by its location. */
export const LOCATION = 'europe-west2';

const MEBIBYTE = 1 << 20;

/** @param {number} bytes read */
const billed = (bytes) => (bytes ? Math.max(Math.ceil(bytes / MEBIBYTE), 10) * MEBIBYTE : 0);

export class Jobs {
  /** @type {Map<string, Job>} */
  all = new Map();
  rowsPerPage = 100;
  /** Runs before each job does, and may delay it or throw. @type {(resource: Proto) => unknown} */
  beforeRun = () => undefined;

  /** @param {Warehouse} warehouse */
  constructor(warehouse) {
    this.warehouse = warehouse;
  }

  /** @param {string} projectId @param {Proto} configuration of a query */
  static scopeOf(projectId, { query, useLegacySql, defaultDataset }) {
    if (useLegacySql !== false || !query) throw new ApiError('invalid', 'Only GoogleSQL is spoken here');
    return { projectId, ...defaultDataset };
  }

  /** @param {string} projectId @param {Proto} configuration */
  async dryRun(projectId, configuration) {
    const scope = Jobs.scopeOf(projectId, configuration.query);
    const { type, bytes, columns } = await this.warehouse.analyze(split(configuration.query.query, ';')[0], scope);
    const query = { statementType: type, totalBytesProcessed: String(bytes), schema: columns && restSchema(columns) };
    const statistics = { totalBytesProcessed: String(bytes), query };
    return { jobReference: { projectId, location: LOCATION }, configuration, status: { state: 'DONE' }, statistics };
  }

  /** @param {Job} job */
  async query(job) {
    const { jobReference, configuration, statistics } = job.resource;
    const scope = Jobs.scopeOf(jobReference.projectId, configuration.query);
    const statements = split(configuration.query.query, ';').filter((sql) => sql);
    const limit = Number(configuration.query.maximumBytesBilled ?? Infinity);
    let bytes = 0;
    for (const sql of statements) {
      const statement = await this.warehouse.analyze(sql, scope);
      bytes += statement.bytes;
      if (billed(bytes) > limit)
        throw new ApiError(
          'bytesBilledLimitExceeded',
          `Query exceeded limit for bytes billed: ${limit}. ${billed(bytes)} or higher required.`,
        );
      const { result, affected, target } = await this.warehouse.execute(statement);
      job.result = result;
      statistics.query = {
        totalBytesProcessed: String(bytes),
        totalBytesBilled: String(billed(bytes)),
        ...(statements.length > 1
          ? { statementType: 'SCRIPT' }
          : { statementType: statement.type, numDmlAffectedRows: affected?.toString(), ddlTargetTable: target }),
      };
    }
  }

  /** @param {Job} job @param {string} data */
  async load({ resource }, data) {
    const { sourceFormat, destinationTable } = resource.configuration.load;
    if (sourceFormat !== 'NEWLINE_DELIMITED_JSON') throw new ApiError('invalid', 'Only JSON is loaded here');
    resource.statistics.load = { outputRows: String(await this.warehouse.load(destinationTable, data)) };
  }

  /** @param {Job} job @param {string} data */
  async run(job, data) {
    try {
      await this.beforeRun(job.resource);
      if (job.isCancelled) throw new ApiError('stopped', 'Job execution was cancelled: User requested cancellation');
      await (job.resource.configuration.load ? this.load(job, data) : this.query(job));
      job.resource.status = { state: 'DONE' };
    } catch (thrown) {
      const { proto } = thrown instanceof ApiError ? thrown : new ApiError('standInError', String(thrown));
      job.resource.status = { state: 'DONE', errorResult: proto, errors: [proto] };
    }
  }

  /** @param {string} projectId @param {Proto} request a Job @param {string} [data] to load */
  insert(projectId, { jobReference: { jobId = randomUUID(), location = LOCATION } = {}, configuration }, data = '') {
    const id = `${projectId}:${LOCATION}.${jobId}`;
    if (location !== LOCATION)
      throw new ApiError('notFound', `Not found: Dataset was not found in location ${location}`);
    if (this.all.has(id)) throw new ApiError('duplicate', `Already Exists: Job ${id}`);
    const jobReference = { projectId, jobId, location };
    const resource = {
      kind: 'bigquery#job',
      id,
      jobReference,
      configuration,
      status: { state: 'RUNNING' },
      statistics: {},
    };
    /** @type {Job} */
    const job = { resource, done: Promise.resolve().then(() => this.run(job, data)) };
    this.all.set(id, job);
    return job;
  }

  /** @param {string} projectId @param {string} jobId @param {URLSearchParams} parameters */
  find(projectId, jobId, parameters) {
    const job = this.all.get(`${projectId}:${parameters.get('location')}.${jobId}`);
    if (!job) throw new ApiError('notFound', `Not found: Job ${projectId}:${jobId}`);
    return job;
  }

  /** @param {Job} job @param {URLSearchParams} parameters @returns {Proto} a GetQueryResultsResponse */
  results({ resource: { jobReference, status, statistics }, result }, parameters) {
    if (status.errorResult) throw new ApiError(status.errorResult.reason, status.errorResult.message);
    if (status.state !== 'DONE') return { jobReference, jobComplete: false };
    const page = { jobReference, jobComplete: true, numDmlAffectedRows: statistics.query.numDmlAffectedRows };
    if (!result) return page;
    const start = Number(parameters.get('pageToken')?.slice('row+'.length) ?? 0);
    const end = start + Math.min(Number(parameters.get('maxResults') ?? Infinity), this.rowsPerPage);
    const wholeMicros = parameters.get('formatOptions.useInt64Timestamp') === 'true';
    const rows = result.rows.slice(start, end).map((row) => restRow(row, wholeMicros));
    return {
      ...page,
      schema: restSchema(result.columns),
      totalRows: String(result.rows.length),
      rows: rows.length ? rows : undefined,
      pageToken: end < result.rows.length ? `row+${end}` : undefined,
    };
  }
}
