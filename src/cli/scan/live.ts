import { Presets, SingleBar } from 'cli-progress';
import pLimit from 'p-limit';
import { BigQueryTables } from '../../clients/bigquery-tables';
import { GoogleApi } from '../../clients/google-api';
import { isGlob, matchesGlob } from '../../rules/glob';
import { isWatched, parsePattern, type Scope } from '../../rules/scope';
import { type DatasetRef, tableId, type TableRef } from '../../rules/table';
import { reportError } from '../exit';
import type { ScannedTable } from './findings';

export interface LiveOptions {
  readonly progress: boolean;
  /** A pattern that the user typed should match something. A stack's may be there for datasets to come. */
  readonly mustMatch: boolean;
}

const READS_AT_ONCE = 16;
/** Schemas are held in memory only a batch at a time. */
const TABLES_IN_BATCH = 256;

async function* datasetsOf(
  tables: BigQueryTables,
  pattern: string,
  defaultProject: string,
): AsyncGenerator<DatasetRef> {
  const { project, dataset } = parsePattern(pattern, defaultProject);
  const projects = isGlob(project) ? tables.projects() : [project];
  for await (const candidate of projects) {
    if (!matchesGlob(project, candidate)) continue;
    for await (const listed of tables.datasets(candidate)) {
      if (matchesGlob(dataset, listed.dataset)) yield listed;
    }
  }
}

async function listTables(tables: BigQueryTables, scope: Scope, mustMatch: boolean): Promise<TableRef[]> {
  const datasets = new Map<string, DatasetRef>();
  for (const pattern of scope.datasets) {
    let matched = false;
    for await (const ref of datasetsOf(tables, pattern, scope.project)) {
      matched = true;
      datasets.set(`${ref.project}.${ref.dataset}`, ref);
    }
    if (mustMatch && !matched) reportError('no dataset that you can see matches it', pattern);
  }
  const refs: TableRef[] = [];
  for (const [id, dataset] of datasets) {
    try {
      for await (const ref of tables.tables(dataset)) if (isWatched(scope, ref)) refs.push(ref);
    } catch (error) {
      reportError(error, id);
    }
  }
  return refs;
}

/** Reads the schemas of live tables, never a row. A table that cannot be read is reported, and the rest go on. */
export async function* liveTables(
  scope: Scope,
  { progress, mustMatch }: LiveOptions,
  tables = new BigQueryTables(new GoogleApi(), scope.project),
): AsyncGenerator<ScannedTable> {
  const refs = await listTables(tables, scope, mustMatch);
  const format = '{bar} {value}/{total} tables, {eta_formatted} left';
  const bar = progress
    ? new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic)
    : undefined;
  const limit = pLimit(READS_AT_ONCE);
  const failures: [error: unknown, table: string][] = [];
  const read = async (ref: TableRef): Promise<ScannedTable[]> => {
    const resource = await tables
      .get(ref)
      .catch((error: unknown) => void failures.push([error, tableId(ref)]));
    bar?.increment();
    return resource ? [{ ref, resource }] : [];
  };
  bar?.start(refs.length, 0);
  try {
    for (let start = 0; start < refs.length; start += TABLES_IN_BATCH) {
      const batch = refs.slice(start, start + TABLES_IN_BATCH);
      yield* (await Promise.all(batch.map((ref) => limit(read, ref)))).flat();
    }
  } finally {
    bar?.stop();
    for (const [error, table] of failures) reportError(error, table);
  }
}
