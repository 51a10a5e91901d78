/** A fault in what the user gave. Its message is shown without a stack. */
export class InputError extends Error {}
