export type { ForeignTag } from './bigquery';
export type { SandboxRequest } from './core/api-server';
export type { LogEntry } from './core/cloud';
export type { UnverifiedFacts } from './core/unverified-facts';
export type { SandboxSource, SandboxStreamOptions, SourceBehavior, StreamState } from './datastream/options';
export type { Faults, RequestFault } from './faults';
export type { Delivery } from './pubsub';
export { Sandbox, type SandboxOptions } from './sandbox';
export { snapshotOf } from './snapshot';
