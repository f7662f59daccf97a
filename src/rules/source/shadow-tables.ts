/** gh-ost alters `_T_gho`, and pt-online-schema-change `_T_new`, with more underscores if that name is taken. */
export function tableBehindCopy(name: string): string | undefined {
  return (/^_(.+)_gho$/s.exec(name) ?? /^_+(.+)_new$/s.exec(name))?.[1];
}

/** Their copies, change logs and retired originals. */
export function isShadowTable(name: string): boolean {
  return /^_.+_(gho|ghc|del|new|old)$/s.test(name);
}
