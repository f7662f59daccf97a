import { BigqueryDataset } from '@cdktf/provider-google/lib/bigquery-dataset';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformStack, Testing } from 'cdktf';
import { IncrementalTable, WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import { Sandbox } from 'cdktf-warehouse-guardrails/testing';

const ACCOUNT = 'merge@acme-dw.iam.gserviceaccount.com';

test('with its own grants alone, the identity stores raw values in a table that is born tagged', async () => {
  const stack = new TerraformStack(Testing.app(), 'test');
  new GoogleProvider(stack, 'google');
  const place = { project: 'acme-dw', location: 'us-east1' };
  for (const datasetId of ['ods', 'mart']) new BigqueryDataset(stack, datasetId, { ...place, datasetId });
  const guardrails = new WarehouseGuardrails(stack, 'guardrails', {
    project: place.project,
    region: place.location,
    datasets: ['ods', 'mart'],
    masking: { mode: 'enforce' },
  });
  guardrails.tagTables(stack);
  const { script } = new IncrementalTable(stack, 'logins', {
    ...place,
    guardrails,
    dataset: 'mart',
    table: 'logins',
    schedule: 'every 15 minutes',
    serviceAccount: ACCOUNT,
    schema: [{ name: 'k', type: 'STRING' }],
    query: 'SELECT DISTINCT email AS k FROM ods.members',
  });

  const sandbox = await Sandbox.start(guardrails);
  try {
    const api = `${sandbox.url}/bigquery/v2/projects/acme-dw`;
    const classOfFirstColumn = async (path: string) => {
      const { schema } = await (await fetch(`${api}/datasets/${path}`)).json();
      return sandbox.classOf(schema.fields[0].policyTags.names[0]);
    };
    const asIdentity = async (query: string) => {
      const body = JSON.stringify({ query, useLegacySql: false });
      const headers = { authorization: `Bearer ${ACCOUNT}` };
      const { error } = await (await fetch(`${api}/queries`, { method: 'POST', headers, body })).json();
      return error?.message;
    };
    expect(await classOfFirstColumn('mart/tables/logins')).toBe('email');

    await sandbox.query("CREATE TABLE ods.members AS SELECT 'a@example.com' AS email");
    await sandbox.query("CREATE TABLE mart.other AS SELECT 'x' AS k");
    await sandbox.settle();
    expect(await classOfFirstColumn('ods/tables/members')).toBe('email');

    expect(await asIdentity(script)).toBeUndefined();
    expect(await sandbox.query('SELECT k FROM mart.logins')).toEqual([{ k: 'a@example.com' }]);
    expect(await asIdentity('SELECT k FROM mart.other')).toMatch(/denied/i);
    expect(await asIdentity('DELETE FROM ods.members WHERE TRUE')).toMatch(/denied/i);
  } finally {
    await sandbox.stop();
  }
});
