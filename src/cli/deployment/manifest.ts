import { existsSync, readdirSync } from 'node:fs';
import * as v from 'valibot';
import { messageOf } from '../../clients/api-error';
import { DeploymentManifest, MANIFEST_KIND } from '../../rules/deployment';
import { checkDocument, parseDocument } from '../../rules/document';
import { readStandardInput, readTextFile } from '../../text-file';

export interface ManifestOptions {
  readonly outputs?: string;
  readonly deployment?: string;
}

interface Candidate {
  readonly document: { readonly version?: unknown; readonly name?: unknown; readonly project?: unknown };
  /** The outermost key above it, which in a file from cdktf is the stack. */
  readonly stack: string | undefined;
}

const DEFAULT_FILE = 'outputs.json';
/** Where cdktf's default backend keeps a stack's state. */
const LOCAL_STATE = /^terraform\..+\.tfstate$/;
const MAX_MEBIBYTES = 256;
/** cdktf nests an output as deep as its construct. The limit is only there to end a runaway file. */
const MAX_DEPTH = 50;

const HOW_TO_PRODUCE = `run \`cdktf output STACK --outputs-file ${DEFAULT_FILE}\`, or pipe \`terraform output -json\` to --outputs -`;

function candidatesIn(value: unknown, keys: readonly string[] = []): Candidate[] {
  if (typeof value !== 'object' || value === null || keys.length > MAX_DEPTH) return [];
  if ('kind' in value && value.kind === MANIFEST_KIND) return [{ document: value as object, stack: keys[0] }];
  return Object.entries(value).flatMap(([key, inner]) => candidatesIn(inner, [...keys, key]));
}

async function readCandidates(file: string): Promise<Candidate[]> {
  try {
    const text = file === '-' ? await readStandardInput(MAX_MEBIBYTES) : readTextFile(file, MAX_MEBIBYTES);
    const json = parseDocument(v.looseObject({}), text, 'it');
    // A state also holds the outputs of other stacks that it refers to.
    return candidatesIn('terraform_version' in json ? json.outputs : json);
  } catch (error) {
    const name = file === '-' ? 'standard input' : file;
    throw new Error(`${name}: ${messageOf(error)}; ${HOW_TO_PRODUCE}`, { cause: error });
  }
}

function defaultFiles(): string[] {
  return existsSync(DEFAULT_FILE)
    ? [DEFAULT_FILE]
    : readdirSync('.').filter((name) => LOCAL_STATE.test(name));
}

function labelOf({ document }: Candidate): string {
  return `${String(document.project)}/${String(document.name)}`;
}

/** Finds one deployment in the stack outputs. It never guesses between two: the commands change production. */
export async function findManifest({ outputs, deployment }: ManifestOptions): Promise<DeploymentManifest> {
  const files = outputs ? [outputs] : defaultFiles();
  const all = (await Promise.all(files.map(readCandidates))).flat();
  if (all.length === 0) {
    const where =
      files.length > 0 ? `no guardrails among the outputs in ${files.join(', ')}` : `no ${DEFAULT_FILE} here`;
    throw new Error(`${where}; ${HOW_TO_PRODUCE}`);
  }
  const wanted = all.filter(
    (each) => !deployment || [each.document.name, labelOf(each), each.stack].includes(deployment),
  );
  const [chosen] = wanted;
  if (!chosen || wanted.some((other) => labelOf(other) !== labelOf(chosen))) {
    const problem = chosen ? 'there are several deployments' : `no deployment is called ${deployment}`;
    throw new Error(`${problem}; choose one with --deployment: ${[...new Set(all.map(labelOf))].join(', ')}`);
  }
  if (Number(chosen.document.version) > 1)
    throw new Error(`${labelOf(chosen)} was deployed by a newer release; upgrade this package`);
  return checkDocument(DeploymentManifest, chosen.document, `the output of ${labelOf(chosen)}`);
}
