import { type Command, Option } from 'commander';
import { messageOf } from '../clients/api-error';
import { jsonMessage } from '../clients/pubsub';
import type { RepairRequest } from '../rules/repair/request';
import { isExcluded } from '../rules/repair/settings';
import { repairObject, TableRepair } from '../rules/repair/table-repair';
import { shellWord } from '../rules/quoting';
import { tableId } from '../rules/table';
import {
  deploymentCommand,
  type DeploymentOptions,
  openDeployment,
  operatorOf,
  tableArgument,
} from './deployment/command';
import type { Deployment } from './deployment/deployment';
import { needing } from './deployment/permission';
import { Refusal } from './exit';
import { examples, printResult, warn } from './output';

type Action = RepairRequest['action'];
type RepairOptions = DeploymentOptions & Readonly<Partial<Record<Action, boolean>>>;

const ACTIONS: Readonly<Record<Action, string>> = {
  now: 'backfill at once, outside the window too',
  retry: 'backfill in the next window',
  cancel: 'stop a repair, or dismiss one that failed or needs a person',
};
const NAMES = Object.keys(ACTIONS) as Action[];

async function checkRequest(deployment: Deployment, { table, action }: RepairRequest): Promise<void> {
  const [settings, current, paused] = await Promise.all([
    deployment.batchSettings(),
    deployment.read(repairObject(table), TableRepair),
    deployment.pause(),
  ]);
  if (action === 'cancel') {
    if (!current) throw new Refusal(`${tableId(table)} has no repair to cancel`);
  } else if (isExcluded(settings, table)) {
    throw new Refusal(
      `${tableId(table)} is excluded from repairs; take it out of backfill.exclude and deploy`,
    );
  } else if (settings.mode === 'report') {
    throw new Refusal(
      "repairs are in report mode, which starts no backfill; deploy with backfill.mode 'repair'",
    );
  }
  if (paused) warn('writes are paused, so the request waits for `guardrails resume`');
}

/** The request waits on the subscription for a run. This spares it the wait for the next tick. */
async function startRun(deployment: Deployment): Promise<boolean> {
  const { tick } = deployment.path('batch').schedules;
  try {
    if (!tick) throw new Error('there is no schedule to start one with');
    await needing('cloudscheduler.jobs.run', tick, deployment.resources.runJob(tick));
    return true;
  } catch (error) {
    warn(`the request waits for the next run of the batch function: ${messageOf(error)}`);
    return false;
  }
}

async function repair(name: string, options: RepairOptions): Promise<void> {
  const action = NAMES.find((each) => options[each]);
  if (!action) throw new Error('say what to do: --now, --retry or --cancel');
  const deployment = await openDeployment(options);
  const table = tableArgument(name, deployment);
  const request: RepairRequest = {
    version: 1,
    task: 'repair',
    action,
    table,
    by: await operatorOf(deployment),
  };
  await checkRequest(deployment, request);
  await deployment.publish(deployment.path('batch').topic, [jsonMessage(request)]);
  const runStarted = await startRun(deployment);
  printResult(
    options,
    { table: tableId(table), action, runStarted },
    `Sent the request. \`guardrails explain ${shellWord(tableId(table))}\` shows what came of it.`,
  );
}

export function register(program: Command): void {
  const command = deploymentCommand(program, 'repair')
    .summary("start, retry or cancel a table's repair")
    .description(
      'Ask the batch function to backfill a Datastream table, or to stop. A backfill reads the whole table at the source.',
    )
    .argument('<table>', '[project.]dataset.table in BigQuery')
    .addHelpText(
      'after',
      examples(
        'repair ods_shop.orders --retry',
        'repair ods_shop.orders --now',
        'repair ods_shop.orders --cancel',
      ),
    )
    .action(repair);
  for (const action of NAMES)
    command.addOption(
      new Option(`--${action}`, ACTIONS[action]).conflicts(NAMES.filter((other) => other !== action)),
    );
}
