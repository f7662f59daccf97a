import { GoogleProvider } from '@cdktf/provider-google/lib/provider/index.js';
import { SnowflakeProvider } from '@cdktf/provider-snowflake/lib/provider/index.js';
import { App, TerraformStack } from 'cdktf';
import { Source, WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import { BaseTable } from 'cdktf-warehouse-guardrails/snowflake';
import { Sandbox, snapshotOf } from 'cdktf-warehouse-guardrails/testing';

const snowflake = new TerraformStack(new App(), 'snowflake');
new SnowflakeProvider(snowflake, 'snowflake', { previewFeaturesEnabled: ['snowflake_table_resource'] });
new BaseTable(snowflake, 'rides', {
  database: 'analytics',
  schema: 'core',
  name: 'rides',
  columns: [{ name: 'id', type: 'NUMBER(38,0)' }],
});

const google = new TerraformStack(new App(), 'google');
new GoogleProvider(google, 'google');
const stream = 'projects/acme-dw/locations/us-central1/streams/shop';
const source = Source.cloudSql({
  instance: 'acme-app:us-central1:shop',
  engine: 'postgres',
  database: 'shop',
});
const sandbox = await Sandbox.start(
  new WarehouseGuardrails(google, 'guardrails', {
    project: 'acme-dw',
    region: 'us-central1',
    datasets: ['ods_*'],
    backfill: { streams: [{ stream, source }] },
  }),
);
try {
  await sandbox.source(stream).sql('CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (7)');
  const rows = await sandbox.query('SELECT id FROM `acme-dw.ods_public.orders`');
  console.log(JSON.stringify({ rows, resources: Object.keys(JSON.parse(snapshotOf(snowflake)).resource) }));
} finally {
  await sandbox.stop();
}
