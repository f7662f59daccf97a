import type { SandboxDatabase } from 'cdktf-warehouse-guardrails/testing';
import { ok, PROJECT } from '../support/sandbox';
import { leaves, PERSONAL, tagOf } from './columns';
import { pathOf, type Seed } from './seed';
import { isInWindow } from './setting';

/** A source table, and what the seed did to it. */
export interface Replica {
  readonly table: string;
  readonly migrations: { at: number; column: string; damages: boolean }[];
  readonly stewardTags: Map<string, string>;
}

export const OPEN_STATES = ['waiting', 'rebuilding', 'backfilling', 'settling'];

/** @param states The stored state of each repair, by `dataset/table`. */
export async function checkReplica(
  seed: Seed,
  source: SandboxDatabase,
  replica: Replica,
  states: ReadonlyMap<string, string>,
) {
  await checkTags(seed, replica);
  await checkRows(seed, source, replica, states.get(`ods_${seed.name}/${replica.table}`));
  checkWindow(seed, source, replica);
}

/** Of the table, and of each backup that a rebuild left. */
async function checkTags(seed: Seed, { table, stewardTags }: Replica) {
  const { sandbox } = seed.world;
  const { tables = [] } = await ok(sandbox, 'GET', pathOf(`ods_${seed.name}`));
  for (const { tableReference } of tables) {
    const id = `ods_${seed.name}.${tableReference.tableId}`;
    for (const [column, field] of leaves((await seed.read(id))?.schema.fields ?? [])) {
      const shown = sandbox.classOf(tagOf(field)) ?? tagOf(field);
      const foreign = tableReference.tableId === table ? stewardTags.get(column) : undefined;
      if (!foreign && !(column in PERSONAL)) continue;
      seed.world.count(foreign ? 'checked: foreign tags kept' : 'checked: personal columns');
      const wanted = foreign ?? PERSONAL[column];
      if (shown !== wanted)
        seed.violate(foreign ? 'foreign-tag' : 'tagged', `${id}.${column} has ${shown}, not ${wanted}`);
    }
  }
}

async function checkRows(
  seed: Seed,
  source: SandboxDatabase,
  { table, migrations }: Replica,
  state = 'none',
) {
  const { sandbox } = seed.world;
  const id = `ods_${seed.name}.${table}`;
  const records = sandbox.records.filter((record) => record.table === `${PROJECT}.${id}`);
  const alertedSince = (time: number) =>
    records.some(({ alert, when }) => alert?.startsWith('repair-') && Date.parse(when) >= time);

  const truth = await source.sql(`SELECT * FROM ${seed.name}.${table} ORDER BY id`);
  const copy = (await seed.read(id)) ? await sandbox.query(`SELECT * FROM ${id} ORDER BY id`) : [];
  const valuesOf = (rows: typeof truth, column: string) =>
    JSON.stringify(rows.map((row) => row[column] ?? null));
  const complain = (column: string, why: string) =>
    seed.violate(
      'repaired',
      `${id}.${column} holds ${valuesOf(copy, column)}, not ${valuesOf(truth, column)}, ${why}`,
    );

  if (valuesOf(truth, 'id') !== valuesOf(copy, 'id')) {
    seed.world.count(`damaged tables: ${state}, emptied by a rebuild and not refilled`);
    const dropped = seed.world.drops.findLast(({ path }) => path === pathOf(id));
    if (!dropped) complain('id', 'and no rebuild did that');
    else if (state === 'verified' || !alertedSince(dropped.at))
      complain('id', `and is ${state} with no alert`);
    return;
  }

  const wrong = Object.keys(truth[0]).filter((column) => valuesOf(truth, column) !== valuesOf(copy, column));
  for (const column of wrong) {
    const damage = migrations.find((migration) => migration.column === column && migration.damages);
    const last = records.findLast(({ after, reason }) => after && reason.includes(`"${column}"`));
    if (last?.after === 'verified') complain(column, 'and was called verified');
    else if (!damage) complain(column, 'and no migration did that');
    else if (!alertedSince(damage.at)) complain(column, 'and nobody was told');
  }

  const lastDamage = migrations.findLast(({ damages }) => damages);
  if (!lastDamage) return seed.world.count(`undamaged tables: ${state}`);
  seed.world.count(`damaged tables: ${state}, rows ${wrong.length > 0 ? 'wrong' : 'right'}`);
  if (state !== 'verified' && state !== 'harmless' && !alertedSince(lastDamage.at)) {
    seed.violate('repaired', `${id} was damaged, is neither verified nor alerted, and its state is ${state}`);
  }
}

/** A table that a rebuild has emptied is filled at once, so there it is the rebuild that must begin in the window. */
function checkWindow(seed: Seed, source: SandboxDatabase, { table }: Replica) {
  const { setting, sandbox, drops } = seed.world;
  const id = `ods_${seed.name}.${table}`;
  const entered = (states: string[]) =>
    sandbox.records
      .filter((record) => record.table === `${PROJECT}.${id}` && states.includes(record.after ?? ''))
      .map(({ when }) => Date.parse(when));
  const requireWindow = (what: string, time: number) => {
    seed.world.count(`checked: ${what}s begun in the window`);
    if (!isInWindow(setting, time))
      seed.violate('window', `A ${what} of ${id} began at ${new Date(time).toISOString()}`);
  };

  for (const time of entered(['rebuilding'])) requireWindow('rebuild', time);
  for (const backfill of source.backfills.filter((each) => each.table === `${seed.name}.${table}`)) {
    const time = backfill.at.getTime();
    const dropped = drops.findLast(({ path, at }) => path === pathOf(id) && at <= time)?.at ?? Infinity;
    const isEmpty = dropped <= time && !entered(['settling']).some((at) => at > dropped && at < time);
    if (isEmpty && !isInWindow(setting, time)) seed.world.count('emptied tables filled after the window');
    else requireWindow('backfill', time);
  }
}
