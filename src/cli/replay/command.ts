import { type Command, Option } from 'commander';
import { textOf } from '../../clients/pubsub';
import { deploymentCommand, type DeploymentOptions, openDeployment } from '../deployment/command';
import { EXIT, exitWith, reportError } from '../exit';
import { examples, printJsonLine, printLine, printTable } from '../output';
import { type Fate, type Letter, type ReplayOptions, replayRoute } from './dead-letters';

interface Tally {
  readonly route: string;
  readonly fate: Fate;
  readonly cause: string;
  messages: number;
}

async function replay(options: DeploymentOptions & ReplayOptions): Promise<void> {
  if (options.discard?.trim() === '')
    throw new Error('--discard needs a part of the cause; see --dry-run for the causes');
  const deployment = await openDeployment(options);
  const tallies = new Map<string, Tally>();
  const count = (route: string, { fate, cause, message }: Letter): void => {
    const key = JSON.stringify([route, fate, cause]);
    const tally = tallies.get(key) ?? { route, fate, cause, messages: 0 };
    tallies.set(key, tally);
    tally.messages++;
    // Before it is acknowledged: this is the last copy.
    if (fate !== 'discarded') return;
    if (options.json) printJsonLine({ route, discarded: message });
    else printLine(`Discarding message ${message.messageId}: ${textOf(message)}`);
  };

  let complete = true;
  await Promise.all(
    deployment.routes.map((route) =>
      replayRoute(deployment, route, options, (letter) => count(route.name, letter)).catch(
        (error: unknown) => {
          complete = false;
          reportError(error, route.name);
        },
      ),
    ),
  );

  const rows = [...tallies.values()].sort(
    (a, b) => a.route.localeCompare(b.route) || b.messages - a.messages,
  );
  if (rows.some(({ fate }) => fate === 'failed-again' || fate === 'waiting')) exitWith(EXIT.finding);
  if (options.json) return rows.forEach(printJsonLine);
  if (rows.length === 0) return complete ? printLine('There are no dead letters.') : undefined;
  printTable(
    ['ROUTE', 'MESSAGES', 'FATE', 'CAUSE'],
    rows.map(({ route, messages, fate, cause }) => [route, String(messages), fate, cause]),
  );
  if (!options.dryRun)
    printLine('A message that fails again becomes a dead letter again; `guardrails status` shows it.');
}

export function register(program: Command): void {
  deploymentCommand(program, 'replay')
    .summary('put dead letters back in')
    .description(
      'Publish the dead letters again, once their cause is mended. Each goes in once, and none is dropped unless you say so.',
    )
    .option('--dry-run', 'count them by cause, and leave them where they are')
    .addOption(
      new Option(
        '--discard <cause>',
        'print and drop those whose cause holds this text, and replay the rest',
      ).conflicts('dryRun'),
    )
    .addHelpText(
      'after',
      examples('replay --dry-run', 'replay', "replay --discard 'The message is malformed'"),
    )
    .action(replay);
}
