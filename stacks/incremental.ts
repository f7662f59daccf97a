import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformStack } from 'cdktf';
import { IncrementalTable, type WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import type { Construct } from 'constructs';

export class IncrementalStack extends TerraformStack {
  constructor(scope: Construct, id: string, guardrails: WarehouseGuardrails) {
    super(scope, id);
    new GoogleProvider(this, 'google');

    // The key is member_id, by the QUALIFY clause. `send_to` is tagged as an email address, by lineage.
    new IncrementalTable(this, 'latest-members', {
      project: 'acme-dw',
      location: 'asia-northeast3',
      dataset: 'mart',
      table: 'latest_members',
      schedule: 'every 15 minutes',
      guardrails,
      schema: [
        { name: 'member_id', type: 'INT64' },
        { name: 'send_to', type: 'STRING' },
        { name: 'tier', type: 'STRING' },
      ],
      query: `
        SELECT member_id, email AS send_to, tier
        FROM ods_shop.member_history
        QUALIFY ROW_NUMBER() OVER (PARTITION BY member_id ORDER BY changed_at DESC) = 1`,
    });
  }
}
