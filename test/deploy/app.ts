import { BigqueryDataset } from '@cdktf/provider-google/lib/bigquery-dataset';
import { BigqueryTable } from '@cdktf/provider-google/lib/bigquery-table';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformStack, TerraformVariable } from 'cdktf';
import { Source, WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import { AWKWARD_TEXT } from './awkward-text';
import { fitToStandIn } from './fit-to-stand-in';

const app = new App();
const stack = new TerraformStack(app, 'prod');
new GoogleProvider(stack, 'google');
const project = new TerraformVariable(stack, 'project', { type: 'string', default: 'acme-dw' }).stringValue;
const analysts = new TerraformVariable(stack, 'analysts', {
  type: 'list(string)',
  default: ['group:analysts@example.com'],
});
const onCall = new TerraformVariable(stack, 'on_call', {
  type: 'list(string)',
  default: ['sre@example.com'],
});

const guardrails = new WarehouseGuardrails(stack, 'guardrails', {
  project,
  region: 'asia-northeast3',
  datasets: ['ods_*', 'mart'],
  masking: {
    mode: 'enforce',
    maskedReaders: analysts.listValue,
    classes: { email: { mask: 'EMAIL_MASK', rawReaders: ['group:privacy@example.com'] } },
    columns: {
      'ods_shop.stores.phone': { exempt: AWKWARD_TEXT },
      'ods_shop.stores.fax': { exempt: `${AWKWARD_TEXT} $${project}` },
    },
  },
  backfill: {
    timeZone: 'Asia/Seoul',
    streams: [
      {
        stream: 'projects/acme-dw/locations/asia-northeast3/streams/shop',
        source: Source.cloudSql({
          instance: 'acme-app:asia-northeast3:shop',
          engine: 'postgres',
          database: 'shop',
        }),
      },
    ],
  },
  alerts: { emails: ['data-oncall@example.com', ...onCall.listValue] },
  labels: { environment: 'test' },
  deletionProtection: process.env.UNPROTECTED === undefined,
});
guardrails.tagTables(app);

const mart = new BigqueryDataset(stack, 'mart', { project, datasetId: 'mart', location: 'asia-northeast3' });
new BigqueryTable(stack, 'customers', {
  project,
  datasetId: mart.datasetId,
  tableId: 'customers',
  deletionProtection: false,
  schema: JSON.stringify([
    { name: 'id', type: 'INTEGER' },
    { name: 'email', type: 'STRING' },
  ]),
});

fitToStandIn(stack);
app.synth();
