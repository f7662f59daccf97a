const STAGES = ['sink', 'topic', 'function', 'schedule', 'repairs'] as const;

export type Stage = (typeof STAGES)[number];

/** From the gravest. `attention` works as built but waits for a person, and `unknown` could not be checked. */
const STATES = ['broken', 'attention', 'unknown', 'healthy'] as const;

export type Diagnosis = 'event-never-came' | 'schedule-never-ran' | 'decided-against' | 'action-failed';

/** One thing that a check saw. */
export interface Finding {
  readonly state: (typeof STATES)[number];
  readonly cause: string;
  readonly diagnosis?: Diagnosis;
  readonly next?: string;
  /** It is only a symptom while one of these stages is broken. */
  readonly followsFrom?: readonly Stage[];
}

export interface StageReport extends Omit<Finding, 'followsFrom' | 'state'> {
  readonly stage: Stage;
  /** `off` when the deployment has no such stage. */
  readonly state: Finding['state'] | 'off';
  /** What else was found, from the gravest. */
  readonly also: readonly Omit<Finding, 'followsFrom'>[];
}

export function healthy(cause: string): Finding {
  return { state: 'healthy', cause };
}

export function broken(
  diagnosis: Diagnosis,
  cause: string,
  next: string,
  followsFrom?: readonly Stage[],
): Finding {
  return { state: 'broken', diagnosis, cause, next, followsFrom };
}

/** A stage's symptoms can only follow from the stages before it here. */
const ORDER_OF_BLAME: readonly Stage[] = ['function', 'schedule', 'repairs', 'topic', 'sink'];

/** One report for each stage. A stage that only suffers from another is not blamed. */
export function toReports(found: Readonly<Record<Stage, readonly Finding[]>>): StageReport[] {
  const isCause = ({ state, followsFrom }: Finding): boolean => state === 'broken' && !followsFrom;
  const blamed = new Set(STAGES.filter((stage) => found[stage].some(isCause)));
  const reports = ORDER_OF_BLAME.map((stage) => {
    const findings = found[stage].map(({ followsFrom, ...finding }) => {
      const culprit = followsFrom?.find((other) => blamed.has(other));
      return culprit ? healthy(`${finding.cause}, which follows from the ${culprit} stage`) : finding;
    });
    if (findings.some(({ state }) => state === 'broken')) blamed.add(stage);
    return toReport(stage, findings);
  });
  return reports.sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
}

function toReport(stage: Stage, findings: readonly Finding[]): StageReport {
  const distinct = [...new Map(findings.map((finding) => [finding.cause, finding])).values()];
  const [gravest, ...rest] = distinct.sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  if (!gravest) return { stage, state: 'off', cause: 'this deployment has none', also: [] };
  if (gravest.state !== 'healthy')
    return { stage, ...gravest, also: rest.filter(({ state }) => state !== 'healthy') };
  const advised = distinct.find(({ diagnosis }) => diagnosis);
  return { stage, ...gravest, ...advised, cause: distinct.map(({ cause }) => cause).join('; '), also: [] };
}
