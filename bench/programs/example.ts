import type { TerraformStack } from 'cdktf';
import { Source, WarehouseGuardrails } from 'cdktf-warehouse-guardrails';

/** The README's example, with a registry of the given size. */
export function exampleGuardrails(
  stack: TerraformStack,
  entries: number,
  datasets = ['ods_*', 'mart'],
): WarehouseGuardrails {
  const columns = Object.fromEntries(
    Array.from({ length: entries }, (_, n) => [
      `ods_shop.orders${n % 2000}.memo${n}`,
      n % 10 === 1 ? { exempt: 'the shop line is public' } : 'address',
    ]),
  );
  return new WarehouseGuardrails(stack, 'guardrails', {
    project: 'acme-dw',
    region: 'asia-northeast3',
    datasets,
    masking: {
      mode: 'enforce',
      rawReaders: ['group:privacy@example.com', 'serviceAccount:dbt@acme-dw.iam.gserviceaccount.com'],
      maskedReaders: ['group:analysts@example.com'],
      columns,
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
  });
}
