import { REGION, type Stage } from './stage';

const SELECT = "SELECT 1 AS id, 'kim@example.com' AS email, '010-0000-0000' AS phone, 'gold' AS tier";

export async function replacedTable(stage: Stage): Promise<void> {
  stage.title('1. A table with personal columns is created, and later replaced');
  await stage.bigquery('/datasets', { datasetReference: { datasetId: 'mart' }, location: REGION });

  for (const [statement, minutesLater] of [
    ['CREATE TABLE', 0],
    ['CREATE OR REPLACE TABLE', 30],
  ] as const) {
    await stage.sandbox.advanceTo(new Date(stage.sandbox.now.getTime() + minutesLater * 60_000));
    await stage.bigquery('/queries', {
      query: `${statement} mart.members AS ${SELECT}`,
      useLegacySql: false,
    });
    const before = await stage.maskedColumns('mart', 'members');
    stage.confirm(before.length === 0, `${statement} mart.members: ${before.length} columns masked`);

    await stage.sandbox.settle();
    const after = await stage.maskedColumns('mart', 'members');
    stage.confirm(
      after.length === 2,
      `The audit entry reaches the function, which masks ${after.join(', ')}`,
    );
  }
}
