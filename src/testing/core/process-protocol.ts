/** Tells a child process the sandbox's time, on each delivery and each answer. */
export const TIME_HEADER = 'x-sandbox-time';

/** The sandbox's time when a child process starts. */
export const TIME_VARIABLE = 'GUARDRAILS_SANDBOX_TIME';

/** Numbers a delivery, so that the function's host can say when all of its output is written. */
export const INVOCATION_HEADER = 'x-sandbox-invocation';

/** Starts the line of output that says so. */
export const INVOCATION_ENDED = '\u0000ended ';

/** From a function's process to the sandbox. */
export type HostMessage = { readonly port: number } | { readonly sleptUntil: number };
