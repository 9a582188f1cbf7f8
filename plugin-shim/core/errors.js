/** A refusal or failure with a stable code. The host shows a model only `message`, so the code leads it. */
export class WorktreesError extends Error {
  /**
   * @param {string} code
   * @param {string} reason the cause and the next step
   * @param {Record<string, unknown>} [details]
   */
  constructor(code, reason, details = {}) {
    super(`${code}: ${reason}`)
    this.code = code
    this.reason = reason
    this.details = details
  }
}

/** @param {unknown} error @param {string} code */
export const hasCode = (error, code) => error instanceof WorktreesError && error.code === code

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error))
