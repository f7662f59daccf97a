/** What Google's documentation leaves open. The sandbox can play either outcome of each. */
export interface UnverifiedFacts {
  /**
   * Whether a backfill into an existing table overwrites rows that are already there.
   * @default true
   */
  readonly backfillOverwritesRows?: boolean;
}
