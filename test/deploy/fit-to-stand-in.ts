import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import type { TerraformStack } from 'cdktf';

/** Asks for the provider version under test, and cuts its three-second wait for each batch of calls. */
export function fitToStandIn(stack: TerraformStack) {
  stack.addOverride('terraform.required_providers.google', {
    source: 'registry.terraform.io/hashicorp/google',
    version: process.env.GOOGLE_PROVIDER_VERSION,
  });
  for (const provider of stack.allProviders()) {
    if (provider instanceof GoogleProvider)
      provider.batching = [{ enableBatching: true, sendAfter: '200ms' }];
  }
}
