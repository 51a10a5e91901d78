/** The failures that are the command's own, with their exit codes (appendix D of the A2A CLI specification). */
export const EXIT_CODES = {
  USAGE: 2,
  CARD_NOT_FOUND: 3,
  CARD_INVALID: 1,
  UNREACHABLE: 3,
  CREDENTIALS_MISSING: 4,
  AUTH_FAILED: 4,
  TIMEOUT: 5,
  INTERNAL: 1,
} as const;

export class CliError extends Error {
  /** `hint` is the next step to take. */
  constructor(
    readonly code: keyof typeof EXIT_CODES,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
