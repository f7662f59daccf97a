import type { ListedObject } from '../../../src/clients/state-store';
import { shapeOf } from '../../../src/rules/memory';
import { leavesOf } from '../../../src/rules/table';
import { isSettled } from '../../../src/rules/tag-plan';
import type { Context } from '../context';
import type { Trigger } from '../reconcile';
import type { InventoryTable } from './inventory';

/**
 * Decides from two listings, without a call, whether a table has to be read. Undefined means that it does not.
 * `mark` is today's rest mark: a table that carries it was reported already and has not changed since.
 */
export function needsVisit(
  { planner, watch }: Pick<Context, 'planner' | 'watch'>,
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
  // But with alerts on every tag does, or its removal would go unseen.
  const needsMemory = watch
    ? leavesOf(leaves).some(({ tag }) => tag)
    : columns?.some(({ rule }) => rule === 'foreign-tag' || rule === 'existing-tag');
  return !memory && needsMemory ? {} : undefined;
}
