import type { Command } from 'commander';
import { CONTROL_TTL_MS } from '../rules/control';
import { deploymentCommand, type DeploymentOptions, openDeployment, operatorOf } from './deployment/command';
import { describePause, setPause } from './deployment/control';
import { examples, printResult } from './output';

interface PauseOptions extends DeploymentOptions {
  readonly reason?: string;
}

async function pause(options: PauseOptions): Promise<void> {
  const deployment = await openDeployment(options);
  const paused = { since: new Date().toISOString(), by: await operatorOf(deployment), why: options.reason };
  const { changed, before } = await setPause(deployment, paused);
  const sentence = before
    ? `Already paused: ${describePause(before)}.`
    : `Paused ${deployment.manifest.name}. Writes stop within ${CONTROL_TTL_MS / 1000} seconds, and new tables stay open until \`guardrails resume\`.`;
  printResult(options, { paused: true, changed, ...(before ?? paused) }, sentence);
  if (changed)
    await deployment.log.write([
      { rule: 'control', outcome: 'paused', actor: paused.by, reason: describePause(paused) },
    ]);
}

export function register(program: Command): void {
  deploymentCommand(program, 'pause')
    .summary('stop all writes, without a deploy')
    .description(
      'Stop all tagging and repairs, without a deploy. Tags stay where they are, and alerts go on.',
    )
    .option('--reason <text>', 'why, for whoever runs `guardrails status` next')
    .addHelpText('after', examples("pause --reason 'tags break the billing export'"))
    .action(pause);
}
