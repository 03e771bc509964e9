// BigQuery's errors, which have a reason that decides the HTTP status.

/** @type {Record<string, number>} */
const STATUSES = {
  accessDenied: 403,
  authError: 401,
  backendError: 503,
  duplicate: 409,
  internalError: 500,
  notFound: 404,
  quotaExceeded: 403,
  rateLimitExceeded: 403,
};

export class ApiError extends Error {
  /** @param {string} reason @param {string} message */
  constructor(reason, message) {
    super(message);
    this.reason = reason;
    this.status = STATUSES[reason] ?? 400;
  }

  get proto() {
    return { reason: this.reason, message: this.message };
  }

  get body() {
    return { error: { code: this.status, message: this.message, errors: [{ domain: 'global', ...this.proto }] } };
  }
}

/** @param {string} message */
export const invalidQuery = (message) => new ApiError('invalidQuery', message);
