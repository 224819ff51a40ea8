export interface JwksOptions {
  /** Where the identity provider publishes its keys. */
  readonly url: string;
  readonly issuer: string;
  readonly audience: string;
}

export interface AuthOptions {
  /** Verifies the tokens of `mintToken`. Default: the environment's `GREPFS_SECRET`. */
  readonly secret?: string;
  /** Verifies the tokens of an identity provider. */
  readonly jwks?: JwksOptions;
  /** The claim that lists a caller's groups: a name, or a path such as "realm_access.roles". Default "groups". */
  readonly groupsClaim?: string;
  /** The claim that names the workspace, in the same way. Default "workspace". */
  readonly workspaceClaim?: string;
  /** Takes no tokens and needs no key: every caller is anonymous, and sees only public files. */
  readonly public?: boolean;
  /** Takes tokens, and shows public files to a caller who has none. */
  readonly allowAnonymous?: boolean;
}
