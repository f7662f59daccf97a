import { randomBytes } from 'node:crypto';
import { type Command, Option } from 'commander';
import { parseTableId } from '../../rules/table';
import { examples } from '../output';
import type { RepairTarget, SmokePlan } from './plan';
import type { RunOptions } from './run';

const REPAIR_FLAGS = ['stream', 'instance', 'database', 'table', 'column'] as const;

interface SmokeOptions
  extends
    RunOptions,
    Pick<SmokePlan, 'project' | 'region' | 'member'>,
    Partial<Record<(typeof REPAIR_FLAGS)[number], string>> {
  readonly engine: RepairTarget['engine'];
  readonly confirm?: string;
}

function repairTarget(options: SmokeOptions): RepairTarget | undefined {
  const { project, stream, instance, engine, database, table: name, column } = options;
  const missing = REPAIR_FLAGS.filter((flag) => !options[flag]);
  if (missing.length === REPAIR_FLAGS.length) return undefined;
  if (!stream || !instance || !database || !name || !column) {
    throw new Error(`a repair also needs ${missing.map((flag) => `--${flag}`).join(', ')}`);
  }
  const table = parseTableId(name, project);
  if (!table) throw new Error(`${name} is not a table; write it as [project.]dataset.table`);
  return { stream, instance, engine, database, table, column };
}

async function smokeTest(options: SmokeOptions): Promise<void> {
  const { project, region, member } = options;
  const repair = repairTarget(options);
  if (options.confirm !== project) {
    throw new Error(
      `this creates billable resources in ${project}, grants roles there and enables APIs; ` +
        `to go ahead, add --confirm ${project}`,
    );
  }
  // Here and not above, so that `guardrails --help` does not load CDKTF.
  const { runSmokeTest } = await import('./run.js');
  const name = `smoke-${randomBytes(3).toString('hex')}`;
  await runSmokeTest({ name, startedAt: Date.now(), project, region, member, repair }, options);
}

export function register(program: Command): void {
  program
    .command('smoke-test')
    .summary('deploy to a real project, check what Google does, and destroy')
    .description(
      "Deploy guardrails of their own to a test project, check what Google's documentation leaves open, and destroy them.",
    )
    .requiredOption('--project <id>', 'a test project in an organization')
    .requiredOption('--region <region>', 'where to deploy')
    .requiredOption(
      '--member <member>',
      'whose credentials you run with, as user:EMAIL or serviceAccount:EMAIL',
    )
    .option('--confirm <id>', 'the project again, to go ahead')
    .option('--terraform <program>', 'terraform, tofu or a path', 'terraform')
    .option('--json', 'print JSON lines')
    .optionsGroup('To try one repair:')
    .option('--stream <name>', 'a test stream, as projects/P/locations/L/streams/S')
    .option('--instance <name>', 'its Cloud SQL instance, as project:region:instance')
    .addOption(new Option('--engine <engine>', 'its kind').choices(['postgres', 'mysql']).default('postgres'))
    .option('--database <name>', 'its database')
    .option('--table <table>', 'the [project.]dataset.table in BigQuery to backfill')
    .option('--column <name>', 'its column that was added with a default')
    .addHelpText(
      'after',
      examples(
        'smoke-test --project acme-lab --region us-central1 --member user:ann@example.com --confirm acme-lab',
      ),
    )
    .action(smokeTest);
}
