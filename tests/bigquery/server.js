// The part of BigQuery's REST API that the tests need, on loopback.
import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { Authority } from './auth.js';
import { ApiError } from './errors.js';
import { Jobs, LOCATION } from './jobs.js';
import { restSchema } from './values.js';
import { Warehouse } from './warehouse.js';
import { ZetaSql, listenOnLoopback } from './zetasql.js';

/** @import {Proto} from './zetasql.js' */
/** @typedef {{method: string, url: URL, headers: http.IncomingHttpHeaders, body: Buffer}} Request */
/** @typedef {{status?: number, headers?: Record<string, string>, body?: Proto}} Reply */
/**
 * Stands between a request and its answer. To return nothing is to break the connection.
 * @typedef {(request: Request, answer: () => Promise<Reply>) => Promise<Reply | undefined>} Meddler
 */

export const PROJECT = 'stand-in';

const CHUNK_UNIT = 256 * 1024;
const TABLES_PER_PAGE = 5;
const LONGEST_WAIT = 200; // in milliseconds, for a job that is asked about

export class StandIn {
  /** @type {Meddler} */
  meddle = (_request, answer) => answer();
  /** @type {Map<string, {project: string, request: Proto, data: Buffer, job?: Proto}>} */
  uploads = new Map();

  static async start() {
    const server = http.createServer();
    return new StandIn(await ZetaSql.start(), server, await listenOnLoopback(server));
  }

  /** @param {ZetaSql} zetasql @param {http.Server} server @param {number} port */
  constructor(zetasql, server, port) {
    this.server = server.on('request', (request, response) => this.serve(request, response));
    this.endpoint = `http://127.0.0.1:${port}`;
    this.authority = new Authority(`${this.endpoint}/token`, PROJECT);
    this.warehouse = new Warehouse(zetasql);
    this.jobs = new Jobs(this.warehouse);
  }

  stop() {
    this.server.close().closeAllConnections();
    this.warehouse.zetasql.stop();
  }

  /** @param {http.IncomingMessage} incoming @param {http.ServerResponse} response */
  async serve(incoming, response) {
    const { method = '', url = '', headers } = incoming;
    const request = { method, url: new URL(url, this.endpoint), headers, body: await buffer(incoming) };
    const reply = await this.meddle(request, () =>
      this.answer(request).catch((thrown) =>
        thrown instanceof ApiError ? thrown : new ApiError('standInError', thrown.stack),
      ),
    );
    if (!reply) return void response.destroy();
    response.writeHead(reply.status ?? 200, { 'Content-Type': 'application/json; charset=UTF-8', ...reply.headers });
    response.end(JSON.stringify(reply.body));
  }

  /** @param {Request} request @returns {Promise<Reply>} */
  async answer(request) {
    const { method, url, headers, body } = request;
    if (method === 'POST' && headers['content-length'] === undefined && !headers['transfer-encoding'])
      return { status: 411 };
    if (url.pathname === '/token') return this.authority.grant(new URLSearchParams(body.toString()));
    this.authority.check(headers.authorization);
    const [, upload, project, rest = ''] =
      /^(\/upload)?\/bigquery\/v2\/projects\/([^/]+)\/(.*)/.exec(url.pathname) ?? [];
    if (project !== PROJECT) throw new ApiError('accessDenied', `Access Denied: Project ${project}`);
    if (upload) return method === 'POST' ? this.beginUpload(project, request) : this.continueUpload(request);
    const [collection, id, ...more] = rest.split('/').map(decodeURIComponent);
    if (collection === 'datasets' && more[0] === 'tables' && method === 'GET')
      return { body: this.tables({ projectId: project, datasetId: id, tableId: more[1] }, url.searchParams) };
    if (collection === 'jobs' && !id && method === 'POST')
      return { body: await this.insertJob(project, JSON.parse(`${body}`)) };
    const job = this.jobs.find(project, id, url.searchParams);
    if (more[0] === 'cancel' && method === 'POST') {
      job.isCancelled = true;
      return { body: { job: job.resource } };
    }
    await Promise.race([job.done, setTimeout(LONGEST_WAIT)]);
    return { body: collection === 'queries' ? this.jobs.results(job, url.searchParams) : job.resource };
  }

  /** @param {string} project @param {Proto} job */
  async insertJob(project, job) {
    if (job.configuration.dryRun) return this.jobs.dryRun(project, job.configuration);
    return this.jobs.insert(project, job).resource;
  }

  /** tables.get, or tables.list if no table is named. @param {import('./warehouse.js').TableReference} reference @param {URLSearchParams} parameters */
  tables(reference, parameters) {
    const summary = (/** @type {string} */ tableId) => ({
      tableReference: { ...reference, tableId },
      type: this.warehouse.table({ ...reference, tableId }).view ? 'VIEW' : 'TABLE',
    });
    if (reference.tableId) {
      const { columns, rows } = this.warehouse.table(reference);
      return {
        ...summary(reference.tableId),
        schema: restSchema(columns),
        numRows: String(rows.length),
        location: LOCATION,
      };
    }
    const names = [...this.warehouse.dataset(reference).keys()]
      .sort()
      .filter((name) => name > (parameters.get('pageToken') ?? ''));
    const page = names.slice(0, TABLES_PER_PAGE);
    return {
      tables: page.length ? page.map(summary) : undefined,
      nextPageToken: names.length > page.length ? page.at(-1) : undefined,
    };
  }

  /** @param {string} project @param {Request} request @returns {Reply} */
  beginUpload(project, { url, body }) {
    if (url.searchParams.get('uploadType') !== 'resumable')
      throw new ApiError('invalid', 'Only resumable uploads are taken here');
    const id = randomUUID();
    this.uploads.set(id, { project, request: JSON.parse(`${body}`), data: Buffer.alloc(0) });
    return { headers: { Location: `${url}&upload_id=${id}` } };
  }

  /** @param {Request} request @returns {Reply} */
  continueUpload({ url, headers, body }) {
    const upload = this.uploads.get(url.searchParams.get('upload_id') ?? '');
    const [range, first, last, total] =
      /^bytes (?:(\d+)-(\d+)|\*)\/(\d+|\*)$/.exec(headers['content-range'] ?? '') ?? [];
    if (!upload) throw new ApiError('notFound', 'No such upload');
    const start = Number(first ?? upload.data.length);
    const isWhole = first ? Number(last) + 1 - start === body.length : body.length === 0;
    if (!range || !isWhole || start > upload.data.length || (total === '*' && body.length % CHUNK_UNIT))
      throw new ApiError('invalid', 'Invalid Content-Range');
    upload.data = Buffer.concat([upload.data, body.subarray(upload.data.length - start)]);
    if (upload.data.length !== Number(total))
      return { status: 308, headers: upload.data.length ? { Range: `bytes=0-${upload.data.length - 1}` } : {} };
    upload.job ??= this.jobs.insert(upload.project, upload.request, upload.data.toString()).resource;
    return { body: upload.job };
  }
}
