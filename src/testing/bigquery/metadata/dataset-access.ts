import type { Binding } from '../../core/cloud';
import { invalid } from './schema';

/** An element of a dataset's `access` list. */
export interface AccessEntry {
  readonly role?: string;
  readonly userByEmail?: string;
  readonly groupByEmail?: string;
  readonly domain?: string;
  readonly specialGroup?: string;
  readonly iamMember?: string;
}

const BASIC_ROLES = new Map([
  ['READER', 'roles/bigquery.dataViewer'],
  ['WRITER', 'roles/bigquery.dataEditor'],
  ['OWNER', 'roles/bigquery.dataOwner'],
]);
const PROJECT_GROUPS = new Map([
  ['projectReaders', 'projectViewer'],
  ['projectWriters', 'projectEditor'],
  ['projectOwners', 'projectOwner'],
]);

export function defaultAccess(creator: string): AccessEntry[] {
  return [
    { role: 'WRITER', specialGroup: 'projectWriters' },
    { role: 'OWNER', specialGroup: 'projectOwners' },
    { role: 'OWNER', userByEmail: creator },
    { role: 'READER', specialGroup: 'projectReaders' },
  ];
}

function memberOf(email: string): string {
  return `${email.endsWith('.gserviceaccount.com') ? 'serviceAccount' : 'user'}:${email}`;
}

export function toBindings(entries: readonly AccessEntry[], project: string): Binding[] {
  const byRole = new Map<string, Set<string>>();
  for (const entry of entries) {
    if (!entry.role) continue;
    const role = BASIC_ROLES.get(entry.role) ?? entry.role;
    byRole.set(role, (byRole.get(role) ?? new Set<string>()).add(toMember(entry, project)));
  }
  return [...byRole].map(([role, members]) => ({ role, members: [...members] }));
}

export function toAccess(bindings: readonly Binding[]): AccessEntry[] {
  return bindings.flatMap(({ role, members }) =>
    members.map((member) => ({ role: keyOf(BASIC_ROLES, role) ?? role, ...fromMember(member) })),
  );
}

function toMember(entry: AccessEntry, project: string): string {
  if (entry.userByEmail) return memberOf(entry.userByEmail);
  if (entry.groupByEmail) return `group:${entry.groupByEmail}`;
  if (entry.domain) return `domain:${entry.domain}`;
  if (entry.iamMember) return entry.iamMember;
  if (!entry.specialGroup) throw invalid('An access entry with a role must name who gets it');
  const group = PROJECT_GROUPS.get(entry.specialGroup);
  return group ? `${group}:${project}` : entry.specialGroup;
}

function fromMember(member: string): AccessEntry {
  const [kind = '', name] = member.split(/:(.*)/);
  if (kind === 'user' || kind === 'serviceAccount') return { userByEmail: name };
  if (kind === 'group') return { groupByEmail: name };
  if (kind === 'domain') return { domain: name };
  const specialGroup = kind === 'allAuthenticatedUsers' ? kind : keyOf(PROJECT_GROUPS, kind);
  return specialGroup ? { specialGroup } : { iamMember: member };
}

function keyOf(map: ReadonlyMap<string, string>, value: string): string | undefined {
  return [...map].find((entry) => entry[1] === value)?.[0];
}
