import { signIn } from '../credentials';
import { Deployment } from './deployment';
import { findManifest, type ManifestOptions } from './manifest';

export interface DeploymentOptions extends ManifestOptions {
  readonly json?: boolean;
}

export async function openDeployment(options: ManifestOptions): Promise<Deployment> {
  return new Deployment(await findManifest(options), await signIn());
}
