import { isFailure } from '../../src/clients/api-error';
import { queryRows, type Row } from '../../src/clients/bigquery-query';
import { censusQuery, nullKeysQuery } from '../../src/rules/repair/queries';
import { GIB } from '../../src/rules/repair/settings';
import type { Subject } from '../../src/rules/repair/table-repair';
import { namesOf } from '../../src/rules/repair/transitions';
import { type ColumnEvidence, type Evidence, maskedFields } from '../../src/rules/repair/verification';
import { fieldFor } from '../../src/rules/source/names';
import type { Field, TableResource } from '../../src/rules/table';
import type { Batch } from './batch';
import type { Replication } from './replication';

/**
 * Counts the NULLs in some columns, and looks up a sample of those rows at the source. The keys stay in memory.
 * @param backfilledAt When the backfill that is being judged was asked for.
 */
export async function gatherEvidence(
  batch: Batch,
  replication: Replication,
  subject: Subject,
  table: TableResource,
  names: readonly string[],
  backfilledAt?: number,
): Promise<Evidence> {
  const entry = await replication.catalogEntry(subject.source);
  const fieldOf = (name: string): Field | undefined =>
    fieldFor(name, table.schema?.fields ?? [], entry?.columns);
  // A column that has since been dropped at the source is no longer ours to fill.
  const wanted = names.filter((name) => !entry || entry.columns.some((column) => column.name === name));
  const columns = wanted.map(fieldOf);
  const masked = maskedFields(
    columns.flatMap((column) => column ?? []),
    batch.settings.readableTags,
  );
  if (masked.length > 0) return { unavailable: `a mask that is not ours covers ${namesOf(masked)}` };
  if (await batch.access.hasRowPolicies(subject.table))
    return { unavailable: 'row access policies may hide rows from us' };

  const key = entry?.primaryKey.flatMap((name) => fieldOf(name) ?? []) ?? [];
  const isKeyReadable =
    key.length === entry?.primaryKey.length && maskedFields(key, batch.settings.readableTags).length === 0;

  const sample = async (name: string): Promise<ColumnEvidence['sample']> => {
    const { database } = replication;
    if (!database || !entry || !isKeyReadable) return undefined;
    if (key.length === 0) {
      const [hasValue] = await database.anyValue(entry, [name]);
      return { found: 1, filled: Number(hasValue) };
    }
    const rows = await query(batch, table, nullKeysQuery(subject.table, table, key, fieldOf(name)));
    const keys = rows.map((row) => key.map((_, index) => row[`key_${index}`] ?? ''));
    const found = (await database.valuesAt(entry, keys, [name])).filter((row) => row !== undefined);
    return { found: found.length, filled: found.filter(([hasValue]) => hasValue).length };
  };

  let counts: Row | undefined;
  try {
    [counts] = await query(batch, table, censusQuery(subject.table, table, columns, backfilledAt));
  } catch (error) {
    if (!isFailure(error, 'invalid', 'denied')) throw error;
    return error.reason === 'bytesBilledLimitExceeded'
      ? { unavailable: `the query would bill more than maxQueryGib (${batch.settings.limits.maxQueryGib})` }
      : { unavailable: `BigQuery refused the query (${error.message})` };
  }
  const evidence: ColumnEvidence[] = [];
  for (const [index, name] of wanted.entries()) {
    const nulls = Number(counts?.[`nulls_${index}`]);
    evidence.push({
      name,
      nulls,
      untouchedNulls: Number(counts?.[`untouched_${index}`]),
      sample: nulls > 0 ? await batch.attempt(subject.table, () => sample(name)) : undefined,
    });
  }
  return { rows: Number(counts?.row_count), columns: evidence };
}

export async function query(
  { runtime, settings }: Batch,
  table: TableResource,
  sql: string,
  maxGib = settings.limits.maxQueryGib,
): Promise<Row[]> {
  const rows: Row[] = [];
  const job = {
    project: settings.project,
    location: table.location ?? '',
    sql,
    maximumBytesBilled: Math.ceil(maxGib * GIB),
  };
  for await (const row of queryRows(runtime.api, job)) rows.push(row);
  return rows;
}
