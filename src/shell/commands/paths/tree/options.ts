import { invalid } from "../../../../errors.js";
import { ArgumentParser, type Arguments } from "../../../arguments.js";

const OPTIONS = {
  all: "-a",
  directoriesOnly: "-d",
  fullPaths: "-f",
  level: "-L=",
  only: "-P=",
  ignore: "-I=",
  gitignore: "--gitignore",
  ignoreCase: "--ignore-case",
  matchDirectories: "--matchdirs",
  metadataFirst: "--metafirst",
  prune: "--prune",
  noReport: "--noreport",
  charset: "--charset=",
  fileLimit: "--filelimit=",
  hideControls: "-q",
  showControls: "-N",
  doubleQuotes: "-Q",
  mode: "-p",
  user: "-u",
  group: "-g",
  size: "-s",
  human: "-h",
  si: "--si",
  sum: "--du",
  time: "-D",
  timeFormat: "--timefmt=",
  marks: "-F",
  inodes: "--inodes",
  byVersion: "-v",
  byTime: "-t -c",
  unsorted: "-U",
  sort: "--sort=",
  reverse: "-r",
  directoriesFirst: "--dirsfirst",
  filesFirst: "--filesfirst",
  noIndent: "-i",
  json: "-J",
  withoutEffect: "-l -x -n -C",
  help: "--help",
};
export type TreeOptions = Arguments<keyof typeof OPTIONS>;
const parser = new ArgumentParser(OPTIONS);

export function parseOptions(args: readonly string[]): TreeOptions {
  // A letter takes its value from the next argument wherever it stands, as in `-La 2`.
  const reordered = args.map((arg) => arg.replace(/^-([a-z]*)([LPI])([adfhipsF]+)$/, "-$1$3$2"));
  const given = parser.parse(reordered);
  if (given.has("level") && !(Number.parseInt(given.value("level") as string, 10) > 0)) {
    throw invalid("Invalid level, must be greater than 0.");
  }
  return given;
}
