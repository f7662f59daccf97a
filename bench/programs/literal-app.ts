/** CDKTF's own cost: the resources of a synthesized stack, declared again as literals. */
import { TerraformResource } from 'cdktf';
import { synthesize } from './app';
import { loadProviderClasses, resources } from './synthesized';

synthesize((stack) => {
  loadProviderClasses();
  for (const [terraformResourceType, blocks] of Object.entries(resources)) {
    for (const [id, block] of Object.entries(blocks)) {
      const declared = new TerraformResource(stack, id, { terraformResourceType });
      for (const [name, value] of Object.entries(block)) declared.addOverride(name, value);
    }
  }
});
