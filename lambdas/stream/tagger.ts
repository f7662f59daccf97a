import { ApiError, isFailure } from '../../src/clients/api-error';
import { foldName } from '../../src/rules/glob';
import { type Field, type TableRef, type TableResource, withTags } from '../../src/rules/table';
import {
  type ColumnPlan,
  isChange,
  isSettled,
  type KnownTag,
  type KnownTags,
} from '../../src/rules/tag-plan';
import type { Handling } from '../../src/rules/memory';
import type { Context } from './context';
import type { Recorder } from './recorder';

/** Carries out a table's plan: in one patch, unless BigQuery refuses somebody else's tag. */
export class Tagger implements Handling {
  readonly tagged = new Set<string>();
  readonly exempt: ReadonlySet<string>;
  readonly refused = new Map<string, string>();

  /** What is left to do. */
  private plan: readonly ColumnPlan[];

  constructor(
    private readonly context: Context,
    private readonly ref: TableRef,
    public table: TableResource,
    private readonly known: KnownTags,
    private readonly recorder: Recorder,
  ) {
    this.plan = this.replan();
    this.exempt = new Set(
      this.plan.filter(({ rule }) => rule === 'exemption').map(({ path }) => foldName(path)),
    );
  }

  /** The columns that still need something, from us or from a person. */
  get open(): ColumnPlan[] {
    return this.plan.filter((column) => !isSettled(column));
  }

  async apply(): Promise<void> {
    const changes = this.plan.filter(isChange);
    try {
      await this.patch(changes);
    } catch (error) {
      if (this.table.type === 'SNAPSHOT' && isFailure(error, 'invalid')) {
        const reason = `BigQuery refused to tag this snapshot: ${error.message}; delete it or restrict its readers`;
        this.plan = this.plan.map((column) =>
          isChange(column) ? { ...column, action: 'hold', reason, after: undefined } : column,
        );
      } else if (isRefusal(error) && changes.some(isForeign)) await this.applyApart(changes);
      else throw error;
    }
  }

  /** A foreign tag may have been deleted, or be closed to us. The error does not say which one, so each goes alone. */
  private async applyApart(changes: readonly ColumnPlan[]): Promise<void> {
    await this.patch(changes.filter((column) => !isForeign(column)));
    const foreign = changes.filter(isForeign);
    for (const tag of new Set(foreign.map(({ after = '' }) => after))) {
      try {
        await this.patch(foreign.filter(({ after }) => after === tag));
      } catch (error) {
        if (!isRefusal(error)) throw error;
        this.refused.set(tag, error.message);
      }
    }
    // A column whose old tag was refused may still earn one by its name.
    this.plan = this.replan();
    await this.patch(this.plan.filter(isChange));
  }

  private async patch(changes: readonly ColumnPlan[]): Promise<void> {
    if (changes.length === 0) return;
    const tags = new Map(changes.map(({ path, after }) => [path, after]));
    const fields = withTags(this.table.schema?.fields ?? [], tags);
    this.table = await this.send(fields);
    for (const { path, after } of changes) if (after) this.tagged.add(foldName(path));
    this.recorder.changed(changes);
    const done = new Set(changes);
    this.plan = this.plan.filter((column) => !done.has(column));
  }

  /** A refusal says something about the tags only if the table is still the one that we read. */
  private async send(fields: readonly Field[]): Promise<TableResource> {
    const { bigquery } = this.context;
    try {
      return await bigquery.patchSchema(this.ref, this.table.etag, fields);
    } catch (error) {
      if (
        isFailure(error, 'invalid', 'not-found') &&
        (await bigquery.get(this.ref))?.etag !== this.table.etag
      )
        throw new ApiError(412, undefined, 'The table changed or was deleted while it was being tagged');
      throw error;
    }
  }

  private replan(): readonly ColumnPlan[] {
    const withRefusals = (tags?: ReadonlyMap<string, KnownTag>): Map<string, KnownTag> =>
      new Map(
        [...(tags ?? [])].map(([path, known]) => [
          path,
          { ...known, refused: this.refused.get(known.tag) ?? known.refused },
        ]),
      );
    const known = {
      remembered: withRefusals(this.known.remembered),
      inherited: withRefusals(this.known.inherited),
    };
    return this.context.planner?.plan(this.ref, this.table, known).columns ?? [];
  }
}

function isForeign(column: ColumnPlan): boolean {
  return column.after !== undefined && column.class === undefined;
}

function isRefusal(error: unknown): error is Error {
  return isFailure(error, 'invalid', 'denied', 'not-found');
}
