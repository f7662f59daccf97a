import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformStack } from 'cdktf';
import { Source, WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import type { Construct } from 'constructs';

export class ProdStack extends TerraformStack {
  readonly guardrails: WarehouseGuardrails;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google');

    this.guardrails = new WarehouseGuardrails(this, 'guardrails', {
      project: 'acme-dw',
      region: 'asia-northeast3',
      datasets: ['ods_*', 'mart'],
      masking: {
        mode: 'enforce',
        rawReaders: ['group:privacy@example.com', 'serviceAccount:dbt@acme-dw.iam.gserviceaccount.com'],
        maskedReaders: ['group:analysts@example.com'],
        columns: {
          'ods_shop.orders.memo': 'address',
          'ods_shop.stores.phone': { exempt: 'the shop line is public' },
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
      alerts: { emails: ['data-oncall@example.com'] },
      labels: { environment: 'prod' },
    });
  }
}
