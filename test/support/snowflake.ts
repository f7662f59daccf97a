import { SnowflakeProvider } from '@cdktf/provider-snowflake/lib/provider';
import { App, TerraformStack, Testing } from 'cdktf';
import {
  BaseTable,
  type BaseTableProps,
  DynamicTable,
  type DynamicTableProps,
} from 'cdktf-warehouse-guardrails/snowflake';
import type { Construct } from 'constructs';

export const PREVIEW_FLAGS = [
  'snowflake_table_resource',
  'snowflake_table_constraint_resource',
  'snowflake_dynamic_table_resource',
  'snowflake_table_column_masking_policy_application_resource',
];
export const HOME = { database: 'dw', schema: 'core' };
export const POLICY = { fullyQualifiedName: 'gov.policies.hide' };

export function snowflakeStack(
  previewFeaturesEnabled = PREVIEW_FLAGS,
  app: App = Testing.app(),
  id = 'test',
) {
  const stack = new TerraformStack(app, id);
  new SnowflakeProvider(stack, 'snowflake', { previewFeaturesEnabled });
  return stack;
}

export function rides(scope: Construct, props: Partial<BaseTableProps> = {}) {
  return new BaseTable(scope, 'rides', {
    ...HOME,
    name: 'rides',
    columns: [
      { name: 'id', type: 'NUMBER(38,0)' },
      { name: 'city', type: 'VARCHAR' },
      { name: 'fare', type: 'FLOAT' },
    ],
    primaryKey: ['id'],
    ...props,
  });
}

export function dynamic(
  scope: Construct,
  name: string,
  query: string,
  props: Partial<DynamicTableProps> = {},
) {
  return new DynamicTable(scope, name, {
    ...HOME,
    name,
    query,
    warehouse: 'etl',
    targetLag: '1 hour',
    ...props,
  });
}

/** The stack's JSON, with the hash cut from each logical id. */
export function synth(stack: TerraformStack) {
  return JSON.parse(Testing.synth(stack).replace(/_[\dA-F]{8}\b/g, ''));
}

export function warningsOf(construct: Construct): string[] {
  return construct.node.metadata.filter(({ type }) => type === '@cdktf/warn').map(({ data }) => data);
}
