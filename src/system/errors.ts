/** A tool is missing or cannot be used, so nothing can be checked. The message says what to do. */
export class SetupError extends Error {}

/** The subject died or hung in `apply`, which has no verdict to give. */
export class SubjectCrash extends SetupError {}
