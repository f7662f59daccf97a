/** CDKTF's own cost: the resources of a synthesized stack, given as the argument, declared again as literals. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { TerraformResource } from 'cdktf';
import { synthesize } from './app';

const load = createRequire(__filename);
const { resource } = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8')) as {
  resource: Record<string, Record<string, object>>;
};

synthesize((stack) => {
  for (const [terraformResourceType, blocks] of Object.entries(resource)) {
    load(`@cdktf/provider-google/lib/${terraformResourceType.replace('google_', '').replaceAll('_', '-')}`);
    for (const [id, block] of Object.entries(blocks)) {
      const declared = new TerraformResource(stack, id, { terraformResourceType });
      for (const [name, value] of Object.entries(block)) declared.addOverride(name, value);
    }
  }
});
