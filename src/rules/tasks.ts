import * as v from 'valibot';

const Table = v.object({ project: v.string(), dataset: v.string(), table: v.string() });

/** Work for the stream function that no audit entry asks for: a scheduled job's body, or a message on its topic. */
export const StreamTask = v.variant('task', [
  v.object({ version: v.literal(1), task: v.literal('sweep') }),
  v.object({ version: v.literal(1), task: v.literal('canary') }),
  v.object({ version: v.literal(1), task: v.literal('reconcile'), table: Table }),
]);

export type StreamTask = v.InferOutput<typeof StreamTask>;
