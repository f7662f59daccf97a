import type { ListedObject } from '../../../src/clients/state-store';
import { shapeOf } from '../../../src/rules/memory';
import { leavesOf } from '../../../src/rules/table';
import { isSettled, type TagPlanner } from '../../../src/rules/tag-plan';
import type { Trigger } from '../reconcile';
import type { InventoryTable } from './inventory';

/**
 * Decides from two listings, without a call, whether a table has to be read. Undefined means that it does not.
 * `mark` is today's rest mark: a table that carries it was reported already and has not changed since.
 */
export function needsVisit(
  planner: TagPlanner | undefined,
  { ref, location, leaves }: InventoryTable,
  memory: ListedObject | undefined,
  mark: string,
): Pick<Trigger, 'revive' | 'looksOpen'> | undefined {
  const revive = memory?.customTime !== undefined;
  const { shape, rest } = memory?.metadata ?? {};
  if (!leaves) return { revive };

  const unchanged = memory && !revive && shape === shapeOf(leavesOf(leaves));
  if (unchanged && rest === mark) return undefined;

  const columns = planner?.plan(ref, { location, schema: { fields: leaves } }).columns;
  const looksOpen = columns?.some((column) => !isSettled(column)) ?? false;
  if (looksOpen || (memory && !(unchanged && rest === 'settled'))) return { revive, looksOpen };

  // Tags that the rules would give again need no memory, which spares the first sweep a write for each table.
  const needsMemory = columns
    ? columns.some(({ rule }) => rule === 'foreign-tag' || rule === 'existing-tag')
    : leavesOf(leaves).some(({ tag }) => tag);
  return !memory && needsMemory ? {} : undefined;
}
