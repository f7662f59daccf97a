import { TerraformStack, Testing } from 'cdktf';
import type { IConstruct } from 'constructs';

/** The hash of a function's zip, in the name of its object and in the path of its asset. */
const CODE_HASH = /(?<=\/code-)[\dA-F]{32}(?=\.zip)|(?<=_Zip_[\dA-F]{8}\/)[\dA-F]{32}/g;

/**
 * The Terraform of a construct's stack, as JSON for a snapshot test. It changes with resources and settings, and
 * not with the functions' code or the checkout's path. Validations run, and references between stacks resolve.
 *
 * @example
 * expect(snapshotOf(stack)).toMatchSnapshot();
 */
export function snapshotOf(construct: IConstruct): string {
  const stacks = construct.node.root.node.findAll().filter((node) => TerraformStack.isStack(node));
  for (const stack of stacks) stack.prepareStack();
  const terraform: unknown = JSON.parse(Testing.synth(TerraformStack.of(construct), true));
  return JSON.stringify(terraform, withoutLocalPaths, 2).replace(CODE_HASH, 'HASH');
}

/** A local backend, and the remote state that reads one, name the state file by its absolute path. */
function withoutLocalPaths(key: string, value: unknown): unknown {
  return key === 'path' && typeof value === 'string'
    ? value.replace(/^.*[\\/](?=[^\\/]+\.tfstate$)/, '')
    : value;
}
