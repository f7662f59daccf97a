import { type Command, InvalidArgumentError } from 'commander';
import pLimit from 'p-limit';
import { DAY_MS } from '../../rules/durations';
import { GIB } from '../../rules/repair/settings';
import { tableId, type TableRef, type TableResource } from '../../rules/table';
import type { ColumnPlan } from '../../rules/tag-plan';
import {
  deploymentCommand,
  type DeploymentOptions,
  openDeployment,
  pastTime,
  repeatable,
} from '../deployment/command';
import { Warehouse } from '../deployment/warehouse';
import { EXIT, exitWith, reportError } from '../exit';
import { counted, examples, printJsonLine, printLine, printNote, printTable, timeText } from '../output';
import { liveTables } from '../scan/live';
import { type Reading, recentReadings, standsFor, tablesBehind } from './readers';

interface ImpactOptions extends DeploymentOptions {
  readonly dataset?: readonly string[];
  readonly jobProject?: readonly string[];
  readonly since?: number;
  readonly maxGib: number;
}

interface Target {
  readonly ref: TableRef;
  readonly location: string;
  readonly columns: readonly ColumnPlan[];
}

const DEFAULT_DAYS = 30;
const TABLES_AT_ONCE = 16;

/** The tables that enforcing would tag, by id. */
async function findTargets(warehouse: Warehouse, { dataset }: ImpactOptions): Promise<Map<string, Target>> {
  const { settings, bigquery, deployment, memories } = warehouse;
  const remembered = new Set((await deployment.list('memory/')).map(({ name }) => name));
  const targets = new Map<string, Target>();
  const plan = async (ref: TableRef, table: TableResource): Promise<void> => {
    const memory = remembered.has(memories.nameOf(ref)) ? await warehouse.memoryOf(ref) : undefined;
    const columns = (await warehouse.plan(ref, table, memory?.value)).filter(
      ({ action }) => action === 'tag',
    );
    if (columns.length > 0) targets.set(tableId(ref), { ref, location: table.location ?? '', columns });
  };
  const limit = pLimit(TABLES_AT_ONCE);
  const planning: Promise<void>[] = [];
  const scope = { ...settings, datasets: dataset ?? settings.datasets };
  for await (const { ref, resource } of liveTables(
    scope,
    { progress: true, mustMatch: !!dataset },
    bigquery,
  )) {
    planning.push(limit(plan, ref, resource).catch((error: unknown) => reportError(error, tableId(ref))));
  }
  await Promise.all(planning);
  return targets;
}

/** One query for each project and location. The same person's readings of a table are added up. */
async function findReadings(
  { deployment, settings }: Warehouse,
  targets: ReadonlyMap<string, Target>,
  jobProjects: readonly string[],
  limits: { readonly since: number; readonly maximumBytesBilled: number },
): Promise<Reading[]> {
  const readings = new Map<string, Reading>();
  const add = (reading: Reading): void => {
    const key = `${reading.principal} ${reading.table}`;
    const { queries = 0, lastAt = 0 } = readings.get(key) ?? {};
    readings.set(key, {
      ...reading,
      queries: queries + reading.queries,
      lastAt: Math.max(lastAt, reading.lastAt),
    });
  };
  const all = [...targets.values()];
  for (const location of new Set(all.map((target) => target.location))) {
    const here = all.filter((target) => target.location === location);
    const datasets = [...new Set(here.map(({ ref }) => `${ref.project}.${ref.dataset}`))];
    for (const jobProject of jobProjects) {
      try {
        const search = { project: settings.project, jobProject, location, datasets, ...limits };
        for await (const reading of recentReadings(deployment.api, search)) {
          for (const [table] of tablesBehind(reading.table, targets)) add({ ...reading, table });
        }
      } catch (error) {
        reportError(error, `the jobs of ${jobProject} in ${location}`);
      }
    }
  }
  return [...readings].sort(([a], [b]) => a.localeCompare(b)).map(([, reading]) => reading);
}

