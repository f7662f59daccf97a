import type { Block, Resource } from '../core/cloud';
import { block, blocks, text } from '../core/values';
import type { LoadedStack } from './loaded-stack';
import { withSourceIn } from './object-source';

/** The resources and outputs in the output of `terraform show -json`, run in `directory` after an apply. */
export function loadState(state: Block, directory: string): LoadedStack {
  const root = block(state, 'values', 'root_module');
  if (!root) throw new Error('Expected the parsed output of "terraform show -json" after an apply');
  return {
    resources: resourcesOfModule(root).map((resource) => withSourceIn(directory, resource)),
    outputs: (block(state, 'values', 'outputs') ?? {}) as LoadedStack['outputs'],
  };
}

function resourcesOfModule(module: Block): Resource[] {
  const own = blocks(module, 'resources').map((resource) => ({
    type: `${resource.mode === 'data' ? 'data.' : ''}${text(resource, 'type')}`,
    address: text(resource, 'address'),
    values: block(resource, 'values') ?? {},
  }));
  return [...own, ...blocks(module, 'child_modules').flatMap(resourcesOfModule)];
}
