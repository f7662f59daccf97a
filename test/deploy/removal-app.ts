import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformStack } from 'cdktf';
import { WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import { fitToStandIn } from './fit-to-stand-in';

const app = new App();
const stack = new TerraformStack(app, 'prod');
new GoogleProvider(stack, 'google');

if (process.env.REMOVED === undefined) {
  new WarehouseGuardrails(stack, 'guardrails', {
    project: 'acme-dw',
    region: 'asia-northeast3',
    datasets: ['mart'],
    masking: {
      mode: 'enforce',
      classes: {
        email: { rawReaders: ['group:privacy@example.com'], maskedReaders: ['group:analysts@example.com'] },
      },
    },
    deletionProtection: false,
  });
}

fitToStandIn(stack);
app.synth();
