import type { Resource } from '../core/cloud';

export interface LoadedStack {
  readonly resources: Resource[];
  /** As `terraform output -json` prints them. */
  readonly outputs: Readonly<Record<string, { readonly value: unknown }>>;
}
