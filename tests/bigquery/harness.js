// What the tests share: a stand-in, and a way to run downframe that can reach nothing else.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { PROJECT, StandIn } from './server.js';

/** @import {Meddler, Request} from './server.js' */
/** @typedef {{status?: number, command?: string, options?: string[], env?: Record<string, string>, started?: (child: import('node:child_process').ChildProcess) => void}} RunOptions */

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const BINARY = resolve(process.env.DOWNFRAME_BINARY ?? join(ROOT, 'build/downframe'));

export const PRELUDE = `import os
import pandas as pd
from sqlalchemy import create_engine, inspect, text
con = create_engine(os.environ["DB_URL"])
`;

export class Harness {
  static async start() {
    return new Harness(await StandIn.start());
  }

  /** @param {StandIn} standIn */
  constructor(standIn) {
    this.standIn = standIn;
    this.folder = mkdtempSync(join(tmpdir(), 'downframe-bigquery-'));
    this.keyFile = this.write('key.json', JSON.stringify(standIn.authority.key));
    this.url = `bigquery://${PROJECT}/LOANS?credentials_path=${this.keyFile}`;
    this.reset();
  }

  reset() {
    const { standIn } = this;
    standIn.meddle = (_request, answer) => answer();
    standIn.jobs.beforeRun = () => {};
    standIn.jobs.all.clear();
    standIn.jobs.rowsPerPage = 100;
    standIn.authority.secondsValid = 3600;
    standIn.warehouse.datasets = new Map([[`${PROJECT}:LOANS`, new Map()]]);
  }

  stop() {
    this.standIn.stop();
    rmSync(this.folder, { recursive: true });
  }

  get tables() {
    return this.standIn.warehouse.dataset({ projectId: PROJECT, datasetId: 'LOANS' });
  }

  /** The SQL of each job so far. @returns {string[]} */
  get queries() {
    return [...this.standIn.jobs.all.values()].flatMap(({ resource }) => resource.configuration.query?.query ?? []);
  }

  /** @param {string} name @param {string} content @returns {string} its path */
  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  /** Runs statements as another client. @param {string[]} statements */
  async sql(...statements) {
    const { warehouse } = this.standIn;
    for (const sql of statements)
      await warehouse.execute(await warehouse.analyze(sql, { projectId: PROJECT, datasetId: 'LOANS' }));
  }

  /** Meddles with the first few requests that match, and says how many it has. @param {(request: Request) => unknown} matches @param {number} times @param {Meddler} meddler */
  strike(matches, times, meddler) {
    const tally = { struck: 0 };
    this.standIn.meddle = (request, answer) => {
      if (tally.struck === times || !matches(request)) return answer();
      tally.struck++;
      return meddler(request, answer);
    };
    return tally;
  }

  /** Runs a script's text. @param {string} source @param {RunOptions} [how] */
  run(source, how) {
    return this.runFile([this.write('script.py', source)], how);
  }

  /** Checks the exit status, and that no output holds a secret. @param {string[]} script and its arguments @param {RunOptions} [how] */
  async runFile(script, { status = 0, command = 'run', options = [], env = {}, started } = {}) {
    const { authority, endpoint } = this.standIn;
    const reportFile = this.write('report.json', '{}');
    const { ASAN_OPTIONS, UBSAN_OPTIONS } = process.env;
    const child = spawn(BINARY, [command, '-v', '--report', reportFile, ...options, ...script], {
      cwd: this.folder,
      env: {
        ASAN_OPTIONS,
        UBSAN_OPTIONS,
        HOME: this.folder,
        BIGQUERY_EMULATOR_HOST: endpoint,
        DB_URL: this.url,
        ...env,
      },
    });
    started?.(child);
    const [out, err, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    assert.equal(code, status, out + err);
    const report = readFileSync(reportFile, 'utf8');
    const { key, user } = authority;
    for (const secret of ['token-', 'eyJ', key.private_key.split('\n')[2], user.client_secret, user.refresh_token])
      assert.ok(!(out + err + report).includes(secret), `a secret is shown:\n${out}${err}`);
    return { out, err, report: JSON.parse(report) };
  }
}
