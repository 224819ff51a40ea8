export const STYLES = `
:root {
  color-scheme: dark;
  --page: #0e1116; --panel: #151a21; --line: #272e38; --text: #d5dbe3; --muted: #8b96a5;
  --accent: #6cb6ff; --good: #6bcf8e; --bad: #ff8a80;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; }
body {
  margin: 0; height: 100dvh; background: var(--page); color: var(--text); font: 13px/1.5 system-ui, sans-serif;
  display: grid; grid-template: auto minmax(0, 1fr) / 240px minmax(0, 1fr);
}
:focus-visible { outline: 1px solid var(--accent); outline-offset: -1px; }

header {
  grid-column: 1 / -1; display: flex; align-items: center; gap: 12px; padding: 10px 16px;
  background: var(--panel); border-bottom: 1px solid var(--line);
}
h1 { margin: 0 auto 0 0; font: 700 17px var(--mono); color: #fff; }
h1 span { color: var(--accent); }
label { color: var(--muted); }
#token {
  width: min(300px, 35vw); padding: 6px 10px; border: 1px solid var(--line); border-radius: 6px;
  background: var(--page); color: inherit; font: inherit;
}
#token:not(:placeholder-shown) { -webkit-text-security: disc; }
#caller {
  padding: 3px 11px; border: 1px solid var(--line); border-radius: 99px;
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
}
#caller:empty { display: none; }
#caller::before { content: "●"; margin-right: 7px; color: var(--good); }
#caller.refused::before { color: var(--bad); }

nav { overflow: auto; padding: 14px 8px; background: var(--panel); border-right: 1px solid var(--line); }
h2 { margin: 0 8px 6px; font-size: 11px; letter-spacing: .08em; text-transform: uppercase; color: var(--muted); }
nav p { margin: 3px 8px; color: var(--muted); }
nav details > div { margin-left: 13px; border-left: 1px solid var(--line); }
summary, nav button {
  display: block; width: 100%; padding: 3px 8px 3px 22px; border: 0; border-radius: 5px; background: none;
  color: inherit; font: inherit; text-align: left; cursor: pointer;
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
}
summary:hover, nav button:hover { background: var(--line); }
summary { position: relative; font-weight: 600; }
summary::-webkit-details-marker { display: none; }
summary::before {
  content: ""; position: absolute; left: 8px; top: 10px; width: 5px; height: 5px;
  border: solid var(--muted); border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
details[open] > summary::before { rotate: 45deg; }
nav button.more { color: var(--accent); }

main { padding: 14px 4px 10px 18px; overflow: hidden; }
#screen { height: 100%; }
.xterm .xterm-viewport { background: none; overflow: hidden; }

@media (max-width: 700px) {
  body { grid-template-columns: minmax(0, 1fr); }
  nav { display: none; }
}
`;
