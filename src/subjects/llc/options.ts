export interface LlcOptions {
  readonly tool: string;
  readonly triple: string;
  readonly flags: readonly string[];
  readonly timeoutMs: number;
  /** Set if no programs will be generated for it, which saves finding out what it cannot compile. */
  readonly onlyUserModules?: boolean;
  /** Hears of ways in which the check is weaker than was asked for. */
  readonly onWarning?: (message: string) => void;
}
