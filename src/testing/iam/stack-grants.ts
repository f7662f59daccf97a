import type { Block, Resource } from '../core/cloud';
import { block, text, texts } from '../core/values';
import { bucketName, lastSegment, projectName, regionalName } from '../stack/names';

export interface Grant {
  readonly resource: string;
  readonly role: string;
  readonly member: string;
  /** In the Common Expression Language. */
  readonly condition?: string;
}

const dataset = (values: Block): string => projectName(values, 'datasets', 'dataset_id');

/** The resource that `TYPE_iam_member` and `TYPE_iam_binding` grant on. */
const TARGETS: Readonly<Record<string, (values: Block) => string>> = {
  google_bigquery_datapolicy_data_policy: (values) => regionalName(values, 'dataPolicies', 'data_policy_id'),
  google_bigquery_dataset: dataset,
  google_bigquery_table: (values) =>
    text(values, 'table_id').startsWith('projects/')
      ? text(values, 'table_id')
      : `${dataset(values)}/tables/${text(values, 'table_id')}`,
  google_cloud_run_service: (values) => regionalName(values, 'services', 'service'),
  google_cloud_run_v2_service: (values) => regionalName(values, 'services'),
  google_cloudfunctions2_function: (values) => regionalName(values, 'functions', 'cloud_function'),
  google_data_catalog_policy_tag: (values) => text(values, 'policy_tag'),
  google_data_catalog_taxonomy: (values) => regionalName(values, 'taxonomies', 'taxonomy'),
  google_folder: (values) => `folders/${lastSegment(text(values, 'folder'))}`,
  google_organization: (values) => `organizations/${lastSegment(text(values, 'org_id'))}`,
  google_project: (values) => `projects/${lastSegment(text(values, 'project'))}`,
  google_pubsub_subscription: (values) => projectName(values, 'subscriptions', 'subscription'),
  google_pubsub_topic: (values) => projectName(values, 'topics', 'topic'),
  google_secret_manager_secret: (values) => projectName(values, 'secrets', 'secret_id'),
  google_service_account: (values) => text(values, 'service_account_id'),
  google_storage_bucket: (values) => bucketName(text(values, 'bucket')),
};

export function grantsOf({ type, values }: Resource): Grant[] {
  const [, targetType = '', kind] = /^(\w+)_iam_(member|binding)$/.exec(type) ?? [];
  const target = TARGETS[targetType];
  if (!target) return [];
  return texts(values, kind === 'member' ? 'member' : 'members').map((member) => ({
    resource: target(values),
    role: text(values, 'role'),
    member,
    condition: text(block(values, 'condition'), 'expression') || undefined,
  }));
}

export function customRolesOf({ type, values }: Resource): [name: string, permissions: string[]][] {
  const parent = {
    google_project_iam_custom_role: `projects/${text(values, 'project')}`,
    google_organization_iam_custom_role: `organizations/${text(values, 'org_id')}`,
  }[type];
  return parent ? [[`${parent}/roles/${text(values, 'role_id')}`, texts(values, 'permissions')]] : [];
}
