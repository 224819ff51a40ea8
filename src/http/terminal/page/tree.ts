import type { AfiEntry } from "../../../afi/types.js";
import type { Api } from "./api.js";
import { withoutControls } from "./screen.js";

/** The caller's files. A folder is listed afresh each time that it opens. */
export class FileTree {
  constructor(
    private readonly api: Api,
    private readonly onOpen: (path: string) => void,
  ) {}

  async fill(host: HTMLElement, path: string, cursor?: string): Promise<void> {
    try {
      const { entries, next_cursor } = await this.api.list(path, cursor);
      const [folders, files] = ["directory", "file"].map((type) => entries.filter((entry) => entry.type === type));
      if (!cursor) host.replaceChildren();
      host.append(...folders.map((entry) => this.folder(entry)), ...files.map((entry) => this.file(entry)));
      if (next_cursor) host.append(this.more(host, path, next_cursor));
      if (!host.hasChildNodes()) host.append(element("p", "No files for this caller"));
    } catch (error) {
      if (!this.api.signal.aborted) host.replaceChildren(element("p", (error as Error).message));
    }
  }

  private folder({ path }: AfiEntry): HTMLElement {
    const [details, children] = [document.createElement("details"), document.createElement("div")];
    details.append(element("summary", nameOf(path)), children);
    details.addEventListener("toggle", () => details.open && this.fill(children, path));
    return details;
  }

  private file({ path }: AfiEntry): HTMLElement {
    const button = element("button", nameOf(path));
    button.addEventListener("click", () => this.onOpen(path));
    return button;
  }

  private more(host: HTMLElement, path: string, cursor: string): HTMLElement {
    const button = Object.assign(element("button", "Show more"), { className: "more" });
    button.addEventListener("click", () => {
      button.remove();
      void this.fill(host, path, cursor);
    });
    return button;
  }
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Marks that reverse the direction of text would let one name pass for another. */
function element(tag: string, text: string): HTMLElement {
  const shown = withoutControls(text).replace(/\p{Bidi_Control}/gu, "\ufffd");
  return Object.assign(document.createElement(tag), { textContent: shown, title: shown });
}
