import type { Command } from 'commander';
import { deploymentCommand, type DeploymentOptions, openDeployment } from './deployment/command';
import { Refusal } from './exit';
import { examples, printResult } from './output';

async function sweep(options: DeploymentOptions): Promise<void> {
  const deployment = await openDeployment(options);
  if (await deployment.pause())
    throw new Refusal('writes are paused, so a sweep would do nothing; `guardrails resume` starts one');
  await deployment.requestSweep();
  printResult(
    options,
    { sweep: 'requested' },
    'Asked for a sweep. `guardrails status` shows when it has finished.',
  );
}

export function register(program: Command): void {
  deploymentCommand(program, 'sweep')
    .summary('check every watched table now')
    .description(
      'Ask the stream function to check every watched table now, instead of at the next scheduled sweep.',
    )
    .addHelpText('after', examples('sweep', 'sweep --deployment prod --json'))
    .action(sweep);
}
