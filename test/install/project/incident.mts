// An ES module, with named imports from each entry point that needs no optional peer.
import { GoogleProvider } from '@cdktf/provider-google/lib/provider/index.js';
import { App, TerraformStack } from 'cdktf';
import { WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import { analyzeQuery } from 'cdktf-warehouse-guardrails/sql';
import { Sandbox, snapshotOf } from 'cdktf-warehouse-guardrails/testing';

const stack = new TerraformStack(new App(), 'dev');
new GoogleProvider(stack, 'google');
const guardrails = new WarehouseGuardrails(stack, 'guardrails', {
  project: 'acme-dw',
  region: 'us-central1',
  datasets: ['mart'],
  masking: { mode: 'enforce' },
});

const sandbox = await Sandbox.start(guardrails);
try {
  const datasets = `${sandbox.url}/bigquery/v2/projects/acme-dw/datasets`;
  const post = (url: string, body: object) => fetch(url, { method: 'POST', body: JSON.stringify(body) });
  await post(datasets, { datasetReference: { datasetId: 'mart' }, location: 'us-central1' });
  await post(`${datasets}/mart/tables`, {
    tableReference: { tableId: 'members' },
    schema: { fields: [{ name: 'email', type: 'STRING' }] },
  });
  await sandbox.settle();
  const table = await (await fetch(`${datasets}/mart/tables/members`)).text();

  const sql = 'SELECT city, COUNT(*) AS rides FROM rides GROUP BY city';
  console.log(
    JSON.stringify({
      class: sandbox.classOf(JSON.parse(table).schema.fields[0].policyTags?.names[0]),
      key: analyzeQuery({ dialect: 'bigquery', sql, tables: {} }).keys[0]?.columns,
      snapshot: snapshotOf(guardrails).includes('code-HASH.zip'),
    }),
  );
} finally {
  await sandbox.stop();
}
