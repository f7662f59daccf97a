import type { AuditEvent } from '../../src/rules/audit-event';
import { timeOf } from '../../src/rules/memory';
import { isWatched } from '../../src/rules/scope';
import { tableId, type TableRef } from '../../src/rules/table';
import { isView } from '../../src/rules/tag-plan';
import type { Context } from './context';
import { protect } from './protect';
import type { Outcome } from './reconcile';

/**
 * The entry for `RENAME TO` may name only the old table. When a statement changed a table that is no longer
 * under its name, this looks for it in the same dataset, which a rename cannot leave.
 */
export async function followRename(
  context: Context,
  event: AuditEvent,
  old: TableRef,
  { table, memory }: Outcome,
): Promise<void> {
  const { kind, reason, createdAt } = event.change ?? {};
  if (kind !== 'tableChange' || reason !== 'QUERY') return;
  const displaced = memory?.createdAt === createdAt && timeOf(table?.creationTime) !== createdAt;
  if (table && !(memory && displaced)) return;

  const memories = await context.memories.list(old);
  const sighting = { time: event.time, tags: new Map(memory?.tags.map(({ column, tag }) => [column, tag])) };
  for await (const listed of context.bigquery.tables(old)) {
    const ref = { project: old.project, dataset: old.dataset, table: listed.table };
    if (ref.table === old.table || isView(listed) || !isWatched(context.settings, ref)) continue;
    const born = timeOf(listed.creationTime) ?? 0;
    const known = memories.get(context.memories.nameOf(ref))?.metadata?.createdAt;
    if (known === String(born)) continue;
    // Whether a rename keeps the creation time is not documented, so a table born since is a candidate too.
    if (born === createdAt || born >= event.time || known !== undefined) {
      const origin = { actor: event.actor, job: event.change?.job, eventId: event.id };
      if (born === createdAt) await moveLineage(context, old, ref);
      await protect(context, ref, { origin, sighting: born === createdAt ? sighting : undefined });
    }
  }
}

async function moveLineage({ lineage }: Context, old: TableRef, renamed: TableRef): Promise<void> {
  const stored = await lineage?.edges.read(old);
  if (stored) await lineage?.save(renamed, { ...stored.value, table: tableId(renamed) });
}
