import fc from 'fast-check';

/** Seeded choices. Queries are grown from these, so a failure prints the query and is not shrunk. */
export function dice(seed: number, count = 200_000) {
  const rolls = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed, numRuns: count });
  let used = 0;
  const below = (limit: number) => (rolls[used % count] + Math.floor(used++ / count)) % limit;
  const chance = (percent: number) => below(100) < percent;
  const pick = <T>(items: readonly T[]): T => items[below(items.length)];
  const some = <T>(items: readonly T[], percent = 50): T[] => {
    const chosen = items.filter(() => chance(percent));
    return chosen.length > 0 ? chosen : [pick(items)];
  };
  return { below, chance, pick, some };
}

export type Dice = ReturnType<typeof dice>;

export const KEYED_TABLES = {
  single: { columns: ['a', 'b', 'c'], primaryKey: ['a'], rely: true },
  other: { columns: ['a', 'b', 'c'], primaryKey: ['b'], rely: true },
  pair: { columns: ['a', 'b', 'c'], primaryKey: ['a', 'b'], rely: true },
  nullable: { columns: ['a', 'b', 'c'], uniqueKeys: [{ columns: ['a'], documented: true }] },
  keyless: { columns: ['a', 'b', 'c'] },
};

/** Rows that keep a table's key, from so few values that any other set of columns collides. */
export function rowsFor(table: keyof typeof KEYED_TABLES, { below, chance }: Dice) {
  const definition: { columns: string[]; primaryKey?: string[]; uniqueKeys?: { columns: string[] }[] } =
    KEYED_TABLES[table];
  const key = definition.primaryKey ?? definition.uniqueKeys?.[0].columns;
  const rows = Array.from({ length: 7 }, () =>
    Object.fromEntries(
      definition.columns.map((name) => [
        name,
        !definition.primaryKey?.includes(name) && chance(25) ? null : below(4),
      ]),
    ),
  );
  const unique = new Map(
    rows.map((row, index) => [key ? JSON.stringify(key.map((name) => row[name])) : index, row]),
  );
  return [...unique.values()].map((row) => Object.values(row));
}

const RANKINGS = ['ROW_NUMBER', 'ROW_NUMBER', 'ROW_NUMBER', 'RANK', 'DENSE_RANK'];

/** A query with the integer columns a, b and c, which DuckDB and Snowflake read alike. */
export function randomQuery(roll: Dice, depth: number, ctes: string[] = []): string {
  const { below, chance, pick, some } = roll;
  if (depth > 0 && chance(12)) {
    const name = pick(['single', `cte${depth}`]);
    return `WITH ${name} AS (${randomQuery(roll, depth - 1, ctes)}) ${randomSelect(roll, depth - 1, [...ctes, name, name])}`;
  }
  if (depth > 0 && chance(20)) {
    const labelled = chance(50);
    const branch = () => {
      const query = randomQuery(roll, depth - 1, ctes);
      return labelled
        ? `(SELECT ${some(['a', 'b'])[0]} AS a, b, ${below(3)} AS c FROM (${query}) q)`
        : `(${query})`;
    };
    const operator = () => pick(['UNION ALL', 'UNION ALL', 'UNION ALL', 'UNION', 'EXCEPT', 'INTERSECT']);
    return `${branch()} ${operator()} ${branch()}${chance(30) ? ` ${operator()} ${branch()}` : ''}`;
  }
  return randomSelect(roll, depth, ctes);
}

