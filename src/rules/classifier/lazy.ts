/** Builds a value on first use, so that a cold start which classifies nothing does not pay for it. */
export function lazy<T extends object>(build: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= build());
}
