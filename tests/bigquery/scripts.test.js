// Scripts reach BigQuery as they were written, and see what it costs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, beforeEach, test } from 'node:test';
import { Harness, PRELUDE, ROOT } from './harness.js';
import { PROJECT } from './server.js';
import { split } from './syntax.js';

const harness = await Harness.start();
after(() => harness.stop());
beforeEach(() => harness.reset());

const FLOW = [`${ROOT}examples/loans_flow.py`, harness.keyFile];
const SALES =
  "CREATE TABLE sales AS SELECT * FROM UNNEST([STRUCT(1 AS id, 'a' AS k, 1.5 AS x), (2, 'b', 4), (3, 'a', 2)])";

/** An integer column with missing values is float in pandas. @param {string} csv */
const plain = (csv) => csv.replace(/\.0\b/g, '').trim();

/** @param {string} url @param {string} file */
async function loadLoans(url, file) {
  await harness.run(
    `${PRELUDE}source = create_engine("duckdb:///:memory:")
with source.begin() as c:
    c.exec_driver_sql(open(${JSON.stringify(`${ROOT}tests/tables.sql`)}).read())
with con.begin() as c:
    c.exec_driver_sql(open("${file}").read())
pd.read_sql("loans", source).to_sql("ACCEPTED", con, schema="LOANS", index=False)`,
    { env: { DB_URL: url } },
  );
}

