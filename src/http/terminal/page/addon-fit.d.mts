// The server serves the package's own module under this name.
export { FitAddon } from "@xterm/addon-fit";
