import type { Cloud } from '../core/cloud';
import { AuditLog } from './metadata/audit';
import { Datasets } from './metadata/datasets';
import { createDeclared } from './metadata/declared';
import { PolicyTags } from './metadata/policy-tags';
import { Tables } from './metadata/tables';

/** BigQuery's state apart from rows and jobs. None of it needs the SQL engine. */
export interface Warehouse {
  readonly cloud: Cloud;
  readonly audit: AuditLog;
  readonly tags: PolicyTags;
  readonly datasets: Datasets;
  readonly tables: Tables;
}

export function createWarehouse(cloud: Cloud): Warehouse {
  const audit = new AuditLog(cloud);
  const tags = new PolicyTags(cloud);
  const datasets = new Datasets(cloud, audit);
  const tables = new Tables(cloud, datasets, tags, audit);
  createDeclared(cloud.resources, datasets, tables);
  return { cloud, audit, tags, datasets, tables };
}
