import type { LineageStore } from '../../../src/clients/lineage-store';
import { jsonMessage } from '../../../src/clients/pubsub';
import type { TableRef } from '../../../src/rules/table';
import type { StreamTask } from '../../../src/rules/tasks';
import type { Context } from '../context';

/**
 * Asks each table built from `source` to look at its sources again.
 * A table stores its edges before it reads its sources, and a source is tagged before it calls this,
 * so one of the two always sees the other's work.
 */
export async function notifyDownstream(
  { pubsub, settings }: Context,
  store: LineageStore,
  source: TableRef,
): Promise<void> {
  const tasks = (await store.downstreamOf(source)).map((table): StreamTask => ({
    version: 1,
    task: 'reconcile',
    table,
  }));
  await pubsub.publish(settings.topic, tasks.map(jsonMessage));
}
