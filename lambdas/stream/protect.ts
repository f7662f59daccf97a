import { tableId, type TableRef } from '../../src/rules/table';
import type { Context } from './context';
import { type Outcome, reconcile, type Trigger } from './reconcile';

/** The one path that events, tasks, replays and the sweep all take. */
export function protect(context: Context, ref: TableRef, trigger: Trigger): Promise<Outcome> {
  return context.turns.run(tableId(ref), () => reconcile(context, ref, trigger));
}
