import { isFailure } from '../../src/clients/api-error';
import { ABSENT } from '../../src/clients/state-store';
import type { AuditEvent } from '../../src/rules/audit-event';
import { foldName } from '../../src/rules/glob';
import {
  dayOf,
  findEarlierExpiry,
  type Finding,
  findLosses,
  type TableMemory,
  timeOf,
} from '../../src/rules/memory';
import { restoreAdvice } from '../../src/rules/restore-advice';
import type { TableRef, TableResource } from '../../src/rules/table';
import { tagClearingNotice } from '../../src/rules/watch';
import type { Context } from './context';
import type { Recorder } from './recorder';

export interface Look {
  readonly table: TableResource | undefined;
  readonly memory: TableMemory | undefined;
  /** Case-folded paths of exempt columns, whose tags are free to go. */
  readonly exempt: ReadonlySet<string>;
  readonly now: number;
}

export interface Losses {
  /** Still waiting for their log entry. */
  readonly unexplained: Finding[];
  /** The reports that need a call of their own, and so wait until the table is tagged. */
  finish(): Promise<void>;
}

/** Between our clock and BigQuery's. */
const CLOCK_SKEW_MS = 2000;
/** After this long, the entry that would name the actor is taken for lost. */
const PATIENCE_MS = 10 * 60_000;

/**
 * Reports removed tags and earlier expiries, before the patch erases the evidence.
 * Events come in any order, so a loss is laid only to a change that can have caused it; otherwise it waits.
 */
export function reportFindings(
  context: Context,
  ref: TableRef,
  look: Look,
  event: AuditEvent | undefined,
  recorder: Recorder,
): Losses {
  const { watch } = context;
  if (!watch) return { unexplained: [], finish: () => Promise.resolve() };
  const { table, memory, exempt, now } = look;
  const fresh = table && memory ? findLosses(memory, table, now) : [];
  const findings = [...(memory?.findings ?? []), ...fresh].filter(
    ({ column = '' }) => !exempt.has(foldName(column)),
  );

  const change =
    event?.change?.kind === 'tableChange' && event.change.reason !== 'SET_IAM_POLICY'
      ? event.change
      : undefined;
  const suspect = change && event;
  const unexplained: Finding[] = [];
  let clearingWriter: string | undefined;
  for (const finding of findings) {
    const caused = suspect && suspect.time >= finding.notBefore - CLOCK_SKEW_MS;
    // A replacement takes the tags with it, and is reported as that.
    if (caused && change?.replaced) continue;
    if (!caused && now - finding.foundAt < PATIENCE_MS) {
      unexplained.push(finding);
      continue;
    }
    const actor = caused ? suspect.actor : undefined;
    recorder.record(watch.finding(ref, finding, actor));
    if (finding.kind === 'tag-removed' && watch.expectedWriter(ref, actor)) clearingWriter = actor;
  }

  return {
    unexplained,
    async finish() {
      if (suspect && !change?.replaced) await reportUnseenExpiry(context, ref, look, suspect, recorder);
      if (clearingWriter) await noticeOncePerDay(context, clearingWriter, now, recorder);
    },
  };
}

/** Two cases leave nothing to compare: a table that we never saw, and one that its new expiry has deleted. */
async function reportUnseenExpiry(
  context: Context,
  ref: TableRef,
  look: Look,
  event: AuditEvent,
  recorder: Recorder,
): Promise<void> {
  const { table, memory, now } = look;
  if ((table && memory) || event.change?.reason === 'JOB') return;
  const expiresAt = table ? timeOf(table.expirationTime) : event.change?.expiresAt;
  const [finding] = findEarlierExpiry(memory?.expiresAt, expiresAt, { notBefore: event.time, foundAt: now });
  if (!finding || expiresAt === undefined || !context.watch) return;

  const lifetime = expiresAt - (timeOf(table?.creationTime) ?? event.change?.createdAt ?? 0);
  const usual = Number((await context.datasets.get(ref))?.defaultTableExpirationMs);
  if (Math.abs(lifetime - usual) <= CLOCK_SKEW_MS) return;

  const decision = context.watch.finding(ref, finding, event.actor);
  const advice = table ? '' : `, and the table is gone. ${restoreAdvice(ref, event.time)}`;
  recorder.record({ ...decision, reason: decision.reason + advice });
}

/** Whoever creates the day's marker reports. The bucket deletes old markers. */
async function noticeOncePerDay(
  { state }: Context,
  writer: string,
  now: number,
  recorder: Recorder,
): Promise<void> {
  const name = `notices/${dayOf(now)}/${encodeURIComponent(foldName(writer))}.json`;
  try {
    await state.write(name, { version: 1 }, ABSENT, { customTime: new Date(now).toISOString() });
    recorder.record(tagClearingNotice(writer));
  } catch (error) {
    if (!isFailure(error, 'stale')) throw error;
  }
}
