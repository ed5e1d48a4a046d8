// How hard the suite tries. The environment says, so that the processes that it starts agree.

/** Set where addons are built with a sanitizer, which slows them and holds on to freed memory. */
export const SANITIZER: string | undefined = process.env.TENSORPORT_SANITIZER || undefined;

/** Whether the checks that repeat themselves do so for minutes instead of seconds. */
export const IS_THOROUGH: boolean = Boolean(process.env.TENSORPORT_THOROUGH);

/** Generous, because it only has to catch a hang. */
export const PATIENCE_MILLISECONDS: number = 100_000 * (SANITIZER ? 4 : 1) * (IS_THOROUGH ? 10 : 1);
