import { leaves, PERSONAL, tagOf } from './columns';
import type { Change, Seed } from './seed';

/** What stewards have done to a column. It goes by the table's name, so it outlives the table. */
interface Mark {
  /** The foreign tags that the column may carry. */
  tags: string[];
  /** Whether it must get one of them back after a wipe. */
  owed: boolean;
  /** A tag that is on the column, and that only the seed itself may take off. */
  standing?: { tag: string; since: Change };
  /** A rename that took the tags off. They are owed once its entry has arrived. */
  owedAfter?: Change;
}

/** The oracle for one table name: what the seed made of it, and so what BigQuery must show. */
export class TableModel {
  /** Each column's description. Empty while no table has the name. */
  columns = new Map<string, string | undefined>();
  changed: Change = { at: 0, delays: [] };
  private readonly marks = new Map<string, Mark>();

  constructor(
    private readonly seed: Seed,
    readonly id: string,
  ) {}

  get exists() {
    return this.columns.size > 0;
  }

  tagged(column: string, tag: string, since: Change) {
    const { tags = [], owed = false } = this.markOf(column) ?? {};
    this.marks.set(column, { tags: [...tags, tag], owed, standing: { tag, since } });
  }

  /** The seed takes the tags off some columns, or off all. */
  wipe(columns = [...this.marks.keys()]) {
    for (const column of columns) {
      const mark = this.markOf(column);
      if (!mark) continue;
      if (mark.standing)
        this.seed.world.count(`foreign tags wiped: ${mark.owed ? 'owed' : 'too soon to owe'}`);
      this.marks.set(column, { tags: mark.tags, owed: mark.owed });
    }
  }

  /** The old name keeps its marks too, for the next table that takes it. */
  renameTo(renamed: TableModel, change: Change) {
    const keepsTags = this.seed.world.setting.facts.renameKeepsTags;
    for (const column of this.columns.keys()) {
      const mark = this.markOf(column);
      if (!mark) continue;
      const standing = keepsTags && mark.standing ? { tag: mark.standing.tag, since: change } : undefined;
      // It takes along what it carries, and nothing that the name was still waiting to get back.
      const isCarried = mark.owed && this.seed.isNoticed(mark.standing?.since ?? this.changed);
      const owedAfter = isCarried ? change : undefined;
      renamed.marks.set(column, { tags: mark.tags, owed: false, standing, owedAfter });
    }
    Object.assign(renamed, { columns: this.columns, changed: change });
    this.columns = new Map();
    this.wipe();
  }

  /** What the seed wrote must always be there. What the guardrails owe must be, once they have had their chance. */
  async check({ isDue = this.seed.isNoticed(this.changed) } = {}) {
    if (!this.exists) return;
    const { seed } = this;
    const found = new Map(leaves((await seed.read(this.id))?.schema.fields ?? []));
    if ([...found.keys()].sort().join() !== [...this.columns.keys()].sort().join()) {
      return seed.violate(
        'schema',
        `${this.id} has [${[...found.keys()]}], not [${[...this.columns.keys()]}]`,
      );
    }
    for (const [column, description] of this.columns) {
      const [where, tag, mark] = [`${this.id}.${column}`, tagOf(found.get(column)), this.markOf(column)];
      const shown = seed.world.sandbox.classOf(tag) ?? tag;
      if (found.get(column)?.description !== description)
        seed.violate('schema', `${where} lost its description`);

      if (mark?.standing || (mark?.owed && isDue)) {
        seed.world.count(`checked: foreign tags ${mark.standing ? 'kept' : 'restored'}`);
        const wanted = mark.standing ? [mark.standing.tag] : mark.tags;
        if (!wanted.includes(shown ?? ''))
          seed.violate('foreign-tag', `${where} has ${shown}, not ${wanted}`);
      } else if (isDue && !mark?.tags.includes(shown ?? '')) {
        seed.world.count(`checked: ${column in PERSONAL ? 'personal' : 'plain'} columns`);
        if (shown !== PERSONAL[column])
          seed.violate('tagged', `${where} has ${shown}, not ${PERSONAL[column]}`);
      }
    }
  }

  private markOf(column: string) {
    const mark = this.marks.get(column);
    if (mark?.standing && this.seed.isNoticed(mark.standing.since)) {
      Object.assign(mark, { tags: [mark.standing.tag], owed: true });
    }
    if (mark?.owedAfter && this.seed.wasDelivered(mark.owedAfter)) mark.owed = true;
    return mark;
  }
}
