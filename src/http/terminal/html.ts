import { STYLES } from "./styles.js";

/** The script finds its way from the page's own path, which a server that mounts the handler may have cut short. */
export function pageHtml(nonce: string, terminalStyles: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>grepfs</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${terminalStyles}${STYLES}</style>
</head>
<body>
<header>
  <h1>grep<span>fs</span></h1>
  <output id="caller"></output>
  <label for="token">Token</label>
  <input id="token" placeholder="Paste one to see what its holder sees" autocomplete="off" autocapitalize="off" spellcheck="false">
</header>
<nav aria-label="Files"><h2>Files</h2><div id="tree"></div></nav>
<main><div id="screen"></div></main>
<script type="module" nonce="${nonce}">
import(location.origin + location.pathname.replace(/\\/?$/, "/") + "terminal/main.js");
</script>
</body>
</html>
`;
}
