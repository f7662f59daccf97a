import type { Command } from 'commander';
import { deploymentCommand, type DeploymentOptions, openDeployment, operatorOf } from './deployment/command';
import { setPause } from './deployment/control';
import { reportError } from './exit';
import { examples, printResult } from './output';

async function resume(options: DeploymentOptions): Promise<void> {
  const deployment = await openDeployment(options);
  const { changed } = await setPause(deployment, undefined);
  // Also when nothing changed, so that running it again makes up for a request that failed.
  let sweeping = false;
  try {
    if (deployment.manifest.stream) {
      await deployment.requestSweep();
      sweeping = true;
    }
  } catch (error) {
    reportError(error, 'writes go on, but tables that changed meanwhile wait for the next sweep');
  }
  const outcome = changed ? `Resumed ${deployment.manifest.name}.` : 'It was not paused.';
  const sentence = sweeping ? `${outcome} Asked for a sweep.` : outcome;
  printResult(options, { paused: false, changed, sweep: sweeping ? 'requested' : undefined }, sentence);
  if (!changed) return;
  const actor = await operatorOf(deployment);
  await deployment.log.write([{ rule: 'control', outcome: 'resumed', actor, reason: 'writes go on' }]);
}

export function register(program: Command): void {
  deploymentCommand(program, 'resume')
    .summary('end a pause, and sweep')
    .description('End a pause, and ask for a sweep of the tables that changed during it.')
    .addHelpText('after', examples('resume'))
    .action(resume);
}
