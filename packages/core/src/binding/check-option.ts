/** The most for an option that may set a timer, which fires at once if it is set for much more. */
export const LARGEST_OPTION = 2 ** 30;

/** Refuses an option that is given and is not a whole number within its bounds. */
export function checkWholeNumber(name: string, value: number | undefined, least: number, most = Infinity): void {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) return;
  const range = most === Infinity ? `from ${least} up` : `from ${least} to ${most}`;
  throw new TypeError(`${name} must be a whole number ${range}, not ${value}`);
}
