import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Engine } from '../../../src/testing/bigquery/data/engine';
import { toDuckDb } from '../../../src/testing/bigquery/googlesql';

it('says what to install when DuckDB is missing', async () => {
  const emptyProject = mkdtempSync(join(tmpdir(), 'no-duckdb-'));
  copyFileSync(join(__dirname, '../../../assets/sandbox/duckdb.js'), join(emptyProject, 'duckdb.js'));
  const engine = new Engine(join(emptyProject, 'duckdb.js'));
  try {
    await expect(engine.run('SELECT 1')).rejects.toThrow('npm install --save-dev @duckdb/node-api');
  } finally {
    await engine.stop();
    rmSync(emptyProject, { recursive: true });
  }
});

it('runs translated SQL without the rest of the sandbox', async () => {
  const engine = new Engine();
  try {
    await engine.run('CREATE TABLE numbers AS SELECT * FROM range(5) AS r(n)');
    const sql = toDuckDb('SELECT COUNTIF(n > 2) FROM `a-b.c.numbers`', (path) => path.at(-1));
    expect((await engine.run(sql)).rows).toEqual([['2']]);
  } finally {
    await engine.stop();
  }
});
