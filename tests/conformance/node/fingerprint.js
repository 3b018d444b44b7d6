// The claims, the fingerprint and the digests, as spec/fingerprint.md defines them.
import { createHash } from "node:crypto";

const LAYERS = [
  "execution", "tool", "context", "scheduling", "observability", "verification", "governance",
];
const NAMED_MAPS = ["/tool/tools", "/tool/middleware", "/context/prompts", "/scheduling/delegation"];

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isEmpty = (value) => isObject(value) && Object.keys(value).length === 0;
const sha256 = (text) => createHash("sha256").update(text, "utf8").digest("hex");
const byBytes = (a, b) => Buffer.compare(Buffer.from(canonical(a)), Buffer.from(canonical(b)));

// RFC 8785 takes its numbers, its strings and its order of keys from JavaScript.
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

function reduce(value, pointer) {
  if (Array.isArray(value)) return [...value].sort(byBytes);
  if (!isObject(value)) return value;
  const members = Object.entries(value)
    .filter(([, member]) => member !== "undisclosed")
    .map(([key, member]) => [key, reduce(member, `${pointer}/${key}`)])
    .filter(([, member]) => !isEmpty(member) || NAMED_MAPS.includes(pointer));
  return Object.fromEntries(members);
}

export function claims(card) {
  const hashed = ["harness", "models", ...LAYERS].filter((key) => key in card);
  const reduced = reduce(Object.fromEntries(hashed.map((key) => [key, card[key]])), "");
  return "extensions" in card ? { ...reduced, extensions: card.extensions } : reduced;
}

export const fingerprint = (card) => `hc1:${sha256(canonical(claims(card)))}`;
export const textDigest = (text) => `sha256:${sha256(text.replace(/\r\n?/g, "\n"))}`;
export const valueDigest = (value) => `sha256:${sha256(canonical(value))}`;
