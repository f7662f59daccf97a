/** `npm start`: synthesizes stacks/, then plays two incidents against the prod stack in the sandbox. */
import { Sandbox } from 'cdktf-warehouse-guardrails/testing';
import { app, prod } from '../stacks/main';
import { addedColumn } from './rehearsal/added-column';
import { replacedTable } from './rehearsal/replaced-table';
import { Stage } from './rehearsal/stage';

async function main(): Promise<void> {
  const stacks = Object.keys(app.manifest.stacks).join(', ');
  console.log(`Synthesized ${stacks} into ${app.outdir}/stacks.`);
  console.log('Rehearsing prod in the sandbox, with the zips that it would deploy.');

  const sandbox = await Sandbox.start(prod.guardrails, { now: new Date('2027-03-02T10:00:00+09:00') });
  try {
    const stage = new Stage(sandbox);
    await replacedTable(stage);
    await addedColumn(stage);
  } finally {
    await sandbox.stop();
  }

  console.log(`
To deploy: put your project and readers in stacks/dev.ts, install Terraform, then run
  gcloud auth application-default login
  npx cdktf deploy dev`);
}

main().catch((error: unknown) => {
  console.error(`\nThe rehearsal failed: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
});
