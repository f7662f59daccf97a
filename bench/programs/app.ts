import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformStack } from 'cdktf';
import { peakMemory } from './peak-memory';

/** Synthesizes a stack with the Google provider into `CDKTF_OUTDIR`, and prints the peak memory. */
export function synthesize(fill?: (stack: TerraformStack) => unknown): void {
  const app = new App();
  const stack = new TerraformStack(app, 'prod');
  new GoogleProvider(stack, 'google');
  fill?.(stack);
  app.synth();
  console.log(peakMemory());
}
