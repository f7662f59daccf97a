import { createHash } from 'node:crypto';

/** Random choices that follow from a name alone. */
export class Dice {
  private rolls = 0;

  constructor(private readonly name: string) {}

  /** Dice of its own for one purpose, so that how often they roll changes no other choice. */
  for(purpose: string | number) {
    return new Dice(`${this.name}/${purpose}`);
  }

  /** A whole number from 0 to below `limit`. */
  below(limit: number) {
    return createHash('sha256').update(`${this.name} ${this.rolls++}`).digest().readUInt32BE() % limit;
  }

  percent(chance: number) {
    return this.below(100) < chance;
  }

  pick<T>(options: readonly T[]): T {
    return options[this.below(options.length)];
  }

  /** A key, as often as its weight says. */
  weighted<Key extends string>(weights: Record<Key, number>): Key {
    return this.pick(Object.entries<number>(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  }
}
