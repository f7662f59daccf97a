import { operatorOf } from './credentials';
import { setPause } from './deployment/control';
import { type DeploymentOptions, openDeployment } from './deployment/open';
import { reportError } from './exit';
import { printResult } from './output';

export async function run(options: DeploymentOptions): Promise<void> {
  const deployment = await openDeployment(options);
  const { changed } = await setPause(deployment, undefined);
  // Also when nothing changed, so that running it again makes up for a request that failed.
  let sweepRequested = false;
  try {
    if (deployment.manifest.stream) {
      await deployment.requestSweep();
      sweepRequested = true;
    }
  } catch (error) {
    reportError(error, 'writes go on, but tables that changed meanwhile wait for the next sweep');
  }
  const outcome = changed ? `Resumed ${deployment.manifest.name}.` : 'It was not paused.';
  const sentence = sweepRequested ? `${outcome} Asked for a sweep.` : outcome;
  printResult(options, { paused: false, changed, sweepRequested }, sentence);
  if (!changed) return;
  const actor = await operatorOf(deployment.api);
  await deployment.log.write([{ rule: 'control', outcome: 'resumed', actor, reason: 'writes go on' }]);
}
