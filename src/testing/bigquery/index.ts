import type { Cloud } from '../core/cloud';
import { CdcWriter } from './data/cdc-writer';
import type { ForeignTag } from './metadata/policy-tags';
import { serveDatasets } from './rest/datasets';
import { serveTables } from './rest/tables';
import { createWarehouse, type Warehouse } from './warehouse';

export type { CdcWriter, ForeignTag };

/** The sandbox's BigQuery. */
export class BigQueryService {
  private readonly warehouse: Warehouse;

  constructor(cloud: Cloud) {
    this.warehouse = createWarehouse(cloud);
    serveDatasets(this.warehouse);
    serveTables(this.warehouse, (_project, settings) => Promise.resolve(settings));
  }

  /** The rows of the last statement, read raw unless a principal is given. */
  query(
    sql: string,
    options: { readonly principal?: string; readonly project?: string } = {},
  ): Promise<Record<string, unknown>[]> {
    return Promise.reject(new Error(`The sandbox runs no SQL for ${options.principal ?? 'anyone'}: ${sql}`));
  }

  cdcWriter(agent: string): CdcWriter {
    return new CdcWriter(this.warehouse, agent);
  }

  /** Says who can use a tag of a taxonomy that the stack does not declare. */
  stageForeignTag(tag: string, settings: ForeignTag): void {
    this.warehouse.tags.stage(tag, settings);
  }

  /** Detaches the tag from every column. It can never be set again. */
  deletePolicyTag(tag: string): void {
    this.warehouse.tags.delete(tag);
    this.warehouse.tables.detach(tag);
  }
}
