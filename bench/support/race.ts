import type { FunctionProcess } from './function-process';
import { compiled } from './programs';
import type { Warehouse } from './warehouse';

export const API_LATENCY_MS = 50;

/** Starters for the stream function, and for the plain handler with the same identity and tag. */
export async function contenders(
  warehouse: Warehouse,
): Promise<Record<'ours' | 'plain', () => FunctionProcess>> {
  const { tag } = await warehouse.sample();
  const source = compiled('plain-handler');
  return { ours: () => warehouse.start(), plain: () => warehouse.start(source, { EMAIL_TAG: tag }) };
}

/** Milliseconds from asking for an instance until a new table's patch takes effect. */
export async function timeToPatch(warehouse: Warehouse, instance: () => FunctionProcess): Promise<number> {
  const { table, push } = await warehouse.createTable();
  let patchedAt = NaN;
  const stopWatching = warehouse.sandbox.faults.onRequest({
    method: 'PATCH',
    after: () => (patchedAt = performance.now()),
  });
  const startedAt = performance.now();
  await instance().call(push);
  stopWatching();
  if (!(await warehouse.emailTag(table))) throw new Error(`The table ${table} was left untagged`);
  return patchedAt - startedAt;
}
