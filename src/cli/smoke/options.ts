import { randomBytes } from 'node:crypto';
import { tableArgument } from '../input';
import type { RepairTarget, SmokePlan } from './plan';

const REPAIR_FLAGS = ['stream', 'instance', 'database', 'table', 'column'] as const;

export interface SmokeOptions
  extends
    Pick<SmokePlan, 'project' | 'region' | 'member'>,
    Partial<Record<(typeof REPAIR_FLAGS)[number], string>> {
  readonly engine: RepairTarget['engine'];
  readonly confirm?: string;
  readonly terraform: string;
  readonly json?: boolean;
}

function repairTarget(options: SmokeOptions): RepairTarget | undefined {
  const { project, stream, instance, engine, database, table: name, column } = options;
  const missing = REPAIR_FLAGS.filter((flag) => !options[flag]);
  if (missing.length === REPAIR_FLAGS.length) return undefined;
  if (!stream || !instance || !database || !name || !column) {
    throw new Error(`a repair also needs ${missing.map((flag) => `--${flag}`).join(', ')}`);
  }
  return { stream, instance, engine, database, table: tableArgument(name, project), column };
}

/** Refuses to plan anything until the project has been named twice. */
export function planOf(options: SmokeOptions): SmokePlan {
  const { project, region, member } = options;
  const repair = repairTarget(options);
  if (options.confirm !== project) {
    throw new Error(
      `this creates billable resources in ${project}, grants roles there and enables APIs; ` +
        `to go ahead, add --confirm ${project}`,
    );
  }
  return {
    name: `smoke-${randomBytes(3).toString('hex')}`,
    startedAt: Date.now(),
    project,
    region,
    member,
    repair,
  };
}
