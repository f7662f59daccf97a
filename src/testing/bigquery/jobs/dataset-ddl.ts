import type { Cursor } from '../googlesql/cursor';
import { patched } from '../metadata/resources';
import { readOptions } from './options';
import type { Statement } from './statement';

/** `CREATE SCHEMA`, from after those words. */
export async function createSchema(statement: Statement, cursor: Cursor): Promise<void> {
  const { job, session } = statement;
  const { cloud, datasets } = statement.machinery;
  job.statementType = 'CREATE_SCHEMA';
  const mayExist = cursor.accept('IF NOT EXISTS');
  const ref = session.datasetAt(cursor.path());
  const options = cursor.accept('OPTIONS') ? await readOptions(statement, cursor.group()) : {};
  cursor.expectEnd();
  cloud.access.require(job.principal, 'bigquery.datasets.create', `projects/${ref.project}`);
  if (mayExist && datasets.find(ref)) return;
  datasets.create(ref, { location: session.job.location, ...options }, statement.cause);
}

/** `ALTER SCHEMA`, from after those words. */
export async function alterSchema(statement: Statement, cursor: Cursor): Promise<void> {
  const { datasets } = statement.machinery;
  statement.job.statementType = 'ALTER_SCHEMA';
  const optional = cursor.accept('IF EXISTS');
  const ref = statement.session.datasetAt(cursor.path());
  cursor.expect('SET OPTIONS');
  const options = await readOptions(statement, cursor.group());
  cursor.expectEnd();
  statement.require('bigquery.datasets.update', ref);
  if (optional && !datasets.find(ref)) return;
  const dataset = datasets.get(ref);
  datasets.update(dataset, patched(dataset.resource, options), statement.cause);
}

/** `DROP SCHEMA`, from after those words. */
export function dropSchema(statement: Statement, cursor: Cursor): void {
  const { datasets, tables } = statement.machinery;
  statement.job.statementType = 'DROP_SCHEMA';
  const optional = cursor.accept('IF EXISTS');
  const ref = statement.session.datasetAt(cursor.path());
  const cascades = cursor.accept('CASCADE');
  statement.require('bigquery.datasets.delete', ref);
  if (cascades) statement.require('bigquery.tables.delete', ref);
  if (!optional || datasets.find(ref)) tables.deleteDataset(datasets.get(ref), cascades, statement.cause);
}
