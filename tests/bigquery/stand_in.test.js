// The stand-in serves Google's own client, and refuses what BigQuery does.
import { BigQuery } from '@google-cloud/bigquery';
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { OAuth2Client, JWT } from 'google-auth-library';
import { Harness } from './harness.js';
import { LOCATION } from './jobs.js';
import { PROJECT } from './server.js';

const harness = await Harness.start();
after(() => harness.stop());
const { authority, endpoint } = harness.standIn;

// The client would look for a metadata server and use a proxy, and its token endpoint is fixed.
process.env.METADATA_SERVER_DETECTION = 'none';
process.env.NO_PROXY = '127.0.0.1';
delete process.env.BIGQUERY_EMULATOR_HOST;
/** @type {typeof fetch} */
const fetchImplementation = (_url, request) => fetch(authority.key.token_uri, request);

/** @param {OAuth2Client} authClient */
const clientWith = (authClient) =>
  new BigQuery({ projectId: PROJECT, apiEndpoint: endpoint, location: LOCATION, authClient });

const { client_email: email, private_key: key } = authority.key;
const scopes = ['https://www.googleapis.com/auth/bigquery'];
const client = clientWith(new JWT({ email, key, scopes, transporterOptions: { fetchImplementation } }));

/** @param {string} query */
async function rowsOf(query) {
  const [job] = await client.createQueryJob({ query, defaultDataset: { datasetId: 'LOANS' } });
  return (await job.getQueryResults())[0];
}

test("Google's client reads every type", async () => {
  const [row] = await rowsOf(`SELECT 1 AS i, 1e100 AS f, TRUE AS b, 'é' AS s, b'\\x00' AS y, NUMERIC '-1.50' AS n,
    DATE '2024-02-29' AS d, DATETIME '2024-02-29 01:02:03.5' AS dt, TIMESTAMP '2024-02-29 01:02:03+01' AS ts,
    TIME '01:02:03' AS t, [1, 2] AS a, STRUCT('x' AS inner_name) AS r, CAST(NULL AS STRING) AS missing`);
  assert.deepEqual(
    { ...row, n: String(row.n), d: row.d.value, dt: row.dt.value, ts: row.ts.value, t: row.t.value },
    {
      ...{ i: 1, f: 1e100, b: true, s: 'é', y: Buffer.from([0]), n: '-1.5', d: '2024-02-29', t: '01:02:03' },
      ...{
        dt: '2024-02-29T01:02:03.500000',
        ts: '2024-02-29T00:02:03.000Z',
        a: [1, 2],
        r: { inner_name: 'x' },
        missing: null,
      },
    },
  );
});

test("Google's client pages, changes rows, and reads metadata and dry runs", async () => {
  await rowsOf('CREATE TABLE numbers AS SELECT n, 0 AS mark FROM UNNEST(GENERATE_ARRAY(1, 250)) AS n');
  await rowsOf('DELETE FROM LOANS.numbers WHERE n > 240');
  await rowsOf(`MERGE numbers AS kept USING (SELECT 1 AS n UNION ALL SELECT 999) AS given ON kept.n = given.n
    WHEN MATCHED THEN UPDATE SET mark = 7 WHEN NOT MATCHED THEN INSERT (n) VALUES (given.n)`);
  const rows = await rowsOf('SELECT * FROM numbers ORDER BY n');
  assert.deepEqual([rows.length, rows[0], rows.at(-1)], [241, { n: 1, mark: 7 }, { n: 999, mark: null }]);
  const [tables] = await client.dataset('LOANS').getTables();
  const [{ numRows, schema }] = await tables[0].getMetadata();
  assert.deepEqual([numRows, schema.fields[0]], ['241', { name: 'n', type: 'INTEGER', mode: 'NULLABLE' }]);
  const [{ metadata }] = await client.createQueryJob({ query: 'SELECT n FROM LOANS.numbers', dryRun: true });
  assert.equal(metadata.statistics.totalBytesProcessed, String(241 * 8));
});

test('a token must be signed with the key', async () => {
  const [header, claims] = ['{"alg":"RS256"}', '{}'].map((part) => Buffer.from(part).toString('base64url'));
  assert.equal(authority.faultOf(`${header}.${claims}.AAAA`), 'Invalid JWT Signature.');
  const stranger = new OAuth2Client({ transporterOptions: { fetchImplementation } });
  stranger.setCredentials({ access_token: 'made-up' });
  await assert.rejects(clientWith(stranger).dataset('LOANS').getTables(), /invalid authentication/);
});

test('what only ZetaSQL has is refused', async () => {
  const from = 'FROM UNNEST([1.5]) AS x';
  const refusals = {
    [`SELECT PERCENTILE_CONT(x, 0.5) ${from}`]: /percentile/i,
    [`SELECT SUM(x) OVER (PARTITION BY x) ${from}`]: /Partitioning/,
    [`SELECT ARRAY_AGG(x ORDER BY x NULLS LAST) ${from}`]: /NULLS LAST/,
    [`SELECT x AS \`a.b\` ${from}`]: /Invalid field name/,
    'SELECT * FROM (SELECT 1 AS a) FULL JOIN (SELECT 2 AS b) ON a < b': /equality/,
    'SELECT [1, NULL]': /null element/,
    "SELECT REGEXP_MATCH('a', 'a')": /Function not found/,
    'SELECT CAST(1 AS INT32)': /INT32/,
  };
  for (const [query, message] of Object.entries(refusals)) await assert.rejects(rowsOf(query), message, query);
});
