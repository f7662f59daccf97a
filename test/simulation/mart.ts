import { HOUR, MINUTE, ok, PROJECT, REGION } from '../support/sandbox';
import { declaration, FOREIGN_TAGS, PERSONAL, PLAIN } from './columns';
import { Dice } from './dice';
import { troubleFor } from './mishaps';
import type { Seed, Step } from './seed';
import { BUSY_MS, STREAM_FUNCTION } from './setting';
import { TableModel } from './table-model';

const COLUMNS = [...Object.keys(PERSONAL), ...PLAIN];
const MOVES = { replace: 4, recreate: 1, rename: 2, swap: 2, addColumn: 2, stewardTag: 4, clearTag: 1 };
const RACES = { replace: 1, addColumn: 2, stewardTag: 3, describe: 2 };
const STEPS = 5;

type Move = keyof typeof MOVES | keyof typeof RACES;

/** A dataset in which pipelines and people make, replace, rename, alter and tag tables. */
export class Mart {
  private readonly tables: TableModel[] = [];
  private readonly dataset: string;
  private building?: TableModel;
  private unfinishedSwap?: () => Promise<void>;
  /** Two races can strike at once, and the model must see them in the order in which they land. */
  private lastMove: Promise<unknown> = Promise.resolve();

  constructor(private readonly seed: Seed) {
    this.dataset = `mart_${seed.name}`;
  }

  steps(): Step[] {
    const dice = new Dice(`mart ${this.seed.number}`);
    const { start } = this.seed.world.setting;
    const steps = [{ at: start + dice.below(6 * HOUR), play: () => this.open(dice.for('open')) }];
    for (let index = 0, at = steps[0].at; index < STEPS; index++) {
      // Some moves follow so closely that they overtake the entries of the last.
      at += 1 + dice.below(dice.pick([1000, 10 * MINUTE, BUSY_MS / 3, BUSY_MS / 2]));
      if (at < start + BUSY_MS) steps.push({ at, play: () => this.step(dice.for(index)) });
    }
    return steps;
  }

  async check() {
    for (const table of this.tables) await table.check({ isDue: true });
  }

  private async open(dice: Dice) {
    const body = { datasetReference: { datasetId: this.dataset }, location: REGION };
    await ok(this.seed.world.sandbox, 'POST', `/bigquery/v2/projects/${PROJECT}/datasets`, { body });
    await this.play('replace', this.newName(), dice);
  }

  private async step(dice: Dice) {
    const { unfinishedSwap } = this;
    this.unfinishedSwap = this.building = undefined;
    if (unfinishedSwap) await unfinishedSwap();
    else await this.play(dice.weighted(MOVES), dice.pick(this.tables.filter(({ exists }) => exists)), dice);
    if (dice.percent(35)) troubleFor(this.seed, dice, STREAM_FUNCTION);
    if (dice.percent(30)) this.race(dice.for('race'));
  }

  /** Gets in between the function's read and its next patch, which then meets a 412. */
  private race(dice: Dice) {
    const before = async ({ path }) => {
      const table = this.tables.find(({ id }) => id === `${this.dataset}.${path.split('/').at(-1)}`);
      if (!table?.exists || table === this.building) return;
      this.seed.world.count('patches raced');
      await this.play(dice.weighted(RACES), table, dice);
    };
    const target = { principal: STREAM_FUNCTION, method: 'PATCH', path: `/${this.dataset}/` };
    this.seed.world.untilCalm({ ...target, times: dice.pick([1, 1, 2]), before });
  }

  private play(move: Move, table: TableModel, dice: Dice) {
    return (this.lastMove = this.lastMove.then(async () => {
      await table.check();
      this.seed.world.count(`moves: ${move}`);
      await this[move](table, dice);
    }));
  }

  private newName() {
    this.tables.push(new TableModel(this.seed, `${this.dataset}.t${this.tables.length}`));
    return this.tables[this.tables.length - 1];
  }

  private async run(table: TableModel, dice: Dice, sql: string) {
    table.changed = this.seed.begin(dice, sql);
    await this.seed.world.sandbox.query(sql);
  }

  private async replace(table: TableModel, dice: Dice, like = table) {
    const columns = COLUMNS.filter((name) =>
      dice.percent(like.columns.has(name) ? 90 : like.exists ? 10 : 40),
    );
    if (columns.length === 0) columns.push('email');
    table.wipe();
    table.columns = new Map(columns.map((column) => [column, undefined]));
    await this.run(
      table,
      dice,
      `CREATE OR REPLACE TABLE ${table.id} (${columns.map(declaration).join(', ')})`,
    );
  }

  private async recreate(table: TableModel, dice: Dice) {
    table.wipe();
    await this.run(table, dice, `DROP TABLE ${table.id}`);
    await this.replace(table, dice);
  }

  private async rename(table: TableModel, dice: Dice, renamed = this.newName()) {
    const sql = `ALTER TABLE ${table.id} RENAME TO ${renamed.id.split('.')[1]}`;
    table.renameTo(renamed, this.seed.begin(dice, sql));
    await this.seed.world.sandbox.query(sql);
  }

  /** Builds the next version beside a table. The seed's next step swaps the names, and keeps the old one. */
  private async swap(table: TableModel, dice: Dice) {
    const built = this.newName();
    await this.replace(built, dice, table);
    this.unfinishedSwap = async () => {
      await table.check();
      await built.check();
      await this.rename(table, dice);
      await this.rename(built, dice, table);
    };
    this.building = built;
  }

  private async addColumn(table: TableModel, dice: Dice) {
    const column = dice.pick(
      COLUMNS.filter((name) => !table.columns.has(name)).concat(`extra_${table.columns.size}`),
    );
    table.columns.set(column, undefined);
    await this.run(table, dice, `ALTER TABLE ${table.id} ADD COLUMN ${declaration(column)}`);
  }

  private async describe(table: TableModel, dice: Dice) {
    const [column, description] = [dice.pick([...table.columns.keys()]), `Note ${dice.below(1e6)}`];
    table.changed = this.seed.begin(dice, `describe ${table.id}.${column}`);
    table.columns.set(column, description);
    await this.seed.edit(table.id, column, { description });
  }

  private async stewardTag(table: TableModel, dice: Dice) {
    const [column, tag] = [this.taggable(table, dice), dice.pick(FOREIGN_TAGS)];
    if (!column) return;
    table.changed = this.seed.begin(dice, `tag ${table.id}.${column} with ${tag}`);
    table.tagged(column, tag, table.changed);
    await this.seed.edit(table.id, column, { policyTags: { names: [tag] } });
  }

  private async clearTag(table: TableModel, dice: Dice) {
    const column = this.taggable(table, dice);
    if (!column) return;
    table.wipe([column]);
    table.changed = this.seed.begin(dice, `clear the tag of ${table.id}.${column}`);
    await this.seed.edit(table.id, column, { policyTags: { names: [] } });
  }

  /** A tag on an exempt column is by design not remembered. */
  private taggable(table: TableModel, dice: Dice): string | undefined {
    const columns = [...table.columns.keys()].filter((name) => name !== 'support_email');
    return columns.length > 0 ? dice.pick(columns) : undefined;
  }
}