async function impact(options: ImpactOptions): Promise<void> {
  const deployment = await openDeployment(options);
  const settings = await deployment.maskingSettings();
  const warehouse = new Warehouse(deployment, settings);
  const targets = await findTargets(warehouse, options);
  const since = options.since ?? Date.now() - DEFAULT_DAYS * DAY_MS;
  const homes = [settings.project, ...[...targets.values()].map(({ ref }) => ref.project)];
  const jobProjects = [
    ...new Set(options.jobProject ?? [...homes, ...(settings.masking.lineage?.jobProjects ?? [])]),
  ];
  const readings = await findReadings(warehouse, targets, jobProjects, {
    since,
    maximumBytesBilled: Math.ceil(options.maxGib * GIB),
  });

  const readersOf = new Map(
    settings.masking.classes.map(({ name, rawReaders, maskedReaders }) => [
      name,
      [...rawReaders, ...maskedReaders],
    ]),
  );
  const unlisted = readings.flatMap(({ principal, table, queries, lastAt }) => {
    const isListed = (column: ColumnPlan): boolean | undefined =>
      readersOf.get(column.class ?? '')?.some((member) => standsFor(member, principal));
    const columns =
      targets
        .get(table)
        ?.columns.filter((column) => !isListed(column))
        .map(({ path }) => path) ?? [];
    return columns.length > 0 ? [{ principal, table, columns, queries, lastAt: timeText(lastAt) }] : [];
  });

  if (options.json) unlisted.forEach(printJsonLine);
  else {
    const rows = unlisted.map((row) => [
      row.principal,
      row.table,
      String(row.queries),
      row.lastAt,
      row.columns.join(', '),
    ]);
    if (rows.length > 0) printTable(['PRINCIPAL', 'TABLE', 'QUERIES', 'LAST', 'WOULD BE DENIED'], rows);
    const people = counted(new Set(unlisted.map(({ principal }) => principal)).size, 'unlisted reader');
    const gaps = process.exitCode ? ' This is incomplete: see the errors.' : '';
    printLine(
      `${counted(targets.size, 'table')} would be tagged. Found ${people} since ${timeText(since)}.${gaps}`,
    );
  }
  const groups = new Set(
    [...readersOf.values()].flat().filter((member) => /^(group|principalSet):/.test(member)),
  );
  printNote(
    `this cannot see into groups${groups.size > 0 ? `: anyone in ${[...groups].join(', ')} is a reader, even if shown here` : ''}`,
  );
  printNote(`it sees only queries that ran in ${jobProjects.join(', ')}, and not which columns they read`);
  if (unlisted.length > 0) exitWith(EXIT.finding);
}

function positiveNumber(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 1e6))
    throw new InvalidArgumentError('Give a number above 0, up to 1,000,000.');
  return Number(text);
}

export function register(program: Command): void {
  deploymentCommand(program, 'impact')
    .summary('show who enforcing would lock out')
    .description(
      'Before enforcing, list who recently queried the tables that would be tagged and is not a listed reader. ' +
        'It cannot see into groups. Exits with 1 if it finds anyone.',
    )
    .option(
      '--dataset <pattern>',
      'only [project:]dataset[.table], which may hold globs; repeatable',
      repeatable,
    )
    .option('--since <time>', `how far back to look, such as 90d (default: ${DEFAULT_DAYS}d)`, pastTime)
    .option(
      '--job-project <id>',
      "a project in which queries run; repeatable (default: the tables' and the deployment's)",
      repeatable,
    )
    .option(
      '--max-gib <number>',
      'the most that one query of the job history may be billed for',
      positiveNumber,
      10,
    )
    .addHelpText(
      'after',
      examples('impact', 'impact --dataset mart --since 90d --job-project acme-bi --json'),
    )
    .action(impact);
}
