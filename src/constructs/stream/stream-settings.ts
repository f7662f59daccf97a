import { Fn, Token } from 'cdktf';
import type { AlertSettings, ClassSettings, MaskingSettings } from '../../rules/settings';
import { asOneToken, isListToken } from '../support/tokens';
import type { AlertOptions, MaskingOptions } from '../warehouse-guardrails-props';

const MEMBER_PREFIX = /^(user|serviceAccount):/;

export function maskingSettings(
  masking: MaskingOptions,
  classes: ClassSettings[],
  project: string,
): MaskingSettings {
  return {
    mode: masking.mode,
    datasetModes: masking.datasetModes ?? {},
    columns: masking.columns ?? {},
    classes,
    cdcWriters: [...(masking.cdcWriters ?? [])],
    lineage: masking.lineage && { jobProjects: [...(masking.lineage.jobProjects ?? [project])] },
  };
}

export function alertSettings(alerts: AlertOptions): AlertSettings {
  const writers = Object.entries(alerts.expectedWriters ?? {});
  return {
    expectedWriters: Object.fromEntries(writers.map(([pattern, members]) => [pattern, members.map(emailOf)])),
    watchPrincipals: (alerts.watchPrincipals ?? []).map(emailOf),
    temporaryTables: [...(alerts.temporaryTables ?? [])],
  };
}

/** Audit logs name a caller without the prefix that IAM uses. */
function emailOf(member: string): string {
  if (MEMBER_PREFIX.test(member) || isListToken(member)) return member.replace(MEMBER_PREFIX, '');
  return Token.isUnresolved(member)
    ? Fn.trimprefix(Fn.trimprefix(asOneToken(member), 'serviceAccount:'), 'user:')
    : member;
}
