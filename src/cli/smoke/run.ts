import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { App } from 'cdktf';
import { shellWord } from '../../rules/quoting';
import { openDeployment } from '../deployment/command';
import { EXIT, exitWith, reportError } from '../exit';
import { printNote, printResult } from '../output';
import { checksOf, runChecks } from './checks';
import type { SmokePlan } from './plan';
import { Probe } from './probe';
import { SmokeStack } from './stack';
import { Terraform } from './terraform';

export interface RunOptions {
  readonly terraform: string;
  readonly json?: boolean;
}

/** From now on an interrupt aborts the signal and not the process, which still has to destroy. */
function trapInterrupts(): AbortSignal {
  const interrupted = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort());
  return interrupted.signal;
}

async function applyAndCheck(terraform: Terraform, plan: SmokePlan, options: RunOptions): Promise<void> {
  const signal = trapInterrupts();
  await terraform.apply();
  signal.throwIfAborted();
  const deployment = await openDeployment({ outputs: await terraform.saveOutputs() });
  const probe = new Probe(plan, deployment, (milliseconds) => sleep(milliseconds, null, { signal }));
  for await (const outcome of runChecks(probe, checksOf(plan))) {
    const { id, claim, result, seen } = outcome;
    printResult(options, outcome, `${result.padEnd(6)}  ${id}: ${claim} (${seen})`);
    if (result === 'failed') exitWith(EXIT.finding);
    signal.throwIfAborted();
  }
  if (!plan.repair) printNote('no repair was tried; --stream and its options name a table for one');
}

/** Deploys, checks and destroys. The folder with the state is kept only if something may be left in the project. */
export async function runSmokeTest(plan: SmokePlan, options: RunOptions): Promise<void> {
  const outdir = resolve(`guardrails-${plan.name}`);
  const terraform = new Terraform(options.terraform, join(outdir, 'stacks', plan.name));
  const removeFolder = (): void => rmSync(outdir, { recursive: true, force: true });
  try {
    const app = new App({ outdir });
    new SmokeStack(app, plan);
    app.synth();
    await terraform.init();
  } catch (error) {
    removeFolder();
    throw error;
  }

  const cleanUp = [options.terraform, `-chdir=${terraform.directory}`, 'destroy'].map(shellWord).join(' ');
  printNote(`deploying ${plan.name} to ${plan.project}. If this process is killed, run: ${cleanUp}`);
  await applyAndCheck(terraform, plan, options).catch((error: unknown) => reportError(error));
  await terraform
    .destroy()
    .then(removeFolder, (error: unknown) =>
      reportError(error, `resources are left until you run ${cleanUp}`),
    );
}
