import { type DeploymentOptions, openDeployment } from './deployment/open';
import { Refusal } from './exit';
import { printResult } from './output';

export async function run(options: DeploymentOptions): Promise<void> {
  const deployment = await openDeployment(options);
  if (await deployment.pause())
    throw new Refusal('writes are paused, so a sweep would do nothing; `guardrails resume` starts one');
  await deployment.requestSweep();
  printResult(
    options,
    { sweepRequested: true },
    'Asked for a sweep. `guardrails status` shows when it has finished.',
  );
}
