import assert from "node:assert/strict";
import test from "node:test";
import { canonical, claims, fingerprint, textDigest, valueDigest } from "./fingerprint.js";
import { read } from "./support.js";

const cases = (name) => read(`spec/conformance/cards/${name}.json`);

for (const { description, document, ...expected } of cases("fingerprints")) {
  test(`fingerprint: ${description}`, () => {
    assert.equal(canonical(claims(document)), expected.canonical);
    assert.equal(fingerprint(document), expected.fingerprint);
  });
}

for (const { description, text, value, digest } of cases("digests")) {
  test(`digest: ${description}`, () => {
    assert.equal(text === undefined ? valueDigest(value) : textDigest(text), digest);
  });
}

for (const { description, document, disclosed } of cases("disclosure")) {
  test(`disclosure: ${description}`, () => {
    const claimed = claims(document);
    const resolves = (pointer) =>
      pointer.split("/").slice(1).reduce((value, key) => value?.[key], claimed) !== undefined;
    assert.deepEqual(read("schemas/1.0/core.profile.json").pointers.filter(resolves), disclosed);
  });
}
