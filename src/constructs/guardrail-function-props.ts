import type { IConstruct } from 'constructs';
import type { ResourceProps } from './support/resource-props';
import { isToken } from './support/tokens';
import { checkChoice, checkOptional, checkRange, EMAIL } from './support/validation';

const INGRESS = ['ALLOW_INTERNAL_ONLY', 'ALLOW_INTERNAL_AND_GCLB', 'ALLOW_ALL'] as const;

/** Emails of service accounts that you manage. They are given the same grants as accounts of our own. */
export interface FunctionServiceAccounts {
  /**
   * What the code runs as.
   * @default - a new account
   */
  readonly runtime?: string;
  /**
   * What Cloud Build builds the function as.
   * @default - a new account
   */
  readonly build?: string;
  /**
   * What Pub/Sub and Cloud Scheduler call the function as.
   * @default - a new account
   */
  readonly invoker?: string;
}

/** How a function is run. */
export interface FunctionOptions {
  /**
   * Existing service accounts.
   * @default - three new accounts
   */
  readonly serviceAccounts?: FunctionServiceAccounts;
  /**
   * Where calls may come from. Every call needs `run.invoker` as well.
   * @default 'ALLOW_INTERNAL_ONLY', which admits the project's own Pub/Sub and Cloud Scheduler
   */
  readonly ingress?: (typeof INGRESS)[number];
  /**
   * The memory of an instance, in MiB.
   * @default 512
   */
  readonly memoryMb?: number;
  /**
   * Instances that stay warm, and are billed while idle.
   * @default 0
   */
  readonly minInstances?: number;
  /**
   * The most instances at once.
   * @default 3
   */
  readonly maxInstances?: number;
  /**
   * A Serverless VPC Access connector, for traffic to private addresses.
   * @default - no route into a VPC
   */
  readonly vpcConnector?: string;
}

export interface GuardrailFunctionProps extends ResourceProps, FunctionOptions {
  /** The region of the function and its bucket. */
  readonly region: string;
  /** The path of a zip whose `index.js` exports an HTTP function named `handler`. */
  readonly code: string;
  /**
   * Makes the function's settings, at synth: a JSON document of any size, which may hold tokens.
   * The function finds its `gs://` address in the environment variable `GUARDRAILS_SETTINGS`.
   * @default - an empty document
   */
  readonly settings?: () => object;
  /**
   * The value of the environment variable `GUARDRAILS_DEPLOYMENT`.
   * @default - the function's name
   */
  readonly deployment?: string;
  /**
   * The name of an existing bucket for the code and the settings. The function can read all of it.
   * @default - a new private bucket
   */
  readonly codeBucket?: string;
  /**
   * A Cloud KMS key for the new bucket.
   * @default - Google manages the key
   */
  readonly kmsKey?: string;
  /**
   * How long a request may take.
   * @default 540
   */
  readonly timeoutSeconds?: number;
  /**
   * How many requests an instance serves at once.
   * @default 80
   */
  readonly concurrency?: number;
}

/** `prefix` is the way to the options from the construct's props, for error messages. */
export function checkFunctionOptions(
  scope: IConstruct,
  prefix: string,
  options: FunctionOptions & Pick<GuardrailFunctionProps, 'timeoutSeconds' | 'concurrency'>,
): void {
  for (const [role, email] of Object.entries(options.serviceAccounts ?? {})) {
    checkOptional(scope, `${prefix}serviceAccounts.${role}`, email, EMAIL);
  }
  if (options.ingress !== undefined && !isToken(options.ingress)) {
    checkChoice(scope, `${prefix}ingress`, options.ingress, INGRESS);
  }
  // One CPU takes at most 4 GiB.
  checkRange(scope, `${prefix}memoryMb`, options.memoryMb, 256, 4096);
  checkRange(scope, `${prefix}maxInstances`, options.maxInstances, 1, 1000);
  const most = options.maxInstances ?? 3;
  checkRange(scope, `${prefix}minInstances`, options.minInstances, 0, isToken(most) ? 1000 : most);
  checkRange(scope, `${prefix}timeoutSeconds`, options.timeoutSeconds, 1, 3600);
  checkRange(scope, `${prefix}concurrency`, options.concurrency, 1, 1000);
}