function randomSelect(roll: Dice, depth: number, ctes: string[]): string {
  const { below, chance, pick, some } = roll;
  const source = () =>
    depth > 0 && chance(45)
      ? `(${randomQuery(roll, depth - 1, ctes)})`
      : pick([...Object.keys(KEYED_TABLES), 'single', ...ctes]);
  const columnsOf = (alias: string) => ['a', 'a', 'b', 'c'].map((name) => `${alias}.${name}`);
  const columns = columnsOf('x');
  const merged: string[] = [];
  const flagged = chance(15);
  const labelled = chance(50);
  const value = (from = columns): string =>
    chance(80)
      ? pick(from)
      : pick([
          `${pick(from)} % 2`,
          `COALESCE(${pick(from)}, ${pick(from)})`,
          `COALESCE(${pick(from)}, 0)`,
          `${pick(from)} + ${pick(from)}`,
        ]);
  const test = (left = columns, right = columns): string => {
    if (flagged && chance(60)) return labelled ? `x.is_first = ${below(2)}` : 'x.is_first';
    if (chance(55)) return `${value(left)} = ${value(right)}`;
    return pick([
      `${value(right)} = ${below(3)}`,
      `${value(left)} IN (${some([0, 1, 2]).join(', ')})`,
      `${value(right)} IS NULL`,
      `${value(left)} IS NOT NULL`,
      `${value(left)} IS NOT DISTINCT FROM (${value(right)})`,
      `${value(left)} <= ${value(right)}`,
      `(${value(left)} = ${value(right)} OR ${value(left)} = 1)`,
    ]);
  };

  const flag = () => {
    const isFirst = `${pick(RANKINGS)}() OVER (PARTITION BY ${some(['a', 'b']).join(', ')} ORDER BY ${pick(['b', 'c'])}) = 1`;
    return `${labelled ? `CASE WHEN ${isFirst} THEN ${below(2)} ELSE ${below(2)} END` : isFirst} AS is_first`;
  };
  const latest = () => {
    const table = `${pick(Object.keys(KEYED_TABLES))} s`;
    return pick([
      `${pick(columns)} = (SELECT MAX(s.b) FROM ${table})`,
      `${pick(columns)} = (SELECT MAX(s.b) FROM ${table} WHERE s.a = ${pick(columns)})`,
      `(x.a, x.b) IN (SELECT s.a, MAX(s.b) FROM ${table} GROUP BY ${pick(['s.a', 's.a, s.c'])})`,
    ]);
  };
  let from = `${flagged ? `(SELECT *, ${flag()} FROM ${source()} f)` : source()} x`;
  for (const alias of ['y', 'z'].slice(0, pick([0, 0, 1, 1, 1, 2]))) {
    const type = pick(['INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL']);
    const on = [chance(50) ? `${pick(columns)} = ${alias}.a` : test(columns, columnsOf(alias))];
    if (chance(35)) on.push(test(columns, columnsOf(alias)));
    if (type === 'FULL') merged.push(`COALESCE(x.a, ${alias}.a)`, `COALESCE(x.a, ${alias}.a)`);
    from += ` ${type} JOIN ${source()} ${alias} ON ${on.join(' AND ')}`;
    columns.push(...columnsOf(alias));
  }
  const where = chance(flagged ? 70 : 30) ? ` WHERE ${chance(25) ? latest() : test()}` : '';

  let values = [0, 1, 2].map(() => value([...columns, ...merged]));
  let grouping = '';
  if (chance(30)) {
    const by = [...new Set(some(values, 60))];
    const aggregate = () => pick(['COUNT(*)', `MAX(${pick(columns)})`]);
    values = values.map((item) => (by.includes(item) && chance(90) ? item : aggregate()));
    grouping = ` GROUP BY ${pick([by.join(', '), by.join(', '), 'ALL', `ROLLUP (${by.join(', ')})`])}`;
    if (grouping.includes('ROLLUP') && chance(70)) values[2] = `GROUPING(${some(by, 80).join(', ')})`;
    // DuckDB's GROUP BY ALL also groups by the columns of HAVING.
    if (!grouping.includes('ALL') && chance(20)) grouping += ` HAVING ${pick(values)} = 1`;
  }
  const window = () =>
    chance(10)
      ? `COUNT(*) OVER (PARTITION BY ${some(values, 40).join(', ')})`
      : `${pick(RANKINGS)}() OVER (PARTITION BY ${some(values, 40).join(', ')} ORDER BY ${grouping ? pick(values) : some(columns, 30).join(', ')})`;
  const windows = !grouping.includes('ALL');
  const qualify =
    windows && chance(20)
      ? ` QUALIFY ${window()} ${pick(['= 1', '= 1', '<= 1', '< 2', '<= 2', '>= 1', '= 2'])}`
      : '';
  if (windows && chance(10)) values[2] = window();
  else if (windows && chance(12))
    values[2] = `MAX(${values[2]}) OVER (PARTITION BY ${values[0]}${pick(['', ` ORDER BY ${values[1]}`])})`;
  const items = values.map((item, index) => `${item} AS ${'abc'[index]}`).join(', ');
  const limit = chance(4) ? ` LIMIT ${1 + below(2)}` : '';
  return `SELECT ${chance(12) ? 'DISTINCT ' : ''}${items} FROM ${from}${where}${grouping}${qualify}${limit}`;
}
