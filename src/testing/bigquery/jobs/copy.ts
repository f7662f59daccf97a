import type { TableRef, TableResource } from '../../../rules/table';
import { engineName } from '../data/row-store';
import { fieldsOf, legacyId, type Table } from '../metadata/model';
import { invalid } from '../metadata/schema';
import { secureColumns } from './column-security';
import { writeDestination } from './destination';
import type { CopyConfiguration } from './job';
import type { Statement } from './statement';

/** What a copy takes from its source, tags included. */
export function layoutOf({ resource }: Table): TableResource {
  const { schema, timePartitioning, rangePartitioning, clustering, tableConstraints } = resource;
  return { schema, timePartitioning, rangePartitioning, clustering, tableConstraints };
}

/** The source of a copy or a clone, which takes raw access to every column. */
export async function readableSource(statement: Statement, ref: TableRef): Promise<Table> {
  const { rowStore, tags } = statement.machinery;
  const source = statement.permitted(ref, 'bigquery.tables.get', 'bigquery.tables.getData');
  if (source.resource.type !== 'TABLE')
    throw invalid(`${legacyId(ref)} is a ${source.resource.type} and cannot be copied`);
  const [refusal] = secureColumns(tags, source, statement.job.principal, true).refusals.values();
  if (refusal) throw refusal;
  await rowStore.load(source, Infinity);
  statement.job.referenced.push(ref);
  return source;
}

export async function copy(statement: Statement, configuration: CopyConfiguration): Promise<void> {
  const sources: Table[] = [];
  for (const reference of configuration.sourceTables ?? [configuration.sourceTable]) {
    sources.push(await readableSource(statement, statement.session.tableNamedBy(reference)));
  }
  const [first] = sources;
  if (!first) throw invalid('A copy job needs a source table');
  const shape = (table: Table): string =>
    fieldsOf(table)
      .map(({ name, type }) => `${name} ${type}`)
      .join();
  if (sources.some((source) => shape(source) !== shape(first)))
    throw invalid('The source tables must have the same schema');
  const select = sources.map(({ storage }) => `SELECT * FROM ${engineName(storage)}`).join(' UNION ALL ');
  await writeDestination(statement, configuration, layoutOf(first), select);
}
