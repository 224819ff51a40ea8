// The server serves the package's own module under this name.
export { Terminal } from "@xterm/xterm";
