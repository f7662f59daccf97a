import { type Command, InvalidArgumentError, Option } from 'commander';
import { ApiError, messageOf } from '../../clients/api-error';
import { GoogleApi } from '../../clients/google-api';
import { parseTableId, type TableRef } from '../../rules/table';
import { Deployment } from './deployment';
import { findManifest, type ManifestOptions } from './manifest';

export interface DeploymentOptions extends ManifestOptions {
  readonly json?: boolean;
}

const UNIT_MS: Readonly<Record<string, number>> = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** Adds a command with the options that every command on a deployment has. */
export function deploymentCommand(program: Command, name: string): Command {
  const outputs =
    "the stack's outputs, from cdktf or terraform; - for standard input (default: outputs.json, or local state)";
  return program
    .command(name)
    .addOption(new Option('--outputs <file>', outputs).env('GUARDRAILS_OUTPUTS'))
    .addOption(
      new Option('--deployment <name>', 'which one, if there are several: NAME, PROJECT/NAME or a stack').env(
        'GUARDRAILS_DEPLOYMENT',
      ),
    )
    .option('--json', 'print JSON lines');
}

/** Fetches a token first, so that missing credentials are one error and not one for each call. */
export async function openDeployment(options: ManifestOptions): Promise<Deployment> {
  const manifest = await findManifest(options);
  const api = new GoogleApi();
  try {
    await api.auth.getAccessToken();
  } catch (error) {
    const [cause] = messageOf(error).split('. ');
    const fix = 'run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS';
    throw new ApiError(401, 'unauthenticated', `no usable Google credentials (${cause}); ${fix}`);
  }
  return new Deployment(manifest, api);
}

/** Who runs the command, as a label for colleagues. A person's credentials hold no email, so their login stands in. */
export async function operatorOf({ api }: Deployment): Promise<string | undefined> {
  const credentials = await api.auth.getCredentials().catch(() => undefined);
  return credentials?.client_email ?? process.env.USER ?? process.env.USERNAME;
}

export function tableArgument(text: string, { manifest }: Deployment): TableRef {
  const ref = parseTableId(text.replace(/^`(.*)`$/s, '$1').normalize('NFC'), manifest.project);
  if (!ref || !/^[a-z\d][a-z\d.:-]*$/i.test(ref.project))
    throw new Error(`${text} is not a table; write it as [project.]dataset.table`);
  return ref;
}

/** Reads a time in the past: an age such as `90m`, `6h` or `7d`, a date in UTC, or a timestamp with its zone. */
export function pastTime(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,4})([mhd])$/.exec(text) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_MS[unit] ?? 0);
  const [, day = ''] = TIMESTAMP.exec(text) ?? [];
  const time = Date.parse(text);
  // Date.parse takes 30 February for a day in March.
  if (!day || Number.isNaN(time) || !new Date(day).toISOString().startsWith(day))
    throw new InvalidArgumentError(
      'Give an age such as 6h or 7d, a date, or a time such as 2027-03-02T09:00+09:00.',
    );
  if (time > Date.now()) throw new InvalidArgumentError('It lies in the future.');
  return time;
}

/** Collects an option that may be given more than once. */
export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
