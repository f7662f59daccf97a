import type { Resources } from '../core/cloud';

/** The sandbox cannot see into groups. A caller stands for a group's member by using the group's own email. */
export function isMember(member: string, principal: string): boolean {
  if (member === 'allUsers' || member === 'allAuthenticatedUsers') return true;
  const [kind, name] = member.toLowerCase().split(/:(.*)/);
  const email = principal.toLowerCase();
  return kind === 'domain' ? email.endsWith(`@${name}`) : email === name;
}

export function pubSubAgent(resources: Resources, project: string): string {
  return `service-${resources.projectNumber(project)}@gcp-sa-pubsub.iam.gserviceaccount.com`;
}
