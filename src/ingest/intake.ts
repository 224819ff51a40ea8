import type { Draft } from "../backend/backend.js";
import { type Access, accessKey, describeAccess } from "../tree/access.js";
import { declaredAccess, mayDeclareAccess } from "./front-matter.js";
import { type Glob, globsOf, originalOf } from "./glob.js";
import type { Journal } from "./journal.js";
import { pageUrl } from "./page-url.js";
import { Policy } from "./policy.js";
import { secretByContent, secretByName } from "./secrets.js";
import type { IngestSettings } from "./settings.js";
import type { Item, OpenSource } from "./sources/source.js";
import { saltOf } from "./stamp.js";

export const ACCESS_FILE = "the access file";

/** The one way into a snapshot: whatever its source, a file is screened for secrets and given its access here. */
export class Intake {
  readonly policy: Policy;
  files = 0;
  bytes = 0;
  private readonly allowedSecrets: readonly Glob[];
  private readonly salt: number;
  private readonly lookalikes = new Set<string>();

  constructor(
    private readonly draft: Draft,
    private readonly settings: IngestSettings,
    private readonly journal: Journal,
    private readonly source: Pick<OpenSource, "fingerprint" | "screen"> = {},
  ) {
    this.policy = new Policy(settings.access, settings.defaultAccess);
    this.allowedSecrets = globsOf(settings.allowSecrets, "allowSecrets");
    this.salt = saltOf([settings, source.fingerprint]);
  }

  async take(item: Item): Promise<void> {
    const stamp = item.stamp === undefined ? undefined : item.stamp + this.salt;
    const kept = stamp === undefined ? undefined : this.draft.keep(item.path, stamp);
    if (kept) this.record(item, kept.access, kept.size);
    else await this.admit(item, stamp);
  }

  private async admit(item: Item, stamp: number | undefined): Promise<void> {
    const { read, target, access: given, ...file } = item;
    const { path } = file;
    const names = target === undefined ? [path] : [path, target];
    const { accessFile } = this.settings;
    if (names.some((name) => name === accessFile || originalOf(name) === accessFile)) {
      return this.journal.skip(path, ACCESS_FILE);
    }
    if (this.isSecret(path, names, secretByName)) return;
    const content = read?.();
    if (read && !content) return;
    if (content && this.isSecret(path, names, (name) => secretByContent(name, content))) return;
    const hidden = content && (await this.source.screen?.(path, content));
    if (hidden) return this.journal.skip(path, hidden);

    const declared = content && mayDeclareAccess(names, content) ? await declaredAccess(path, content) : {};
    const own = [given, declared.access].filter((access) => access !== undefined);
    const access = this.policy.accessOf(names, own);
    const doubtful = declared.lookalike !== undefined && !access.signedIn && this.doubt(path, declared.lookalike);
    if (target !== undefined && accessKey(this.policy.accessOf([target], own)) !== accessKey(access)) {
      this.journal.warn(`${path} is restricted, but it is a link to ${target}, which more callers can see`);
    }
    const { baseUrl } = this.settings;
    const url = file.url ?? (baseUrl === undefined ? undefined : pageUrl(baseUrl, path));
    // Without a stamp the file is read again next time, and so its warning is not lost.
    await this.draft.add({ ...file, access, url, stamp: doubtful ? undefined : stamp }, content);
    this.record(item, access, content?.length ?? 0);
  }

  private isSecret(path: string, names: readonly string[], judge: (name: string) => string | undefined): boolean {
    for (const name of names) {
      const kind = judge(name);
      if (!kind || this.allowedSecrets.some((glob) => glob.matches(name))) continue;
      this.journal.skip(path, `secret: ${kind}`);
      return true;
    }
    return false;
  }

  /** Warns of the first file with each such key, since some sites have one on every page. */
  private doubt(path: string, key: string): boolean {
    if (this.lookalikes.has(key)) return false;
    this.lookalikes.add(key);
    this.journal.warn(`"${key}" in front matter, as in ${path}, restricts nothing: only "groups" and "public" do`);
    return true;
  }

  /** Works from the outcome alone, so that a file which was not read again gets the same account. */
  private record({ path, target }: Item, access: Access, size: number): void {
    this.files++;
    this.bytes += size;
    const reasons = this.policy.reasonsFor(path);
    if (!access.signedIn) return;
    if (accessKey(this.policy.accessOf([path], [])) !== accessKey(access)) {
      reasons.push(target === undefined ? "its own groups or public field" : "the target of its link");
    }
    this.journal.restricted.push({
      path,
      visibleTo: describeAccess(access),
      reason: reasons.join(", ") || "defaultAccess",
    });
  }
}
