import { BigQueryTables } from '../../clients/bigquery-tables';
import { findInherited } from '../../clients/inherited-tags';
import { LineageStore } from '../../clients/lineage-store';
import type { Stored } from '../../clients/state-store';
import { tableMemories, type TableObjects } from '../../clients/table-objects';
import { knownTags, recall, type TableMemory } from '../../rules/memory';
import { isWatched } from '../../rules/scope';
import type { MaskingSettings, StreamSettings } from '../../rules/settings';
import type { TableRef, TableResource } from '../../rules/table';
import { type ColumnPlan, TagPlanner } from '../../rules/tag-plan';
import type { Deployment } from './deployment';

/** The warehouse as the stream function sees it. */
export class Warehouse {
  readonly bigquery: BigQueryTables;
  readonly planner: TagPlanner;
  readonly memories: TableObjects<TableMemory>;
  /** Undefined without `masking.lineage`. */
  readonly lineage: LineageStore | undefined;

  constructor(
    readonly deployment: Deployment,
    readonly settings: StreamSettings & { readonly masking: MaskingSettings },
  ) {
    this.bigquery = new BigQueryTables(deployment.api, settings.project);
    this.planner = new TagPlanner(settings.masking, settings.project);
    this.memories = tableMemories(deployment.state);
    this.lineage = settings.masking.lineage && new LineageStore(deployment.state);
  }

  modeOf(ref: TableRef): MaskingSettings['mode'] | 'unwatched' {
    return isWatched(this.settings, ref) ? this.planner.modeOf(ref) : 'unwatched';
  }

  memoryOf(ref: TableRef): Promise<Stored<TableMemory> | undefined> {
    return this.deployment.onState('get', this.memories.read(ref));
  }

  /** What the function would do with a table in this state. */
  async plan(
    ref: TableRef,
    table: TableResource,
    memory: TableMemory | undefined,
  ): Promise<readonly ColumnPlan[]> {
    const inherited =
      this.lineage &&
      (await this.deployment.onState('get', findInherited(this, this.lineage, this.planner, ref)));
    return this.planner.plan(ref, table, { remembered: knownTags(recall(memory), Date.now()), inherited })
      .columns;
  }
}