/** @param {string} url */
async function checkGoldenLoans(url) {
  const recordings = readFileSync(`${ROOT}tests/scripts/loans.out`, 'utf8');
  const fromPandas = recordings.split(/^# %% whole_pipeline .*$/m)[1].split('# %%')[0];
  const show =
    'print(pd.read_sql_table("GOLDENLOANS", con, "LOANS").sort_values("id").to_csv(index=False, na_rep="<NA>"))';
  assert.equal(plain((await harness.run(PRELUDE + show, { env: { DB_URL: url } })).out), plain(fromPandas));
}

test("the loan flow writes pandas' table, and fetches only aggregates", async () => {
  await loadLoans(harness.url, harness.write('setup.sql', 'CREATE SCHEMA IF NOT EXISTS LOANS'));
  const { report } = await harness.runFile(FLOW, { options: ['--no-fallback'] });
  assert.ok(report.rows_fetched <= 12, `${report.rows_fetched} rows were fetched`);
  await checkGoldenLoans(harness.url);
  assert.deepEqual([...harness.tables.keys()], ['ACCEPTED', 'GOLDENLOANS']);
});

for (const [name, url] of [
  ['DuckDB', `duckdb:///${harness.folder}/flow.duckdb`],
  ['PostgreSQL', process.env.DOWNFRAME_TEST_POSTGRES ?? ''],
]) {
  test(`--db runs the loan flow on ${name}`, { skip: !url }, async () => {
    const drop = 'DROP SCHEMA IF EXISTS "LOANS" CASCADE';
    await loadLoans(url, harness.write('setup.sql', `${drop}; CREATE SCHEMA "LOANS"`));
    await harness.runFile(FLOW, { options: ['--no-fallback', '--db', url] });
    await checkGoldenLoans(url);
    await harness.run(`${PRELUDE}with con.begin() as c:\n    c.exec_driver_sql('${drop}')`, { env: { DB_URL: url } });
    assert.equal(harness.standIn.jobs.all.size, 0);
  });
}

test('pandas_gbq reads and writes in place', async () => {
  await harness.sql(SALES);
  const { out } = await harness.run(
    `import os, pandas as pd, pandas_gbq
from google.oauth2 import service_account
key = service_account.Credentials.from_service_account_file("key.json")
df = pandas_gbq.read_gbq("SELECT k, x FROM LOANS.sales", project_id=key.project_id, credentials=key)
pandas_gbq.to_gbq(df.groupby("k", as_index=False).x.sum(), "LOANS.totals", key.project_id, credentials=key)
os.environ["GOOGLE_APPLICATION_CREDENTIALS"] = "key.json"
pd.DataFrame({"k": ["c"], "x": [0.5]}).to_gbq("LOANS.totals", if_exists="append")
print(pd.read_gbq("${PROJECT}.LOANS.totals", index_col="k").x.sort_index().to_dict())`,
    { options: ['--no-fallback'] },
  );
  assert.equal(out, "{'a': 3.5, 'b': 4.0, 'c': 0.5}\n");
  assert.deepEqual([...harness.tables.keys()], ['sales', 'totals']);
});

test("a query's own order holds, whatever it is by", async () => {
  await harness.sql(SALES);
  const queries = [
    'SELECT id FROM sales ORDER BY x DESC',
    'SELECT id, -x AS down, FROM sales AS s ORDER BY s.k DESC NULLS LAST, down LIMIT 3',
    'SELECT id, x FROM sales QUALIFY rank() OVER (ORDER BY x) < 9 ORDER BY 2 DESC',
  ];
  const { out } = await harness.run(
    `${PRELUDE}for q in ${JSON.stringify(queries)}:\n    print(pd.read_sql(q, con).id.cumsum().tolist())`,
  );
  assert.equal(out, '[2, 5, 6]\n'.repeat(3));
});

test('names that could be taken for each other are not', async () => {
  await harness.sql('CREATE TABLE k AS SELECT 1 AS k, 2 AS v', 'CREATE TABLE K AS SELECT 3 AS k, 4 AS v');
  const source = 'for name in "kK":\n    print(pd.read_sql(name, con).groupby("k").v.sum().to_dict())';
  assert.equal((await harness.run(PRELUDE + source)).out, '{1: 2}\n{3: 4}\n');
});

test('a column that BigQuery forbids is an error before the write, with a fix that works', async () => {
  await harness.sql("CREATE TABLE plans AS SELECT 'n/a' AS plan");
  const read = `${PRELUDE}df = pd.get_dummies(pd.read_sql("plans", con))\n`;
  const write = '\ndf.to_sql("wide", con, index=False)';
  const { err } = await harness.run(read + write, { status: 1 });
  assert.match(err, /ValueError: BigQuery forbids the column name "plan_n\/a", because it holds "\/"/);
  assert.ok(!harness.queries.some((sql) => sql.startsWith('CREATE')));
  await harness.run(read + /as with (.*)/.exec(err)?.[1] + write);
  assert.equal(harness.tables.get('wide')?.columns[0].name, 'plan_n_a');
});

test('values are read back as they were sent', async () => {
  const { out } = await harness.run(`${PRELUDE}
df = pd.DataFrame({"i": [-9223372036854775807, 9223372036854775807], "f": [float("-inf"), 5e-324], "s": ["it's \\\\ \\"\\n\\0é", None], "y": [b"\\xff\\0", b""],
    "t": pd.to_datetime(["1969-12-31 23:59:59.000001", None]), "b": [True, False]})
df["z"] = df.t.dt.tz_localize("UTC")
df.to_sql("sent", con, index=False)
back = pd.read_sql("sent", con)
print(back.sort_values("i").to_csv(index=False) == df.to_csv(index=False), len(back[back.s == df.s[0]]))`);
  assert.equal(out, 'True 1\n');
});

test('an upsert is one MERGE', async () => {
  await harness.sql(SALES);
  const { out } = await harness.run(`${PRELUDE}import downframe
downframe.upsert(pd.DataFrame({"id": [3, 4], "x": [9.0, 8.0]}), "sales", con, keys=["id"])
print(pd.read_sql("sales", con).sort_values("id").x.tolist())`);
  assert.equal(out, '[1.5, 4.0, 9.0, 8.0]\n');
  assert.equal(harness.queries.filter((sql) => /^(MERGE|UPDATE|INSERT|DELETE)/.test(sql)).length, 1);
});

test('compile reads a table that it only pretends to write', async () => {
  await harness.sql(SALES);
  const source = `${PRELUDE}pd.read_sql("sales", con)[["k"]].to_sql("keys", con, index=False)
pd.get_dummies(pd.read_sql("SELECT k FROM keys", con)).to_sql("wide", con, index=False)
pd.read_sql("keys", con).head(1).to_sql("first", con, index=False)`;
  const { out } = await harness.run(source, { command: 'compile' });
  assert.equal(harness.tables.size, 1);
  await harness.sql(...split(out, ';').filter((sql) => sql));
  const widths = [...harness.tables].map(([name, { rows }]) => `${name} ${rows.length}x${rows[0].length}`);
  assert.deepEqual(widths, ['sales 3x3', 'keys 3x1', 'wide 3x2', 'first 1x1']);
});

test('costs are shown and limited', async () => {
  await harness.sql(SALES);
  await harness.run(
    `${PRELUDE}print(pd.read_sql("sales", con).columns, pd.read_sql("SELECT x FROM sales", con).columns)`,
  );
  assert.deepEqual(harness.queries, []);
  const source = `${PRELUDE}pd.read_sql("sales", con)[["x"]].to_sql("copy", con, index=False)`;
  assert.match((await harness.run(source, { command: 'explain' })).out, /reads 24 bytes/);
  assert.deepEqual(harness.queries, []);
  const { err } = await harness.run(source, { status: 1, options: ['--max-bytes-billed', '5MB'] });
  assert.match(err, /exceeded limit for bytes billed: 5000000/);
  assert.ok(!harness.tables.has('copy'));
  const { report } = await harness.run(source, { options: ['--max-bytes-billed', '1GB'] });
  assert.deepEqual(
    [report.bytes_billed, report.statements[0].bytes_billed, report.rows_written],
    [10 << 20, 10 << 20, 3],
  );
});
