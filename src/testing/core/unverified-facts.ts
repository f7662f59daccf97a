/** What Google's documentation leaves open. The sandbox can play either outcome of each. */
export interface UnverifiedFacts {
  /**
   * Whether a backfill into an existing table overwrites rows that are already there.
   * @default true
   */
  readonly backfillOverwritesRows?: boolean;
  /**
   * Whether `CREATE OR REPLACE` on an existing table is logged as `tableCreation` instead of `tableChange`.
   * @default false
   */
  readonly replaceIsLoggedAsCreation?: boolean;
  /**
   * Whether `RENAME TO` logs a deletion and a creation, instead of one change that names only the old table.
   * @default false
   */
  readonly renameLogsBothTables?: boolean;
  /**
   * Whether a renamed table keeps its policy tags.
   * @default false
   */
  readonly renameKeepsTags?: boolean;
  /**
   * Whether the `schemaJson` of an audit entry shows policy tags.
   * @default false
   */
  readonly auditShowsPolicyTags?: boolean;
}
