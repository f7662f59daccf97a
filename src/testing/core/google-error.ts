const STATUS_NAMES: Readonly<Record<number, readonly [status: string, reason: string]>> = {
  400: ['INVALID_ARGUMENT', 'invalid'],
  401: ['UNAUTHENTICATED', 'authError'],
  403: ['PERMISSION_DENIED', 'accessDenied'],
  404: ['NOT_FOUND', 'notFound'],
  409: ['ALREADY_EXISTS', 'duplicate'],
  412: ['FAILED_PRECONDITION', 'conditionNotMet'],
  429: ['RESOURCE_EXHAUSTED', 'rateLimitExceeded'],
  500: ['INTERNAL', 'internalError'],
  501: ['UNIMPLEMENTED', 'notImplemented'],
  503: ['UNAVAILABLE', 'backendError'],
  504: ['DEADLINE_EXCEEDED', 'backendError'],
};

/** Thrown by a route to answer as Google does. `reason` and `status` default to the usual ones for the code. */
export class GoogleError extends Error {
  readonly reason: string;
  readonly status: string;

  constructor(
    readonly code: number,
    message: string,
    names: { readonly reason?: string; readonly status?: string } = {},
  ) {
    super(message);
    const [status, reason] = STATUS_NAMES[code] ?? ['UNKNOWN', 'unknown'];
    this.reason = names.reason ?? reason;
    this.status = names.status ?? status;
  }

  get body(): object {
    const { code, message, reason, status } = this;
    return { error: { code, message, errors: [{ message, domain: 'global', reason }], status } };
  }
}
