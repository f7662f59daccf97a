const HEADER = '# Written by `npm run api`. Users depend on every line: to remove one is a breaking change.';

/** One entry a line, sorted, so that a diff shows only what came and went. */
export function reportText(entries: readonly string[]): string {
  return [HEADER, ...[...new Set(entries)].sort(), ''].join('\n');
}

/** Why a committed report may not become one of `entries`. */
export function reportProblems(
  path: string,
  committed: string,
  entries: readonly string[],
  allowed: { readonly additions: boolean; readonly removals: boolean },
): string[] {
  const before = committed.split(/\r?\n/).filter((line) => line && !line.startsWith('#'));
  const listed = (what: string, lines: readonly string[], advice: string): string[] =>
    lines.length > 0 ? [[`${path} ${what}:`, ...lines.map((line) => `  ${line}`), advice].join('\n')] : [];
  return [
    ...listed(
      'would lose these entries',
      allowed.removals ? [] : before.filter((line) => !entries.includes(line)),
      'That breaks users. Put them back or, for a breaking release, run `npm run api -- --allow-removals`.',
    ),
    ...listed(
      'lacks these new entries',
      allowed.additions ? [] : entries.filter((line) => !before.includes(line)),
      'Run `npm run api` and commit the result.',
    ),
  ];
}
