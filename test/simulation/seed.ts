import type { WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import type { RequestFault, Sandbox } from 'cdktf-warehouse-guardrails/testing';
import { call, HOUR, MINUTE, PROJECT } from '../support/sandbox';
import { type Field, leaves } from './columns';
import type { Dice } from './dice';
import type { Setting } from './setting';

/** Something that a seed did, and whether its log entries reach the functions. */
export interface Change {
  readonly at: number;
  readonly delays: number[];
}

export interface Step {
  readonly at: number;
  readonly play: () => unknown;
}

export type Invariant =
  'tagged' | 'foreign-tag' | 'schema' | 'repaired' | 'window' | 'stream' | 'dead-letter';

export interface Violation {
  readonly invariant: Invariant;
  /** Absent if it concerns the whole week. */
  readonly seed?: number;
  readonly detail: string;
}

/** What the seeds of one sandbox share. */
export class World {
  readonly violations: Violation[] = [];
  /** How often each thing was staged or checked, which shows that a clean run was not an empty one. */
  readonly tally: Record<string, number> = {};
  readonly story: string[] = [];
  /** The tables that the batch function has dropped. */
  readonly drops: { path: string; at: number }[] = [];
  private readonly faultEnds: (() => void)[] = [];

  constructor(
    readonly sandbox: Sandbox,
    readonly guardrails: WarehouseGuardrails,
    readonly setting: Setting,
  ) {}

  get now() {
    return this.sandbox.now.getTime();
  }

  count(what: string) {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }

  tell(text: string) {
    this.story.push(`${this.sandbox.now.toISOString()} ${text}`);
  }

  untilCalm(fault: RequestFault) {
    // Every call is matched against every fault, so one that is spent is taken away.
    let left = fault.times ?? Infinity;
    const before = (call) => {
      if (--left === 0) end();
      return fault.before?.(call);
    };
    const end = this.sandbox.faults.onRequest({ ...fault, before });
    this.faultEnds.push(end);
  }

  calm() {
    for (const end of this.faultEnds.splice(0)) end();
  }
}

/** Long enough for the latest delivery, and for Pub/Sub to retry it through an outage. */
const EVENT_DEADLINE_MS = HOUR;

/** One seed's place in the world. Everything that it owns has `seedN` in its name. */
export class Seed {
  readonly name: string;
  readonly pattern: RegExp;
  private readonly changes: Change[] = [];

  constructor(
    readonly world: World,
    readonly number: number,
  ) {
    this.name = `seed${number}`;
    this.pattern = new RegExp(`${this.name}(?!\\d)`);
  }

  tell(text: string) {
    this.world.tell(`${this.name} ${text}`);
  }

  violate(invariant: Invariant, detail: string) {
    if (this.world.violations.some((known) => known.detail === detail)) return;
    this.tell(`VIOLATION of ${invariant}: ${detail}`);
    this.world.violations.push({ invariant, seed: this.number, detail });
  }

  /** Call it just before a change. It decides the fate of the seed's log entries from now until the next. */
  begin(dice: Dice, what: string): Change {
    const late = () => dice.below(dice.pick([2000, 20 * MINUTE]));
    const fates = { 'on time': [0], delayed: [late()], duplicated: [0, dice.pick([0, late()])], lost: [] };
    const fate = dice.weighted({ 'on time': 4, delayed: 2, duplicated: 2, lost: 2 });
    this.world.count(`changes: entries ${fate}`);
    this.tell(`${what} (entries ${fate} [${fates[fate]}])`);
    const change = { at: this.world.now, delays: fates[fate] };
    this.changes.push(change);
    return change;
  }

  delaysOfEntryAt(time: number) {
    return this.changes.findLast(({ at }) => at <= time)?.delays ?? [0];
  }

  wasDelivered({ at, delays }: Change) {
    return delays.length > 0 && this.world.now - at >= EVENT_DEADLINE_MS;
  }

  /** Whether the guardrails have had their chance to see a change: by its entry, or by a whole sweep since. */
  isNoticed(change: Change) {
    if (this.wasDelivered(change)) return true;
    const { records } = this.world.sandbox;
    let finished = 0;
    for (let index = records.length - 1; index >= 0; index--) {
      const { rule, outcome, table = '', when } = records[index];
      if (!rule.startsWith('sweep')) continue;
      if (Date.parse(when) <= change.at) break;
      const failedHere = table ? this.pattern.test(table) : outcome === 'error';
      if (failedHere) finished = 0;
      // The first may have begun before the change, or before the failure.
      if (outcome === 'finished' && ++finished === 2) return true;
    }
    return false;
  }

  /** `table` is `dataset.table`. */
  async read(table: string): Promise<{ etag: string; schema: { fields: Field[] } } | undefined> {
    const { status, body } = await call(this.world.sandbox, 'GET', pathOf(table));
    return status === 404 ? undefined : body;
  }

  /** Changes a column as a careful person does, with `If-Match`. False if there is no such column. */
  async edit(table: string, column: string, change: Partial<Field>) {
    for (;;) {
      const found = await this.read(table);
      const field = new Map(leaves(found?.schema.fields ?? [])).get(column);
      if (!found || !field) return false;
      Object.assign(field, change);
      const request = { body: { schema: found.schema }, headers: { 'if-match': found.etag } };
      const { status, body } = await call(this.world.sandbox, 'PATCH', pathOf(table), request);
      if (status === 200) return true;
      if (status !== 412) throw new Error(`${this.name} could not edit ${table}: ${body.error.message}`);
    }
  }
}

export function pathOf(table: string) {
  const [dataset, name] = table.split('.');
  return `/bigquery/v2/projects/${PROJECT}/datasets/${dataset}/tables${name ? `/${name}` : ''}`;
}
